"""The parts of the standard library and of other libraries that are written out in Python, and run like any source."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path

from shape_engine.machine.state import Run
from shape_engine.sources.module import Module
from shape_engine.syntax import parse
from shape_engine.values import ABSENT, ClassValue, Function, Scope, Value

FILES: dict[str, Path] = {}
"""The file for each module of the standard library. Its top level has no decorators."""
_FOR_PROGRAMS = ("pathlib",)
"""A view reads no files, and so has no use for these."""


@cache
def _parsed(path: Path) -> Module:
    module = Module(str(path), parse(path.read_text(encoding="utf-8")))
    module.is_written = True
    return module


def is_standard(module: Module) -> bool:
    return module.is_written and Path(module.path) in FILES.values()


def member(run: Run, dotted: str, external: Callable[[Run, str], Value]) -> Value:
    """ABSENT if no file defines it. `external` finds what the file imports."""
    package, _, name = dotted.rpartition(".")
    path = FILES.get(package) or run.registry.written.get(package)
    if path is None or (not run.policy.knows_history and package in (*_FOR_PROGRAMS, *run.registry.for_programs)):
        return ABSENT
    module = _parsed(path)
    bindings = module.index.bindings.get(name)
    if not bindings or not isinstance(bindings[0].statement, (ast.FunctionDef, ast.ClassDef)):
        return ABSENT
    if module.path not in run.written:
        scope = run.written[module.path] = Scope(module, None)
        scope.cells["__name__"] = package
        for node in module.source.tree.body:
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                value = Function(node, scope) if isinstance(node, ast.FunctionDef) else ClassValue(node, scope)
                scope.cells[node.name] = value
        for node in module.source.tree.body:
            if isinstance(node, ast.ImportFrom) and package in FILES:
                scope.cells.update({alias.name: external(run, f"{node.module}.{alias.name}") for alias in node.names})
    return run.written[module.path].cells[name]
