"""One version of one source file, with an index of what its blocks bind."""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from shape_engine.syntax import Source, parse
from shape_engine.syntax.nodes import remembered

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_MUTATORS = frozenset(("append", "extend", "insert", "update", "setdefault", "add", "add_module", "add_argument"))


class Binding(NamedTuple):
    statement: ast.stmt
    alias: ast.alias | None = None


class BlockIndex:
    """The statements that bind or change each name in a module or a class body, in order."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.mutations: dict[str, list[ast.stmt]] = defaultdict(list)
        self.star_imports: list[ast.ImportFrom] = []
        self.fields: dict[str, ast.AnnAssign] = {}
        self._add(body, fallback=False)
        self.bindings = dict(self.bindings)

    def _add(self, body: list[ast.stmt], fallback: bool) -> None:
        """A `fallback` block, such as an `except`, only supplies the names that are not bound yet."""
        known = set(self.bindings) if fallback else ()
        for statement in body:
            for name, alias in self._bound_by(statement):
                if name not in known:
                    self.bindings[name].append(Binding(statement, alias))
            if isinstance(statement, ast.If):
                self._add(statement.body, fallback)
                self._add(statement.orelse, fallback or _only_defines(statement.body))
            elif isinstance(statement, ast.Try):
                self._add(statement.body + statement.orelse + statement.finalbody, fallback)
                for handler in statement.handlers:
                    self._add(handler.body, fallback=True)
            elif isinstance(statement, ast.With | ast.For | ast.While):
                self._add(statement.body, fallback)

    def _bound_by(self, statement: ast.stmt) -> Iterator[tuple[str, ast.alias | None]]:
        targets: list[ast.expr] = []
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield statement.name, None
            case ast.Import(names) | ast.ImportFrom(names=names):
                if isinstance(statement, ast.ImportFrom) and names[0].name == "*":
                    self.star_imports.append(statement)
                yield from ((alias.asname or alias.name.partition(".")[0], alias) for alias in names)
            case ast.Assign():
                targets = statement.targets
            case ast.AnnAssign(target, _, value):
                if isinstance(target, ast.Name):
                    self.fields[target.id] = statement
                targets = [target] if value else []
            case ast.AugAssign(target) | ast.For(target):
                targets = [target]
            case ast.With(items):
                targets = [item.optional_vars for item in items if item.optional_vars]
            case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _MUTATORS:
                self._note_mutation(owner, statement)
        for target in targets:
            if isinstance(target, ast.Attribute | ast.Subscript):
                self._note_mutation(target, statement)
            else:
                yield from ((name, None) for name in target_names(target))

    def _note_mutation(self, target: ast.expr, statement: ast.stmt) -> None:
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            self.mutations[target.id].append(statement)


def _only_defines(body: list[ast.stmt]) -> bool:
    return all(isinstance(statement, ast.Import | ast.ImportFrom | Definition) for statement in body)


def target_names(target: ast.expr) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, ast.Starred):
        yield from target_names(target.value)
    elif isinstance(target, ast.Tuple | ast.List):
        for element in target.elts:
            yield from target_names(element)


def statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a block and of the blocks in it, but not those of the functions and classes that it defines."""
    for statement in body:
        yield statement
        if not isinstance(statement, Definition):
            for field in ("body", "orelse", "finalbody"):
                yield from statements(getattr(statement, field, []))
            for clause in getattr(statement, "handlers", None) or getattr(statement, "cases", ()):
                yield from statements(clause.body)


def class_index(node: ast.ClassDef) -> BlockIndex:
    return remembered(node, _index_body)


def _index_body(node: ast.ClassDef) -> BlockIndex:
    return BlockIndex(node.body)


class Module:
    def __init__(self, path: str, source: Source | str) -> None:
        """A text is parsed when its tree is first needed."""
        self.path = path
        self.text = source if isinstance(source, str) else source.text
        if not isinstance(source, str):
            self.source = source
        self.is_package = os.path.basename(path).startswith("__init__.")
        self.is_stub = path.endswith(".pyi")
        self.is_written = False
        """It is shapelens' own text for a library, or one that `exec` got. Nothing that is shown points to it."""
        self.memo: dict[object, Any] = {}
        """Whatever follows from this text alone."""

    @cached_property
    def source(self) -> Source:
        return parse(self.text)

    @cached_property
    def index(self) -> BlockIndex:
        return BlockIndex(self.source.tree.body)

    @cached_property
    def rebound_globals(self) -> frozenset[str]:
        """The names that some function declares `global`."""
        if "global " not in self.text:
            return frozenset()
        lines = (line.strip() for line in self.source.lines)
        declared = (line[7:].partition("#")[0].split(",") for line in lines if line.startswith("global "))
        return frozenset(name.strip() for names in declared for name in names)

    def exports(self, name: str) -> bool:
        """Whether a star import of this module can give the name."""
        return not name.startswith("_") if self._listed is None else name in self._listed

    @property
    def has_plain_exports(self) -> bool:
        return self._listed is not None

    @cached_property
    def _listed(self) -> frozenset[object] | None:
        """The names in `__all__`, if that is one plain list."""
        match self.index.bindings.get("__all__"):
            case [Binding(ast.Assign(value=ast.List(items) | ast.Tuple(items)))]:
                is_plain = "__all__" not in self.index.mutations and all(isinstance(i, ast.Constant) for i in items)
                return frozenset(item.value for item in items if isinstance(item, ast.Constant)) if is_plain else None
        return None

    def __repr__(self) -> str:
        return f"Module({self.path})"
