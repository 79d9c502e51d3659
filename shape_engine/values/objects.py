"""Functions, classes, instances and modules."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import TYPE_CHECKING

from shape_engine.places import Place
from shape_engine.values.store import Store, Value

if TYPE_CHECKING:
    from shape_engine.sources.module import Module

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Scope(Store):
    """The variables of a call, a comprehension, a class body or, with no parent, a module."""

    __slots__ = ("module", "outer_names", "parent")
    is_object = False

    def __init__(self, module: Module, parent: Scope | None) -> None:
        super().__init__()
        self.module = module
        self.parent = parent
        self.outer_names: frozenset[str] = frozenset()


class Function(Store):
    """A function in source. Its cells are its attributes."""

    __slots__ = ("defaults", "kind", "node", "owner", "scope")

    def __init__(self, node: FunctionNode, scope: Scope, owner: ClassValue | None = None, kind: str = "plain") -> None:
        super().__init__()
        self.node = node
        self.scope = scope
        self.owner = owner
        self.defaults: dict[str, Value] | None = None
        """Those of an inner function, which are fixed when it is defined."""
        self.kind = kind
        """`plain`, `property`, `staticmethod` or `classmethod`."""

    @property
    def name(self) -> str:
        return "<lambda>" if isinstance(self.node, ast.Lambda) else self.node.name


@dataclass(slots=True, unsafe_hash=True)
class External:
    """A function, class or module whose source is not read, by its dotted name: `torch.nn.Linear`, `builtins.len`."""

    name: str


class ClassValue(Store):
    """A class in source. Its members are evaluated when they are first read."""

    __slots__ = ("members", "mro", "node", "scope")

    def __init__(self, node: ast.ClassDef, scope: Scope) -> None:
        super().__init__()
        self.node = node
        self.scope = scope
        self.members: dict[str, Value] = {}
        self.mro: list[Value] | None = None


class Instance(Store):
    """An object. Its cells are its attributes."""

    __slots__ = ("arguments", "assumed", "cls", "generic", "place", "sizes")

    def __init__(self, cls: ClassValue | External, place: Place | None = None) -> None:
        super().__init__()
        self.cls = cls
        self.place = place
        self.arguments: list[tuple[ast.expr, Value]] = []
        """The arguments that it was built with, each with its source."""
        self.sizes: dict[str, Value] = {}
        """The values of its class's type parameters."""
        self.assumed: dict[str, Value] = {}
        """Stand-ins for the attributes that were read and never set."""
        self.generic = False
        """It stands for any instance of its class, so that others may have set attributes on it."""


@dataclass(slots=True, eq=False)
class Bound:
    """A callable with some arguments supplied: a method with its receiver, or a `partial`."""

    function: Value
    args: tuple[Value, ...]
    kwargs: dict[str, Value] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Super:
    after: ClassValue
    receiver: Value


@dataclass(frozen=True, slots=True)
class ModuleValue:
    module: Module
