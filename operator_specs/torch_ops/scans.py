"""Operators that work along one axis and keep the shape: softmax and running totals."""

from operator_specs.common.dtypes import INT64, read_dtype
from operator_specs.common.elementwise import is_inplace, stored
from operator_specs.common.marks import Mark, Positions, marked
from operator_specs.common.names import forms, functional, under
from operator_specs.common.numerics import checked_positions
from operator_specs.common.ranges import number_of, usual_number
from operator_specs.common.reduction import axis_if_known
from operator_specs.common.scalars import require_floating, summed_dtype, widened
from operator_specs.common.slips import has_class_axis, warn_log_softmax_over_batch, warn_single_element
from shape_engine.rules import CONTIGUOUS, Context, Record, Registry, Tensor, Value

specs = Registry()


@specs.rule(*forms("softmax log_softmax"), *under("torch.special", "softmax log_softmax"))
def softmax(ctx: Context, input: Tensor, dim: Value = None, dtype: Value = None, *, axis: Value = None) -> Tensor:
    shape, indices = axis_if_known(ctx, input, axis if dim is None else dim)
    result = Tensor(
        shape, require_floating(ctx, read_dtype(dtype, widened(ctx, input.dtype))), input.device, CONTIGUOUS
    )
    is_log = ctx.name.endswith("log_softmax")
    warn_single_element(ctx, shape, indices, "0" if is_log else "1")
    if indices == (0,) and ctx.rank(shape) and has_class_axis(shape):
        return result if is_log and warn_log_softmax_over_batch(ctx, shape) else marked(result, Mark.OVER_BATCH)
    return result


@specs.rule(*functional("softmax log_softmax"))
def functional_softmax(
    ctx: Context, input: Tensor, dim: Value = None, _stacklevel: Value = 3, dtype: Value = None
) -> Tensor:
    if dim is None and ctx.rank(input) == 3 and input.shape[0] != 1:
        text = "{op} gets no axis, and then normalises {} over axis 0, across the samples of the batch. Pass dim"
        ctx.warn("softmax-over-batch", text, input.shape)
    return softmax(ctx, input, dim, dtype)


@specs.rule(*forms("cumsum cumprod", inplace=True))
def cumsum(
    ctx: Context, input: Tensor, dim: Value = None, *, dtype: Value = None, axis: Value = None, out: Value = None
) -> Tensor:
    shape, indices = axis_if_known(ctx, input, axis if dim is None else dim)
    result = Tensor(shape, input.dtype if is_inplace(ctx) else summed_dtype(ctx, input, dtype), input.device)
    if "cumsum" in ctx.name and indices and number_of(input) == 1 and (count := usual_number(shape[indices[0]])):
        result = marked(result, checked_positions(ctx, Positions(count), result.dtype))
    return stored(ctx, result)


@specs.rule(*forms("logcumsumexp"))
def logcumsumexp(ctx: Context, input: Tensor, dim: Value, *, out: Value = None) -> Tensor:
    return Tensor(axis_if_known(ctx, input, dim)[0], require_floating(ctx, input.dtype), input.device)


@specs.rule(*forms("cummax cummin"))
def cummax(ctx: Context, input: Tensor, dim: Value, *, out: Value = None) -> Record:
    values = input.with_shape(*axis_if_known(ctx, input, dim)[0])
    return Record(values=values, indices=values.replace(dtype=INT64))
