"""Distances between vectors, and scaling vectors to unit length."""

from operator_specs.common.dtypes import common_device, floating, real_of, result_dtype
from operator_specs.common.elementwise import unary
from operator_specs.common.names import functional
from operator_specs.common.numerics import check_constant
from operator_specs.common.reduction import Dims, reduce, reduced_axes
from operator_specs.common.slips import warn_single_element
from operator_specs.nn.arguments import require_floats, unless_autocast
from operator_specs.nn.layers import delegate, plain_layer
from shape_engine.rules import Choice, Context, Expr, Opaque, Registry, Tensor, Value

specs = Registry()


def combined(ctx: Context, *tensors: Tensor) -> Tensor:
    """A float result that is computed element by element from tensors that broadcast."""
    dtype = unless_autocast(ctx, floating(ctx, result_dtype(ctx, tensors)))
    return Tensor(ctx.broadcast(*tensors), dtype, common_device(ctx, tensors))


@specs.rule(*functional("cosine_similarity"), "torch.cosine_similarity")
def cosine_similarity(ctx: Context, x1: Tensor, x2: Tensor, dim: int = 1, eps: Value = 1e-8) -> Tensor:
    products = combined(ctx, x1, x2)
    return reduce(ctx, products, dim, False, products.dtype).replace(marks=frozenset())


@specs.rule(*functional("pairwise_distance"), "torch.pairwise_distance")
def pairwise_distance(
    ctx: Context, x1: Tensor, x2: Tensor, p: Value = 2.0, eps: Value = 1e-6, keepdim: bool = False
) -> Tensor:
    differences = combined(ctx, x1, x2)
    return reduce(ctx, differences, -1, keepdim, real_of(differences.dtype)).replace(marks=frozenset())


@specs.rule(*functional("pdist"), "torch.pdist")
def pdist(ctx: Context, input: Tensor, p: Value = 2) -> Tensor:
    require_floats(ctx, input)
    rows, _ = ctx.dims(input, 2)
    return Tensor((rows * (rows - 1) // 2,), unless_autocast(ctx, input.dtype), input.device)


@specs.rule(*functional("normalize"))
def normalize(
    ctx: Context, input: Tensor, p: Value = 2.0, dim: Value = 1, eps: Value = 1e-12, out: Value = None
) -> Tensor:
    require_floats(ctx, input)
    if ctx.rank(input) is not None and not isinstance(dim, Opaque | Expr | Choice):
        shape, indices = reduced_axes(ctx, input, ctx.convert(dim, Dims))
        warn_single_element(ctx, shape, indices, "1 or -1")
    dtype = unless_autocast(ctx, input.dtype)
    check_constant(ctx, eps, dtype)
    return unary(ctx, input, dtype)


plain_layer(specs, "CosineSimilarity", dim=1, eps=1e-8)
plain_layer(specs, "PairwiseDistance", p=2.0, eps=1e-6, keepdim=False)
delegate(specs, "CosineSimilarity", "cosine_similarity", "dim")
delegate(specs, "PairwiseDistance", "pairwise_distance", "keepdim")
