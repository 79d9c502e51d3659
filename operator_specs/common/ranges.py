"""Ranges of values, and the range of each dtype.

A range is kept only while its ends are values that the tensor really takes, or nearly so. Two operands that both vary
may cancel, as in `x - x.mean()`, so their result has none.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from operator_specs.common.marks import Typical, find_mark, marked
from shape_engine.rules import DType, Expr, Opaque, Tensor, Value, default_of, evaluate

Span: TypeAlias = tuple[float, float]
Formula: TypeAlias = Callable[..., float]
"""An operator on numbers that is monotonic in each argument on either side of zero."""
NONFINITE: Span = (-math.inf, math.inf)
"""The bounds of a tensor that holds an infinity or a NaN."""


class FloatFormat(NamedTuple):
    bits: int
    digits: int
    """The bits of the significand, the implicit one included."""
    max: float
    tiny: float

    @property
    def eps(self) -> float:
        return 2.0 ** (1 - self.digits)

    @property
    def least(self) -> float:
        """The smallest subnormal number."""
        return self.tiny * self.eps

    def overflows(self, number: float) -> bool:
        """Whether a finite number rounds to infinity."""
        return self.max * (1 + self.eps / 4) < abs(number) < math.inf

    def vanishes(self, number: float) -> bool:
        return 0 < abs(number) <= self.least / 2


FORMATS: dict[DType | None, FloatFormat] = {
    DType("float16"): FloatFormat(16, 11, 65504.0, 2.0**-14),
    DType("bfloat16"): FloatFormat(16, 8, (2 - 2.0**-7) * 2.0**127, 2.0**-126),
    DType("float32"): FloatFormat(32, 24, (2 - 2.0**-23) * 2.0**127, 2.0**-126),
    DType("float64"): FloatFormat(64, 53, (2 - 2.0**-52) * 2.0**1023, 2.0**-1022),
}
INTEGER_RANGES: dict[DType | None, tuple[int, int]] = {
    **{DType(f"int{bits}"): (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{DType(f"uint{bits}"): (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}


def number_of(value: Value) -> float | None:
    """A real constant, or the one value that a tensor holds."""
    if isinstance(value, Tensor):
        return value.bounds[0] if value.bounds and value.bounds[0] == value.bounds[1] else None
    return value if isinstance(value, float) or (isinstance(value, int) and value.bit_length() < 1000) else None


def usual_number(value: Value) -> float | None:
    """Like `number_of`, with parameters at their defaults. Good for a warning, and never for an error."""
    if isinstance(value, Expr):
        return number_of(evaluate(value, default_of))
    return number_of(value.default if isinstance(value, Opaque) else value)


def span_of(value: Value) -> Span | None:
    """The finite range that a tensor or a number spreads over."""
    if isinstance(value, Tensor):
        typical = None if value.bounds or not value.marks else find_mark(value, Typical)
        span = (typical.low, typical.high) if typical else value.bounds
    else:
        number = number_of(value)
        span = None if number is None else (number, number)
    return span if span and math.isfinite(span[0]) and math.isfinite(span[1]) else None


def image(formula: Formula, spans: Sequence[Span]) -> Span | None:
    """The least and the greatest result. None if the formula has a pole or is not real there."""
    corners = [{low, high, 0} if low < 0 < high else {low, high} for low, high in spans]
    try:
        results = [formula(*point) for point in itertools.product(*corners)]
        return min(results), max(results)
    except (ArithmeticError, ValueError):
        return None


def nearest(span: Span) -> float:
    """The least magnitude in a range."""
    return max(span[0], -span[1], 0)


def farthest(span: Span) -> float:
    return max(span, key=abs)


def with_span(x: Tensor, span: Span, is_certain: bool = True) -> Tensor:
    """The tensor with this range as its dtype holds it, or as it is if the dtype cannot."""
    if x.dtype in INTEGER_RANGES:
        low, high = INTEGER_RANGES[x.dtype]
        if not low <= span[0] <= span[1] <= high:
            return x
        span = int(span[0]), int(span[1])
    elif x.dtype == DType("bool"):
        span = int(nearest(span) > 0), int(farthest(span) != 0)
    return x.replace(bounds=span) if is_certain else marked(x, Typical(*span))
