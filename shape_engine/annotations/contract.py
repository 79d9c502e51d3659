"""What an annotation promises, whichever way it is spelled."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias


@dataclass(frozen=True, slots=True)
class Axis:
    """One axis.

    `size` is None for any size. Otherwise it holds only ints, names, `+ - * // % **`, unary minus, calls of `min` and
    `max`, and `ast.FormattedValue`, whose value is Python to be read in the function's scope (`"{self.d}"`).
    """

    size: ast.expr | None
    may_be_one: bool = False
    per_call: bool = False
    """Its names are jaxtyping's: each call binds them, two may be equal, and none is a variable of the module."""


@dataclass(frozen=True, slots=True)
class Axes:
    """Any number of axes, with or without a name."""

    name: str | None = None
    may_be_one: bool = False


ShapePattern: TypeAlias = tuple[Axis | Axes, ...]


@dataclass(frozen=True, slots=True)
class TensorContract:
    """`shape` is None for a bare `Tensor`. `dtypes` names the allowed dtypes as torch does, or is None for any."""

    shape: ShapePattern | None
    dtypes: frozenset[str] | None = None
    kind: Literal["torch.Tensor", "numpy.ndarray"] = "torch.Tensor"


@dataclass(frozen=True, slots=True)
class SizeContract:
    """`Dim[X]`."""

    size: ast.expr | None


@dataclass(frozen=True, slots=True)
class PlainContract:
    type: Literal["int", "float", "bool", "str", "None", "dict", "callable"]


@dataclass(frozen=True, slots=True)
class InstanceContract:
    """Any other class, named by `cls` in the scope of the annotation: `Config`, `nn.Linear[3, 4]`."""

    cls: ast.expr
    arguments: ShapePattern = ()


@dataclass(frozen=True, slots=True)
class TupleContract:
    items: tuple[Contract | None, ...]


@dataclass(frozen=True, slots=True)
class SequenceContract:
    """`list[T]`, `Sequence[T]`, `tuple[T, ...]`, `nn.ModuleList[T]`."""

    item: Contract | None
    cls: str | None = None
    """The dotted name of its class, if only one will do."""


@dataclass(frozen=True, slots=True)
class UnionContract:
    """Flat, with at least two options. An option that says nothing, such as `Any`, is None."""

    options: tuple[Contract | None, ...]


Contract: TypeAlias = (
    TensorContract | SizeContract | PlainContract | InstanceContract | TupleContract | SequenceContract | UnionContract
)


class MalformedAnnotation(Exception):
    """A shape annotation that cannot be read. The message says what is wrong with it."""


class Names(Protocol):
    """What the names in an annotation mean where it is written."""

    def qualified(self, node: ast.expr) -> str | None:
        """The dotted name that a name or an attribute was imported as: `jaxtyping.Float`, `builtins.int`."""

    def alias(self, node: ast.expr) -> tuple[ast.expr, Names] | None:
        """The expression that a type alias was assigned, with the names around that assignment."""

    def is_shape_variable(self, name: str) -> bool:
        """Whether `name` is a type parameter that stands for a whole shape, as `S` does in `def f[S: IntTuple]`."""
