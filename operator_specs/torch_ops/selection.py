"""Pointwise operators that pick each element from one of their operands: `where`, `clamp`, `masked_fill`, `maximum`."""

from operator_specs.common.dtypes import BOOL, UINT8, category, is_floating
from operator_specs.common.elementwise import elementwise, is_inplace, stored
from operator_specs.common.names import forms, methods, under
from operator_specs.common.numerics import (
    check_constant,
    check_margin,
    computed,
    filled,
    is_nonfinite,
    require_convertible,
)
from operator_specs.common.ranges import NONFINITE, span_of, with_span
from operator_specs.common.scalars import promoted
from shape_engine.rules import Context, Operand, Registry, Tensor, Value

specs = Registry()

_HUGE = 1e308


def _require_mask(ctx: Context, mask: Tensor, accepts_bytes: bool = False) -> None:
    if mask.dtype not in (None, BOOL) and not (accepts_bytes and mask.dtype == UINT8):
        ctx.fail("dtype-mismatch", "{op} expects a mask of bool but gets {}", mask.dtype)


def _require_scalar(ctx: Context, value: Value) -> None:
    if isinstance(value, Tensor) and ctx.rank(value):
        ctx.fail("rank-mismatch", "{op} expects a number or a tensor without axes but gets {}", value.shape)


def _either(result: Tensor, a: Value, b: Value) -> Tensor:
    """The result with the values of one of two operands. A tensor's infinities may be the ones that are replaced."""
    if any(is_nonfinite(x) and (not isinstance(x, Tensor) or not x.shape) for x in (a, b)):
        return result.replace(bounds=NONFINITE)
    first, second = span_of(a), span_of(b)
    if first and second and first[0] == first[1] and second[0] == second[1]:
        return with_span(result, (min(first[0], second[0]), max(first[1], second[1])))
    return result


@specs.rule("torch.where")
def where(ctx: Context, condition: Tensor, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    _require_mask(ctx, condition, accepts_bytes=True)
    result = elementwise(ctx, (condition, input, other), promoted(ctx, (input, other)))
    if any(check_constant(ctx, x, result.dtype) for x in (input, other)):
        return result
    return _either(result, input, other)


@specs.rule("torch.where")
def where_true(ctx: Context, condition: Tensor) -> Value:
    return ctx.call("torch.nonzero", condition, as_tuple=True)


@specs.rule("torch.Tensor.where")
def where_method(ctx: Context, self: Tensor, condition: Tensor, other: Operand) -> Tensor:
    return where(ctx, condition, self, other)


@specs.rule(*forms("masked_fill", inplace=True))
def masked_fill(ctx: Context, input: Tensor, mask: Tensor, value: Value) -> Tensor:
    _require_mask(ctx, mask)
    _require_scalar(ctx, value)
    result = elementwise(ctx, (input, mask), input.dtype)
    result = result if is_inplace(ctx) else result.replace(layout=None)
    return stored(ctx, result if require_convertible(ctx, value, input.dtype) else _either(result, input, value))


@specs.rule(*forms("clamp clip", inplace=True), *under("torch", "clamp_ clip_"))
def clamp(
    ctx: Context, input: Tensor, min: Operand | None = None, max: Operand | None = None, *, out: Value = None
) -> Tensor:
    limits = [limit for limit in (min, max) if limit is not None]
    if not limits:
        ctx.fail("invalid-argument", "{op} needs at least one of min and max")
    # Beside a number, a tensor is read as a number too, and numbers leave a float dtype as it is.
    has_number = not all(isinstance(limit, Tensor) for limit in limits)
    read = [_as_number(ctx, limit) for limit in limits] if has_number else limits
    dtype = input.dtype if has_number and is_floating(input.dtype) else promoted(ctx, (input, *read))
    result = elementwise(ctx, (input, *limits), dtype)
    if not any(not is_nonfinite(limit) and require_convertible(ctx, limit, result.dtype) for limit in limits):
        check_margin(ctx, max, result.dtype)
    ends = [-_HUGE if min is None else min, _HUGE if max is None else max]
    return stored(ctx, computed(ctx, result, _clamped, (input, *ends)))


def _as_number(ctx: Context, value: Operand) -> Operand:
    """A Python number that promotes as the one element of a tensor does."""
    if not isinstance(value, Tensor):
        return value
    return (True, 1, 1.0, 1j)[category(value.dtype)] if value.dtype else ctx.number()


def _clamped(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@specs.rule(*forms("clamp_min", inplace=True), "torch.clamp_min_")
def clamp_min(ctx: Context, input: Tensor, min: Operand, *, out: Value = None) -> Tensor:
    return clamp(ctx, input, min, None)


@specs.rule(*forms("clamp_max", inplace=True), "torch.clamp_max_")
def clamp_max(ctx: Context, input: Tensor, max: Operand, *, out: Value = None) -> Tensor:
    return clamp(ctx, input, None, max)


@specs.rule(*forms("maximum minimum fmax fmin"))
def extremum(ctx: Context, input: Tensor, other: Tensor, *, out: Value = None) -> Tensor:
    result = elementwise(ctx, (input, other), promoted(ctx, (input, other)))
    if any(not x.shape and check_constant(ctx, x, result.dtype) for x in (input, other)):
        return result
    return computed(ctx, result, max if "max" in ctx.name else min, (input, other))


@specs.rule("torch.fill", "torch.fill_", *methods("fill_"))
def fill(ctx: Context, input: Tensor, value: Value) -> Tensor:
    _require_scalar(ctx, value)
    return stored(ctx, filled(ctx, elementwise(ctx, (input,), input.dtype), value))


@specs.rule(*forms("zero_"))
def zero_(ctx: Context, input: Tensor) -> Tensor:
    return fill(ctx, input, 0)


@specs.rule(*methods("copy_"))
def copy_(ctx: Context, self: Tensor, other: Operand, non_blocking: Value = False) -> Tensor:
    if isinstance(other, Tensor):
        ctx.require_broadcasts_to(other, self)
    return stored(ctx, Tensor(ctx.shape(self), self.dtype, self.device, self.layout))
