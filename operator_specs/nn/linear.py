"""Linear and bilinear layers."""

from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.common.names import functional
from operator_specs.common.numerics import note_matmul
from operator_specs.nn.arguments import require_at_least, require_vector, shows_last_axes
from operator_specs.nn.layers import declare, layer, method, only_if, optional_tensor_of, parameter, tensor_of
from shape_engine.rules import CONTIGUOUS, Context, Instance, Registry, Size, Tensor, Value

specs = Registry()
FEATURES = "{op} expects {expected} features but gets {actual}"


def lazy_size(ctx: Context) -> Size:
    """The size that a lazy layer takes from its first input."""
    return ctx.fresh("a lazy layer learns this size from its first input")


@specs.rule(*functional("linear"), "torch._C._nn.linear")
def linear(ctx: Context, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    *outputs, features = ctx.dims(weight, (1, 2))
    if shows_last_axes(ctx, input, 1):
        batch, (actual,) = ctx.trailing(input, 1)
        ctx.require_equal(actual, features, "size-mismatch", FEATURES)
    else:
        batch = (*input.shape[:-2], ctx.fresh_axes("the number of axes is not known"))
    shape = (*batch, *outputs)
    if bias is not None and bias.shape != shape[-1:]:
        ctx.require_broadcasts_to(bias, shape)
    device, dtype = common_device(ctx, (input, weight, bias)), require_same_dtype(ctx, weight, input, bias)
    note_matmul(ctx, dtype)
    if outputs:
        ctx.cost(2, *shape, features)
    return Tensor(shape, dtype, device, CONTIGUOUS)


@layer(specs, "Linear", shown="in_features out_features")
def linear_layer(
    ctx: Context,
    self: Instance,
    in_features: Size,
    out_features: Size,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    require_at_least(ctx, 0, in_features=in_features, out_features=out_features)
    ctx.set(
        self,
        in_features=in_features,
        out_features=out_features,
        weight=parameter(ctx, device, dtype, out_features, in_features),
        bias=only_if(ctx, bias, parameter(ctx, device, dtype, out_features)),
    )


@method(specs, "Linear")
def linear_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return linear(ctx, input, tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias"))


declare(specs, "NonDynamicallyQuantizableLinear", "Linear", "in_features out_features")


@layer(specs, "LazyLinear", "Linear", "in_features out_features")
def lazy_linear_layer(
    ctx: Context, self: Instance, out_features: Size, bias: Value = True, device: Value = None, dtype: Value = None
) -> None:
    linear_layer(ctx, self, lazy_size(ctx), out_features, bias, device, dtype)


@specs.rule(*functional("bilinear"), "torch.bilinear")
def bilinear(ctx: Context, input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    outputs, features1, features2 = ctx.dims(weight, 3)
    batch1, (actual1,) = ctx.trailing(input1, 1)
    batch2, (actual2,) = ctx.trailing(input2, 1)
    ctx.require_equal(actual1, features1, "size-mismatch", FEATURES + " in its first input")
    ctx.require_equal(actual2, features2, "size-mismatch", FEATURES + " in its second input")
    batch = ctx.require_same_shape(batch2, batch1, message="{op} gets inputs whose leading axes differ: {} and {}")
    require_vector(ctx, "bias", bias, outputs)
    device = common_device(ctx, (input1, input2, weight, bias))
    dtype = require_same_dtype(ctx, weight, input1, input2)
    return Tensor((*batch, outputs), None if ctx.setting("autocast") else dtype, device)


@layer(specs, "Bilinear", shown="in1_features in2_features out_features")
def bilinear_layer(
    ctx: Context,
    self: Instance,
    in1_features: Size,
    in2_features: Size,
    out_features: Size,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    require_at_least(ctx, 1, in1_features=in1_features)
    ctx.set(
        self,
        in1_features=in1_features,
        in2_features=in2_features,
        out_features=out_features,
        weight=parameter(ctx, device, dtype, out_features, in1_features, in2_features),
        bias=only_if(ctx, bias, parameter(ctx, device, dtype, out_features)),
    )


@method(specs, "Bilinear")
def bilinear_forward(ctx: Context, self: Instance, input1: Tensor, input2: Tensor) -> Tensor:
    return bilinear(ctx, input1, input2, tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias"))
