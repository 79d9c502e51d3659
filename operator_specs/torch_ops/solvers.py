"""Systems of linear equations, and functions of matrices."""

from operator_specs.common.dtypes import INT64, real_of, require_same_dtype
from operator_specs.common.matmul import contract, uncounted_products
from operator_specs.common.names import forms
from operator_specs.common.numerics import check_solver, warn_nonfinite_linalg
from operator_specs.common.operands import typed
from operator_specs.common.square import matrices, require_square, square_matrices, status
from shape_engine.rules import Context, DType, Record, Registry, Shape, Size, Tensor, Value, all_of, eq, le, product

specs = Registry()

_SIDES = "{op} has a matrix of {} but a right-hand side of {}: {expected} against {actual}"


def _solution(ctx: Context, A: Tensor, B: Tensor, left: bool = True) -> Tensor:
    """The `X` of `AX = B`, or of `XA = B`, where `B` holds matrices."""
    batch, size = square_matrices(ctx, A, B)
    leading, sides = ctx.trailing(B, 2)
    ctx.require_equal(sides[0 if left else 1], size, "size-mismatch", _SIDES, ctx.shape(A), ctx.shape(B))
    return B.with_shape(*ctx.broadcast(batch, leading), *map(ctx.resolve, sides))


def _holds_vectors(ctx: Context, A: Tensor, B: Tensor) -> bool:
    """Torch reads `B` as vectors if it has one axis, or exactly the shape of `A` without its last axis."""
    ours = ctx.dims(B)
    if len(ours) == 1:
        return True
    theirs = ctx.dims(A)[:-1]
    return len(ours) == len(theirs) and ctx.choose(all_of(map(eq, ours, theirs)))


@specs.rule("torch.linalg.solve")
def solve(ctx: Context, A: Tensor, B: Tensor, *, left: bool = True, **options: Value) -> Tensor:
    ctx.trailing(A, 2)
    if not _holds_vectors(ctx, A, B):
        return _solution(ctx, A, B, left)
    return B.with_shape(*_solution(ctx, A, B.replace(shape=(*B.shape, 1))).shape[:-1])


@specs.rule("torch.linalg.solve_ex")
def solve_ex(ctx: Context, A: Tensor, B: Tensor, *, left: bool = True, **options: Value) -> Record:
    return Record(result=solve(ctx, A, B, left=left), info=status(A, ctx.shape(A)[:-2]))


@specs.rule("torch.linalg.solve_triangular")
def solve_triangular(ctx: Context, input: Tensor, B: Tensor, *, left: bool = True, **options: Value) -> Tensor:
    return _solution(ctx, input, B, left).replace(dtype=input.dtype)


@specs.rule(*forms("triangular_solve"))
def triangular_solve(ctx: Context, input: Tensor, A: Tensor, *flags: Value, **options: Value) -> Record:
    solution = _solution(ctx, A, input)
    coefficient = A.with_shape(*solution.shape[:-2], *ctx.shape(A)[-2:])
    return Record(solution=solution, cloned_coefficient=coefficient)


@specs.rule(*forms("cholesky_solve"))
def cholesky_solve(ctx: Context, input: Tensor, input2: Tensor, upper: Value = False, *, out: Value = None) -> Tensor:
    return _solution(ctx, input2, input)


@specs.rule("torch.linalg.lu_solve", "torch.linalg.ldl_solve")
def factored_solve(ctx: Context, LU: Tensor, pivots: Tensor, B: Tensor, *, left: bool = True, **_: Value) -> Tensor:
    solution = _solution(ctx, LU, B, left)
    ctx.require_same_shape(pivots, ctx.shape(LU)[:-1], message="{op} expects pivots of {} but gets {}")
    return solution


@specs.rule(*forms("lu_solve"))
def lu_solve(ctx: Context, input: Tensor, LU_data: Tensor, LU_pivots: Tensor, *, out: Value = None) -> Tensor:
    return factored_solve(ctx, LU_data, LU_pivots, input)


@specs.rule("torch.linalg.lstsq")
def lstsq(ctx: Context, input: Tensor, b: Tensor, rcond: Value = None, *, driver: Value = None) -> Record:
    batch, rows, columns = matrices(ctx, input, b)
    is_flat = _holds_vectors(ctx, input, b)
    if len(input.shape) - len(b.shape) not in (0, 1) and ctx.rank(input) is not None:
        ctx.fail("rank-mismatch", "{op} has a matrix of {} but a right-hand side of {}", input.shape, b.shape)
    leading, (height, width) = ctx.trailing((*b.shape, 1) if is_flat else b, 2)
    ctx.require_equal(height, rows, "size-mismatch", _SIDES, ctx.shape(input), ctx.shape(b))
    solution = input.with_shape(*ctx.broadcast(batch, leading), columns, *(() if is_flat else (width,)))

    def optional(dtype: DType | None, shape: Shape | None) -> Tensor:
        why = "the driver, and the rank of the matrix, decide whether this is computed"
        return typed(input, dtype, *((ctx.fresh_axes(why),) if shape is None else shape))

    real, is_chosen = real_of(input.dtype), isinstance(driver, str)
    rank = (0,) if driver == "gels" else batch
    values = (*batch, ctx.minimum(rows, columns)) if driver in ("gelsd", "gelss") else (0,)
    return Record(
        solution=solution,
        residuals=optional(real, (0,) if driver == "gelsy" or ctx.decide(le(rows, columns)) else None),
        rank=optional(INT64, rank if is_chosen else None),
        singular_values=optional(real, values if is_chosen or driver is None else None),
    )


def _require_balanced(ctx: Context, x: Tensor, front: tuple[Size, ...], back: tuple[Size, ...]) -> None:
    text = "{op} cannot read {} as a square matrix: {actual} rows against {expected} columns"
    ctx.require_equal(product(front), product(back), "size-mismatch", text, x.shape)


@specs.rule("torch.linalg.tensorinv")
def tensorinv(ctx: Context, input: Tensor, ind: int = 2, *, out: Value = None) -> Tensor:
    sizes = ctx.dims(input)
    check_solver(ctx, input)
    _require_balanced(ctx, input, sizes[:ind], sizes[ind:])
    return input.with_shape(*sizes[ind:], *sizes[:ind])


@specs.rule("torch.linalg.tensorsolve")
def tensorsolve(
    ctx: Context, input: Tensor, other: Tensor, dims: tuple[int, ...] | None = None, *, out: Value = None
) -> Tensor:
    sizes, rank = ctx.dims(input), len(ctx.dims(other))
    check_solver(ctx, input, other)
    moved = ctx.axes(sizes, dims or ())[1]
    sizes = (*[size for axis, size in enumerate(sizes) if axis not in moved], *[sizes[axis] for axis in moved])
    _require_balanced(ctx, input, sizes[:rank], sizes[rank:])
    _require_balanced(ctx, input, ctx.dims(other), sizes[rank:])
    return input.with_shape(*sizes[rank:])


@specs.rule("torch.linalg.matrix_power", "torch.linalg.matrix_exp", *forms("matrix_power matrix_exp"))
def matrix_power(ctx: Context, input: Tensor, n: Value = None, *, out: Value = None) -> Tensor:
    batch, (rows, columns) = ctx.trailing(input, 2)
    warn_nonfinite_linalg(ctx, input)
    size = require_square(ctx, input, rows, columns)
    uncounted_products(ctx)
    return input.with_shape(*batch, size, size)


@specs.rule("torch.linalg.multi_dot")
def multi_dot(ctx: Context, tensors: tuple[Tensor, ...], *, out: Value = None) -> Tensor:
    if len(tensors) < 2:
        ctx.fail("invalid-argument", "{op} expects at least two tensors")
    ends = (0, len(tensors) - 1)
    shapes = [ctx.dims(ctx.dims(x), (1, 2)) if i in ends else ctx.dims(x, 2) for i, x in enumerate(tensors)]
    for i in range(1, len(tensors)):
        contract(ctx, shapes[i - 1][-1], shapes[i][0], tensors[i - 1], tensors[i])
    uncounted_products(ctx)
    return typed(tensors[0], require_same_dtype(ctx, *tensors), *ctx.shape((*shapes[0][:-1], *shapes[-1][1:])))


@specs.rule("torch.chain_matmul")
def chain_matmul(ctx: Context, *matrices: Tensor, out: Value = None) -> Tensor:
    return matrices[0] if len(matrices) == 1 else multi_dot(ctx, matrices)
