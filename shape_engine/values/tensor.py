"""Tensors and arrays."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from shape_engine.symbolic import Dim, Shape
from shape_engine.values.store import Store

TENSOR = "torch.Tensor"
ARRAY = "numpy.ndarray"


@dataclass(frozen=True, slots=True)
class DType:
    """An element type, by its bare name: `float32`, `int64`, `bool`."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Device:
    """`cpu`, `cuda` or another type of device, with its index if the code gives one."""

    type: str
    index: int | None = None

    def __str__(self) -> str:
        return self.type if self.index is None else f"{self.type}:{self.index}"


class Layout(NamedTuple):
    """How the axes lie in memory."""

    order: tuple[int, ...] = ()
    """The axes from the largest stride to the smallest. Empty for their own order."""
    gaps: frozenset[int] = frozenset()
    """The axes that cannot be merged with the next one in `order`, since that one was sliced or one was expanded."""


CONTIGUOUS = Layout()
NO_MARKS: frozenset[Hashable] = frozenset()


class Leaf(Store):
    """What makes a tensor one particular parameter of a model. Its cells are the parameter's attributes."""

    __slots__ = ("is_buffer", "is_certain")

    def __init__(self, requires_grad: object = True, is_certain: bool = True, is_buffer: bool = False) -> None:
        super().__init__({"requires_grad": requires_grad} if is_certain else None)
        self.is_buffer = is_buffer
        self.is_certain = is_certain
        """False if it depends on a branch which parameter this is, or whether it is one."""

    def copy(self) -> Leaf:
        other = Leaf(None, self.is_certain, self.is_buffer)
        other.cells = dict(self.cells)
        return other


class Contents(NamedTuple):
    """The elements of a tensor that has at most one axis."""

    values: tuple[float, ...] | None
    """None for any other tensor that is a view of one."""
    stale: list[bool]
    """Shared by the tensors that may share memory. It is no longer empty once one of them may have been written to."""


class Tensor:
    """An immutable description of a tensor. A field that is None is not known."""

    __slots__ = ("basis", "bounds", "contents", "device", "dtype", "flow", "kind", "layout", "leaf", "marks", "shape")

    def __init__(
        self,
        shape: Shape,
        dtype: DType | None = None,
        device: Device | None = None,
        layout: Layout | None = None,
        bounds: tuple[float, float] | None = None,
        marks: frozenset[Hashable] = NO_MARKS,
        kind: str = TENSOR,
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self.device = device
        self.layout = layout
        self.bounds = bounds
        """The least and the greatest value that an element may have."""
        self.marks = marks
        """Whatever rules want to remember about a tensor's history. Two branches keep the marks that they share."""
        self.kind = kind
        """The class whose rules serve this value's methods."""
        self.basis = 0
        """The guesses that the shape rests on."""
        self.leaf: Leaf | None = None
        self.contents: Contents | None = None
        self.flow: object = None
        """Where it was computed, for an observer that follows the flow of data."""

    @property
    def values(self) -> tuple[float, ...] | None:
        return None if self.contents is None or self.contents.stale else self.contents.values

    def with_shape(self, *dims: Dim) -> Tensor:
        """A new tensor of the same dtype, device and kind, about whose layout and values nothing is known."""
        return Tensor(dims, self.dtype, self.device, kind=self.kind)

    def replace(self, **fields: Any) -> Tensor:
        """Another tensor, which differs from this one in some fields."""
        result = Tensor(self.shape, self.dtype, self.device, self.layout, self.bounds, self.marks, self.kind)
        result.basis = self.basis
        for name, value in fields.items():
            setattr(result, name, value)
        return result

    def resting_on(self, basis: int) -> Tensor:
        return self.restated(basis=self.basis | basis) if basis & ~self.basis else self

    def restated(self, **fields: Any) -> Tensor:
        """This very tensor, described anew."""
        result = self.replace(**fields)
        result.leaf, result.flow = fields.get("leaf", self.leaf), fields.get("flow", self.flow)
        result.contents = fields.get("contents", self.contents)
        return result

    def __repr__(self) -> str:
        return f"Tensor({list(self.shape)}, {self.dtype})"


class SizeTuple(tuple[Dim, ...]):
    """`torch.Size`."""

    __slots__ = ()


class Record(tuple[object, ...]):
    """A named tuple: `Record(values=a, indices=b)`."""

    fields: tuple[str, ...]
    cls: object = None

    def __new__(cls, /, **items: object) -> Self:
        record = super().__new__(cls, items.values())
        record.fields = tuple(items)
        return record

    def with_items(self, items: tuple[object, ...]) -> Record:
        record = Record(**dict(zip(self.fields, items, strict=True)))
        record.cls = self.cls
        return record
