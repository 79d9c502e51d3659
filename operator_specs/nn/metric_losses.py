"""Losses on pairs and triplets of embeddings."""

from operator_specs.common.names import functional
from operator_specs.nn.arguments import insist
from operator_specs.nn.distances import combined, pairwise_distance
from operator_specs.nn.loss_layers import LEGACY, loss_layer, reduced
from shape_engine.rules import Context, Registry, Tensor, Value

specs = Registry()


def _require_same_rank(ctx: Context, *tensors: Tensor) -> None:
    rank = next((rank for rank in map(ctx.rank, tensors) if rank is not None), None)
    if rank is not None:
        for tensor in tensors:
            ctx.dims(tensor, rank)


@specs.rule(*functional("margin_ranking_loss"))
def margin_ranking_loss(
    ctx: Context,
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: Value = 0,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    _require_same_rank(ctx, input1, input2, target)
    return reduced(ctx, combined(ctx, input1, input2, target), reduction, size_average, reduce)


@specs.rule(*functional("cosine_embedding_loss"))
def cosine_embedding_loss(
    ctx: Context,
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: Value = 0,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    is_single = ctx.rank(input1) == 1 and ctx.rank(target) is None
    rank = len(ctx.dims(target, (1, 0) if is_single else (0, 1))) + 1
    for tensor in (input1, input2):
        ctx.dims(tensor, rank)
    similarity = pairwise_distance(ctx, input1, input2)
    losses = combined(ctx, similarity, target.replace(dtype=similarity.dtype))
    return reduced(ctx, losses, reduction, size_average, reduce)


@specs.rule(*functional("triplet_margin_with_distance_loss"))
def triplet_margin_with_distance_loss(
    ctx: Context,
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Value = None,
    margin: Value = 1.0,
    swap: Value = False,
    reduction: Value = "mean",
) -> Tensor:
    is_positive = not isinstance(margin, int | float) or margin > 0
    insist(ctx, is_positive, "{op} expects a positive margin but gets {}", str(margin))
    _require_same_rank(ctx, anchor, positive, negative)
    pairs = [(anchor, positive), (anchor, negative), *[(positive, negative)] * (swap is True)]
    if distance_function is None:
        distances = [pairwise_distance(ctx, *pair) for pair in pairs]
    else:
        distances = [ctx.convert(ctx.call(distance_function, *pair), Tensor) for pair in pairs]
    return reduced(ctx, combined(ctx, *distances), reduction)


@specs.rule(*functional("triplet_margin_loss"))
def triplet_margin_loss(
    ctx: Context,
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: Value = 1.0,
    p: Value = 2,
    eps: Value = 1e-6,
    swap: Value = False,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    losses = triplet_margin_with_distance_loss(
        ctx, anchor, positive, negative, margin=margin, swap=swap, reduction="none"
    )
    return reduced(ctx, losses, reduction, size_average, reduce)


loss_layer(specs, "MarginRankingLoss", "margin_ranking_loss", margin=0.0, **LEGACY, reduction="mean")
loss_layer(specs, "CosineEmbeddingLoss", "cosine_embedding_loss", margin=0.0, **LEGACY, reduction="mean")
loss_layer(
    specs, "TripletMarginLoss", "triplet_margin_loss",
    margin=1.0, p=2.0, eps=1e-6, swap=False, **LEGACY, reduction="mean",
)  # fmt: skip
loss_layer(
    specs, "TripletMarginWithDistanceLoss", "triplet_margin_with_distance_loss",
    distance_function=None, margin=1.0, swap=False, reduction="mean",
)  # fmt: skip
