"""The paths that have been looked at, and the spellings that symbolic links give each."""

from __future__ import annotations

import os


class Links:
    """Safe to share between threads: each step is one operation on a dict or a set."""

    def __init__(self) -> None:
        self._real: dict[str, str] = {}
        self._seen: set[str] = set()
        self._linked: dict[str, set[str]] = {}

    def real(self, path: str) -> str:
        """The path with no link in it. The file need not exist."""
        found = self._real.get(path)
        if found is None:
            found = self.entry(path)
            if os.path.isabs(found) and os.path.islink(found):
                found = os.path.realpath(found)
            if found != path:
                self._linked.setdefault(found, set()).add(path)
            self._real[path] = found
            self._seen.add(path)
        return found

    def entry(self, path: str) -> str:
        """The path with no link in its folders. A link to a file is a module of its own, in the link's package."""
        folder, name = os.path.split(path)
        return os.path.join(self.real(folder), name) if name and os.path.isabs(path) else path

    def spellings(self, path: str) -> set[str]:
        """Each path that has been seen to lead to the same place."""
        real = self.real(path)
        return {path, real, *self._linked.get(real, set()).copy()}

    def within(self, path: str) -> set[str]:
        """The spellings of a path, and each path that has been seen inside one of them."""
        spellings = self.spellings(path)
        folders = tuple(spelling + os.sep for spelling in spellings)
        return spellings | {seen for seen in self._seen.copy() if seen.startswith(folders)}

    def forget(self) -> None:
        """Any link may lead elsewhere now."""
        self._real = {}
