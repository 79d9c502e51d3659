"""What is at a path, as a short text that changes whenever that does. Imports nothing of the engine."""

from __future__ import annotations

import os
import stat
from hashlib import sha256

ABSENT, FOLDER = "", "folder"
MAX_HASHED_BYTES = 16 << 20


def stamp_of_data(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def stamp(path: str) -> str:
    """A path that ends in a separator stands for the names in a folder."""
    try:
        if path.endswith(os.sep):
            return stamp_of_data(b"/".join(sorted(os.listdir(os.fsencode(path)))))
        status = os.stat(path)
    except (OSError, ValueError):
        return ABSENT
    if not stat.S_ISREG(status.st_mode):
        return FOLDER if stat.S_ISDIR(status.st_mode) else ABSENT
    if status.st_size > MAX_HASHED_BYTES:
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    try:
        with open(path, "rb") as file:
            return stamp_of_data(file.read())
    except OSError:
        return "unreadable"
