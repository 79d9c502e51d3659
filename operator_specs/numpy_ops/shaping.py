"""Reshaping, reordering, indexing, joining and splitting arrays."""

from typing import cast

from operator_specs.common import views
from operator_specs.common.indexing import indexed
from operator_specs.common.joining import Part, concatenated, parts_of, stacked
from operator_specs.common.regrouping import regroup
from operator_specs.common.splitting import repeated
from operator_specs.numpy_ops.arrays import (
    array,
    array_or_number,
    as_array,
    forms,
    functions,
    is_number,
    last_name,
    methods,
    promote_all,
    read_dtype,
)
from operator_specs.torch_ops.expanding import expanded, grids, repeated_elements
from operator_specs.torch_ops.joining import oriented
from operator_specs.torch_ops.reordering import Axes, axes_argument, known_axes
from operator_specs.torch_ops.splitting import sections
from shape_engine.rules import Context, Dim, ListValue, Opaque, Registry, Shape, Size, Tensor, Value

specs = Registry()


@specs.rule(*methods("shape"), is_property=True)
@specs.rule("numpy.shape")
def shape_of(ctx: Context, a: Value) -> Shape:
    return as_array(ctx, a).shape


@specs.rule("numpy.ndim")
def ndim(ctx: Context, a: Value) -> Value:
    return ctx.call("builtins.len", as_array(ctx, a).shape)


@specs.rule("numpy.size")
def size(ctx: Context, a: Value, axis: int | None = None) -> Size:
    return ctx.numel(as_array(ctx, a)) if axis is None else ctx.size(as_array(ctx, a), axis)


@specs.rule(*methods("__getitem__"))
def getitem(ctx: Context, a: Tensor, index: Value) -> Value:
    result = indexed(ctx, a, index)
    has_ellipsis = any(entry is Ellipsis for entry in (index if isinstance(index, tuple) else (index,)))
    return result if has_ellipsis else array_or_number(ctx, result)


@specs.rule(*methods("reshape"))
def reshape_method(ctx: Context, a: Tensor, *shape: Shape, order: Value = "C", copy: Value = None) -> Tensor:
    return reshape(ctx, a, cast("Shape", shape), order)


@specs.rule("numpy.reshape")
def reshape(ctx: Context, a: Value, shape: Shape, order: Value = "C", *, copy: Value = None) -> Tensor:
    x = as_array(ctx, a)
    if order == "C":
        return views.reshaped(ctx, x, shape)
    return array(regroup(ctx, x.shape, shape).shape, x.dtype)


@specs.rule(*forms("ravel"), *methods("flatten"))
def ravel(ctx: Context, a: Value, order: Value = "C") -> Tensor:
    x = as_array(ctx, a)
    return array((ctx.numel(x),), x.dtype)


@specs.rule(*forms("transpose"), "numpy.permute_dims")
def transpose(ctx: Context, a: Value, *order: Axes | None, axes: Axes | None = None) -> Tensor:
    x, dims = as_array(ctx, a), axes_argument(*order, axes)
    return views.permuted(ctx, x, dims) if dims else views.rearranged(x, range(len(ctx.dims(x)))[::-1])


@specs.rule(*methods("T"), is_property=True)
def reverse_axes(ctx: Context, a: Tensor) -> Tensor:
    return transpose(ctx, a)


@specs.rule(*methods("mT"), is_property=True)
@specs.rule("numpy.matrix_transpose")
def transpose_matrices(ctx: Context, x: Value) -> Tensor:
    return swapaxes(ctx, x, -2, -1)


@specs.rule(*forms("swapaxes"))
def swapaxes(ctx: Context, a: Value, axis1: int, axis2: int) -> Tensor:
    x = as_array(ctx, a)
    ctx.axes(x, (axis1, axis2))
    return views.swapped(ctx, x, axis1, axis2)


@specs.rule("numpy.moveaxis")
def moveaxis(ctx: Context, a: Value, source: Axes, destination: Axes) -> Tensor:
    return views.moved(ctx, as_array(ctx, a), axes_argument(source), axes_argument(destination))


@specs.rule("numpy.expand_dims")
def expand_dims(ctx: Context, a: Value, axis: Axes) -> Tensor:
    x = as_array(ctx, a)
    if isinstance(axis, int):
        return views.unsqueezed(ctx, x, axis)
    rank = len(ctx.dims(x)) + len(axis)
    _, new = ctx.axes((1,) * rank, axis)
    views.distinct(ctx, new)
    old = iter(range(rank))
    return views.rearranged(x, [None if index in new else next(old) for index in range(rank)])


@specs.rule(*forms("squeeze"))
def squeeze(ctx: Context, a: Value, axis: Axes | None = None) -> Tensor:
    if axis is None:
        return views.squeezed(ctx, as_array(ctx, a))
    x, axes = views.opened(ctx, as_array(ctx, a), axes_argument(axis))
    views.distinct(ctx, axes)
    for index in axes:
        message = "{op} can remove only an axis of size 1, and gets {actual} in {}"
        ctx.require_equal(cast("Size", x.shape[index]), 1, "size-mismatch", message, x)
    return views.without_axes(x, axes)


@specs.rule(*functions("atleast_1d atleast_2d atleast_3d"))
def at_least(ctx: Context, *arrays: Value) -> Value:
    results = tuple(views.at_least(ctx, as_array(ctx, a), int(ctx.name[-2])) for a in arrays)
    return results[0] if len(results) == 1 else results


@specs.rule("numpy.broadcast_to")
def broadcast_to(ctx: Context, array: Value, shape: Shape, subok: Value = False) -> Tensor:
    if -1 in shape:
        ctx.fail("invalid-argument", "{op} gets a negative size in {}", shape)
    return expanded(ctx, as_array(ctx, array), shape)


@specs.rule("numpy.tile")
def tile(ctx: Context, A: Value, reps: Shape) -> Tensor:
    return views.tiled(ctx, as_array(ctx, A), reps)


@specs.rule(*forms("repeat"))
def repeat(ctx: Context, a: Value, repeats: Value, axis: int | None = None) -> Tensor:
    x, is_list = as_array(ctx, a), isinstance(repeats, tuple | ListValue)
    counts = as_array(ctx, repeats) if is_list else ctx.convert(repeats, Tensor | Size)
    total = sum(ctx.convert(repeats, tuple[Size, ...])) if is_list and counts.shape != (1,) else None
    if is_list and total is None:
        counts = ctx.convert(repeats, tuple[Size, ...])[0]
    return repeated_elements(ctx, x, counts, axis if x.shape else None, total)


@specs.rule("numpy.meshgrid")
def meshgrid(ctx: Context, *xi: Value, indexing: Value = "xy", copy: Value = True) -> tuple[Tensor, ...]:
    lines = [as_array(ctx, x) for x in xi]
    shape = grids(ctx, [ctx.numel(x) for x in lines], indexing)
    return tuple(array(shape, x.dtype) for x in lines)


@specs.rule("numpy.flip")
def flip(ctx: Context, m: Value, axis: Value = None) -> Value:
    return array_or_number(ctx, roll(ctx, m, None, axis))


@specs.rule("numpy.roll")
def roll(ctx: Context, a: Value, shift: Value, axis: Value = None) -> Tensor:
    x = as_array(ctx, a)
    if ctx.rank(x) is not None:
        ctx.axes(x, known_axes(axis))
    return x


@specs.rule(*functions("fliplr flipud"))
def flip_side(ctx: Context, m: Value) -> Tensor:
    return roll(ctx, m, None, int(ctx.name.endswith("lr")))


@specs.rule("numpy.rot90")
def rot90(ctx: Context, m: Value, k: int = 1, axes: tuple[int, ...] = (0, 1)) -> Tensor:
    x = as_array(ctx, m)
    return array(cast("Tensor", ctx.call("torch.rot90", x, k, axes)).shape, x.dtype)


@specs.rule(*functions("tril triu"))
def triangle(ctx: Context, m: Value, k: Value = 0) -> Tensor:
    x = as_array(ctx, m)
    return array(x.shape * 2, x.dtype) if ctx.rank(x) == 1 else roll(ctx, x, None, -1)


@specs.rule("numpy.pad")
def pad(ctx: Context, array: Value, pad_width: Value, mode: Value = "constant", **options: Value) -> Tensor:
    x = as_array(ctx, array)
    rows = _entries(ctx, pad_width)
    is_nested = any(isinstance(row, tuple | ListValue) for row in rows)
    pairs = [[ctx.convert(width, Size) for width in _entries(ctx, row)] for row in (rows if is_nested else [pad_width])]
    if any(len(pair) not in (1, 2) for pair in pairs):
        ctx.fail("invalid-argument", "{op} needs one width, or one for each end, for each axis")
    sizes = ctx.dims(x, len(pairs) if len(pairs) > 1 else None)
    pairs = pairs if len(pairs) > 1 else pairs * len(sizes)
    return x.with_shape(*[size + pair[0] + pair[-1] for size, pair in zip(sizes, pairs, strict=True)])


def _entries(ctx: Context, value: Value) -> tuple[Value, ...]:
    return (value,) if is_number(value) else cast("tuple[Value, ...]", ctx.convert(value, tuple[Value, ...]))


@specs.rule(*forms("take"))
def take(ctx: Context, a: Value, indices: Value, axis: int | None = None, *_: Value, **options: Value) -> Value:
    x = as_array(ctx, a)
    shape, index = ((ctx.numel(x),), 0) if axis is None else ctx.axis(x, axis)
    taken: tuple[Dim, ...] = (*shape[:index], *ctx.dims(as_array(ctx, indices)), *shape[index + 1 :])
    return array_or_number(ctx, array(taken, x.dtype))


def _parts(ctx: Context, arrays: Value) -> list[Part]:
    if isinstance(arrays, Opaque):
        ctx.give_up("the sequence of arrays is not known")
    if isinstance(arrays, Tensor):
        (count,), rest = ctx.leading(arrays, 1)
        return [Part(array(rest, arrays.dtype), count)]
    return parts_of(ctx, ctx.convert(arrays, tuple[Value, ...]), lambda item: as_array(ctx, item))


def _typed(result: Tensor, parts: list[Part], dtype: Value) -> Tensor:
    return array(result.shape, read_dtype(dtype, promote_all(part.tensor.dtype for part in parts)))


@specs.rule(*functions("concatenate concat"))
def concatenate(ctx: Context, arrays: Value, axis: int | None = 0, out: Value = None, *, dtype: Value = None) -> Tensor:
    parts = _parts(ctx, arrays)
    if axis is None:
        parts = [part.changed(lambda x: ravel(ctx, x)) for part in parts]
    return _typed(concatenated(ctx, parts, axis or 0), parts, dtype)


@specs.rule("numpy.append")
def append(ctx: Context, arr: Value, values: Value, axis: int | None = None) -> Tensor:
    return concatenate(ctx, (arr, values), axis)


@specs.rule("numpy.stack")
def stack(ctx: Context, arrays: Value, axis: int = 0, out: Value = None, *, dtype: Value = None) -> Tensor:
    parts = _parts(ctx, arrays)
    return _typed(stacked(ctx, parts, axis), parts, dtype)


@specs.rule(*functions("hstack vstack dstack column_stack"))
def stack_along(ctx: Context, tup: Value, *, dtype: Value = None) -> Tensor:
    parts, axis = oriented(ctx, _parts(ctx, tup), last_name(ctx))
    return _typed(concatenated(ctx, parts, axis), parts, dtype)


@specs.rule(*functions("split array_split"))
def split(ctx: Context, ary: Value, indices_or_sections: Value, axis: int = 0) -> list[Value]:
    return list(sections(ctx, as_array(ctx, ary), indices_or_sections, axis, last_name(ctx) != "array_split"))


@specs.rule(*functions("hsplit vsplit dsplit"))
def split_along(ctx: Context, ary: Value, indices_or_sections: Value) -> list[Value]:
    return list(ctx.items(ctx.call(f"torch.{last_name(ctx)}", as_array(ctx, ary), indices_or_sections)))


@specs.rule("numpy.unstack")
def unstack(ctx: Context, x: Tensor, *, axis: int = 0) -> tuple[Value, ...]:
    shape, index = ctx.axis(x, axis)
    piece = array((*shape[:index], *shape[index + 1 :]), x.dtype)
    return repeated(array_or_number(ctx, piece), cast("Size", shape[index]))
