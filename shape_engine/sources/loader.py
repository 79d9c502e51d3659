"""Finding modules by import name, for one analysis."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any

from shape_engine import syntax
from shape_engine.sources.data import DataFiles
from shape_engine.sources.files import Files
from shape_engine.sources.module import Module

NEVER_READ = frozenset(
    (
        *sys.builtin_module_names,
        *("__future__", "abc", "collections", "contextlib", "copy", "dataclasses", "enum", "functools", "importlib"),
        *("inspect", "io", "itertools", "math", "operator", "os", "re", "types", "typing", "warnings"),
        *("typing_extensions", "packaging", "shapelens", "torch_shapes", "shape_extensions"),
    )
)
"""No file of a working program stands in for these. A project's own module can have any other standard name."""
_INIT = "__init__.py"
_SITE_FOLDERS = ("site-packages", "dist-packages")
_SEPARATORS = re.compile(r"[-_.]+")
_MAIN_GUARD = re.compile(r"\nif\W+(?:__name__\W+__main__|__main__\W+__name__)")
_RELATIVE_IMPORT = re.compile(r"from +\.[\w.]* +import\b")


class Loader:
    """Gives the same version of a file each time, and notes every path that the analysis depended on."""

    def __init__(
        self,
        files: Files,
        main: Module,
        search_paths: Sequence[str],
        stub_paths: Sequence[str],
        packages: Mapping[str, str] | None = None,
    ) -> None:
        self._files = files
        self.main = main
        self._stub_paths = stub_paths
        self._packages = packages or {}
        self._modules: dict[str, Module | None] = {files.links.entry(main.path): main}
        self._found: dict[str, Module | None] = {}
        self._names: dict[Module, str] = {}
        self._listings: dict[str, list[str]] = {}
        self._portions: dict[Module, list[str]] = {}
        """The folders that make up each namespace package."""
        self.dependencies: set[str] = set()
        self.memo: dict[object, Any] = {}
        """Whatever follows from these versions of the files."""
        home = self._roots_of(main.path)
        first, self._last_resort = _beside(main, home)
        self._own_roots = [*filter(_is_local, (*first, *home))]
        self._own: dict[str, bool] = {}
        self.roots = [*first, *home, *search_paths]
        self._before_standard = [*filter(_is_local, home), *takewhile(_is_local, search_paths)]

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self._files, self.main.path, self.roots, self.dependencies)

    def load(self, path: str) -> Module | None:
        entry = self._files.links.entry(path)
        if entry not in self._modules:
            self.dependencies.add(path)
            self._modules[entry] = self._files.module(path)
        return self._modules[entry]

    def absolute(self, name: str) -> Module | None:
        """None also for a module of the standard library."""
        if name not in self._found:
            parts = name.split(".")
            stubs = (self._at(os.path.join(root, *parts), ".pyi") for root in self._stub_paths)
            found = next(filter(None, stubs), None)
            if found is None and parts[0] not in NEVER_READ:
                found = self._shadowing(parts) if parts[0] in sys.stdlib_module_names else self._anywhere(parts)
            self._found[name] = found
        return self._found[name]

    def is_own(self, root: str) -> bool:
        """Whether a module or a package of this name lies where the file's own imports start."""
        if root not in self._own:
            found = (self._at(os.path.join(folder, root), ".py") for folder in self._own_roots)
            self._own[root] = any(each and (each is not self.main or each.is_package) for each in found)
        return self._own[root]

    def _shadowing(self, parts: list[str]) -> Module | None:
        """The standard library comes after a project's modules and packages, and before a bare folder."""
        for root in self._before_standard:
            if found := self._at(os.path.join(root, parts[0]), ".py"):
                if found is self.main and os.path.basename(found.path) != _INIT:
                    return None
                return self._search([os.path.join(root, *parts)])
        return None

    def _anywhere(self, parts: list[str]) -> Module | None:
        bases = [os.path.join(root, *parts) for root in self.roots]
        for count in range(1, len(parts) + 1):
            if folder := self._packages.get(".".join(parts[:count])):
                bases.insert(0, os.path.join(folder, *parts[count:]))
        found = self._search(bases)
        if found is None and self._last_resort:
            sibling = self._search([os.path.join(self._last_resort, *parts)])
            return None if sibling is self.main else sibling
        return found

    def relative(self, module: Module, level: int, name: str | None) -> Module | None:
        if not os.path.isabs(module.path):
            return None
        folder = module.path
        for _ in range(level):
            folder = os.path.dirname(folder)
        if (key := os.path.join(folder, name or "")) not in self._found:
            base = os.path.join(folder, *(name or "").split("."))
            self._found[key] = self._search([base]) if name else self._package(folder)
        return self._found[key]

    def submodule(self, package: Module, name: str) -> Module | None:
        if os.path.basename(package.path).startswith("__init__."):
            bases = [
                os.path.join(folder, name) for folder in self._portions.get(package, [os.path.dirname(package.path)])
            ]
            return self._at(bases[0], ".pyi") if package.is_stub else self._search(bases)
        return None

    def name_of(self, module: Module) -> str:
        """Its `__name__`."""
        if module is self.main:
            return "__main__"
        if module not in self._names:
            path = os.path.dirname(module.path) if module.is_package else os.path.splitext(module.path)[0]
            home = next(iter(self._roots_of(module.path)), "")
            above = [root for root in self.roots if (home + os.sep).startswith(os.path.join(root, ""))]
            self._names[module] = path[len(max(above, key=len, default=home)) :].strip(os.sep).replace(os.sep, ".")
        return self._names[module]

    def may_hold(self, package: Module, name: str) -> bool:
        """False if the folder of a package has no such entry. This is faster than to look for each of many names."""
        entries = self._listing(os.path.dirname(package.path)) if package.is_package else ()
        return name in entries or f"{name}.py" in entries or package in self._portions

    def has_extension(self, module: Module | None, level: int, name: str) -> bool:
        """Whether a compiled module has this name, which is absolute if `level` is 0."""
        *packages, last = name.split(".")
        starts = self.roots if module is None else [os.path.normpath(os.path.join(module.path, *[".."] * level))]
        entries = (entry for start in starts for entry in self._listing(os.path.join(start, *packages)))
        return any(entry.startswith(f"{last}.") and entry.endswith((".so", ".pyd")) for entry in entries)

    def version_of(self, distribution: str) -> str | None:
        """That of an installed distribution, as the name of its metadata's folder gives it."""
        wanted = _SEPARATORS.sub("_", distribution).lower()
        for root in self.roots:
            for entry in (entry for entry in self._listing(root) if entry.endswith(".dist-info")):
                name, _, version = entry.removesuffix(".dist-info").partition("-")
                if _SEPARATORS.sub("_", name).lower() == wanted and self._is(os.path.join(root, entry), "folder"):
                    return version
        return None

    def _listing(self, folder: str) -> list[str]:
        if folder not in self._listings:
            self.dependencies.add(folder)
            try:
                self._listings[folder] = os.listdir(folder)
            except (OSError, ValueError):
                self._listings[folder] = []
        return self._listings[folder]

    def _search(self, bases: list[str]) -> Module | None:
        for base in bases:
            if found := self._at(base, ".py"):
                return found
        folders = [base for base in bases if self._is(base, "folder")]
        package = self._package(folders[0]) if folders else None
        if package is not None and len(folders) > 1:
            self._portions[package] = folders
        return package

    def _at(self, base: str, suffix: str) -> Module | None:
        self.dependencies.add(base)  # An editor reports a folder that was moved, and not the files in it.
        if self._is(init := os.path.join(base, "__init__" + suffix), "file"):
            return self.load(init)
        return self.load(base + suffix) if self._is(base + suffix, "file") else None

    def _package(self, folder: str) -> Module | None:
        """A folder as a module, with or without an `__init__.py`."""
        init = os.path.join(folder, _INIT)
        if (entry := self._files.links.entry(init)) not in self._modules and not self._is(init, "file"):
            self._modules[entry] = Module(init, syntax.parse(""))
        return self.load(init)

    def _is(self, path: str, kind: str) -> bool:
        self.dependencies.add(path)
        return self._files.kind(path) == kind

    def _roots_of(self, path: str) -> list[str]:
        """The folder that a script's imports start from, or the one that holds its outermost package."""
        if not os.path.isabs(path):
            return []
        folder = os.path.dirname(path)
        while self._is(os.path.join(folder, _INIT), "file") and os.path.dirname(folder) != folder:
            folder = os.path.dirname(folder)
        return [folder]


def _beside(main: Module, home: list[str]) -> tuple[list[str], str | None]:
    """A file in a package may be run as a script, and then imports from its own folder.

    Gives that folder as a first root if the file is surely run so, and as a last resort if it may be.
    """
    folder, text = os.path.dirname(main.path), main.source.text
    if not home or folder in home or _RELATIVE_IMPORT.search(text):
        return [], None
    package = os.path.relpath(folder, home[0]).partition(os.sep)[0]
    is_run = main.path.endswith(".ipynb") or text.startswith("#!") or _MAIN_GUARD.search(text)
    if is_run and not re.search(rf"(?:from|import) +{re.escape(package)}\b", text):
        return [folder], None
    return [], folder


def _is_local(folder: str) -> bool:
    return os.path.basename(folder) not in _SITE_FOLDERS
