"""The open buffers and the files on disk, each parsed when it is first needed."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict

from shape_engine import syntax
from shape_engine.sources.module import Module

MAX_CACHED_CHARACTERS = 3_000_000
MAX_IMPORTED_BYTES = 2_000_000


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
        self.clock = 0
        """Counts the changes to any file."""

    def set_text(self, path: str, text: str) -> None:
        with self._lock:
            before = self._texts.get(path)
            if before is None and (known := self._disk.get(path)) is not None:
                before = known.source.text
                self._buffers[path] = known
            self._texts[path] = text
            if before != text:
                self._touch(path)

    def close(self, path: str) -> None:
        with self._lock:
            text, known = self._texts.pop(path, None), self._disk.get(path)
            self._buffers.pop(path, None)
            if text is not None and (known is None or known.source.text != text):
                self._drop(path)
                self._touch(path)

    def changed_on_disk(self, path: str) -> None:
        with self._lock:
            self._kinds.clear()
            inside = [known for known in self._disk if known.startswith(path + os.sep)]
            for changed in (path, *inside):
                self._drop(changed)
                if changed not in self._texts:
                    self._touch(changed)
            # A new folder can make an import that failed succeed.
            while (parent := os.path.dirname(path)) != path:
                self._touch(path := parent)

    def changed_since(self, clock: int) -> set[str]:
        with self._lock:
            return {path for path, time in self._changes.items() if time > clock} if clock != self.clock else set()

    def text(self, path: str) -> str | None:
        return self._texts.get(path)

    def kind(self, path: str) -> str:
        """`file`, `folder` or an empty string."""
        if path in self._texts:
            return "file"
        found = self._kinds.get(path)
        if found is None:
            found = self._kinds[path] = "file" if os.path.isfile(path) else "folder" if os.path.isdir(path) else ""
        return found

    def module(self, path: str) -> Module | None:
        """None if the file cannot be read."""
        text = self._texts.get(path)
        if text is None:
            return self._from_disk(path)
        known = self._buffers.get(path)
        if known is None or known.source.text != text:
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
            module = Module(path, syntax.parse(syntax.decode(data)))
        except (OSError, syntax.UnreadableSource):
            return None
        with self._lock:
            if clock == self._changes.get(path) and path not in self._disk:
                self._disk[path] = module
                self._characters += len(module.source.text)
                while self._characters > MAX_CACHED_CHARACTERS:
                    self._drop(next(iter(self._disk)))
        return module

    def _drop(self, path: str) -> None:
        if (module := self._disk.pop(path, None)) is not None:
            self._characters -= len(module.source.text)

    def _touch(self, path: str) -> None:
        self.clock += 1
        self._changes[path] = self.clock
