"""Sizes that are multiplied by a factor and rounded down."""

import functools
import math
from fractions import Fraction

from operator_specs.nn.arguments import Sizes, chosen
from shape_engine.rules import Context, Expr, ListValue, Many, Opaque, Ratio, Size, Value, Variadic, item_of

_LARGEST_DENOMINATOR = 100
_LARGEST_CHECKED_SIZE = 8192


def listed(value: Value) -> tuple[Value, ...] | None:
    """The items of an argument that is a sequence of known length."""
    if isinstance(value, Opaque) and isinstance(value.default, tuple):
        return tuple([item_of(value, index) for index in range(len(value.default))])
    items = value.items if isinstance(value, ListValue) else value
    is_exact = isinstance(items, tuple) and not any(isinstance(item, Many | Variadic) for item in items)
    return items if is_exact and isinstance(items, tuple) else None


def scale_each(ctx: Context, sizes: Sizes, factor: Value, name: str) -> Sizes:
    """`factor` is one number for every axis, or a sequence with one for each."""
    factor = chosen(ctx, factor)
    factors = listed(factor)
    if factors is None and isinstance(factor, Opaque) and factor.type == "sequence":
        factors = tuple([item_of(factor, index) for index in range(len(sizes))])
    if factors is None:
        factors = (factor,) * len(sizes)
    if len(factors) != len(sizes):
        message = "{op} gets {} values for {} but {} spatial axes"
        ctx.fail("rank-mismatch", message, len(factors), name, len(sizes))
    return tuple([_scale(ctx, size, chosen(ctx, factor)) for size, factor in zip(sizes, factors, strict=True)])


def _scale(ctx: Context, size: Size, factor: Value) -> Size:
    if factor == 1:
        return size
    if isinstance(factor, int):
        return size * factor
    if isinstance(factor, float) and math.isfinite(factor):
        if isinstance(size, int):
            return math.floor(size * Fraction(factor) if size > 2**53 or abs(factor) > 2**53 else size * factor)
        if (fraction := _as_fraction(factor)) is not None:
            return size * fraction.numerator // fraction.denominator
    elif isinstance(factor, Ratio) and factor.top == 1:
        return size // factor.bottom
    elif isinstance(factor, Opaque) and factor.type == "int":
        return size * factor.size()
    elif isinstance(factor, Expr) or (isinstance(factor, Opaque) and factor.name is not None):
        scaled: Size = ctx.convert(ctx.call("builtins.int", size * ctx.convert(factor, Size)), Size)
        return scaled
    return ctx.fresh("this size is scaled by a factor that is not known exactly")


@functools.lru_cache(maxsize=256)
def _as_fraction(factor: float) -> Fraction | None:
    """The fraction that a factor stands for, unless floating point rounds some size to another result."""
    fraction = Fraction(factor).limit_denominator(_LARGEST_DENOMINATOR)
    if fraction == factor:
        return fraction
    top, bottom = fraction.as_integer_ratio()
    agrees = all(math.floor(size * factor) == size * top // bottom for size in range(_LARGEST_CHECKED_SIZE))
    return fraction if agrees else None
