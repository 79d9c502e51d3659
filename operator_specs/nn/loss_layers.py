"""What all losses share: their `reduction`, and their layers."""

from operator_specs.nn.arguments import chosen, require_option, unless_autocast
from operator_specs.nn.layers import delegate, plain_layer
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


def loss_layer(specs: Registry, name: str, function: str, /, **defaults: Value) -> None:
    """Declare a layer that hands the arguments of its constructor to a loss function."""
    plain_layer(specs, name, "_WeightedLoss" if "weight" in defaults else "_Loss", **defaults)
    delegate(specs, name, function, " ".join(defaults))


plain_layer(specs, "_Loss", **LEGACY, reduction="mean")
plain_layer(specs, "_WeightedLoss", "_Loss", weight=None, **LEGACY, reduction="mean")
