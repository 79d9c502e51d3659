"""Losses that compare a prediction with a target element by element."""

from operator_specs.common.dtypes import common_device, is_floating, real_of, require_same_dtype
from operator_specs.common.labels import warn_labels
from operator_specs.common.names import functional
from operator_specs.common.numerics import check_constant
from operator_specs.common.slips import warn_outer_broadcast, warn_spread_in_loss
from operator_specs.nn.arguments import require_floats
from operator_specs.nn.distances import combined
from operator_specs.nn.loss_layers import LEGACY, is_reduced, loss_layer, reduced
from shape_engine.rules import Context, Operand, Registry, Tensor, Value

specs = Registry()
_TARGET = "{op} expects a target of the input's shape {} but gets {}"


def paired(ctx: Context, input: Tensor, target: Tensor) -> Tensor:
    """The loss of each element."""
    warn_outer_broadcast(ctx, input, target)
    return combined(ctx, input, target)


def _weighted(ctx: Context, input: Tensor, target: Tensor, weight: Tensor | None) -> Tensor:
    warn_spread_in_loss(ctx, input, target)
    losses = paired(ctx, input, target)
    if weight is None:
        return losses
    ctx.require_same_shape(weight, input, message="{op} expects weights of the input's shape {} but gets {}")
    return combined(ctx, losses, weight)


@specs.rule(*functional("mse_loss l1_loss"))
def error_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    losses = _weighted(ctx, input, target, weight)
    return reduced(ctx, losses.replace(dtype=real_of(losses.dtype)), reduction, size_average, reduce)


@specs.rule(*functional("smooth_l1_loss"))
def smooth_l1_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
    beta: Value = 1.0,
) -> Tensor:
    return error_loss(ctx, input, target, size_average, reduce, reduction)


@specs.rule(*functional("huber_loss"))
def huber_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    reduction: Value = "mean",
    delta: Value = 1.0,
    weight: Tensor | None = None,
) -> Tensor:
    losses = _weighted(ctx, input, target, weight)
    return reduced(ctx, losses.replace(dtype=input.dtype) if weight is None else losses, reduction)


@specs.rule(*functional("kl_div"))
def kl_div(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
    log_target: Value = False,
) -> Tensor:
    require_floats(ctx, input, target)
    return reduced(ctx, paired(ctx, input, target), reduction, size_average, reduce)


@specs.rule(*functional("poisson_nll_loss"))
def poisson_nll_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    log_input: Value = True,
    full: Value = False,
    size_average: Value = None,
    eps: Value = 1e-8,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    if log_input is False:
        check_constant(ctx, eps, input.dtype)
    return reduced(ctx, paired(ctx, input, target), reduction, size_average, reduce)


@specs.rule(*functional("gaussian_nll_loss"))
def gaussian_nll_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    var: Operand,
    full: Value = False,
    eps: Value = 1e-6,
    reduction: Value = "mean",
) -> Tensor:
    losses = paired(ctx, input, target)
    if isinstance(var, Tensor):
        check_constant(ctx, eps, var.dtype)
        ranks = ctx.rank(var), ctx.rank(input)
        if None not in ranks and ranks[0] != ranks[1]:
            message = "{op} expects one variance for each row, {}, or for each element, but gets {}"
            ctx.require_same_shape(var, input.shape[:-1], message=message)
        elif None not in ranks:
            ctx.require_broadcasts_to(var, input)
        losses = combined(ctx, losses, var.with_shape(*input.shape))
    return reduced(ctx, losses, reduction)


@specs.rule(*functional("binary_cross_entropy"))
def binary_cross_entropy(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    require_floats(ctx, input)
    losses = _binary_losses(ctx, input, target, weight)
    dtype = require_same_dtype(ctx, input, target)
    return reduced(ctx, losses.replace(dtype=dtype), reduction, size_average, reduce)


@specs.rule(*functional("binary_cross_entropy_with_logits"))
def binary_cross_entropy_with_logits(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    require_floats(ctx, input, target)
    return reduced(ctx, _binary_losses(ctx, input, target, weight, pos_weight), reduction, size_average, reduce)


def _binary_losses(ctx: Context, input: Tensor, target: Tensor, *weights: Tensor | None) -> Tensor:
    shape = ctx.require_same_shape(target, input, message=_TARGET)
    warn_labels(ctx, target, 2)
    for weight in weights:
        if weight is not None:
            ctx.require_broadcasts_to(weight, shape)
    return Tensor(shape, target.dtype, common_device(ctx, (input, target, *weights)))


@specs.rule(*functional("soft_margin_loss"))
def soft_margin_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    require_floats(ctx, input)
    ctx.require_broadcasts_to(target, input)
    losses = Tensor(input.shape, input.dtype, common_device(ctx, (input, target)))
    return reduced(ctx, losses, reduction, size_average, reduce)


@specs.rule(*functional("hinge_embedding_loss"))
def hinge_embedding_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    margin: Value = 1.0,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    losses = paired(ctx, input, target).replace(dtype=input.dtype if is_floating(input.dtype) else None)
    return reduced(ctx, losses, reduction, size_average, reduce)


@specs.rule(*functional("multilabel_soft_margin_loss"))
def multilabel_soft_margin_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    losses = paired(ctx, input, target)
    if weight is not None:
        losses = combined(ctx, losses, weight)
    if not is_reduced(ctx, reduction, size_average, reduce):
        shape, index = ctx.axis(losses, (ctx.rank(input) or 0) - 1)
        losses = losses.with_shape(*shape[:index], *shape[index + 1 :])
    return reduced(ctx, losses, reduction, size_average, reduce)


loss_layer(specs, "MSELoss", "mse_loss", **LEGACY, reduction="mean")
loss_layer(specs, "L1Loss", "l1_loss", **LEGACY, reduction="mean")
loss_layer(specs, "SmoothL1Loss", "smooth_l1_loss", **LEGACY, reduction="mean", beta=1.0)
loss_layer(specs, "HuberLoss", "huber_loss", reduction="mean", delta=1.0)
loss_layer(specs, "KLDivLoss", "kl_div", **LEGACY, reduction="mean", log_target=False)
loss_layer(
    specs, "PoissonNLLLoss", "poisson_nll_loss",
    log_input=True, full=False, size_average=None, eps=1e-8, reduce=None, reduction="mean",
)  # fmt: skip
loss_layer(specs, "GaussianNLLLoss", "gaussian_nll_loss", full=False, eps=1e-6, reduction="mean")
loss_layer(specs, "BCELoss", "binary_cross_entropy", weight=None, **LEGACY, reduction="mean")
loss_layer(
    specs, "BCEWithLogitsLoss", "binary_cross_entropy_with_logits",
    weight=None, **LEGACY, reduction="mean", pos_weight=None,
)  # fmt: skip
loss_layer(specs, "SoftMarginLoss", "soft_margin_loss", **LEGACY, reduction="mean")
loss_layer(specs, "HingeEmbeddingLoss", "hinge_embedding_loss", margin=1.0, **LEGACY, reduction="mean")
loss_layer(specs, "MultiLabelSoftMarginLoss", "multilabel_soft_margin_loss", weight=None, **LEGACY, reduction="mean")
