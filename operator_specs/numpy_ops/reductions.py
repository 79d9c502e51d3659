"""Reductions, running totals and sorting of arrays."""

from operator_specs.common.dtypes import BOOL, FLOAT64, INT64, is_integral, real_of
from operator_specs.common.labels import distinct_count
from operator_specs.common.reduction import Dims, reduce
from operator_specs.numpy_ops.arrays import (
    DTYPES,
    array,
    array_or_number,
    as_array,
    forms,
    functions,
    is_number,
    last_name,
    read_dtype,
)
from shape_engine.rules import Context, DType, Expr, ListValue, Opaque, Registry, Shape, Size, Tensor, Value, Variadic

specs = Registry()


def _total_type(dtype: DType | None) -> DType | None:
    return dtype if not is_integral(dtype) else DTYPES["uint64"] if str(dtype).startswith("u") else INT64


def _mean_type(dtype: DType | None) -> DType | None:
    return FLOAT64 if is_integral(dtype) else dtype


def _reduced(
    ctx: Context, x: Tensor, axis: Dims, keepdims: bool, dtype: DType | None, needs_items: bool = False
) -> Value:
    if axis == ():
        return array_or_number(ctx, array(x.shape, dtype))
    return array_or_number(ctx, reduce(ctx, x, axis, keepdims, dtype, needs_items))


def _are_sizes(ctx: Context, a: Value) -> bool:
    def is_size(item: Value) -> bool:
        if isinstance(item, Opaque):
            return item.type != "float" and is_number(item)
        return type(item) is not bool and isinstance(item, int | Expr | Variadic)

    if isinstance(a, Opaque):
        return a.tensor is None and any(word in (a.name or "") for word in ("shape", "size"))
    return isinstance(a, tuple | ListValue) and all(map(is_size, ctx.convert(a, tuple[Value, ...])))


@specs.rule(*forms("sum prod"), *functions("nansum nanprod"))
def total(
    ctx: Context,
    a: Value,
    axis: Dims = None,
    dtype: Value = None,
    out: Value = None,
    keepdims: bool = False,
    **_: Value,
) -> Value:
    if axis is None and not keepdims and not _ and _are_sizes(ctx, a):
        if isinstance(a, Opaque) and not isinstance(a.default, tuple):
            return ctx.number(f"`{a.path}` is not known")
        sizes = ctx.convert(a, Shape)
        return ctx.numel(sizes) if ctx.name.endswith("prod") else sum(ctx.dims(sizes))
    if isinstance(a, Opaque) and axis is None and not keepdims:
        return ctx.number()
    x = as_array(ctx, a)
    return _reduced(ctx, x, axis, keepdims, read_dtype(dtype, _total_type(x.dtype)))


@specs.rule(*forms("mean"), "numpy.nanmean")
def mean(
    ctx: Context,
    a: Value,
    axis: Dims = None,
    dtype: Value = None,
    out: Value = None,
    keepdims: bool = False,
    **_: Value,
) -> Value:
    if not isinstance(a, Tensor) and axis is None and not keepdims:
        return ctx.number()
    x = as_array(ctx, a)
    return _reduced(ctx, x, axis, keepdims, read_dtype(dtype, _mean_type(x.dtype)))


@specs.rule(*forms("std var"), *functions("nanstd nanvar"))
def spread(
    ctx: Context,
    a: Value,
    axis: Dims = None,
    dtype: Value = None,
    out: Value = None,
    ddof: Value = 0,
    keepdims: bool = False,
    **_: Value,
) -> Value:
    result = mean(ctx, a, axis, dtype, out, keepdims)
    return result.replace(dtype=real_of(result.dtype)) if isinstance(result, Tensor) else result


@specs.rule(*functions("median nanmedian"))
def median(ctx: Context, a: Value, axis: Dims = None, *, keepdims: bool = False) -> Value:
    return mean(ctx, a, axis, keepdims=keepdims)


@specs.rule("numpy.average")
def average(ctx: Context, a: Value, axis: Dims = None, weights: Value = None, *, keepdims: bool = False) -> Value:
    result = mean(ctx, a, axis, keepdims=keepdims)
    return result.replace(dtype=None) if isinstance(result, Tensor) and weights is not None else result


@specs.rule(*functions("percentile quantile nanpercentile nanquantile"))
def quantile(ctx: Context, a: Value, q: Value, axis: Dims = None, *, keepdims: bool = False, **_: Value) -> Value:
    x = as_array(ctx, a)
    rest = reduce(ctx, x, axis, keepdims, None).shape
    return array_or_number(ctx, array((*ctx.dims(as_array(ctx, q)), *rest), FLOAT64 if x.dtype == FLOAT64 else None))


@specs.rule(*forms("max min argmax argmin any all"), *functions("amax amin nanmax nanmin nanargmax nanargmin ptp"))
def extreme(ctx: Context, a: Value, axis: Dims = None, out: Value = None, keepdims: bool = False, **_: Value) -> Value:
    if not isinstance(a, Tensor) and axis is None and not keepdims:
        return ctx.number()
    x, name = as_array(ctx, a), last_name(ctx)
    is_test = name in ("any", "all")
    dtype = BOOL if is_test else INT64 if "arg" in name else x.dtype
    return _reduced(ctx, x, axis, keepdims, dtype, needs_items=not is_test and "initial" not in _)


@specs.rule("numpy.count_nonzero")
def count_nonzero(ctx: Context, a: Value, axis: Dims = None, *, keepdims: bool = False) -> Value:
    return _reduced(ctx, as_array(ctx, a), axis, keepdims, INT64)


@specs.rule("numpy.linalg.norm")
def norm(ctx: Context, x: Value, ord: Value = None, axis: Dims = None, keepdims: bool = False) -> Value:
    a = as_array(ctx, x)
    return _reduced(ctx, a, axis, keepdims, real_of(_mean_type(a.dtype)))


def _along(ctx: Context, x: Tensor, axis: int | None) -> Shape:
    """The shape of a result that has an element for each of `x`, which is flattened if there is no axis."""
    shape = x.shape or (1,)
    return (ctx.numel(x),) if axis is None else ctx.axis(shape, axis)[0]


@specs.rule(*forms("cumsum cumprod"))
def running(ctx: Context, a: Value, axis: int | None = None, dtype: Value = None) -> Tensor:
    x = as_array(ctx, a)
    return array(_along(ctx, x, axis), read_dtype(dtype, _total_type(x.dtype)))


@specs.rule("numpy.sort", *forms("argsort"))
def sort(ctx: Context, a: Value, axis: int | None = -1, kind: Value = None, **_: Value) -> Tensor:
    x = as_array(ctx, a)
    return array(_along(ctx, x, axis), INT64 if "arg" in last_name(ctx) else x.dtype)


@specs.rule("numpy.diff")
def diff(ctx: Context, a: Value, n: Size = 1, axis: int = -1) -> Tensor:
    x = as_array(ctx, a)
    shape, index = ctx.axis(x, axis)
    return x.with_shape(*shape[:index], ctx.maximum(ctx.size(shape, axis) - n, 0), *shape[index + 1 :])


@specs.rule("numpy.unique")
def unique(
    ctx: Context, ar: Value, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Value:
    x = as_array(ctx, ar)
    values = x.with_shape(distinct_count(ctx, x))
    each = values.replace(dtype=INT64)
    # The shape of the inverse of a matrix depends on the release.
    inverse = array(x.shape, INT64) if ctx.rank(x) == 1 else ctx.unknown("the shape of the inverse is not known")
    extras = [*[each] * return_index, *[inverse] * return_inverse, *[each] * return_counts]
    return (values, *extras) if extras else values


@specs.rule("numpy.bincount")
def bincount(ctx: Context, x: Value, weights: Value = None, minlength: Value = 0) -> Tensor:
    ctx.dims(as_array(ctx, x), 1)
    return array((ctx.fresh("the number of bins depends on data", low=0),), INT64 if weights is None else FLOAT64)


@specs.rule(*functions("argwhere flatnonzero"))
def argwhere(ctx: Context, a: Value) -> Tensor:
    count = ctx.fresh("the number of nonzero elements depends on data", low=0)
    return array((count, len(ctx.dims(as_array(ctx, a)))) if last_name(ctx) == "argwhere" else (count,), INT64)
