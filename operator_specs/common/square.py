"""Batches of matrices, as `torch.linalg` takes them."""

from operator_specs.common.dtypes import INT32, common_device
from operator_specs.common.numerics import check_solver
from operator_specs.common.operands import typed
from operator_specs.common.scalars import require_floating
from shape_engine.rules import Context, Shape, Size, Tensor


def matrices(ctx: Context, x: Tensor, *others: Tensor) -> tuple[Shape, Size, Size]:
    """The batch axes, the rows and the columns of a solver's matrix. `others` are its other operands."""
    batch, (rows, columns) = ctx.trailing(x, 2)
    require_floating(ctx, x.dtype)
    common_device(ctx, (x, *others))
    check_solver(ctx, x, *others)
    return batch, rows, columns


def square_matrices(ctx: Context, x: Tensor, *others: Tensor) -> tuple[Shape, Size]:
    """Like `matrices`, with the one size of a square matrix."""
    batch, rows, columns = matrices(ctx, x, *others)
    return batch, require_square(ctx, x, rows, columns)


def require_square(ctx: Context, x: Tensor, rows: Size, columns: Size) -> Size:
    return ctx.require_equal(columns, rows, "size-mismatch", "{op} expects square matrices but gets {}", ctx.shape(x))


def status(x: Tensor, batch: Shape) -> Tensor:
    """The `info` that a function whose name ends in `_ex` returns in place of raising."""
    return typed(x, INT32, *batch)
