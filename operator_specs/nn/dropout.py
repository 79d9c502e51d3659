"""Dropout of elements and of whole channels."""

from operator_specs.common.elementwise import unary
from operator_specs.common.names import functional, under
from operator_specs.nn.arguments import require_probability
from operator_specs.nn.layers import declare, layer, method
from shape_engine.rules import Context, Instance, Registry, Tensor, Value

specs = Registry()


def _dropped(ctx: Context, input: Tensor) -> Tensor:
    """Outside training the result is the input itself, so its layout is known only if a copy has the same."""
    result = unary(ctx, input, input.dtype)
    return result if result.layout == input.layout else result.replace(layout=None)


@specs.rule(*functional("dropout alpha_dropout feature_alpha_dropout dropout2d dropout3d"))
def dropout(ctx: Context, input: Tensor, p: Value = 0.5, training: Value = True, inplace: Value = False) -> Tensor:
    require_probability(ctx, "p", p)
    return _dropped(ctx, input)


@specs.rule(*functional("dropout1d"))
def dropout1d(ctx: Context, input: Tensor, p: Value = 0.5, training: Value = True, inplace: Value = False) -> Tensor:
    if ctx.rank(input) is not None:
        ctx.dims(input, (2, 3))
    return dropout(ctx, input, p)


@specs.rule(
    *under("torch", "dropout alpha_dropout feature_dropout feature_alpha_dropout"),
    *under("torch", "dropout_ alpha_dropout_ feature_dropout_ feature_alpha_dropout_"),
)
def dropout_if(ctx: Context, input: Tensor, p: Value, train: Value) -> Tensor:
    return dropout(ctx, input, p)


@layer(specs, "_DropoutNd")
def dropout_layer(ctx: Context, self: Instance, p: Value = 0.5, inplace: Value = False) -> None:
    require_probability(ctx, "p", p)
    ctx.set(self, p=p, inplace=inplace)


declare(specs, "Dropout Dropout1d Dropout2d Dropout3d AlphaDropout FeatureAlphaDropout", "_DropoutNd")


@method(specs, "Dropout Dropout2d Dropout3d AlphaDropout FeatureAlphaDropout")
def dropout_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return _dropped(ctx, input)


@method(specs, "Dropout1d")
def dropout1d_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return dropout1d(ctx, input)
