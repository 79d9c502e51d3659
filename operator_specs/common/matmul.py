"""The shape and the result of a matrix product."""

from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.common.numerics import is_nonfinite, note_matmul, warn_overflow
from operator_specs.common.ranges import NONFINITE, nearest, span_of
from shape_engine.rules import CONTIGUOUS, Context, Shape, Size, Tensor, Variadic

_MESSAGE = "{op} cannot multiply {} by {}: {actual} columns against {expected} rows"


def contract(ctx: Context, columns: Size, rows: Size, a: Tensor, b: Tensor) -> Size:
    """Require that the inner sizes of the product of `a` and `b` agree."""
    return ctx.require_equal(columns, rows, "matmul-mismatch", _MESSAGE, ctx.shape(a), ctx.shape(b))


def matmul_shape(ctx: Context, a: Tensor, b: Tensor) -> Shape:
    """The shape of `a @ b`, for tensors and arrays. What multiplies a batch of matrices is taken to be no vector."""
    leading, (columns,) = ctx.trailing(a, 1)
    if ctx.rank(b) in (0, 1):
        contract(ctx, columns, ctx.trailing(b, 1)[1][0], a, b)
        return ctx.shape(leading)
    if len(ctx.shape(b)) == 1 and len(leading) < 2:
        return (ctx.fresh_axes("the right operand of the product may be a vector or a matrix"),)
    batch, (rows, width) = ctx.trailing(b, 2)
    contract(ctx, columns, rows, a, b)
    leading, batch = ctx.shape(leading), ctx.shape(batch)
    if not batch or not leading:
        return (*leading, *batch, ctx.resolve(width))
    if isinstance(leading[-1], Variadic) and len(leading) > 1:
        return (ctx.fresh_axes("the number of axes is not known"), ctx.resolve(width))
    leading, (height,) = ctx.trailing(leading, 1)
    return (*ctx.broadcast(leading, batch), ctx.resolve(height), ctx.resolve(width))


def product_of(ctx: Context, shape: Shape, a: Tensor, b: Tensor, *added: Tensor) -> Tensor:
    """A matrix product of this shape, with the checks of dtype and device, and the hover note on accumulation."""
    dtype = require_same_dtype(ctx, a, b, *added)
    note_matmul(ctx, dtype)
    result = Tensor(shape, dtype, common_device(ctx, (a, b, *added)), CONTIGUOUS)
    left, right = span_of(a), span_of(b)
    if left and right and a.shape and isinstance(a.shape[-1], int):
        warn_overflow(ctx, nearest(left) * nearest(right) * a.shape[-1], dtype)
    return result.replace(bounds=NONFINITE) if is_nonfinite(a) or is_nonfinite(b) else result


def uncounted_products(ctx: Context) -> None:
    """For an operator that multiplies matrices in an order of its own."""
    if ctx.counts_costs:
        ctx.cost(ctx.fresh(f"the products inside `{ctx.name}` are not counted"))
