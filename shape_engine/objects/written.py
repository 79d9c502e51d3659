"""The parts of the standard library that are written out in Python, and are run like any other source."""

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
"""The file for each module's name. It holds only imports, and definitions with no decorators."""


@cache
def _parsed(path: Path) -> Module:
    return Module(str(path), parse(path.read_text(encoding="utf-8")))


def is_written(run: Run, module: Module) -> bool:
    return any(scope.module is module for scope in run.written.values())


def member(run: Run, dotted: str, external: Callable[[Run, str], Value]) -> Value:
    """ABSENT if no file defines it. `external` finds what the file imports."""
    package, _, name = dotted.rpartition(".")
    if package not in FILES:
        return ABSENT
    module = _parsed(FILES[package])
    bindings = module.index.bindings.get(name)
    if not bindings or bindings[0].alias is not None:
        return ABSENT
    if package not in run.written:
        scope = run.written[package] = Scope(module, None)
        scope.cells["__name__"] = package
        for node in module.source.tree.body:
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                value = Function(node, scope) if isinstance(node, ast.FunctionDef) else ClassValue(node, scope)
                scope.cells[node.name] = value
            elif isinstance(node, ast.ImportFrom):
                scope.cells.update({alias.name: external(run, f"{node.module}.{alias.name}") for alias in node.names})
    return run.written[package].cells[name]
