"""What rules remember about a tensor's history, in `Tensor.marks`."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from shape_engine.rules import Context, Shape, Size, Tensor

M = TypeVar("M")


class Mark(Enum):
    EXACT = auto()
    """No step that made it rounds differently on another device."""
    MAY_BE_ONE_SAMPLE = auto()
    """It was made of one sample or of a batch. Code that takes its first axis away shows that it was one."""
    ROWS_SCALED = auto()
    """It was combined with a vector that was made a column on purpose, so that a row may rightly follow."""
    WIDE = auto()
    """Its dtype is not known, but pandas chose it, and pandas chooses no float of fewer than 64 bits."""
    OVER_BATCH = auto()
    """It is a softmax along the first of several axes."""


@dataclass(frozen=True, slots=True)
class Typical:
    """The values that a random tensor without hard bounds spreads over."""

    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Positions:
    """Evenly spaced values, the farthest of which is `steps` steps from zero."""

    steps: float


@dataclass(frozen=True, slots=True)
class Drawn:
    """Integers from 0 to `last`, as for the starts of windows into a text."""

    last: Size


@dataclass(frozen=True, slots=True)
class Held:
    """The value of an integer without axes, which the bounds of a slice may use twice: `text[i : i + width]`."""

    value: Size


@dataclass(frozen=True, slots=True)
class ComputedOn:
    """The type of the device on which a tensor that has since been moved got its values."""

    device: str


@dataclass(frozen=True, slots=True)
class Reduced:
    """What is left of `source` after a reduction without `keepdim`: the axes at the indices `kept`."""

    source: Shape
    kept: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Labels:
    """Class indices that reach up to `count - 1`. If they are sorted, a slice may lack the last class."""

    count: int
    is_sorted: bool = False
    distinct: int | None = None
    """How many different values there are, if that is certain. Names of classes have this, and a count of 0."""

    def sampled(self) -> "Labels":
        return Labels(self.count, self.is_sorted)


@dataclass(frozen=True, slots=True)
class Spread:
    """A difference between a column and a matrix, of which one is a prediction and the other data."""

    column: Shape
    wide: Shape


def find_mark(x: Tensor, kind: type[M]) -> M | None:
    for mark in x.marks:
        if isinstance(mark, kind):
            return mark
    return None


def marked(x: Tensor, *marks: Hashable) -> Tensor:
    """The tensor with some more marks. None stands for no mark."""
    return x.replace(marks=x.marks.union([mark for mark in marks if mark is not None]))


def unbatched(ctx: Context, x: Tensor) -> Tensor:
    """The operand of an operator that removes the first axis."""
    if Mark.MAY_BE_ONE_SAMPLE not in x.marks:
        return x
    (count,), rest = ctx.leading(x, 1)
    ctx.require_equal(count, 1)
    return x.replace(shape=(1, *rest), marks=x.marks - {Mark.MAY_BE_ONE_SAMPLE})


def as_wide_as(x: Tensor, source: Tensor) -> Tensor:
    """`x`, which has the dtype of `source`."""
    return marked(x, Mark.WIDE) if Mark.WIDE in source.marks else x
