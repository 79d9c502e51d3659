"""What all losses share: their `reduction`, and their layers."""

from operator_specs.nn.arguments import chosen, require_option, unless_autocast
from operator_specs.nn.layers import F, delegate, plain_layer
from shape_engine.rules import Choice, Context, Opaque, Registry, Tensor, Value

specs = Registry()
LEGACY: dict[str, Value] = {"size_average": None, "reduce": None}
_REDUCTIONS = ("none", "mean", "sum", "batchmean", "elementwise_mean")


def is_reduced(ctx: Context, reduction: Value, size_average: Value = None, reduce: Value = None) -> bool:
    if chosen(ctx, reduce) is not None:
        return bool(ctx.convert(reduce, bool))
    if chosen(ctx, size_average) is not None:
        return True
    if isinstance(reduction, Choice):
        reduction = chosen(ctx, reduction)
    if isinstance(reduction, Opaque):
        return not ctx.choose(reduction.equals("none"))
    require_option(ctx, "reduction", reduction, _REDUCTIONS)
    return reduction not in ("none", 0)


def reduced(ctx: Context, losses: Tensor, reduction: Value, size_average: Value = None, reduce: Value = None) -> Tensor:
    shape = () if is_reduced(ctx, reduction, size_average, reduce) else losses.shape
    return Tensor(shape, unless_autocast(ctx, losses.dtype), losses.device)


def _check_flags(ctx: Context, arguments: dict[str, Value]) -> None:
    """`nn.MSELoss(input, target)` hands its tensors to the constructor, which reads them as flags."""
    flag = arguments.get("size_average")
    if isinstance(flag, Tensor) and ctx.rank(flag) is not None and any(size != 1 for size in flag.shape):
        message = "{op} gets the tensor {} for the flag size_average. Build the loss first, then call it on the tensors"
        ctx.fail("invalid-argument", message, flag)


def loss_layer(specs: Registry, name: str, function: str, /, **defaults: Value) -> None:
    """Declare a layer that hands the arguments of its constructor to a loss function."""
    plain_layer(specs, name, "_WeightedLoss" if "weight" in defaults else "_Loss", "", _check_flags, **defaults)
    delegate(specs, name, function, " ".join(defaults))


plain_layer(specs, "_Loss", **LEGACY, reduction="mean")
plain_layer(specs, "_WeightedLoss", "_Loss", weight=None, **LEGACY, reduction="mean")


def _declare_twin(name: str, parameters: str) -> None:
    """`torch.name` has no legacy parameters, so that its others stand elsewhere, and a number for its reduction."""

    @specs.rule(f"torch.{name}")
    def twin(ctx: Context, *args: Value, **kwargs: Value) -> Value:
        return ctx.call(f"{F}.{name}", **dict(zip(parameters.split(), args, strict=False)) | kwargs)


_declare_twin("binary_cross_entropy_with_logits", "input target weight pos_weight reduction")
_declare_twin("cosine_embedding_loss", "input1 input2 target margin reduction")
_declare_twin("ctc_loss", "log_probs targets input_lengths target_lengths blank reduction zero_infinity")
_declare_twin("hinge_embedding_loss", "input target margin reduction")
_declare_twin("kl_div", "input target reduction")
_declare_twin("margin_ranking_loss", "input1 input2 target margin reduction")
_declare_twin("poisson_nll_loss", "input target log_input full eps reduction")
_declare_twin("triplet_margin_loss", "anchor positive negative margin p eps swap reduction")
