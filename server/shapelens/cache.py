"""A store of JSON values on disk. Whatever goes wrong with it, the worst result is a miss."""

from __future__ import annotations

import json
import os
import re
import sys
import zlib
from contextlib import suppress
from hashlib import sha256

MAX_BYTES = 256 << 20
SHARDS = 256
"""Each has an equal part of the space, so that to keep the bound takes a look at one small folder."""
_BLOCK_BYTES = 4096
_MAX_VALUE_BYTES = 64 << 20
_OWN_FILE = re.compile(r"[0-9a-f]{38}(?:\.[0-9a-f]{16}\.tmp)?")
_MARKERS = {"CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n", ".gitignore": b"*\n"}
"""They keep the store out of backups and commits."""


def default_folder() -> str | None:
    """None for a user who has no home."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local")}
        base = os.path.expanduser(usual.get(sys.platform, "~/.cache"))
    return os.path.join(base, "shapelens") if os.path.isabs(base) else None


class Store:
    """Keys and values are anything that JSON holds. Any number of processes may use one folder at once."""

    def __init__(self, folder: str, max_bytes: int = MAX_BYTES) -> None:
        self.folder = os.path.join(os.path.abspath(folder), "results")
        self._shard_bytes = max_bytes // SHARDS

    def get(self, key: object) -> object:
        """None if there is no sound entry."""
        name, path = self._place(key)
        with suppress(OSError, ValueError, RecursionError, zlib.error):
            if not os.path.isfile(path):
                return None
            with open(path, "rb") as file:
                unpacker = zlib.decompressobj()  # It verifies a checksum at the end.
                text = unpacker.decompress(file.read(self._shard_bytes), _MAX_VALUE_BYTES)
            match json.loads(text) if unpacker.eof else None:
                case [stored, value] if stored == name:
                    with suppress(OSError):
                        os.utime(path)
                    return value
        return None

    def put(self, key: object, value: object) -> None:
        name, path = self._place(key)
        data = zlib.compress(json.dumps([name, value], separators=(",", ":")).encode(), zlib.Z_BEST_SPEED)
        with suppress(OSError):
            if _space(len(data)) <= self._shard_bytes:
                self._prepare(os.path.dirname(path))
                _write(path, data)
                self._trim(os.path.dirname(path), path)

    def _place(self, key: object) -> tuple[str, str]:
        name = sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:40]
        return name, os.path.join(self.folder, name[:2], name[2:])

    def _prepare(self, shard: str) -> None:
        if not os.path.isdir(self.folder):
            os.makedirs(self.folder, mode=0o700, exist_ok=True)  # Entries quote the user's code.
            for name, data in _MARKERS.items():
                _write(os.path.join(self.folder, name), data)
        os.makedirs(shard, exist_ok=True)

    def _trim(self, shard: str, newest: str) -> None:
        """Deletes what was used longest ago, with whatever a killed process left half written."""
        files = []
        with os.scandir(shard) as entries:
            for entry in entries:
                with suppress(OSError):
                    if _OWN_FILE.fullmatch(entry.name):
                        status = entry.stat(follow_symlinks=False)
                        files.append((entry.path == newest, status.st_mtime_ns, _space(status.st_size), entry.path))
        room = self._shard_bytes
        for _, _, size, path in sorted(files, reverse=True):
            if (room := room - size) < 0:
                with suppress(OSError):
                    os.remove(path)


def _space(size: int) -> int:
    return max(-(-size // _BLOCK_BYTES), 1) * _BLOCK_BYTES


def _write(path: str, data: bytes) -> None:
    """A reader sees the old file or the new one, and never a part."""
    draft = f"{path}.{os.urandom(8).hex()}.tmp"
    try:
        with open(draft, "xb") as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
