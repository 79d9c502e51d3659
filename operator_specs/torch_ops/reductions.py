"""Reductions. Like torch's own argument parser, they take NumPy's `axis` and `keepdims` too."""

from operator_specs.common.dtypes import BOOL, INT64, UINT8, floating, read_dtype, real_of
from operator_specs.common.names import forms
from operator_specs.common.numerics import warn_overflow
from operator_specs.common.ranges import nearest, span_of
from operator_specs.common.reduction import Dims, reduce, reduced_axes, spelled
from operator_specs.common.scalars import reject_bool, require_floating, summed_dtype, widened
from operator_specs.common.slips import Origin, origin_of, warn_scores_over_batch, warn_single_element
from operator_specs.torch_ops.selection import extremum
from shape_engine.rules import Context, DType, Opaque, Record, Registry, Scalar, Tensor, Value, product

specs = Registry()


def _checked_total(ctx: Context, input: Tensor, dim: Dims, result: Tensor) -> Tensor:
    span = span_of(input)
    if span is not None:
        shape, indices = reduced_axes(ctx, input, dim)
        sizes = [size for index in indices if isinstance(size := shape[index], int)]
        count = product(sizes)
        if isinstance(count, int) and count < 2**63:
            warn_overflow(ctx, nearest(span) * count, result.dtype)
    return result


@specs.rule(*forms("sum nansum prod"))
def sum_(
    ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Value = None, **options: Value
) -> Tensor:
    dim, keepdim = spelled(ctx, dim, keepdim, options)
    result = reduce(ctx, input, dim, keepdim, summed_dtype(ctx, input, dtype))
    return result if ctx.name.endswith("prod") else _checked_total(ctx, input, dim, result)


@specs.rule(*forms("mean nanmean"))
def mean(
    ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: Value = None, **options: Value
) -> Tensor:
    result = require_floating(ctx, read_dtype(dtype, input.dtype))
    return reduce(ctx, input, *spelled(ctx, dim, keepdim, options), result)


@specs.rule(*forms("logsumexp"), "torch.special.logsumexp")
def logsumexp(ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, **options: Value) -> Tensor:
    return reduce(ctx, input, *spelled(ctx, dim, keepdim, options), widened(ctx, floating(ctx, input.dtype)))


@specs.rule(*forms("all any"))
def all_(ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, **options: Value) -> Tensor:
    dim, keepdim = spelled(ctx, dim, keepdim, options)
    dtype = UINT8 if input.dtype == UINT8 else BOOL
    return Tensor(input.shape, dtype, input.device) if dim == () else reduce(ctx, input, dim, keepdim, dtype)


@specs.rule(*forms("count_nonzero"))
def count_nonzero(ctx: Context, input: Tensor, dim: Dims = None, **options: Value) -> Tensor:
    return reduce(ctx, input, *spelled(ctx, dim, False, options), INT64)


@specs.rule(*forms("hash_tensor"))
def hash_tensor(ctx: Context, input: Tensor, dim: Dims = None, *, keepdim: bool = False, mode: Value = 0) -> Tensor:
    return reduce(ctx, input, dim, keepdim, DType("uint64"))


@specs.rule(*forms("amax amin"))
def amax(ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, **options: Value) -> Tensor:
    return reduce(ctx, input, *spelled(ctx, dim, keepdim, options), input.dtype, needs_items=True)


@specs.rule(*forms("aminmax"))
def aminmax(ctx: Context, input: Tensor, *, dim: Dims = None, keepdim: bool = False, **options: Value) -> Record:
    result = amax(ctx, input, dim, keepdim, **options)
    return Record(min=result, max=result)


@specs.rule(*forms("argmax argmin"))
def argmax(ctx: Context, input: Tensor, dim: int | None = None, keepdim: bool = False, **options: Value) -> Tensor:
    reject_bool(ctx, input.dtype)
    dims, keepdim = spelled(ctx, dim, keepdim, options)
    shape, indices = reduced_axes(ctx, input, dims)
    warn_scores_over_batch(ctx, input, dims)
    if dims is not None and indices and origin_of(shape[indices[0]]) is Origin.LAYER:
        warn_single_element(ctx, shape, indices, "0")
    return reduce(ctx, input, dims, keepdim, INT64, needs_items=True)


@specs.rule(*forms("max min"))
def max_of_two(ctx: Context, input: Tensor, other: Value, *, out: Value = None) -> Value:
    """The second argument is a tensor or an axis. One that is not known is an axis if its name or its role says so."""
    is_axis = isinstance(other, Opaque) and not {"dim", "axis"}.isdisjoint((other.name or "").split("_"))
    other = ctx.convert(other, int if is_axis else Tensor | int)
    return extremum(ctx, input, other) if isinstance(other, Tensor) else max_(ctx, input, ctx.convert(other, int))


@specs.rule(*forms("max min median nanmedian"))
def max_(ctx: Context, input: Tensor, dim: int | None = None, keepdim: bool = False, **options: Value) -> Value:
    dims, keepdim = spelled(ctx, dim, keepdim, options)
    values = reduce(ctx, input, dims, keepdim, input.dtype, dims is not None or "median" not in ctx.name)
    return values if dims is None else Record(values=values, indices=values.replace(dtype=INT64))


@specs.rule(*forms("mode"))
def mode(ctx: Context, input: Tensor, dim: int = -1, keepdim: bool = False, **options: Value) -> Value:
    return max_(ctx, input, dim, keepdim, **options)


@specs.rule(*forms("std var"), "torch.std_mean", "torch.var_mean")
def variance(
    ctx: Context, input: Tensor, dim: Value = None, unbiased: Value = True, keepdim: bool = False, **options: Value
) -> Value:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    dims, keepdim = spelled(ctx, ctx.convert(dim, Dims), keepdim, options)
    centre = reduce(ctx, input, dims, keepdim, require_floating(ctx, input.dtype))
    shape, indices = reduced_axes(ctx, input, dims)
    if dims and indices and origin_of(shape[indices[0]]) is Origin.LAYER:
        warn_single_element(ctx, shape, indices, "NaN" if unbiased and options.get("correction", 1) else "0")
    spread = centre.replace(dtype=real_of(input.dtype))
    return (spread, centre) if ctx.name.endswith("_mean") else spread


@specs.rule(*forms("quantile nanquantile"))
def quantile(
    ctx: Context, input: Tensor, q: Tensor | Scalar, dim: int | None = None, keepdim: bool = False, **options: Value
) -> Tensor:
    dims, keepdim = spelled(ctx, dim, keepdim, options)
    result = reduce(ctx, input, dims, keepdim, require_floating(ctx, input.dtype), needs_items=True)
    if not isinstance(q, Tensor):
        return result
    if ctx.rank(q) is None:
        ctx.give_up("it is not known whether one quantile is asked for or several")
    return result.with_shape(*ctx.dims(q, (0, 1)), *result.shape)
