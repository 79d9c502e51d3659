"""Vector and matrix norms."""

import math

from operator_specs.common.dtypes import read_dtype, real_of
from operator_specs.common.elementwise import elementwise, stored
from operator_specs.common.names import forms
from operator_specs.common.numerics import check_solver
from operator_specs.common.reduction import Dims, axis_if_known, reduce, spelled
from operator_specs.common.scalars import promoted, require_floating, widened
from shape_engine.rules import Context, Opaque, Registry, Role, Tensor, Value

specs = Registry()


def _norm(ctx: Context, x: Tensor, dim: Dims, keepdim: bool, dtype: Value, options: dict[str, Value]) -> Tensor:
    result = real_of(require_floating(ctx, read_dtype(dtype, widened(ctx, x.dtype))))
    return reduce(ctx, x, *spelled(ctx, dim, keepdim, options), result)


@specs.rule(*forms("norm"))
def norm(
    ctx: Context,
    input: Tensor,
    p: Value = "fro",
    dim: Dims = None,
    keepdim: bool = False,
    *rest: Value,
    **options: Value,
) -> Tensor:
    is_data = isinstance(p, Opaque) and p.role is not Role.PARAMETER and p.type in (None, "tensor")
    if ctx.name.startswith("torch.Tensor") and (is_data or (isinstance(p, Tensor) and p.shape)):
        ctx.give_up("this `norm` gets data in place of an order, so it may be a layer")
    if p == "nuc":
        _require_matrix(ctx, input, dim)
    return _norm(ctx, input, dim, keepdim, options.get("dtype", rest[-1] if rest else None), options)


@specs.rule("torch.linalg.vector_norm")
def vector_norm(
    ctx: Context,
    x: Tensor,
    ord: Value = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: Value = None,
    **options: Value,
) -> Tensor:
    result = _norm(ctx, x, dim, keepdim, dtype, options)
    if isinstance(ord, int | float) and (ord < 0 or ord == math.inf):
        reduce(ctx, x, dim, keepdim, None, needs_items=True)
    return result


@specs.rule("torch.linalg.matrix_norm")
def matrix_norm(
    ctx: Context,
    input: Tensor,
    ord: Value = "fro",
    dim: tuple[int, ...] = (-2, -1),
    keepdim: bool = False,
    *,
    dtype: Value = None,
    **options: Value,
) -> Tensor:
    _require_matrix(ctx, input, dim)
    if isinstance(ord, int | float | str) and ord not in ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf):
        ctx.fail("invalid-argument", "{op} has no matrix norm of order {}", str(ord))
    if ord in ("nuc", 2, -2):
        check_solver(ctx, input)
    return _norm(ctx, input, dim, keepdim, dtype, options)


@specs.rule("torch.linalg.norm")
def linalg_norm(
    ctx: Context,
    input: Tensor,
    ord: Value = None,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: Value = None,
    **options: Value,
) -> Tensor:
    dim, keepdim = spelled(ctx, dim, keepdim, options)
    count = ctx.rank(input) if dim is None else 1 if isinstance(dim, int) else len(dim)
    if count not in (None, 1, 2) and (dim is not None or isinstance(ord, int | float | str)):
        ctx.fail("rank-mismatch", "{op} works over one or two axes but gets {} of {}", count, input.shape)
    if isinstance(ord, str) or (count == 2 and ord is not None):
        return matrix_norm(ctx, input, ord, _matrix_axes(ctx, input, dim), keepdim, dtype=dtype)
    return vector_norm(ctx, input, ord, dim, keepdim, dtype=dtype)


def _matrix_axes(ctx: Context, x: Tensor, dim: Dims) -> tuple[int, ...]:
    if dim is None:
        ctx.dims(x, 2)
    return (0, 1) if dim is None else (dim,) if isinstance(dim, int) else dim


def _require_matrix(ctx: Context, x: Tensor, dim: Dims) -> None:
    if len(_matrix_axes(ctx, x, dim)) != 2:
        ctx.fail("invalid-argument", "{op} needs two axes for a matrix norm")


@specs.rule("torch.frobenius_norm", "torch.nuclear_norm")
def legacy_norm(ctx: Context, input: Tensor, dim: Dims = None, keepdim: bool = False, **options: Value) -> Tensor:
    return norm(ctx, input, "nuc" if "nuclear" in ctx.name else "fro", dim, keepdim)


@specs.rule("torch.norm_except_dim")
def norm_except_dim(ctx: Context, v: Tensor, pow: Value = 2, dim: int = 0) -> Tensor:
    if dim == -1:
        return v.with_shape()
    kept = ctx.axis(v, dim)[1]
    return v.with_shape(*[size if index == kept else 1 for index, size in enumerate(ctx.dims(v))])


@specs.rule(*forms("dist"))
def dist(ctx: Context, input: Tensor, other: Tensor, p: Value = 2) -> Tensor:
    difference = elementwise(ctx, (input, other), promoted(ctx, (input, other)))
    return _norm(ctx, difference, None, False, None, {})


@specs.rule(*forms("renorm", inplace=True))
def renorm(ctx: Context, input: Tensor, p: Value, dim: Value, maxnorm: Value, *, out: Value = None) -> Tensor:
    if ctx.rank(input) is not None:
        ctx.trailing(input, 2)
    return stored(ctx, Tensor(axis_if_known(ctx, input, dim)[0], require_floating(ctx, input.dtype), input.device))
