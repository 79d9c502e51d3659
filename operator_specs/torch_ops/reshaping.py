"""Operators that regroup, add or remove axes and keep the order of the elements."""

from typing import cast

from operator_specs.common import views
from operator_specs.common.dtypes import INT64, is_integral
from operator_specs.common.layout import view_of
from operator_specs.common.marks import unbatched
from operator_specs.common.names import forms, methods, under
from operator_specs.common.regrouping import regroup
from operator_specs.common.reshape_slips import warn_of_dropped_batch
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    DType,
    External,
    Many,
    Opaque,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    Variadic,
    divides,
    eq,
)

specs = Registry()


def finish(ctx: Context, result: Tensor) -> Tensor:
    """The result of an operator that changes its receiver's shape when it is called by its in-place name."""
    if ctx.name.endswith("_"):
        ctx.replace_receiver(result)
    return result


def _bits(dtype: DType) -> int:
    digits = "".join(filter(str.isdecimal, dtype.name.partition("_")[0]))
    return max(int(digits or 8), 8)


@specs.rule("torch.Tensor.view")
def view(ctx: Context, input: Tensor, *sizes: Value, size: Shape | None = None, dtype: Value = None) -> Tensor:
    if len(sizes) == 1 and (isinstance(sizes[0], DType) or _is_named_dtype(sizes[0])):
        dtype = sizes[0]
    if dtype is not None:
        return _reinterpreted(ctx, input, dtype)
    return views.reshaped(ctx, input, shape_argument(ctx, sizes, size), must_share=True)


def _is_named_dtype(value: Value) -> bool:
    return isinstance(value, Opaque) and (value.type == "object" or "dtype" in (value.name or ""))


def shape_argument(ctx: Context, sizes: tuple[Value, ...], keyword: Shape | None) -> Shape:
    """A shape that is given by keyword, as one sequence, or size by size."""
    if keyword is not None:
        return keyword
    is_sequence = len(sizes) == 1 and not isinstance(sizes[0], Many | Variadic)
    return cast("Shape", ctx.convert(sizes[0] if is_sequence else sizes, Shape))


def _reinterpreted(ctx: Context, input: Tensor, dtype: Value) -> Tensor:
    known = dtype if isinstance(dtype, DType) else None
    if known is not None and input.dtype is not None and _bits(known) == _bits(input.dtype):
        return Tensor(input.shape, known, input.device, input.layout)
    if not input.shape and (known is None or input.dtype is None):
        return Tensor((), known, input.device)
    rest, (last,) = ctx.trailing(input, 1)
    if known is None or input.dtype is None:
        return Tensor((*rest, ctx.fresh("the size of an element is not known")), known, input.device)
    bits = last * _bits(input.dtype)
    ctx.require(divides(_bits(known), bits), "reshape-mismatch", "{op} cannot read rows of {} as {}", input, known)
    return Tensor((*rest, bits // _bits(known)), known, input.device)


@specs.rule(*forms("reshape"))
def reshape(ctx: Context, input: Tensor, *sizes: Shape, shape: Shape | None = None) -> Tensor:
    return views.reshaped(ctx, input, cast("Shape", sizes) if shape is None else shape)


@specs.rule("torch.view_copy")
def view_copy(ctx: Context, input: Tensor, size: DType | Shape) -> Tensor:
    result = _reinterpreted(ctx, input, size) if isinstance(size, DType) else views.reshaped(ctx, input, size)
    return result.replace(layout=CONTIGUOUS)


@specs.rule(*methods("view_as reshape_as"))
def view_as(ctx: Context, input: Tensor, other: Tensor) -> Tensor:
    return views.reshaped(ctx, input, other.shape, must_share=ctx.name.endswith("view_as"))


@specs.rule(*methods("resize_ resize"))
def resize(ctx: Context, input: Tensor, *sizes: Shape, memory_format: Value = None) -> Tensor:
    return finish(ctx, input.with_shape(*cast("Shape", sizes)))


@specs.rule(*methods("resize_as_ resize_as"), "torch.resize_as_")
def resize_as(ctx: Context, input: Tensor, the_template: Tensor, *, memory_format: Value = None) -> Tensor:
    return finish(ctx, input.with_shape(*the_template.shape))


@specs.rule(*forms("as_strided", inplace=True), *under("torch", "as_strided_ as_strided_copy"))
def as_strided(ctx: Context, input: Tensor, size: Shape, stride: Value, storage_offset: Value = None) -> Tensor:
    return finish(ctx, view_of(input, size))


@specs.rule("torch.Tensor.sum_to_size")
def sum_to_size(ctx: Context, input: Tensor, *sizes: Shape, size: Shape | None = None) -> Tensor:
    shape = cast("Shape", sizes) if size is None else size
    ctx.require_broadcasts_to(shape, input)
    if ctx.shape(shape) == ctx.shape(input):
        return input
    # Only a sum that has something to add up widens integers.
    is_summed = ctx.rank(shape) != ctx.rank(input) or ctx.same(ctx.numel(shape), ctx.numel(input)) is False
    dtype = input.dtype if not is_integral(input.dtype) else INT64 if is_summed or input.dtype == INT64 else None
    return input.with_shape(*shape).replace(dtype=dtype)


@specs.rule(*forms("flatten"))
def flatten(ctx: Context, input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    return views.flattened_axes(ctx, unbatched(ctx, input) if start_dim == 0 else input, start_dim, end_dim)


@specs.rule(*forms("ravel"))
def ravel(ctx: Context, input: Tensor) -> Tensor:
    return view_of(input, (ctx.numel(input),), CONTIGUOUS)


@specs.rule(*forms("unflatten"))
def unflatten(ctx: Context, input: Tensor, dim: int, sizes: Shape) -> Tensor:
    shape, axis = ctx.axis(input, dim)
    if not sizes:
        ctx.fail("invalid-argument", "{op} needs at least one size")
    parts = regroup(ctx, (shape[axis],), sizes).shape
    if ctx.rank(parts) is None and ctx.rank(shape) is None:
        ctx.give_up("the number of sizes is not known")
    layout = CONTIGUOUS if input.layout == CONTIGUOUS else None
    return view_of(input, ctx.shape((*shape[:axis], *parts, *shape[axis + 1 :])), layout)


@specs.rule(*forms("unsqueeze", inplace=True), "torch.unsqueeze_copy")
def unsqueeze(ctx: Context, input: Tensor, dim: int) -> Tensor:
    return finish(ctx, copied(ctx, views.unsqueezed(ctx, input, dim)))


@specs.rule(*forms("squeeze", inplace=True), "torch.squeeze_copy")
def squeeze(ctx: Context, input: Tensor, dim: int | tuple[int, ...] | None = None, *more: int) -> Tensor:
    input = unbatched(ctx, input) if dim in (None, 0) else input
    if dim is None:
        warn_of_dropped_batch(ctx, ctx.dims(input))
        return finish(ctx, copied(ctx, views.squeezed(ctx, input)))
    x, axes = views.opened(ctx, input, (dim, *more) if isinstance(dim, int) else dim)
    views.distinct(ctx, axes)
    ones = [axis for axis in axes if ctx.choose(eq(cast("Size", x.shape[axis]), 1))]
    return finish(ctx, copied(ctx, views.without_axes(x.replace(shape=ctx.shape(x)), ones)))


def copied(ctx: Context, result: Tensor) -> Tensor:
    """The result of a view operator, which is a contiguous copy when it is called by its `_copy` name."""
    return result.replace(layout=CONTIGUOUS) if ctx.name.endswith("_copy") else result


@specs.rule(*under("torch", "atleast_1d atleast_2d atleast_3d"))
def at_least(ctx: Context, *tensors: Tensor | tuple[Tensor, ...]) -> Value:
    rank = int(ctx.name[-2])
    if len(tensors) == 1 and isinstance(tensors[0], Tensor):
        return views.at_least(ctx, tensors[0], rank)
    inputs = [x for item in tensors for x in (item if isinstance(item, tuple) else (item,))]
    return tuple(views.at_least(ctx, x, rank) for x in inputs)


@specs.rule("torch.Tensor.contiguous")
def contiguous(ctx: Context, input: Tensor, memory_format: Value = None) -> Tensor:
    is_plain = memory_format is None or memory_format == External("torch.contiguous_format")
    return input.replace(layout=CONTIGUOUS if is_plain else None)
