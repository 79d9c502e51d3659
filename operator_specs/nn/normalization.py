"""Normalisation over trailing axes, over groups of channels and over neighbouring channels."""

from operator_specs.common.dtypes import FLOAT32, common_device, floating
from operator_specs.common.names import functional
from operator_specs.common.slips import warn_single_element
from operator_specs.nn.arguments import (
    HALVES,
    memory_format,
    require_at_least,
    require_floats,
    shows_last_axes,
    unless_autocast,
)
from operator_specs.nn.convolution import CHANNELS, require_groups
from operator_specs.nn.layers import (
    REQUIRED,
    delegate,
    layer,
    method,
    only_if,
    optional_tensor_of,
    parameter,
    plain_layer,
)
from operator_specs.nn.linear import FEATURES
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    DType,
    Instance,
    Layout,
    Leaf,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    product,
    sizes_of,
)

specs = Registry()


def normalized(ctx: Context, input: Tensor, layout: Layout | None, *parameters: Tensor | None) -> Tensor:
    """The result of a norm. Its parameters have the input's dtype, or are float32 beside a half-precision input."""
    require_floats(ctx, input)
    if input.dtype is not None and ctx.setting("autocast") is None:
        allowed: tuple[DType | None, ...] = (None, input.dtype, FLOAT32 if input.dtype in HALVES else None)
        for tensor in parameters:
            if tensor is not None and tensor.dtype not in allowed:
                ctx.fail("dtype-mismatch", "{op} expects {} but gets {}", tensor.dtype, input.dtype)
    device = common_device(ctx, (input, *parameters))
    return Tensor(ctx.shape(input), unless_autocast(ctx, input.dtype), device, layout)


def _check_trailing(ctx: Context, input: Tensor, normalized_shape: Shape, *parameters: Tensor | None) -> None:
    expected = sizes_of(normalized_shape)
    if expected is None or not shows_last_axes(ctx, input, len(expected)):
        return
    if not expected:
        ctx.fail("invalid-argument", "{op} needs at least one axis to normalise")
    _, actual = ctx.trailing(input, len(expected))
    if len(expected) == 1:
        ctx.require_equal(actual[0], expected[0], "size-mismatch", FEATURES)
    else:
        ctx.require_same_shape(actual, expected, message="{op} expects the last axes to be {} but gets {}")
    for tensor in parameters:
        if tensor is not None and tensor.shape != expected:
            ctx.require_same_shape(tensor, expected, message="{op} expects parameters of shape {} but gets {}")


def _warn_if_constant(ctx: Context, input: Tensor, normalized_shape: Shape, outcome: str) -> None:
    if all(size == 1 for size in normalized_shape):
        warn_single_element(ctx, ctx.shape(input), tuple(range(-len(normalized_shape), 0)), outcome)


@specs.rule(*functional("layer_norm"), "torch.layer_norm")
def layer_norm(
    ctx: Context,
    input: Tensor,
    normalized_shape: Shape,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: Value = 1e-5,
    cudnn_enable: Value = True,
) -> Tensor:
    _check_trailing(ctx, input, normalized_shape, weight, bias)
    _warn_if_constant(ctx, input, normalized_shape, "its bias")
    return normalized(ctx, input, CONTIGUOUS, weight, bias)


@layer(specs, "LayerNorm", shown="normalized_shape")
def layer_norm_layer(
    ctx: Context,
    self: Instance,
    normalized_shape: Shape,
    eps: Value = 1e-5,
    elementwise_affine: Value = True,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    rms_norm_layer(ctx, self, normalized_shape, eps, elementwise_affine, device, dtype)
    shift = only_if(ctx, bias, parameter(ctx, device, dtype, *normalized_shape))
    ctx.set(self, bias=shift and only_if(ctx, elementwise_affine, shift))


@method(specs, "LayerNorm")
def layer_norm_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    weight, bias = optional_tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias")
    return layer_norm(ctx, input, ctx.get(self, "normalized_shape", Shape), weight, bias)


@specs.rule(*functional("rms_norm"), "torch.rms_norm")
def rms_norm(
    ctx: Context, input: Tensor, normalized_shape: Shape, weight: Tensor | None = None, eps: Value = None
) -> Tensor:
    _check_trailing(ctx, input, normalized_shape, weight)
    common_device(ctx, (input, weight))
    return normalized(ctx, input, memory_format(input))


@layer(specs, "RMSNorm", shown="normalized_shape")
def rms_norm_layer(
    ctx: Context,
    self: Instance,
    normalized_shape: Shape,
    eps: Value = None,
    elementwise_affine: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    ctx.set(self, normalized_shape=normalized_shape, eps=eps, elementwise_affine=elementwise_affine)
    ctx.set(self, weight=only_if(ctx, elementwise_affine, parameter(ctx, device, dtype, *normalized_shape)))


@method(specs, "RMSNorm")
def rms_norm_forward(ctx: Context, self: Instance, x: Tensor) -> Tensor:
    return rms_norm(ctx, x, ctx.get(self, "normalized_shape", Shape), optional_tensor_of(ctx, self, "weight"))


@specs.rule(*functional("group_norm"), "torch.group_norm")
def group_norm(
    ctx: Context,
    input: Tensor,
    num_groups: Size,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: Value = 1e-5,
    cudnn_enabled: Value = True,
) -> Tensor:
    channels = channels_of(ctx, input)
    for vector in (weight, bias):
        if vector is not None:
            ctx.dims(vector, 1)
    if channels is not None:
        require_channels(ctx, channels, weight, bias)
        require_groups(ctx, channels, num_groups)
    return normalized(ctx, input, memory_format(input), weight, bias)


def channels_of(ctx: Context, input: Tensor) -> Size | None:
    """The second axis, unless it cannot be told from the axes that are known at the end of an open shape."""
    shape = ctx.shape(input)
    if sizes_of(shape) is None and sizes_of(shape[:2]) is None and sizes_of(shape[-1:]) is not None:
        return None
    return ctx.leading(shape, 2)[0][1]


def require_channels(ctx: Context, channels: Size, *parameters: Tensor | None) -> None:
    """Each parameter has one value for each channel."""
    for tensor in parameters:
        if tensor is not None and tensor.shape != (channels,):
            sizes = sizes_of(tensor.shape)
            if sizes is not None:
                ctx.require_equal(channels, sizes[0] if len(sizes) == 1 else product(sizes), "size-mismatch", CHANNELS)


@layer(specs, "GroupNorm", shown="num_groups num_channels")
def group_norm_layer(
    ctx: Context,
    self: Instance,
    num_groups: Size,
    num_channels: Size,
    eps: Value = 1e-5,
    affine: Value = True,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    require_groups(ctx, num_channels, num_groups)
    ctx.set(self, num_groups=num_groups, num_channels=num_channels, eps=eps)
    set_affine(ctx, self, parameter(ctx, device, dtype, num_channels), affine, bias)


def set_affine(ctx: Context, self: Instance, vector: Tensor, affine: Value, bias: Value) -> None:
    shift = only_if(ctx, bias, vector.restated(leaf=Leaf()))
    ctx.set(self, affine=affine, weight=only_if(ctx, affine, vector), bias=shift and only_if(ctx, affine, shift))


@method(specs, "GroupNorm")
def group_norm_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    weight, bias = optional_tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias")
    return group_norm(ctx, input, ctx.get(self, "num_groups", Size), weight, bias)


@specs.rule(*functional("local_response_norm"))
def local_response_norm(
    ctx: Context, input: Tensor, size: Size, alpha: Value = 1e-4, beta: Value = 0.75, k: Value = 1.0
) -> Tensor:
    require_at_least(ctx, 1, size=size)
    if ctx.rank(input) is not None:
        ctx.leading(input, 3)
    dtype = input.dtype if 0 in input.shape else floating(ctx, input.dtype)
    return Tensor(input.shape, dtype, input.device, memory_format(input))


plain_layer(specs, "LocalResponseNorm", size=REQUIRED, alpha=1e-4, beta=0.75, k=1.0)
plain_layer(specs, "CrossMapLRN2d", size=REQUIRED, alpha=1e-4, beta=0.75, k=1)
delegate(specs, "LocalResponseNorm", "local_response_norm", "size")


@method(specs, "CrossMapLRN2d")
def cross_map_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return input.with_shape(*ctx.dims(input, 4, "B C H W"))
