"""Functions, classes, instances and modules."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from shape_engine.places import Place
from shape_engine.symbolic import Expr
from shape_engine.values.store import ABSENT, Store, Value

if TYPE_CHECKING:
    from shape_engine.sources.module import Module

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Scope(Store):
    """The variables of a call, a comprehension, a class body or, with no parent, a module."""

    __slots__ = ("function", "is_inline", "module", "outer_names", "parent")
    is_object = False

    def __init__(self, module: Module, parent: Scope | None) -> None:
        super().__init__()
        self.module = module
        self.parent = parent
        self.outer_names: frozenset[str] = frozenset()
        self.function: Function | None = None
        """The function whose call this is."""
        self.is_inline = False
        """It is a comprehension's, so that `:=` binds further out."""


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
        """`plain`, `property`, `cached_property`, `staticmethod`, `classmethod` or `contextmanager`."""

    @property
    def name(self) -> str:
        return "<lambda>" if isinstance(self.node, ast.Lambda) else self.node.name


class External:
    """A function, class or module whose source is not read, by its dotted name: `torch.nn.Linear`, `builtins.len`.

    There is one for each name, so that they compare and hash at the host's speed.
    """

    __slots__ = __match_args__ = ("name",)
    name: str

    def __new__(cls, name: str) -> External:
        found = _EXTERNALS.get(name)
        if found is None:
            new = super().__new__(cls)
            new.name = name
            found = _EXTERNALS.setdefault(name, new)
        return found

    def __repr__(self) -> str:
        return f"External({self.name!r})"


_EXTERNALS: dict[str, External] = {}


class ClassValue(Store):
    """A class in source. Its members are evaluated when they are first read."""

    __slots__ = ("is_announced", "members", "mro", "node", "scope")

    def __init__(self, node: ast.ClassDef, scope: Scope) -> None:
        super().__init__()
        self.node = node
        self.scope = scope
        self.members: dict[str, Value] = {}
        self.mro: list[Value] | None = None
        self.is_announced = False
        """Its bases have been told of it."""


class Instance(Store):
    """An object. Its cells are its attributes."""

    __slots__ = ("arguments", "assumed", "cls", "content", "generic", "is_key", "place", "sizes", "variables")

    def __init__(self, cls: ClassValue | External, place: Place | None = None) -> None:
        super().__init__()
        self.cls = cls
        self.place = place
        self.arguments: list[tuple[ast.expr, Value]] = []
        """The arguments that it was built with, each with its source."""
        self.sizes: dict[str, Value] = {}
        """The values of its class's type parameters."""
        self.variables: dict[str, tuple[Expr, Place]] = {}
        """The variables of its constructor that name a formula, each with its assignment."""
        self.assumed: dict[str, Value] = {}
        """Stand-ins for the attributes that were read and never set."""
        self.generic = False
        """It stands for any instance of its class, so that others may have set attributes on it."""
        self.content: Value = ABSENT
        """If its class derives from `dict`, `list`, `tuple`, `str` or a number: what it is as one of those."""
        self.is_key = False
        """It is known to equal only itself, and so can be the key of a dict."""


class Member(Instance):
    """A member of an enum. If that derives from `str` or `int`, it is the same key as its value."""

    __slots__ = ()

    def __hash__(self) -> int:
        return id(self) if self.content is ABSENT else hash(self.content)

    def __eq__(self, other: object) -> bool:
        return self is other or (self.content is not ABSENT and self.content == other)


def plain(value: Value) -> Value:
    """An instance of a subclass of a builtin type as a value of that type."""
    return value.content if isinstance(value, Instance) and value.content is not ABSENT else value


@dataclass(frozen=True, slots=True, eq=False)
class Descriptor:
    """What calling `property`, `classmethod` or their kin gives. A `method` binds as a function does."""

    kind: str
    function: Value
    setter: Value = None
    deleter: Value = None


@dataclass(frozen=True, slots=True)
class Host:
    """An immutable object of the Python that runs the engine: a compiled pattern, a match, or a sentinel."""

    object: Any


class Generator(Store):
    """Items that are made when they are read. Its cells hold how far it has got.

    `drive(frame, consume)` goes on from there and hands each item to `consume`, which stops it by not returning.
    """

    __slots__ = ("drive", "is_native")
    is_object = False

    def __init__(self, drive: Callable[[Any, Callable[[Value], object]], Value], is_native: bool = True) -> None:
        super().__init__()
        self.drive = drive
        self.is_native = is_native
        """It is a `map` or the like, with no body to which something could be sent."""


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
