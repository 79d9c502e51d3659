"""The open buffers and the files on disk, each parsed when it is first needed."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict

from shape_engine import syntax
from shape_engine.sources import stamps
from shape_engine.sources.links import Links
from shape_engine.sources.module import Module

MAX_CACHED_CHARACTERS = 3_000_000
MAX_IMPORTED_BYTES = 2_000_000
_UNSTEADY = "changed while it was in use"


class Files:
    """Shared by all analyses. Parsing happens outside the lock, so that a slow file holds up no other."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._texts: dict[str, str] = {}
        self._buffers: dict[str, Module] = {}
        self._disk: OrderedDict[str, Module] = OrderedDict()
        self._characters = 0
        self._kinds: dict[str, str] = {}
        self._changes: dict[str, int] = {}
        self._stamps: dict[str, str] = {}
        self._opened_as: dict[str, str] = {}
        """The name of each buffer, by its real path."""
        self.links = Links()
        self.clock = 0
        """Counts the changes to any file."""

    def set_text(self, path: str, text: str) -> None:
        with self._lock:
            before = self._texts.get(path)
            if before is None and (known := self._disk.get(path)) is not None:
                before = known.text
                self._buffers[path] = known
            self._texts[path] = text
            self._opened_as[self.links.real(path)] = path
            if before != text:
                self._touch(path)

    def close(self, path: str) -> None:
        with self._lock:
            text, known = self._texts.pop(path, None), self._disk.get(path)
            self._buffers.pop(path, None)
            self._index_buffers()
            if text is not None and (known is None or known.text != text):
                self._drop(path)
                self._touch(path)

    def changed_on_disk(self, path: str) -> None:
        with self._lock:
            before = self.links.within(path)
            self.links.forget()
            self._index_buffers()
            self._kinds.clear()
            for changed in before | self.links.within(path):
                self._drop(changed)
                self._stamps.pop(changed, None)
                if changed not in self._texts:
                    self._touch(changed)
            for folder in self.links.spellings(path):  # A new folder can make an import that failed succeed.
                while (parent := os.path.dirname(folder)) != folder:
                    self._touch(folder := parent)

    def changed_since(self, clock: int) -> set[str]:
        with self._lock:
            return {path for path, time in self._changes.items() if time > clock} if clock != self.clock else set()

    def text(self, path: str) -> str | None:
        """That of the buffer, under whichever spelling of the path it was opened."""
        text = self._texts.get(path)
        return self._texts.get(self._opened_as.get(self.links.real(path), path)) if text is None else text

    def kind(self, path: str) -> str:
        """`file`, `folder` or an empty string."""
        if self.text(path) is not None:
            return "file"
        found = self._kinds.get(path)
        if found is None:
            found = self._kinds[path] = "file" if os.path.isfile(path) else "folder" if os.path.isdir(path) else ""
        return found

    def stamp(self, path: str) -> str:
        """The stamp of what analyses saw on disk at a path, even if that has changed since."""
        kind = self._kinds.get(path, "file")
        if path not in self._stamps and kind == "file":
            found = stamps.stamp(path)
            is_gone = path in self._kinds and found in (stamps.ABSENT, stamps.FOLDER)
            self._stamps[path] = _UNSTEADY if is_gone else found
        return self._stamps.get(path, stamps.FOLDER if kind == "folder" else stamps.ABSENT)

    def module(self, path: str) -> Module | None:
        """None if the file cannot be read."""
        if path not in self._texts:
            opened = self._opened_as.get(self.links.real(path), path)
            path = opened if self.links.entry(opened) == self.links.entry(path) else path
        text = self.text(path)
        if text is None:
            return self._from_disk(path)
        known = self._buffers.get(path)
        if known is None or known.text != text:
            known = Module(path, syntax.parse(text, known.source if known else None))
            with self._lock:
                if path in self._texts:
                    self._buffers[path] = known
        return known

    def _from_disk(self, path: str) -> Module | None:
        with self._lock:
            clock = self._changes.get(path)
            if path in self._disk:
                self._disk.move_to_end(path)
                return self._disk[path]
        try:
            with open(path, "rb") as file:
                data = file.read(MAX_IMPORTED_BYTES + 1)
            if len(data) > MAX_IMPORTED_BYTES:
                return None
            stamp = stamps.stamp_of_data(data)
            if self._stamps.setdefault(path, stamp) != stamp:
                self._stamps[path] = _UNSTEADY
            module = Module(path, syntax.decode(data))
        except (OSError, syntax.UnreadableSource):
            return None
        with self._lock:
            if clock == self._changes.get(path) and path not in self._disk:
                self._disk[path] = module
                self._characters += len(module.text)
                while self._characters > MAX_CACHED_CHARACTERS:
                    self._drop(next(iter(self._disk)))
        return module

    def _drop(self, path: str) -> None:
        if (module := self._disk.pop(path, None)) is not None:
            self._characters -= len(module.text)

    def _touch(self, path: str) -> None:
        self.clock += 1
        self._changes.update(dict.fromkeys(self.links.spellings(path), self.clock))

    def _index_buffers(self) -> None:
        self._opened_as = {self.links.real(path): path for path in self._texts}
