"""Products of matrices and vectors."""

from operator_specs.common.dtypes import common_device, read_dtype
from operator_specs.common.elementwise import elementwise, is_inplace, stored
from operator_specs.common.matmul import contract, matmul_shape, product_of
from operator_specs.common.names import forms, methods
from operator_specs.common.numerics import checked_positions, positions_of
from operator_specs.common.scalars import promoted
from shape_engine.rules import CONTIGUOUS, Context, Registry, Shape, Tensor, Value

specs = Registry()


@specs.rule(*forms("matmul"), "torch.linalg.matmul", *methods("__matmul__"))
def matmul(ctx: Context, input: Tensor, other: Tensor, *, out: Value = None) -> Tensor:
    result = product_of(ctx, matmul_shape(ctx, input, other), input, other)
    if ctx.counts_costs and ctx.rank(other) != 1:  # Torch counts nothing for a product with a vector.
        ctx.cost(2, *result.shape, *input.shape[-1:])
    # A matrix times a batch is computed as the transpose of a product.
    return result.replace(layout=None) if ctx.rank(input) in (2, None) and ctx.rank(other) != 2 else result


@specs.rule(*methods("__rmatmul__"))
def rmatmul(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return matmul(ctx, other, self)


def _mm(ctx: Context, a: Tensor, b: Tensor) -> Shape:
    (height, columns), (rows, width) = ctx.dims(a, 2), ctx.dims(b, 2)
    contract(ctx, columns, rows, a, b)
    ctx.cost(2, height, columns, width)
    return height, width


def _bmm(ctx: Context, a: Tensor, b: Tensor) -> Shape:
    (batch, height, columns), (other, rows, width) = ctx.dims(a, 3), ctx.dims(b, 3)
    message = "{op} cannot multiply {} by {}: batches of {actual} and {expected}"
    batch = ctx.require_equal(batch, other, "matmul-mismatch", message, ctx.shape(a), ctx.shape(b))
    contract(ctx, columns, rows, a, b)
    if ".addbmm" not in ctx.name:  # Torch counts nothing for it.
        ctx.cost(2, batch, height, columns, width)
    return batch, height, width


def _mv(ctx: Context, a: Tensor, b: Tensor) -> Shape:
    height, columns = ctx.dims(a, 2)
    contract(ctx, columns, ctx.dims(b, 1)[0], a, b)
    return (height,)


def _as(result: Tensor, out_dtype: Value) -> Tensor:
    return result.replace(dtype=read_dtype(out_dtype, result.dtype))


def _of_vectors(ctx: Context, result: Tensor) -> Tensor:
    """Autocast treats a product with a vector differently on each device."""
    return result if ctx.setting("autocast") is None else result.replace(dtype=None)


def _added(ctx: Context, input: Tensor, shape: Shape, a: Tensor, b: Tensor, out_dtype: Value) -> Tensor:
    """`input + a @ b`, where the product has this shape."""
    if is_inplace(ctx) and not ctx.name.endswith(".addbmm_"):
        ctx.require_same_shape(input, shape)
    else:
        ctx.require_broadcasts_to(input, shape)
    result = product_of(ctx, ctx.shape(shape), a, b, *([input] if out_dtype is None else []))
    return stored(ctx, _as(result, out_dtype).replace(layout=input.layout if is_inplace(ctx) else CONTIGUOUS))


@specs.rule(*forms("mm"), "torch.spmm", "torch.dsmm", "torch.sparse.mm")
def mm(ctx: Context, input: Tensor, mat2: Tensor, out_dtype: Value = None, *, out: Value = None) -> Tensor:
    return _as(product_of(ctx, _mm(ctx, input, mat2), input, mat2), out_dtype)


@specs.rule(*forms("bmm"))
def bmm(ctx: Context, input: Tensor, mat2: Tensor, out_dtype: Value = None, *, out: Value = None) -> Tensor:
    return _as(product_of(ctx, _bmm(ctx, input, mat2), input, mat2), out_dtype)


@specs.rule(*forms("mv"))
def mv(ctx: Context, input: Tensor, vec: Tensor, *, out: Value = None) -> Tensor:
    return _of_vectors(ctx, product_of(ctx, _mv(ctx, input, vec), input, vec))


@specs.rule(*forms("dot vdot"))
def dot(ctx: Context, input: Tensor, tensor: Tensor, *, out: Value = None) -> Tensor:
    message = "{op} expects vectors of one length but gets {actual} and {expected}"
    ctx.require_equal(ctx.dims(input, 1)[0], ctx.dims(tensor, 1)[0], "matmul-mismatch", message)
    return _of_vectors(ctx, product_of(ctx, (), input, tensor))


@specs.rule(*forms("dot vdot"))
def dot_by_other(ctx: Context, input: Tensor, *, other: Tensor, out: Value = None) -> Tensor:
    return dot(ctx, input, other)


@specs.rule(*forms("outer ger"))
def outer(ctx: Context, input: Tensor, vec2: Tensor, *, out: Value = None) -> Tensor:
    (rows,), (columns,) = ctx.dims(input, 1), ctx.dims(vec2, 1)
    operands = input.replace(shape=(rows,)), vec2.replace(shape=(columns,))
    dtype = promoted(ctx, operands)
    for operand in operands:
        checked_positions(ctx, positions_of(operand), dtype)
    return Tensor((rows, columns), dtype, common_device(ctx, operands), CONTIGUOUS)


@specs.rule(*forms("addr", inplace=True))
def addr(ctx: Context, input: Tensor, vec1: Tensor, vec2: Tensor, **options: Value) -> Tensor:
    result = outer(ctx, vec1, vec2)
    ctx.require_broadcasts_to(input, result)
    return stored(ctx, elementwise(ctx, (input, result), promoted(ctx, (input, result))))


@specs.rule(*forms("addmm", inplace=True))
def addmm(ctx: Context, input: Tensor, mat1: Tensor, mat2: Tensor, out_dtype: Value = None, **options: Value) -> Tensor:
    return _added(ctx, input, _mm(ctx, mat1, mat2), mat1, mat2, out_dtype)


@specs.rule(*forms("addmv", inplace=True), "torch.addmv_")
def addmv(ctx: Context, input: Tensor, mat: Tensor, vec: Tensor, **options: Value) -> Tensor:
    return _of_vectors(ctx, _added(ctx, input, _mv(ctx, mat, vec), mat, vec, None))


@specs.rule(*forms("baddbmm addbmm", inplace=True))
def baddbmm(
    ctx: Context, input: Tensor, batch1: Tensor, batch2: Tensor, out_dtype: Value = None, **options: Value
) -> Tensor:
    shape = _bmm(ctx, batch1, batch2)
    return _added(ctx, input, shape if "baddbmm" in ctx.name else shape[1:], batch1, batch2, out_dtype)
