"""Factorisations of matrices, and the numbers that follow from them."""

from operator_specs.common.dtypes import INT32, INT64, complex_of, real_of
from operator_specs.common.matmul import uncounted_products
from operator_specs.common.names import forms, under
from operator_specs.common.operands import typed
from operator_specs.common.square import matrices, require_square, square_matrices, status
from shape_engine.rules import Context, Record, Registry, Shape, Size, Tensor, Value, le

specs = Registry()


def _linalg(names: str) -> list[str]:
    return under("torch.linalg", names)


@specs.rule(*_linalg("cholesky inv"), *forms("cholesky cholesky_inverse inverse"))
def same_square(ctx: Context, input: Tensor, upper: Value = False, *, out: Value = None) -> Tensor:
    batch, size = square_matrices(ctx, input)
    return input.with_shape(*batch, size, size)


@specs.rule("torch.linalg.cholesky_ex")
def cholesky_ex(ctx: Context, input: Tensor, **options: Value) -> Record:
    factor = same_square(ctx, input)
    return Record(L=factor, info=status(input, factor.shape[:-2]))


@specs.rule("torch.linalg.inv_ex")
def inv_ex(ctx: Context, A: Tensor, **options: Value) -> Record:
    inverse = same_square(ctx, A)
    return Record(inverse=inverse, info=status(A, inverse.shape[:-2]))


@specs.rule("torch.linalg.det", *forms("det logdet"))
def det(ctx: Context, input: Tensor, *, out: Value = None) -> Tensor:
    return input.with_shape(*square_matrices(ctx, input)[0])


@specs.rule("torch.linalg.slogdet", *forms("slogdet"))
def slogdet(ctx: Context, input: Tensor, *, out: Value = None) -> Record:
    sign = det(ctx, input)
    return Record(sign=sign, logabsdet=typed(input, real_of(input.dtype), *sign.shape))


@specs.rule(*_linalg("eig eigh eigvals eigvalsh"))
def eig(ctx: Context, input: Tensor, UPLO: Value = "L", *, out: Value = None) -> Value:
    batch, size = square_matrices(ctx, input)
    is_hermitian = ctx.name.endswith("h")
    values = typed(input, real_of(input.dtype) if is_hermitian else complex_of(input.dtype), *batch, size)
    vectors = typed(input, input.dtype if is_hermitian else values.dtype, *batch, size, size)
    return values if "vals" in ctx.name else Record(eigenvalues=values, eigenvectors=vectors)


@specs.rule("torch.linalg.svdvals")
def svdvals(ctx: Context, A: Tensor, **options: Value) -> Tensor:
    batch, rows, columns = matrices(ctx, A)
    return typed(A, real_of(A.dtype), *batch, ctx.minimum(rows, columns))


@specs.rule("torch.linalg.svd")
def linalg_svd(ctx: Context, A: Tensor, full_matrices: bool = True, **options: Value) -> Record:
    batch, rows, columns = matrices(ctx, A)
    rank = ctx.minimum(rows, columns)
    return Record(
        U=A.with_shape(*batch, rows, rows if full_matrices else rank),
        S=typed(A, real_of(A.dtype), *batch, rank),
        Vh=A.with_shape(*batch, columns if full_matrices else rank, columns),
    )


@specs.rule(*forms("svd"))
def svd(ctx: Context, input: Tensor, some: bool = True, compute_uv: bool = True, *, out: Value = None) -> Record:
    batch, rows, columns = matrices(ctx, input)
    rank, is_thin = ctx.minimum(rows, columns), some and compute_uv
    return Record(
        U=input.with_shape(*batch, rows, rank if is_thin else rows),
        S=typed(input, real_of(input.dtype), *batch, rank),
        V=input.with_shape(*batch, columns, rank if is_thin else columns),
    )


@specs.rule("torch.svd_lowrank", "torch.pca_lowrank")
def svd_lowrank(ctx: Context, A: Tensor, q: Size | None = None, *arguments: Value, **options: Value) -> Value:
    batch, rows, columns = matrices(ctx, A)
    most = ctx.minimum(rows, columns)
    uncounted_products(ctx)
    if q is not None and "pca" in ctx.name:
        ctx.require(le(q, most), "invalid-argument", "{op} cannot find {} components in {}", q, ctx.shape(A))
    if isinstance(mean := options.get("M"), Tensor):
        ctx.require_broadcasts_to(mean, A)
    rank = ctx.minimum(6 if q is None else q, most)
    values = typed(A, real_of(A.dtype), *batch, rank)
    return A.with_shape(*batch, rows, rank), values, A.with_shape(*batch, columns, rank)


@specs.rule("torch.linalg.qr")
def linalg_qr(ctx: Context, A: Tensor, mode: str = "reduced", *, out: Value = None) -> Record:
    batch, rows, columns = matrices(ctx, A)
    inner = rows if mode == "complete" else ctx.minimum(rows, columns)
    orthogonal = A.with_shape(0) if mode == "r" else A.with_shape(*batch, rows, inner)
    return Record(Q=orthogonal, R=A.with_shape(*batch, inner, columns))


@specs.rule(*forms("qr"))
def qr(ctx: Context, input: Tensor, some: bool = True, *, out: Value = None) -> Record:
    return linalg_qr(ctx, input, "reduced" if some else "complete")


@specs.rule(*forms("geqrf"))
def geqrf(ctx: Context, input: Tensor, *, out: Value = None) -> Record:
    batch, rows, columns = matrices(ctx, input)
    return Record(a=input.with_shape(*batch, rows, columns), tau=input.with_shape(*batch, ctx.minimum(rows, columns)))


def _check_reflectors(ctx: Context, input: Tensor, tau: Tensor, batch: Shape, most: Size) -> None:
    leading, (count,) = ctx.trailing(tau, 1)
    ctx.require_same_shape(leading, batch, message="{op} expects tau to have the batch axes {} but gets {}")
    ctx.require(le(count, most), "size-mismatch", "{op} gets {} reflectors for {}", count, ctx.shape(input))


@specs.rule("torch.linalg.householder_product", *forms("orgqr"))
def householder_product(ctx: Context, input: Tensor, tau: Tensor, *, out: Value = None) -> Tensor:
    batch, rows, columns = matrices(ctx, input, tau)
    ctx.require(le(columns, rows), "size-mismatch", "{op} expects no more columns than rows in {}", ctx.shape(input))
    _check_reflectors(ctx, input, tau, batch, columns)
    return input.with_shape(*batch, rows, columns)


@specs.rule(*forms("ormqr"))
def ormqr(
    ctx: Context, input: Tensor, tau: Tensor, other: Tensor, left: bool = True, transpose: Value = False, **_: Value
) -> Tensor:
    batch, rows, columns = matrices(ctx, input, tau, other)
    _check_reflectors(ctx, input, tau, batch, ctx.minimum(rows, columns))
    leading, sides = ctx.trailing(other, 2)
    ctx.require_same_shape(leading, batch, message="{op} expects the batch axes {} but gets {}")
    ctx.require_equal(sides[0 if left else 1], rows, "matmul-mismatch")
    return other.with_shape(*ctx.shape(other))


@specs.rule(*_linalg("lu_factor lu_factor_ex"))
def lu_factor(ctx: Context, A: Tensor, **options: Value) -> Record:
    batch, rows, columns = matrices(ctx, A)
    extra = {"info": status(A, batch)} if ctx.name.endswith("_ex") else {}
    pivots = typed(A, INT32, *batch, ctx.minimum(rows, columns))
    return Record(LU=A.with_shape(*batch, rows, columns), pivots=pivots, **extra)


@specs.rule(*forms("lu"))
def lu(ctx: Context, A: Tensor, pivot: Value = True, get_infos: bool = False, out: Value = None) -> Value:
    return (*lu_factor(ctx, A), *([status(A, ctx.shape(A)[:-2])] if get_infos else []))


@specs.rule("torch.linalg.lu")
def linalg_lu(ctx: Context, A: Tensor, *, pivot: bool = True, out: Value = None) -> Record:
    batch, rows, columns = matrices(ctx, A)
    rank = ctx.minimum(rows, columns)
    permutation = A.with_shape(*batch, rows, rows) if pivot else A.with_shape(0)
    return Record(P=permutation, L=A.with_shape(*batch, rows, rank), U=A.with_shape(*batch, rank, columns))


@specs.rule("torch.lu_unpack")
def lu_unpack(
    ctx: Context, LU_data: Tensor, LU_pivots: Value, unpack_data: bool = True, unpack_pivots: bool = True, **_: Value
) -> Record:
    permutation, lower, upper = linalg_lu(ctx, LU_data, pivot=unpack_pivots)
    nothing = LU_data.with_shape(0)
    return Record(P=permutation, L=lower if unpack_data else nothing, U=upper if unpack_data else nothing)


@specs.rule(*_linalg("ldl_factor ldl_factor_ex"))
def ldl_factor(ctx: Context, input: Tensor, **options: Value) -> Record:
    batch, size = square_matrices(ctx, input)
    extra = {"info": status(input, batch)} if ctx.name.endswith("_ex") else {}
    return Record(LD=input.with_shape(*batch, size, size), pivots=typed(input, INT32, *batch, size), **extra)


@specs.rule("torch.linalg.pinv", *forms("pinverse"))
def pinv(ctx: Context, input: Tensor, rcond: Value = None, hermitian: Value = False, **options: Value) -> Tensor:
    batch, rows, columns = matrices(ctx, input)
    if hermitian is True:
        require_square(ctx, input, rows, columns)
    tolerances = [x for x in (rcond, options.get("atol"), options.get("rtol")) if isinstance(x, Tensor)]
    return input.with_shape(*ctx.broadcast(batch, *tolerances), columns, rows)


@specs.rule("torch.linalg.matrix_rank")
def matrix_rank(ctx: Context, input: Tensor, tol: Value = None, hermitian: Value = False, **options: Value) -> Tensor:
    return typed(input, INT64, *pinv(ctx, input, tol, hermitian, **options).shape[:-2])


@specs.rule("torch.linalg.cond")
def cond(ctx: Context, input: Tensor, p: Value = None, *, out: Value = None) -> Tensor:
    batch, rows, columns = matrices(ctx, input)
    if isinstance(p, str | int | float) and p not in (2, -2):
        require_square(ctx, input, rows, columns)
    return typed(input, real_of(input.dtype), *batch)
