"""Losses on scores for classes."""

from operator_specs.common.dtypes import INT64, UINT8, common_device, is_floating, is_integral, result_dtype
from operator_specs.common.labels import warn_labels
from operator_specs.common.names import functional
from operator_specs.common.slips import warn_scores_over_batch
from operator_specs.nn.arguments import Sizes, insist, require_floats, require_probability, require_vector
from operator_specs.nn.layers import NN, declare, layer, method, optional_tensor_of
from operator_specs.nn.linear import linear
from operator_specs.nn.loss_layers import LEGACY, loss_layer, reduced
from operator_specs.nn.members import set_buffers
from operator_specs.nn.scaling import listed
from shape_engine.rules import Context, Instance, Registry, Shape, Size, Tensor, Value, le, product

specs = Registry()
_TARGET = "{op} expects a target of {} but gets {}"


def _require_labels(ctx: Context, target: Tensor) -> None:
    if target.dtype not in (None, INT64, UINT8):
        ctx.fail("dtype-mismatch", "{op} expects class indices of int64 but gets {}", target.dtype)


def _split_classes(ctx: Context, input: Tensor, weight: Tensor | None) -> tuple[Sizes, Size]:
    """The shape of the labels for scores of known rank, and the number of classes."""
    require_floats(ctx, input)
    ctx.leading(input, 1)
    warn_scores_over_batch(ctx, input)
    sizes = ctx.dims(input)
    index = min(len(sizes) - 1, 1)
    if weight is not None:
        is_flat = len(sizes) <= 2 or ctx.rank(weight) is None
        require_vector(ctx, "weight", weight if is_flat else weight.with_shape(product(ctx.dims(weight))), sizes[index])
    return (*sizes[:index], *sizes[index + 1 :]), sizes[index]


def _label_losses(ctx: Context, input: Tensor, target: Tensor, weight: Tensor | None, ignored: Value = None) -> Tensor:
    device = common_device(ctx, (input, target, weight))
    if ctx.rank(input) is None:
        if ctx.rank(target) is None:
            _require_labels(ctx, target)
            return Tensor(target.shape, input.dtype, device)
        ctx.dims(input, len(target.shape) + 1)
    labels, classes = _split_classes(ctx, input, weight)
    if labels or target.shape != (1,):
        advice = ". The classes belong on axis 1 of the input" if len(labels) > 1 else ""
        ctx.require_same_shape(target, labels, message=_TARGET + advice)
    _require_labels(ctx, target)
    warn_labels(ctx, target, classes, ignored)
    if weight is not None and input.dtype and weight.dtype not in (None, input.dtype) and not ctx.setting("autocast"):
        ctx.fail("dtype-mismatch", "{op} expects class weights of {} but gets {}", input.dtype, weight.dtype)
    return Tensor(labels, input.dtype, device)


@specs.rule(*functional("nll_loss"))
def nll_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Value = None,
    ignore_index: Value = -100,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    return reduced(ctx, _label_losses(ctx, input, target, weight, ignore_index), reduction, size_average, reduce)


def _cross_entropies(ctx: Context, input: Tensor, target: Tensor, weight: Tensor | None, ignored: Value) -> Tensor:
    """The target holds either labels or, in the input's shape, probabilities."""
    rank, target_rank = ctx.rank(input), ctx.rank(target)
    is_ranked = rank is not None and target_rank is not None
    is_column = rank == 1 and target.shape == (1,) and input.shape != (1,)
    if is_integral(target.dtype) or (is_ranked and (rank != target_rank or is_column)):
        return _label_losses(ctx, input, target, weight, ignored)
    if is_ranked and not is_floating(target.dtype) and target.shape[-1:] == (1,) and input.shape[-1:] != (1,):
        return _label_losses(ctx, input, target, weight, ignored)
    if is_ranked:
        ctx.require_same_shape(target, input, message="{op} expects probabilities of the input's shape {} but gets {}")
    device = common_device(ctx, (input, target, weight))
    dtype = input.dtype if target.dtype is None else result_dtype(ctx, (input, target, weight or input))
    if rank is None:
        return Tensor((ctx.fresh_axes("the scores have no known rank"),), dtype, device)
    return Tensor(_split_classes(ctx, input, weight)[0], dtype, device)


@specs.rule(*functional("cross_entropy"))
def cross_entropy(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Value = None,
    ignore_index: Value = -100,
    reduce: Value = None,
    reduction: Value = "mean",
    label_smoothing: Value = 0.0,
) -> Tensor:
    if isinstance(label_smoothing, int | float) and label_smoothing > 0:
        require_probability(ctx, "label_smoothing", label_smoothing)
    return reduced(ctx, _cross_entropies(ctx, input, target, weight, ignore_index), reduction, size_average, reduce)


@specs.rule(*functional("linear_cross_entropy"))
def linear_cross_entropy(
    ctx: Context,
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | None = None,
    weight: Tensor | None = None,
    reduction: Value = "mean",
    ignore_index: Value = None,
    label_smoothing: Value = 0.0,
    options: Value = None,
) -> Tensor:
    ctx.leading(linear_weight, 2)
    *outputs, features = ctx.dims(linear_weight)
    is_single = ctx.rank(target) == 0 or (ctx.rank(target) == 1 and is_floating(target.dtype))
    *batch, _ = ctx.dims(input, 2 if len(outputs) > 1 else (2, 1) if is_single else (1, 2))
    if linear_bias is not None:
        ctx.require_same_shape(linear_bias, tuple(outputs), message="{op} expects a bias of {} but gets {}")
    if options is not None and target.dtype == INT64 and len(outputs) == 1:
        # In chunks, it converts its operands and reads only the labels and weights that it needs.
        logits = linear(ctx, input, linear_weight.replace(dtype=input.dtype))
        if ctx.rank(target) != 1 or not batch or ctx.decide(le(ctx.size(target, 0), batch[0])):
            _label_losses(ctx, logits, target, None)
        dtype = input.dtype if input.dtype == linear_weight.dtype else None
        return reduced(ctx, Tensor(tuple(batch), dtype, logits.device), reduction)
    logits = linear(ctx, input, linear_weight.with_shape(product(outputs), features)).with_shape(*batch, *outputs)
    return cross_entropy(ctx, logits, target, weight, None, ignore_index, None, reduction, label_smoothing)


@layer(specs, "LinearCrossEntropyLoss", "_WeightedLoss")
def linear_cross_entropy_layer(
    ctx: Context,
    self: Instance,
    in_features: Size,
    num_classes: Size,
    *,
    out_features: Sizes = (),
    bias: Value = False,
    device: Value = None,
    dtype: Value = None,
    reduction: Value = "mean",
    weight: Value = None,
    ignore_index: Value = None,
    label_smoothing: Value = 0.0,
    options: Value = None,
) -> None:
    require_probability(ctx, "label_smoothing", label_smoothing)
    require_vector(ctx, "weight", weight if isinstance(weight, Tensor) else None, num_classes)
    head = ctx.call(f"{NN}.Linear", in_features, num_classes * product(out_features), bias, device, dtype)
    ctx.set(self, linear=head, num_classes=num_classes, out_features=out_features, reduction=reduction)
    set_buffers(ctx, self, weight=weight)
    ctx.set(self, ignore_index=ignore_index, label_smoothing=label_smoothing, options=options)


@method(specs, "LinearCrossEntropyLoss")
def linear_cross_entropy_forward(ctx: Context, self: Instance, input: Tensor, target: Tensor) -> Tensor:
    flat = ctx.get(ctx.get(self, "linear"), "weight", Tensor)
    outputs = (ctx.get(self, "num_classes", Size), *ctx.get(self, "out_features", Shape))
    matrix, weight = flat.with_shape(*outputs, ctx.size(flat, -1)), optional_tensor_of(ctx, self, "weight")
    reduction, options = ctx.get(self, "reduction"), ctx.get(self, "options")
    return linear_cross_entropy(ctx, input, matrix, target, weight=weight, reduction=reduction, options=options)


@specs.rule(*functional("multi_margin_loss"))
def multi_margin_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    p: Value = 1,
    margin: Value = 1.0,
    weight: Tensor | None = None,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    insist(ctx, not isinstance(p, int) or p in (1, 2), "{op} expects p to be 1 or 2 but gets {}", p)
    rows, classes = (1, 1, *ctx.dims(input, (0, 1, 2)))[-2:]
    labels = ctx.dims(target, (0, 1))
    ctx.require_equal(product(labels), rows, "size-mismatch", "{op} expects {expected} labels but gets {actual}")
    _require_labels(ctx, target)
    require_vector(ctx, "weight", weight, classes)
    losses = Tensor(labels, input.dtype, common_device(ctx, (input, target, weight)))
    return reduced(ctx, losses, reduction, size_average, reduce)


@specs.rule(*functional("multilabel_margin_loss"))
def multilabel_margin_loss(
    ctx: Context,
    input: Tensor,
    target: Tensor,
    size_average: Value = None,
    reduce: Value = None,
    reduction: Value = "mean",
) -> Tensor:
    sizes = ctx.dims(input, (0, 2, 1) if ctx.rank(target) in (0, 1) else (0, 1, 2))
    ctx.require_same_shape(target.shape or (1,), sizes or (1,), message=_TARGET)
    _require_labels(ctx, target)
    losses = Tensor(sizes[:-1], input.dtype, common_device(ctx, (input, target)))
    return reduced(ctx, losses, reduction, size_average, reduce)


@specs.rule(*functional("ctc_loss"))
def ctc_loss(
    ctx: Context,
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Value,
    target_lengths: Value,
    blank: Value = 0,
    reduction: Value = "mean",
    zero_infinity: Value = False,
) -> Tensor:
    require_floats(ctx, log_probs)
    steps, *batch, _ = ctx.dims(log_probs, (2, 3), "T B C")
    message = "{op} gets a batch of {expected} on axis 1 of its input, but {actual} {}"
    for name, lengths in (("input lengths", input_lengths), ("target lengths", target_lengths)):
        if isinstance(lengths, Tensor) and ctx.rank(lengths) is not None:
            ctx.require_equal(product(ctx.dims(lengths)), product(batch), "size-mismatch", message, name)
        elif (items := listed(lengths)) is not None:
            ctx.require_equal(len(items), product(batch), "size-mismatch", message, name)
    _require_room(ctx, steps, input_lengths, "input")
    if ctx.rank(targets) is not None:
        *rows, labels = ctx.dims(targets, (1, 2))
        _require_room(ctx, labels, target_lengths, "target")
        if rows:
            ctx.require_equal(rows[0], product(batch), "size-mismatch", message, "targets")
        elif counts := _constant_lengths(target_lengths):
            message = "{op} expects the joined targets to hold {expected} labels but gets {actual}"
            ctx.require_equal(labels, sum(counts), "size-mismatch", message)
    return reduced(ctx, log_probs.with_shape(*batch), reduction)


def _constant_lengths(lengths: Value) -> list[int]:
    items = listed(lengths) or ()
    numbers = [item for item in items if isinstance(item, int)]
    return numbers if len(numbers) == len(items) else []


def _require_room(ctx: Context, size: Size, lengths: Value, name: str) -> None:
    longest = max(_constant_lengths(lengths), default=0)
    message = "{op} gets {} lengths of up to {} for an axis of {}"
    insist(ctx, le(longest, size), message, name, longest, size, code="size-mismatch")


_LABELS: dict[str, Value] = {"weight": None, "size_average": None, "ignore_index": -100, "reduce": None}
loss_layer(specs, "NLLLoss", "nll_loss", **_LABELS, reduction="mean")
declare(specs, "NLLLoss2d", "NLLLoss")
loss_layer(specs, "CrossEntropyLoss", "cross_entropy", **_LABELS, reduction="mean", label_smoothing=0.0)
loss_layer(specs, "MultiMarginLoss", "multi_margin_loss", p=1, margin=1.0, weight=None, **LEGACY, reduction="mean")
loss_layer(specs, "MultiLabelMarginLoss", "multilabel_margin_loss", **LEGACY, reduction="mean")
loss_layer(specs, "CTCLoss", "ctc_loss", blank=0, reduction="mean", zero_infinity=False)
