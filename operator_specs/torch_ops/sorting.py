"""Sorting, selecting by rank, and searching."""

from operator_specs.common.dtypes import BOOL, INT32, INT64, common_device
from operator_specs.common.names import forms
from operator_specs.common.operands import as_vector, check_axis, is_empty, resized, typed
from operator_specs.common.reduction import reduce
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    Many,
    Opaque,
    Operand,
    Record,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    ge,
    le,
)

specs = Registry()


def _with_indices(input: Tensor, shape: Shape) -> Record:
    return Record(values=input.with_shape(*shape), indices=typed(input, INT64, *shape))


@specs.rule(*forms("sort"))
def sort(ctx: Context, input: Tensor, dim: int | Opaque = -1, descending: Value = False, **options: Value) -> Record:
    check_axis(ctx, input, dim)
    return _with_indices(input, input.shape)


@specs.rule(*forms("argsort"))
def argsort(ctx: Context, input: Tensor, dim: int | Opaque = -1, descending: Value = False, **options: Value) -> Tensor:
    check_axis(ctx, input, dim)
    return typed(input, INT64, *input.shape)


def _require_enough(ctx: Context, input: Tensor, k: Size, dim: int) -> None:
    size = ctx.size(as_vector(ctx, input), dim)
    ctx.require(le(k, size), "index-out-of-range", "{op} asks for {} of the {} along axis {}", k, size, dim)


@specs.rule(*forms("topk"))
def topk(
    ctx: Context,
    input: Tensor,
    k: Size,
    dim: int = -1,
    largest: Value = True,
    sorted: Value = True,
    *,
    out: Value = None,
) -> Record:
    ctx.require(ge(k, 0), "invalid-argument", "{op} cannot take {} elements", k)
    _require_enough(ctx, input, k, dim)
    found = _with_indices(input, resized(ctx, input, dim, k) if input.shape else ())
    return found.with_items(tuple(x.replace(layout=CONTIGUOUS) for x in found if isinstance(x, Tensor)))


@specs.rule(*forms("kthvalue"))
def kthvalue(
    ctx: Context, input: Tensor, k: Size, dim: int = -1, keepdim: bool = False, *, out: Value = None
) -> Record:
    _require_enough(ctx, input, k, dim)
    return _with_indices(input, reduce(ctx, input, dim, keepdim, input.dtype).shape)


def _count(ctx: Context, input: Tensor, what: str, low: int = 0) -> Size:
    return 0 if is_empty(input) else ctx.fresh(f"the number of {what} depends on data", low)


@specs.rule(*forms("nonzero argwhere"))
def nonzero(ctx: Context, input: Tensor, *, as_tuple: bool = False, out: Value = None) -> Value:
    count, rank = _count(ctx, input, "nonzero elements"), ctx.rank(input)
    if not as_tuple:
        return typed(input, INT64, count, ctx.fresh("the number of axes is not known") if rank is None else rank)
    indices = typed(input, INT64, count)
    if rank is None:
        return (Many((indices,), ctx.fresh("the number of axes is not known")),)
    return (indices,) * max(rank, 1)


@specs.rule(*forms("nonzero_static"))
def nonzero_static(ctx: Context, input: Tensor, size: Size, fill_value: Value = -1) -> Tensor:
    return typed(input, INT64, size, len(ctx.dims(input)))


@specs.rule(*forms("unique_consecutive"))
def unique_consecutive(
    ctx: Context, input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Value:
    shape: Shape
    if dim is None:
        count = _count(ctx, input, "distinct elements")
        shape, inverse = (count,), input.shape
    else:
        count = ctx.fresh("the number of distinct slices depends on data", low=0)
        shape, inverse = resized(ctx, input, dim, count), (ctx.size(input, dim),)
    extras = [extra for extra, wanted in ((inverse, return_inverse), ((count,), return_counts)) if wanted]
    values = input.with_shape(*shape)
    return (values, *[typed(input, INT64, *extra) for extra in extras]) if extras else values


@specs.rule(*forms("unique"))
def unique(
    ctx: Context,
    input: Tensor,
    sorted: Value = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Value:
    return unique_consecutive(ctx, input, return_inverse, return_counts, dim)


def _positions(ctx: Context, values: Operand, boundaries: Tensor, out_int32: bool) -> Tensor:
    shape = ctx.shape(values) if isinstance(values, Tensor) else ()
    return Tensor(shape, INT32 if out_int32 else INT64, common_device(ctx, (boundaries, values)))


@specs.rule("torch.searchsorted")
def searchsorted(
    ctx: Context, sorted_sequence: Tensor, input: Operand, *, out_int32: bool = False, sorter: Value = None, **_: Value
) -> Tensor:
    rows, _length = ctx.trailing(sorted_sequence, 1)
    if isinstance(sorter, Tensor):
        ctx.require_same_shape(sorter, sorted_sequence, message="{op} expects a sorter of {} but gets {}")
    if ctx.rank(rows) and not isinstance(input, Opaque):
        leading = ctx.trailing(input if isinstance(input, Tensor) else (), 1)[0]
        ctx.require_same_shape(leading, rows, message="{op} expects values with the leading axes {} but gets {}")
    return _positions(ctx, input, sorted_sequence, out_int32)


@specs.rule("torch.bucketize")
def bucketize(ctx: Context, input: Operand, boundaries: Tensor, *, out_int32: bool = False, **options: Value) -> Tensor:
    ctx.dims(boundaries, 1)
    return _positions(ctx, input, boundaries, out_int32)


@specs.rule("torch.isin")
def isin(ctx: Context, elements: Operand, test_elements: Value, **options: Value) -> Tensor:
    shape = elements.shape if isinstance(elements, Tensor) else ()
    return Tensor(shape, BOOL, common_device(ctx, (elements, test_elements)))
