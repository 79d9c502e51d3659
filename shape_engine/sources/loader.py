"""Finding modules by import name, for one analysis."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import Any

from shape_engine import syntax
from shape_engine.sources.files import Files
from shape_engine.sources.module import Module

NEVER_READ = frozenset((*sys.stdlib_module_names, "typing_extensions", "shapelens", "torch_shapes", "shape_extensions"))
_INIT = "__init__.py"


class Loader:
    """Gives the same version of a file each time, and notes every path that the analysis depended on."""

    def __init__(self, files: Files, main: Module, search_paths: Sequence[str], stub_paths: Sequence[str]) -> None:
        self._files = files
        self._stub_paths = stub_paths
        self._modules: dict[str, Module | None] = {main.path: main}
        self._found: dict[str, Module | None] = {}
        self._portions: dict[Module, list[str]] = {}
        """The folders that make up each namespace package."""
        self.dependencies: set[str] = set()
        self.memo: dict[object, Any] = {}
        """Whatever follows from these versions of the files."""
        self._roots = [*self._roots_of(main.path), *search_paths]

    def load(self, path: str) -> Module | None:
        if path not in self._modules:
            self.dependencies.add(path)
            self._modules[path] = self._files.module(path)
        return self._modules[path]

    def absolute(self, name: str) -> Module | None:
        if name not in self._found:
            parts = name.split(".")
            stubs = (self._at(os.path.join(root, *parts), ".pyi") for root in self._stub_paths)
            found = next(filter(None, stubs), None)
            if found is None and parts[0] not in NEVER_READ:
                found = self._search([os.path.join(root, *parts) for root in self._roots])
            self._found[name] = found
        return self._found[name]

    def relative(self, module: Module, level: int, name: str | None) -> Module | None:
        if not os.path.isabs(module.path):
            return None
        folder = module.path
        for _ in range(level):
            folder = os.path.dirname(folder)
        return self._search([os.path.join(folder, *name.split("."))]) if name else self._package(folder)

    def submodule(self, package: Module, name: str) -> Module | None:
        if os.path.basename(package.path).startswith("__init__."):
            bases = [
                os.path.join(folder, name) for folder in self._portions.get(package, [os.path.dirname(package.path)])
            ]
            return self._at(bases[0], ".pyi") if package.is_stub else self._search(bases)
        return None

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
        if init not in self._modules and not self._is(init, "file"):
            self._modules[init] = Module(init, syntax.parse(""))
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
