"""The data and configuration files that one analysis may read."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable

from shape_engine.sources.files import Files

MAX_DATA_BYTES = 1 << 20
MAX_HEADER_BYTES = 16 << 20
MAX_FOLDER_ENTRIES = 50_000


def hub_cache() -> str:
    """The folder in which Hugging Face keeps what it has downloaded."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    return os.path.abspath(os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub")))


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


class DataFiles:
    """Only what lies in the project, its environment or the Hugging Face cache, once links are resolved.

    Every path that is looked at joins `dependencies`, whether or not something is there.
    """

    def __init__(self, files: Files, script: str, roots: Iterable[str], dependencies: set[str]) -> None:
        self._files = files
        self._script = script
        self._dependencies = dependencies
        self._roots = [root for root in (os.path.dirname(script), *roots, hub_cache()) if os.path.isabs(root)]
        self._written: set[str] = set()
        self.texts: dict[str, str] = {}
        """The path of each text that has been read."""
        self._starts: list[str] = []
        """The folders that the script may be started from, nearest first."""
        folder = os.path.dirname(script)
        while folder not in self._starts and any(_is_within(folder, root) for root in self._roots):
            self._starts.append(folder)
            folder = os.path.dirname(folder)

    def find(self, path: str) -> str | None:
        """The absolute path of a file or a folder that may be read."""
        for candidate in self._candidates(path):
            if candidate in self._written:
                return None
            if self._is_allowed(candidate):
                self._dependencies.add(candidate)
                if self._files.kind(candidate):
                    return candidate
        return None

    def read(self, path: str, first: int | None = None) -> bytes | None:
        """A whole file of bounded size, or the `first` bytes of one of any size."""
        found = self.find(path)
        if found is None:
            return None
        self._files.stamp(found)
        try:
            # A pipe must not block the opening, and is refused before anything is read from it.
            with open(found, "rb", opener=lambda name, how: os.open(name, how | getattr(os, "O_NONBLOCK", 0))) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode) or (first is None and status.st_size > MAX_DATA_BYTES):
                    return None
                return file.read(MAX_DATA_BYTES if first is None else max(0, min(first, MAX_HEADER_BYTES)))
        except OSError:
            return None

    def text(self, path: str) -> str | None:
        data, found = self.read(path), self.find(path)
        if data is None or found is None:
            return None
        text = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
        self.texts[text] = found
        return text

    def why_not(self, path: str) -> str:
        """Why a file was not read."""
        if not self._written.isdisjoint(self._candidates(path)):
            return f"the program writes `{path}` itself"
        if self.find(path) is None:
            return f"`{path}` was not found in the project"
        return f"`{path}` is not a readable file of up to {MAX_DATA_BYTES >> 20} MB"

    def is_in_project(self, path: str) -> bool:
        """Whether a file lies under a folder that the script may be started from, and is not an installed one."""
        is_near = bool(self._starts) and _is_within(path, self._starts[-1])
        return path == self._script or (is_near and "-packages" not in path)

    def entries(self, path: str) -> list[str] | None:
        """The names in a folder, sorted. That of a folder ends in a slash."""
        found = self.find(path)
        if found is None:
            return None
        self._dependencies.add(os.path.join(found, ""))
        try:
            with os.scandir(found) as listing:
                names = [e.name + "/" * e.is_dir() for _, e in zip(range(MAX_FOLDER_ENTRIES), listing, strict=False)]
        except OSError:
            return None
        return sorted(names, key=lambda name: name.rstrip("/")) if len(names) < MAX_FOLDER_ENTRIES else None

    def overwritten(self, path: str) -> None:
        """The program writes this file, so that what is there now is not what it will read."""
        self._written.update(self._candidates(path))

    def _candidates(self, path: str) -> list[str]:
        try:
            if not path or b"\0" in os.fsencode(path):
                return []
        except UnicodeError:
            return []
        return [
            os.path.normpath(os.path.join(start, path)) for start in ([""] if os.path.isabs(path) else self._starts)
        ]

    def _is_allowed(self, path: str) -> bool:
        real = self._files.links.real
        return any(_is_within(real(path), real(root)) for root in self._roots)
