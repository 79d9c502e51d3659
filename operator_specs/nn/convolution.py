"""Convolutions and their transposes, as functions."""

from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.common.names import functional
from operator_specs.nn.arguments import (
    Sizes,
    chosen,
    insist,
    memory_format,
    per_axis,
    require_at_least,
    require_option,
    require_vector,
    spatial_input,
)
from operator_specs.nn.windows import Window, read_windows, slide, spread
from shape_engine.rules import Choice, Context, Opaque, Registry, Size, Tensor, Value, any_of, divides, ge, lt

specs = Registry()
CHANNELS = "{op} expects {expected} channels but gets {actual}"


def is_named_padding(padding: Value) -> bool:
    return isinstance(padding, str) or (isinstance(padding, Opaque) and padding.type == "str")


def check_named_padding(ctx: Context, padding: Value, strides: Sizes) -> None:
    require_option(ctx, "padding", padding, ("same", "valid"))
    if padding == "same" and _is_strided(strides):
        ctx.fail("invalid-argument", "{op} cannot pad to the same size with a stride of {}", strides)


def require_groups(ctx: Context, channels: Size, groups: Size) -> None:
    require_at_least(ctx, 1, groups=groups)
    if groups != 1:
        message = "{op} cannot split {} channels into {} groups"
        ctx.require(divides(groups, channels), "size-mismatch", message, channels, groups)


def convolve(
    ctx: Context,
    count: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Value,
    padding: Value,
    dilation: Value,
    groups: Size,
    in_channels: Size | None = None,
) -> Tensor:
    """`in_channels` is a layer's own, which reads better than `groups * (in_channels // groups)`."""
    batch, channels, sizes = spatial_input(ctx, input, count)
    outputs, per_group, *kernel = ctx.dims(weight, count + 2)
    require_groups(ctx, outputs, groups)
    if in_channels is None or not ctx.same(in_channels // groups, per_group):
        in_channels = per_group if groups == 1 else per_group * groups
    ctx.require_equal(channels, in_channels, "size-mismatch", CHANNELS)
    if isinstance(padding, Choice):
        padding = chosen(ctx, padding)
    is_named = is_named_padding(padding)
    windows = read_windows(ctx, count, tuple(kernel), stride, 0 if is_named else padding, dilation)
    if not (is_named and _keeps_size(ctx, padding, tuple([window.stride for window in windows]))):
        sizes = slide(ctx, sizes, windows)
    ctx.cost(2, *batch, *sizes, *weight.shape)
    return _result(ctx, (*batch, outputs, *sizes), outputs, input, weight, bias)


def convolve_transposed(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    windows: list[Window],
    extras: Sizes,
    groups: Size,
    out_channels: Size | None = None,
) -> Tensor:
    batch, channels, sizes = spatial_input(ctx, input, len(windows))
    in_channels, per_group, *_ = ctx.dims(weight, len(windows) + 2)
    require_groups(ctx, in_channels, groups)
    ctx.require_equal(channels, in_channels, "size-mismatch", CHANNELS)
    if out_channels is None or not ctx.same(out_channels // groups, per_group):
        out_channels = per_group if groups == 1 else per_group * groups
    require_at_least(ctx, 0, output_padding=extras)
    result = []
    for size, window, extra in zip(sizes, windows, extras, strict=True):
        fits = any_of((lt(extra, window.stride), lt(extra, window.dilation)))
        insist(ctx, fits, "{op} expects output_padding to be less than the stride or the dilation but gets {}", extra)
        length = spread(size, window) if extra == 0 else spread(size, window) + extra
        message = "{op} has nothing left of an axis of {} once it removes a padding of {}"
        insist(ctx, ge(length, 0 if len(windows) < 3 else 1), message, size, window.padding, code="size-mismatch")
        result.append(ctx.resolve(length))
    ctx.cost(2, *batch, *sizes, *weight.shape)
    return _result(ctx, (*batch, out_channels, *result), out_channels, input, weight, bias)


def transposed_windows(
    ctx: Context, count: int, weight: Tensor, stride: Value, padding: Value, dilation: Value
) -> list[Window]:
    return read_windows(ctx, count, ctx.dims(weight, count + 2)[2:], stride, padding, dilation)


def _is_strided(strides: Sizes) -> bool:
    return any(isinstance(stride, int) and stride != 1 for stride in strides)


def _keeps_size(ctx: Context, padding: Value, strides: Sizes) -> bool:
    if isinstance(padding, Opaque):
        return not _is_strided(strides) and ctx.choose(padding.equals("same"))
    check_named_padding(ctx, padding, strides)
    return padding == "same"


def _result(ctx: Context, shape: Sizes, channels: Size, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    require_vector(ctx, "bias", bias, channels)
    device = common_device(ctx, (input, weight, bias))
    layout = memory_format(input) and memory_format(weight)
    return Tensor(shape, require_same_dtype(ctx, weight, input), device, layout)


def _declare(count: int) -> None:
    @specs.rule(*functional(f"conv{count}d"), f"torch.conv{count}d")
    def conv(
        ctx: Context,
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Value = 1,
        padding: Value = 0,
        dilation: Value = 1,
        groups: Size = 1,
    ) -> Tensor:
        return convolve(ctx, count, input, weight, bias, stride, padding, dilation, groups)

    @specs.rule(*functional(f"conv_transpose{count}d"), f"torch.conv_transpose{count}d")
    def conv_transpose(
        ctx: Context,
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Value = 1,
        padding: Value = 0,
        output_padding: Value = 0,
        groups: Size = 1,
        dilation: Value = 1,
    ) -> Tensor:
        windows = transposed_windows(ctx, count, weight, stride, padding, dilation)
        extras = per_axis(ctx, output_padding, count, "output_padding")
        return convolve_transposed(ctx, input, weight, bias, windows, extras, groups)


for _count in (1, 2, 3):
    _declare(_count)


@specs.rule("torch.convolution")
def convolution(
    ctx: Context,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Value,
    padding: Value,
    dilation: Value,
    transposed: bool,
    output_padding: Value,
    groups: Size,
) -> Tensor:
    count = len(ctx.dims(ctx.dims(weight), (3, 4, 5))) - 2
    ctx.dims(input, count + 2)
    if not transposed:
        return convolve(ctx, count, input, weight, bias, stride, padding, dilation, groups)
    windows = transposed_windows(ctx, count, weight, stride, padding, dilation)
    extras = per_axis(ctx, output_padding, count, "output_padding")
    return convolve_transposed(ctx, input, weight, bias, windows, extras, groups)


@specs.rule(*functional("conv_tbc"), "torch.conv_tbc")
def conv_tbc(ctx: Context, input: Tensor, weight: Tensor, bias: Tensor, pad: Size = 0) -> Tensor:
    steps, batch, channels = ctx.dims(input, 3, "T B C")
    kernel, in_channels, outputs = ctx.dims(weight, 3)
    ctx.require_equal(channels, in_channels, "size-mismatch", CHANNELS)
    return _result(ctx, (steps + Window(kernel, 1, pad, 1).growth, batch, outputs), outputs, input, weight, bias)
