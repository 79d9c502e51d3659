"""The matrix products of mixture-of-experts and low-precision layers."""

from operator_specs.common.dtypes import BFLOAT16, common_device, read_dtype
from operator_specs.common.matmul import contract
from operator_specs.common.names import functional
from shape_engine.rules import Context, Registry, Shape, Tensor, Value

specs = Registry()
_GROUPS = "{op} gets {expected} groups of matrices but {actual} {}"


def _grouped_shape(ctx: Context, a: Tensor, b: Tensor, offs: Tensor | None) -> Shape:
    """An operand of rank 3 holds one matrix for each group. One of rank 2 is cut into groups at `offs`."""
    *left, rows, inner = ctx.dims(a, (2, 3) if offs is None else (3, 2))
    *right, depth, columns = ctx.dims(b, (2, 3))
    if left or right:
        contract(ctx, inner, depth, a, b)
    if left and right:
        return ctx.require_equal(right[0], left[0], "size-mismatch", _GROUPS, "to multiply them by"), rows, columns
    if offs is None:
        ctx.fail("invalid-argument", "{op} needs offs to cut a matrix into groups")
    (groups,) = ctx.dims(offs, 1)
    if not left and not right:
        return groups, rows, columns
    ctx.require_equal(groups, (left or right)[0], "size-mismatch", _GROUPS, "offsets")
    return rows, columns


@specs.rule(*functional("grouped_mm"), "torch._grouped_mm")
def grouped_mm(
    ctx: Context, mat_a: Tensor, mat_b: Tensor, offs: Tensor | None = None, bias: Value = None, out_dtype: Value = None
) -> Tensor:
    shape = _grouped_shape(ctx, mat_a, mat_b, offs)
    return Tensor(shape, read_dtype(out_dtype, mat_a.dtype), common_device(ctx, (mat_a, mat_b, offs)))


@specs.rule(*functional("scaled_mm"))
def scaled_mm(
    ctx: Context, mat_a: Tensor, mat_b: Tensor, *scales: Value, output_dtype: Value = BFLOAT16, **options: Value
) -> Tensor:
    (rows, inner), (depth, columns) = ctx.dims(mat_a, 2), ctx.dims(mat_b, 2)
    if "contraction_dim" in options or len(scales) > 8:
        ctx.give_up("other axes may be contracted")
    contract(ctx, inner, depth, mat_a, mat_b)
    ctx.cost(2, rows, inner, columns)
    dtype = read_dtype(scales[7] if len(scales) > 7 else output_dtype, mat_a.dtype)
    return Tensor((rows, columns), dtype, common_device(ctx, (mat_a, mat_b)))


@specs.rule(*functional("scaled_grouped_mm"))
def scaled_grouped_mm(
    ctx: Context,
    mat_a: Tensor,
    mat_b: Tensor,
    *scales: Value,
    offs: Tensor | None = None,
    output_dtype: Value = BFLOAT16,
    **options: Value,
) -> Tensor:
    if "contraction_dim" in options or len(scales) > 7:
        ctx.give_up("other axes may be contracted")
    return grouped_mm(ctx, mat_a, mat_b, offs, out_dtype=output_dtype)
