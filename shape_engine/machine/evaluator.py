"""How the layers below the evaluator run code, without importing it."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, Protocol

from shape_engine.sources.module import Module
from shape_engine.values import ClassValue, Scope, Value

if TYPE_CHECKING:
    from shape_engine.machine.state import Arguments, Frame, Keywords


class Evaluator(Protocol):
    def evaluate(self, frame: Frame, node: ast.expr, /) -> Value: ...

    def execute(self, frame: Frame, body: list[ast.stmt], /) -> None: ...

    def assign(self, frame: Frame, target: ast.expr, value: Value, is_shown: bool, /) -> None: ...

    def call(self, frame: Frame, callee: Value, args: Arguments, kwargs: Keywords, /) -> Value: ...

    def attribute(self, frame: Frame, owner: Value, name: str, /) -> Value: ...

    def item(self, frame: Frame, owner: Value, index: Value, /) -> Value: ...

    def global_of(self, frame: Frame, module: Module, name: str, /) -> Value:
        """ABSENT if the module does not bind the name."""

    def module_member(self, frame: Frame, module: Module, name: str, is_required: bool = True, /) -> Value:
        """An attribute of a module. Unless it `is_required`, it may be ABSENT."""

    def import_module(self, frame: Frame, name: str, /) -> Value:
        """The module of an absolute name. ABSENT if there is none."""

    def class_member(self, frame: Frame, cls: ClassValue, name: str, /) -> Value:
        """What the body of a class binds to a name."""

    def source_of(self, frame: Frame, name: str, /) -> Value:
        """For a dotted name in a package that has some rules and also source: what the source binds to it."""

    def check_field(self, frame: Frame, scope: Scope, annotation: ast.expr, value: Value, name: str, /) -> Value:
        """Hold the value of a field against its annotation."""
