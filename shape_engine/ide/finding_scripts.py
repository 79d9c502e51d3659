"""The scripts of a project that may run a file, as far as the words in their imports tell."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from shape_engine.cancel import CancelToken
from shape_engine.scenario import scripts
from shape_engine.sources.files import Files

MAX_FOLDERS = 300
MAX_FILES = 400
_IGNORED = re.compile(r"[._]|(?:tests?|docs?|build|dist|node_modules|site-packages|dist-packages)$")
_NO_SCRIPT = re.compile(r"test_|(?:setup|conftest)\.py|.*_test\.py")
_IMPORT = re.compile(r"^[ \t]*(?:from|import)\b[^\n#]*", re.MULTILINE)


def imported_words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))


def names_of(path: str, root: str) -> set[str]:
    """The words by which an import can lead to a file: its own name, and those of its folders."""
    return set(PurePath(os.path.relpath(path, root)).with_suffix("").parts)


class ScriptFinder:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._listings: dict[str, list[str]] = {}
        self._words: dict[str, frozenset[str]] = {}

    def forget(self, path: str) -> None:
        self._words.pop(path, None)
        self._listings = {}

    def scripts_for(self, path: str, root: str, cancel: CancelToken) -> list[str]:
        """Those that import the file, or a module that does. The likeliest is first."""
        if scripts.is_installed(path) or not PurePath(path).is_relative_to(root):
            return []
        if root not in self._listings:
            self._listings[root] = list(islice(_python_files(root), MAX_FILES))
        listed, name = self._listings.get(root, ()), os.path.basename(path)
        # A script that has a neighbour of this name means that one.
        rivals = {os.path.dirname(other) for other in listed if other != path and os.path.basename(other) == name}
        others = [other for other in listed if other != path and os.path.dirname(other) not in rivals]
        names = names_of(path, root)
        direct = [other for other in others if not names.isdisjoint(self._imports(other, cancel))]
        names |= {PurePath(other).stem for other in direct}
        users = (other for other in others if not names.isdisjoint(self._imports(other, cancel)))
        return sorted(filter(self.is_program, users), key=lambda other: _rank(other, path))

    def is_program(self, path: str) -> bool:
        module = self._files.module(path)
        if module is not None and scripts.is_program not in module.memo:
            module.memo[scripts.is_program] = scripts.is_program(module, self._is_packaged(path))
        return module is not None and bool(module.memo[scripts.is_program])

    def is_demonstration(self, path: str, cancel: CancelToken) -> bool:
        """Whether a program is there to be imported, so that others call its functions too."""
        module = self._files.module(path)
        if module is None or not os.path.isabs(path) or not scripts.has_main_guard(module.text):
            return False
        if self._is_packaged(path):
            return True
        folder, stem = os.path.dirname(path), PurePath(path).stem
        near = (os.path.join(each, name) for each in (folder, os.path.dirname(folder)) for name in _entries(each))
        others = (other for other in near if other.endswith(".py") and other != path)
        return any(stem in self._imports(other, cancel) for other in islice(others, MAX_FILES))

    def is_model_with_demonstration(self, path: str, cancel: CancelToken) -> bool:
        """Then a script that imports the file says more of its models than the file's own program."""
        return not scripts.trains(self._files.text(path) or "") and self.is_demonstration(path, cancel)

    def _is_packaged(self, path: str) -> bool:
        init = os.path.join(os.path.dirname(path), "__init__.py")
        return os.path.isabs(path) and (scripts.is_installed(path) or self._files.kind(init) == "file")

    def _imports(self, path: str, cancel: CancelToken) -> frozenset[str]:
        cancel.check()
        if path in self._words and self._files.text(path) is None:
            return self._words[path]
        module = self._files.module(path) if self._files.kind(path) == "file" else None
        found = self._words[path] = imported_words(module.text if module else "")
        return found


def _entries(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _python_files(root: str) -> Iterator[str]:
    """Those nearest to the root come first. Inside a package, only those with the usual names of scripts."""
    folders = deque([root])
    for _ in range(MAX_FOLDERS):
        if not folders:
            return
        entries = _entries(folder := folders.popleft())
        is_package = "__init__.py" in entries and folder != root
        for name in () if "pyvenv.cfg" in entries or "conda-meta" in entries else entries:
            path = os.path.join(folder, name)
            if name.endswith(".py"):
                if not _NO_SCRIPT.match(name) and (name.startswith(scripts.USUAL_NAMES) or not is_package):
                    yield path
            elif "." not in name and not _IGNORED.match(name) and len(entries) <= MAX_FILES and os.path.isdir(path):
                folders.append(path)


def _rank(script: str, path: str) -> tuple[int, int, int, str]:
    name, shared = os.path.basename(script), os.path.commonpath((script, path))
    usual = next(
        (index for index, start in enumerate(scripts.USUAL_NAMES) if name.startswith(start)), len(scripts.USUAL_NAMES)
    )
    return -len(shared), usual, len(script), script
