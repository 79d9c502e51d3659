"""Diagonals, and products other than the matrix product."""

import math

from operator_specs.common.dtypes import (
    INT64,
    common_device,
    default_device,
    is_integral,
    promote_types,
    read_device,
    read_dtype,
    require_same_dtype,
    result_dtype,
)
from operator_specs.common.names import forms
from operator_specs.common.operands import overwritten, typed, without_axis
from shape_engine.rules import Context, DType, Registry, Shape, Size, Tensor, Value, product, sizes_of

specs = Registry()

MAX_COMBINED = 16


def _magnitude(ctx: Context, offset: Size) -> Size:
    return ctx.maximum(offset, -offset)


def _diagonal_length(ctx: Context, rows: Size, columns: Size, offset: Size) -> Size:
    length = ctx.minimum(rows + ctx.minimum(offset, 0), columns - ctx.maximum(offset, 0))
    return length if offset == 0 else ctx.maximum(length, 0)


def _two_axes(ctx: Context, shape: Shape, dim1: int, dim2: int) -> tuple[Shape, tuple[int, ...]]:
    shape, axes = ctx.axes(shape, (dim1, dim2))
    if axes[0] == axes[1]:
        ctx.fail("invalid-argument", "{op} names an axis of {} twice", shape)
    return shape, axes


def _promoted(*tensors: Tensor) -> DType | None:
    """Promotion in which a tensor without axes counts as much as any."""
    dtype = tensors[0].dtype
    for x in tensors[1:]:
        dtype = dtype and x.dtype and promote_types(dtype, x.dtype)
    return dtype


@specs.rule(*forms("diagonal"), "torch.diagonal_copy")
def diagonal(ctx: Context, input: Tensor, offset: Size = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    shape, axes = _two_axes(ctx, input.shape, dim1, dim2)
    length = _diagonal_length(ctx, ctx.size(shape, dim1), ctx.size(shape, dim2), offset)
    return input.with_shape(*[size for axis, size in enumerate(shape) if axis not in axes], length)


@specs.rule("torch.linalg.diagonal")
def linalg_diagonal(ctx: Context, A: Tensor, *, offset: Size = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    return diagonal(ctx, A, offset, dim1, dim2)


@specs.rule(*forms("diag_embed"))
def diag_embed(ctx: Context, input: Tensor, offset: Size = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    batch, (length,) = ctx.trailing(input, 1)
    side = length + _magnitude(ctx, offset)
    shape, axes = _two_axes(ctx, (*batch, side, side), dim1, dim2)
    others = iter(shape)
    return input.with_shape(*[side if axis in axes else next(others) for axis in range(len(shape))])


@specs.rule(*forms("diagflat"))
def diagflat(ctx: Context, input: Tensor, offset: Size = 0) -> Tensor:
    return diag_embed(ctx, input.with_shape(ctx.numel(input)), offset)


@specs.rule(*forms("diag"))
def diag(ctx: Context, input: Tensor, diagonal: Size = 0, *, out: Value = None) -> Tensor:
    sizes = ctx.dims(ctx.dims(input), (1, 2))
    if len(sizes) == 1:
        return diag_embed(ctx, input, diagonal)
    return input.with_shape(_diagonal_length(ctx, sizes[0], sizes[1], diagonal))


@specs.rule(*forms("trace"))
def trace(ctx: Context, input: Tensor) -> Tensor:
    ctx.dims(input, 2)
    return typed(input, INT64 if is_integral(input.dtype) else input.dtype)


@specs.rule("torch.block_diag")
def block_diag(ctx: Context, *tensors: Tensor) -> Tensor:
    if not tensors:
        return Tensor((1, 0))
    blocks = [(1, 1, *ctx.dims(ctx.dims(x), (0, 1, 2)))[-2:] for x in tensors]
    shape = (sum(rows for rows, _ in blocks), sum(columns for _, columns in blocks))
    return Tensor(shape, _promoted(*tensors), common_device(ctx, tensors))


@specs.rule(*forms("kron"))
def kron(ctx: Context, input: Tensor, other: Tensor, *, out: Value = None) -> Tensor:
    a, b = ctx.dims(input), ctx.dims(other)
    a, b = (1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b
    shape = tuple(p * q for p, q in zip(a, b, strict=True))
    return Tensor(shape, _promoted(input, other), common_device(ctx, (input, other)))


@specs.rule("torch.tensordot")
def tensordot(ctx: Context, a: Tensor, b: Tensor, dims: Value = 2, out: Value = None) -> Tensor:
    given = ctx.convert(dims, tuple[tuple[int, ...], ...] | int) if not isinstance(dims, Tensor) else None
    if given is None:
        ctx.give_up("the axes are the values of a tensor")
    if not isinstance(given, int) and (len(given) != 2 or len(given[0]) != len(given[1])):
        ctx.fail("invalid-argument", "{op} expects two lists of axes that are equally long")
    ours, theirs = (range(-given, 0), range(given)) if isinstance(given, int) else given
    (left, left_axes), (right, right_axes) = ctx.axes(a, ours), ctx.axes(b, theirs)
    for i, j in zip(ours, theirs, strict=True):
        ctx.broadcast((ctx.size(left, i),), (ctx.size(right, j),))
    kept = [size for axis, size in enumerate(left) if axis not in left_axes]
    kept += [size for axis, size in enumerate(right) if axis not in right_axes]
    if ctx.rank(left) is None and ctx.rank(right) is None:
        ctx.give_up("the number of axes is not known")
    if any(size != 1 for size in kept):
        ctx.cost(2, *kept, *[ctx.size(left, i) for i in ours])
    return Tensor(ctx.shape(tuple(kept)), require_same_dtype(ctx, a, b), common_device(ctx, (a, b)))


@specs.rule("torch.linalg.cross")
def linalg_cross(ctx: Context, input: Tensor, other: Tensor, *, dim: int = -1, out: Value = None) -> Tensor:
    if len({ctx.rank(input), ctx.rank(other)} - {None}) > 1:
        ctx.fail("rank-mismatch", "{op} expects tensors of one rank but gets {} and {}", input.shape, other.shape)
    for x in (input, other):
        ctx.require_equal(ctx.size(x, dim), 3, "size-mismatch", "{op} expects vectors of 3 but gets {actual}")
    return input.with_shape(*ctx.broadcast(input, other))


@specs.rule(*forms("cross"))
def cross(ctx: Context, input: Tensor, other: Tensor, dim: int | None = None, *, out: Value = None) -> Tensor:
    if dim is None:
        sizes = sizes_of(input.shape)
        candidates = [axis for axis, size in enumerate(sizes or ()) if ctx.same(size, 3) is not False]
        if sizes is not None and not candidates:
            ctx.fail("size-mismatch", "{op} expects an axis of size 3 in {}", sizes)
        if not candidates or (len(candidates) > 1 and input.shape[candidates[0]] != 3):
            return input.with_shape(*ctx.broadcast(input, other))
        dim = candidates[0]
    return linalg_cross(ctx, input, other, dim=dim)


@specs.rule("torch.cartesian_prod")
def cartesian_prod(ctx: Context, *tensors: Tensor) -> Tensor:
    if not tensors:
        ctx.fail("invalid-argument", "{op} expects at least one tensor")
    count = product(ctx.dims(x, 1)[0] for x in tensors)
    return tensors[0].with_shape(count, *([len(tensors)] if len(tensors) > 1 else []))


@specs.rule("torch.combinations")
def combinations(ctx: Context, input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    (count,) = ctx.dims(input, 1)
    if not 0 <= r <= MAX_COMBINED:
        ctx.give_up("too many elements are combined")
    if r == 0:
        return input.with_shape(0)
    step = 1 if with_replacement else -1
    return input.with_shape(product(count + step * i for i in range(r)) // math.factorial(r), r)


@specs.rule("torch.vander")
def vander(ctx: Context, x: Tensor, N: Size | None = None, increasing: Value = False) -> Tensor:
    ctx.dims(x, 1)
    return linalg_vander(ctx, x, N=N)


@specs.rule("torch.linalg.vander")
def linalg_vander(ctx: Context, x: Tensor, *, N: Size | None = None) -> Tensor:
    batch, (length,) = ctx.trailing(x.shape or (1,), 1)
    return typed(x, INT64 if is_integral(x.dtype) else x.dtype, *batch, length, length if N is None else N)


@specs.rule(*forms("inner"))
def inner(ctx: Context, input: Tensor, other: Tensor, *, out: Value = None) -> Tensor:
    if not input.shape or not other.shape:
        return kron(ctx, input, other).replace(dtype=result_dtype(ctx, (input, other)))
    ctx.require_equal(ctx.size(input, -1), ctx.size(other, -1), "matmul-mismatch")
    return tensordot(ctx, input, other, ((-1,), (-1,)))


@specs.rule("torch.linalg.vecdot")
def vecdot(ctx: Context, x: Tensor, y: Tensor, *, dim: int = -1, out: Value = None) -> Tensor:
    if ctx.rank(x) == ctx.rank(y) == 1:
        shape = ctx.require_same_shape(x, y)[1:]
    else:
        shape = without_axis(ctx, ctx.broadcast(x, y) or (1,), dim)
    return Tensor(shape, require_same_dtype(ctx, x, y), common_device(ctx, (x, y)))


@specs.rule("torch.Tensor.fill_diagonal_")
def fill_diagonal_(ctx: Context, self: Tensor, fill_value: Value, wrap: Value = False) -> Tensor:
    ctx.trailing(self, 2)
    return overwritten(ctx, self)


def _triangle(ctx: Context, side: Size) -> Size:
    side = ctx.maximum(side, 0)
    return side * (side + 1) // 2


@specs.rule("torch.tril_indices", "torch.triu_indices")
def triangle_indices(ctx: Context, row: Size, col: Size, offset: Size = 0, **options: Value) -> Tensor:
    if ctx.name.endswith("triu_indices"):
        row, col, offset = col, row, -offset
    # The triangle under the diagonal, without its parts that stick out above and to the right of the matrix.
    count = _triangle(ctx, row + offset) - _triangle(ctx, offset)
    count -= _triangle(ctx, row + offset - col) - _triangle(ctx, offset - col)
    device = read_device(options.get("device"), default_device(ctx))
    return Tensor((2, count), read_dtype(options.get("dtype"), INT64), device)
