"""Histograms, covariances, distances, and differences and integrals along an axis."""

from operator_specs.common.dtypes import (
    FLOAT32,
    FLOAT64,
    INT64,
    common_device,
    floating,
    promote_types,
    result_dtype,
)
from operator_specs.common.names import forms, under
from operator_specs.common.operands import as_vector, resized, typed, without_axis
from operator_specs.common.reduction import Dims, reduced_axes
from operator_specs.common.scalars import require_floating
from shape_engine.rules import Context, DType, ListValue, Record, Registry, Size, Tensor, Value, eq, gt

specs = Registry()


@specs.rule(*forms("bincount"))
def bincount(ctx: Context, input: Tensor, weights: Tensor | None = None, minlength: Value = 0) -> Tensor:
    (count,) = ctx.dims(input, 1)
    dtype: DType | None = INT64
    if weights is not None and count != 0:
        ctx.require_same_shape(weights, input, message="{op} expects weights of {} but gets {}")
        dtype = weights.dtype and (FLOAT32 if weights.dtype == FLOAT32 else FLOAT64)
    return typed(input, dtype, ctx.fresh("the number of bins depends on the largest value", low=0))


@specs.rule(*forms("histc"))
def histc(
    ctx: Context, input: Tensor, bins: Size = 100, min: Value = 0, max: Value = 0, *, out: Value = None
) -> Tensor:
    return input.with_shape(bins)


def _bin_count(ctx: Context, bins: Value) -> Size:
    """Bins are given by their number or by their edges."""
    given: Tensor | Size = ctx.convert(bins, Tensor | Size)
    return ctx.dims(given, 1)[0] - 1 if isinstance(given, Tensor) else given


@specs.rule(*forms("histogram"))
def histogram(ctx: Context, input: Tensor, bins: Value = 100, *, weight: Value = None, **options: Value) -> Record:
    if isinstance(weight, Tensor):
        text = "{op} expects {expected} weights but gets {actual}"
        ctx.require_equal(ctx.numel(weight), ctx.numel(input), "size-mismatch", text)
    count = _bin_count(ctx, bins)
    return Record(hist=input.with_shape(count), bin_edges=input.with_shape(count + 1))


@specs.rule("torch.histogramdd")
def histogramdd(ctx: Context, input: Tensor, bins: Value, *, weight: Value = None, **options: Value) -> Record:
    ctx.trailing(input, 2)
    points, (width,) = ctx.trailing(input, 1)
    if isinstance(weight, Tensor):
        ctx.require_same_shape(as_vector(ctx, weight), points, message="{op} expects weights of {} but gets {}")
    if isinstance(bins, tuple | ListValue):
        counts = [_bin_count(ctx, item) for item in ctx.convert(bins, tuple[Value, ...])]
        ctx.require_equal(width, len(counts), "size-mismatch", "{op} has bins for {expected} coordinates, not {actual}")
    else:
        counts = [ctx.convert(bins, int)] * ctx.convert(width, int)
    return Record(hist=input.with_shape(*counts), bin_edges=tuple(input.with_shape(count + 1) for count in counts))


@specs.rule(*forms("cov corrcoef"))
def cov(
    ctx: Context, input: Tensor, *, correction: Value = 1, fweights: Value = None, aweights: Value = None
) -> Tensor:
    variables, observations = (1, 1, *ctx.dims(input, (0, 1, 2)))[-2:]
    for weights in (fweights, aweights):
        if isinstance(weights, Tensor):
            text = "{op} expects weights of {} but gets {}"
            ctx.require_same_shape(as_vector(ctx, weights), (observations,), message=text)
    dtype = floating(ctx, input.dtype)
    if isinstance(aweights, Tensor):
        dtype = dtype and aweights.dtype and promote_types(dtype, aweights.dtype)
    return typed(input, dtype, *(() if variables == 1 else (variables, variables)))


@specs.rule("torch.cdist")
def cdist(ctx: Context, x1: Tensor, x2: Tensor, p: Value = 2.0, compute_mode: Value = None) -> Tensor:
    left, (rows, width) = ctx.trailing(x1, 2)
    right, (columns, other_width) = ctx.trailing(x2, 2)
    text = "{op} compares the points of {} and {}, which have {actual} and {expected} coordinates"
    ctx.require_equal(width, other_width, "size-mismatch", text, ctx.shape(x1), ctx.shape(x2))
    require_floating(ctx, x1.dtype)
    dtype = None if ctx.setting("autocast") or x1.dtype != x2.dtype else x1.dtype
    return Tensor((*ctx.broadcast(left, right), rows, columns), dtype, common_device(ctx, (x1, x2)))


@specs.rule(*forms("diff"))
def diff(
    ctx: Context,
    input: Tensor,
    n: Size = 1,
    dim: int = -1,
    prepend: Tensor | None = None,
    append: Tensor | None = None,
    *,
    out: Value = None,
) -> Tensor:
    if n == 0:
        return input.with_shape(*input.shape)
    length, others = ctx.size(input, dim), resized(ctx, input, dim, 1)
    ends = [end for end in (prepend, append) if end is not None]
    for end in ends:
        text = "{op} expects the ends to match {} apart from its axis, but gets {}"
        ctx.require_same_shape(resized(ctx, end, dim, 1), others, message=text)
        length += ctx.size(end, dim)
    return typed(input, result_dtype(ctx, (input, *ends)), *resized(ctx, input, dim, ctx.maximum(length - n, 0)))


@specs.rule("torch.gradient")
def gradient(ctx: Context, input: Tensor, *, spacing: Value = 1, dim: Dims = None, edge_order: int = 1) -> Value:
    shape, axes = reduced_axes(ctx, ctx.dims(input) if dim is None else input, dim)
    steps: tuple[Value, ...] = ()
    if isinstance(spacing, tuple | ListValue):
        steps = ctx.convert(spacing, tuple[Value, ...])
        ctx.require(
            eq(len(steps), len(axes)), "invalid-argument", "{op} expects a spacing for each of {} axes", len(axes)
        )
    for axis in axes:
        size = ctx.size(shape, axis if ctx.rank(shape) or not isinstance(dim, int) else dim)
        ctx.require(gt(size, edge_order), "size-mismatch", "{op} needs more than {} elements along an axis", edge_order)
    for axis, step in zip(axes, steps, strict=False):
        if isinstance(step, Tensor) and step.shape:
            if edge_order == 1 and step.shape == (2,) and shape[axis] != 2:
                ctx.give_up("the coordinates do not match the axis")
            ctx.require_same_shape(step, (shape[axis],), message="{op} expects coordinates of {} but gets {}")
    is_plain = all(not isinstance(step, Tensor) or step.dtype == input.dtype for step in steps)
    return (typed(input, floating(ctx, input.dtype) if is_plain else None, *shape),) * len(axes)


@specs.rule(*under("torch", "trapezoid trapz cumulative_trapezoid"))
def trapezoid(ctx: Context, y: Tensor, x: Tensor | None = None, *, dx: Value = 1, dim: int = -1) -> Tensor:
    length = ctx.size(y, dim)
    steps = ctx.maximum(length - 1, 0)
    shape = resized(ctx, y, dim, steps)
    if x is not None:
        if ctx.rank(x) == 1:
            ctx.require_same_shape(x, (length,), message="{op} expects sample points of {} but gets {}")
        elif length != 0:
            ours, theirs = ctx.dims(y), ctx.dims(x)
            padded = (*[1] * (len(ours) - len(theirs)), *theirs)
            axis = dim % len(ours)
            shape = ctx.broadcast(shape, resized(ctx, padded, axis, ctx.maximum(padded[axis] - 1, 0)))
            dim = axis
    dtype = floating(ctx, y.dtype if x is None else result_dtype(ctx, (y, x)))
    return typed(y, dtype, *(shape if "cumulative" in ctx.name else without_axis(ctx, shape, dim)))
