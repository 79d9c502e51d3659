"""Evenly spaced values: `arange`, `linspace` and their relatives."""

import math

from operator_specs.common.dtypes import INT64, complex_of, default_dtype, is_complex, is_floating
from operator_specs.common.labels import scalar_dtype
from operator_specs.common.marks import Positions, marked
from operator_specs.common.new_tensors import dtype_of_number, new_float, new_tensor
from operator_specs.common.numerics import checked_positions, computed, holding
from operator_specs.common.ranges import number_of, usual_number
from operator_specs.common.scalars import is_real
from shape_engine.rules import Context, DType, Opaque, Ratio, Registry, Scalar, Size, Tensor, Value, lt

specs = Registry()

_NOT_WHOLE = "the length of this range depends on a float or a tensor"


def _whole(ctx: Context, value: Value) -> Size | None:
    """The value as a size, unless it may have a fraction."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    if isinstance(value, Tensor | Ratio) or (isinstance(value, Opaque) and value.tensor is not None):
        return None
    size: Size = ctx.convert(value, Size)
    return None if is_real(size) else size


def _length(ctx: Context, start: Value, end: Value, step: Value) -> Size:
    if isinstance(step, int | float) and step == 0:
        ctx.fail("invalid-argument", "{op} cannot take steps of 0")
    if isinstance(start, int | float) and isinstance(end, int | float) and isinstance(step, int | float):
        if not all(number_of(x) is not None and math.isfinite(x) for x in (start, end, step)):
            ctx.fail("invalid-argument", "{op} expects finite limits")
        if (end - start) * step < 0:
            ctx.fail("invalid-argument", "{op} cannot get from {} to {} in steps of {}", *map(str, (start, end, step)))
        if any(isinstance(x, float) for x in (start, end, step)):
            count = (end - start) / step
            return math.ceil(count) if count < 2**63 else ctx.give_up("this range is too long")
    scale = end.bottom if isinstance(end, Ratio) else 1
    first, last, stride = (_whole(ctx, x) for x in (start, end.top if isinstance(end, Ratio) else end, step))
    if first is None or last is None or stride is None:
        return ctx.fresh(_NOT_WHOLE)
    distance, stride = last - first * scale, stride * scale
    if ctx.decide(lt(stride, 0)):
        distance, stride = -distance, -stride
    return ctx.resolve(distance if stride == 1 else (distance + stride - 1) // stride)


def _dtype(ctx: Context, limits: tuple[Value, ...]) -> DType | None:
    """Integers give int64. A parameter of unknown type counts as one, as it does for the length."""
    for limit in limits:
        if isinstance(limit, Tensor) and limit.dtype is None:
            return None
        if isinstance(limit, float | Ratio) or is_floating(
            limit.dtype if isinstance(limit, Tensor) else None if scalar_dtype(limit) else dtype_of_number(ctx, limit)
        ):
            return default_dtype(ctx)
    return None if any(isinstance(x, Opaque) and x.type != "int" and x.name is None for x in limits) else INT64


def _spaced(ctx: Context, x: Tensor, start: Value, step: Value, count: Size) -> Tensor:
    """`x` holding `count` values that are `step` apart."""
    first, stride, number = usual_number(start), usual_number(step), usual_number(count)
    if first is None or not stride or not number:
        return x
    last = first + stride * (number - 1)
    positions = Positions(max(abs(first), abs(last)) / abs(stride))
    if number > 1 and checked_positions(ctx, positions, x.dtype) is None:
        return x
    x = marked(x, positions) if number > 1 else x
    is_certain = all(number_of(value) is not None for value in (start, step, count))
    return holding(ctx, x, (min(first, last), max(first, last))) if is_certain else x


@specs.rule("torch.arange")
def arange(ctx: Context, start: Value = 0, end: Value = None, step: Value = 1, **options: Value) -> Tensor:
    limits = (0, start, step) if end is None else (start, end, step)
    start, end, step = (x if isinstance(x, Tensor) else ctx.convert(x, Scalar) for x in limits)
    count = _length(ctx, start, end, step)
    return _spaced(ctx, new_tensor(ctx, (count,), options, _dtype(ctx, (start, end, step))), start, step, count)


@specs.rule("torch.range")
def range_(ctx: Context, start: Value, end: Value, step: Value = 1, **options: Value) -> Tensor:
    first, last, stride = number_of(start), number_of(end), number_of(step)
    count = _length(ctx, start, end, step)
    if first is not None and last is not None and stride:
        count = math.floor((last - first) / stride) + 1
    else:
        count = count + 1 if step == 1 else ctx.fresh(_NOT_WHOLE)
    return new_float(ctx, (count,), options)


@specs.rule("torch.linspace", "torch.logspace")
def linspace(ctx: Context, start: Value, end: Value, steps: Size, base: Value = 10.0, **options: Value) -> Tensor:
    dtype = default_dtype(ctx)
    for limit in (start, end):
        if isinstance(limit, Tensor) and ctx.rank(limit):
            ctx.fail("rank-mismatch", "{op} expects a number or a tensor without axes but gets {}", limit.shape)
        if isinstance(limit, complex) or (isinstance(limit, Tensor) and is_complex(limit.dtype)):
            dtype = complex_of(dtype)
    result = new_tensor(ctx, (steps,), options, dtype)
    first, last = number_of(start), number_of(end)
    if first is None or last is None or not math.isfinite(last - first) or not isinstance(steps, int) or steps < 2:
        return result
    if ctx.name == "torch.logspace":
        exponents = Tensor((steps,), bounds=(min(first, last), max(first, last)))
        return computed(ctx, result, math.pow, (base, exponents))
    step = (last - first) / (steps - 1)
    if step.is_integer():
        return _spaced(ctx, result, first, step, steps)
    return holding(ctx, result, (min(first, last), max(first, last)))
