"""Convolutional layers: plain, transposed and lazy."""

from operator_specs.nn.arguments import (
    Sizes,
    chosen,
    insist,
    per_axis,
    require_at_least,
    require_option,
    spatial_input,
    whole_sizes,
)
from operator_specs.nn.convolution import (
    check_named_padding,
    convolve,
    convolve_transposed,
    is_named_padding,
    require_groups,
    transposed_windows,
)
from operator_specs.nn.layers import NN, declare, layer, method, only_if, optional_tensor_of, parameter, tensor_of
from operator_specs.nn.linear import lazy_size
from operator_specs.nn.windows import Window, read_windows, spread
from shape_engine.rules import Choice, Context, External, Instance, Registry, Size, Tensor, Value, all_of, ge, lt

specs = Registry()
_SHOWN = "in_channels out_channels"
_PADDING_MODES = ("zeros", "reflect", "replicate", "circular")


@layer(specs, "_ConvNd", shown=_SHOWN)
def _construct(
    ctx: Context,
    self: Instance,
    in_channels: Size,
    out_channels: Size,
    kernel_size: Sizes,
    stride: Value,
    padding: Value,
    dilation: Value,
    transposed: bool,
    output_padding: Value,
    groups: Size,
    bias: Value,
    padding_mode: Value,
    device: Value = None,
    dtype: Value = None,
) -> None:
    require_at_least(ctx, 0, in_channels=in_channels, out_channels=out_channels, kernel_size=kernel_size)
    require_groups(ctx, in_channels, groups)
    require_groups(ctx, out_channels, groups)
    require_option(ctx, "padding_mode", padding_mode, ("zeros",) if transposed else _PADDING_MODES)
    whole, split = (in_channels, out_channels) if transposed else (out_channels, in_channels)
    ctx.set(
        self,
        in_channels=in_channels,
        out_channels=out_channels,
        kernel_size=kernel_size,
        stride=stride,
        padding=padding,
        dilation=dilation,
        transposed=transposed,
        output_padding=output_padding,
        groups=groups,
        padding_mode=padding_mode,
        weight=parameter(ctx, device, dtype, whole, split if groups == 1 else split // groups, *kernel_size),
        bias=only_if(ctx, bias, parameter(ctx, device, dtype, out_channels)),
    )


declare(specs, "_ConvTransposeNd", "_ConvNd", _SHOWN)


def _read_padding(ctx: Context, padding: Value, strides: Sizes) -> Value:
    if isinstance(padding, Choice):
        padding = chosen(ctx, padding)
    if is_named_padding(padding):
        check_named_padding(ctx, padding, strides)
        return padding
    return per_axis(ctx, padding, len(strides), "padding")


def _padding_to_reach(ctx: Context, input: Tensor, output_size: Value, windows: list[Window]) -> Sizes:
    """The output padding with which a transposed convolution gives `output_size`."""
    batch, _, sizes = spatial_input(ctx, input, len(windows))
    wanted = whole_sizes(ctx, output_size)
    if ctx.rank(wanted) not in (None, len(sizes), len(batch) + 1 + len(sizes)):
        ctx.fail("invalid-argument", "{op} expects output_size to hold {} sizes but gets {}", len(sizes), wanted)
    extras = []
    for size, window, target in zip(sizes, windows, ctx.trailing(wanted, len(sizes))[1], strict=True):
        least = spread(size, window)
        fits = all_of((ge(target, least), lt(target, least + window.stride)))
        message = "{op} can turn an axis of {} into one of {} to {}, but is asked for {}"
        insist(ctx, fits, message, size, least, least + window.stride - 1, target, code="size-mismatch")
        extras.append(target - least)
    return tuple(extras)


def _declare_plain(count: int) -> None:
    name = f"Conv{count}d"

    @layer(specs, name, "_ConvNd", _SHOWN)
    def construct(
        ctx: Context,
        self: Instance,
        in_channels: Size,
        out_channels: Size,
        kernel_size: Value,
        stride: Value = 1,
        padding: Value = 0,
        dilation: Value = 1,
        groups: Size = 1,
        bias: Value = True,
        padding_mode: Value = "zeros",
        device: Value = None,
        dtype: Value = None,
    ) -> None:
        kernel, strides = per_axis(ctx, kernel_size, count, "kernel_size"), per_axis(ctx, stride, count, "stride")
        paddings, dilations = _read_padding(ctx, padding, strides), per_axis(ctx, dilation, count, "dilation")
        options = ((0,) * count, groups, bias, padding_mode, device, dtype)
        _construct(ctx, self, in_channels, out_channels, kernel, strides, paddings, dilations, False, *options)

    @method(specs, name, "_conv_forward")
    def apply(ctx: Context, self: Instance, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        stride, padding, dilation = ctx.get(self, "stride"), ctx.get(self, "padding"), ctx.get(self, "dilation")
        groups, in_channels = ctx.get(self, "groups", Size), ctx.get(self, "in_channels", Size)
        return convolve(ctx, count, input, weight, bias, stride, padding, dilation, groups, in_channels)

    @method(specs, name)
    def forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
        weight, bias = tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias")
        if not isinstance(self.cls, External):
            result: Tensor = ctx.convert(ctx.call_method(self, "_conv_forward", input, weight, bias), Tensor)
            return result
        return apply(ctx, self, input, weight, bias)


def _declare_transposed(count: int) -> None:
    name = f"ConvTranspose{count}d"

    @layer(specs, name, "_ConvTransposeNd", _SHOWN)
    def construct(
        ctx: Context,
        self: Instance,
        in_channels: Size,
        out_channels: Size,
        kernel_size: Value,
        stride: Value = 1,
        padding: Value = 0,
        output_padding: Value = 0,
        groups: Size = 1,
        bias: Value = True,
        dilation: Value = 1,
        padding_mode: Value = "zeros",
        device: Value = None,
        dtype: Value = None,
    ) -> None:
        kernel, strides = per_axis(ctx, kernel_size, count, "kernel_size"), per_axis(ctx, stride, count, "stride")
        paddings, dilations = per_axis(ctx, padding, count, "padding"), per_axis(ctx, dilation, count, "dilation")
        extras = per_axis(ctx, output_padding, count, "output_padding")
        options = (groups, bias, padding_mode, device, dtype)
        _construct(ctx, self, in_channels, out_channels, kernel, strides, paddings, dilations, True, extras, *options)

    @method(specs, name)
    def forward(ctx: Context, self: Instance, input: Tensor, output_size: Value = None) -> Tensor:
        weight, bias = tensor_of(ctx, self, "weight"), optional_tensor_of(ctx, self, "bias")
        stride, padding, dilation = ctx.get(self, "stride"), ctx.get(self, "padding"), ctx.get(self, "dilation")
        windows = transposed_windows(ctx, count, weight, stride, padding, dilation)
        output_size = chosen(ctx, output_size)
        if output_size is None:
            extras = per_axis(ctx, ctx.get(self, "output_padding"), count, "output_padding")
        else:
            extras = _padding_to_reach(ctx, input, output_size, windows)
        groups, out_channels = ctx.get(self, "groups", Size), ctx.get(self, "out_channels", Size)
        return convolve_transposed(ctx, input, weight, bias, windows, extras, groups, out_channels)


@method(specs, "_ConvTransposeNd", "_output_padding")
def output_padding(
    ctx: Context,
    self: Instance,
    input: Tensor,
    output_size: Value,
    stride: Value,
    padding: Value,
    kernel_size: Value,
    num_spatial_dims: int,
    dilation: Value = None,
) -> Value:
    output_size = chosen(ctx, output_size)
    if output_size is None:
        return ctx.get(self, "output_padding")
    windows = read_windows(ctx, num_spatial_dims, kernel_size, stride, padding, 1 if dilation is None else dilation)
    return list(_padding_to_reach(ctx, input, output_size, windows))


def _declare_lazy(name: str) -> None:
    @layer(specs, f"Lazy{name}", name, _SHOWN)
    def construct(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
        ctx.call(f"{NN}.{name}.__init__", self, lazy_size(ctx), *args, **kwargs)


for _count in (1, 2, 3):
    _declare_plain(_count)
    _declare_transposed(_count)
    _declare_lazy(f"Conv{_count}d")
    _declare_lazy(f"ConvTranspose{_count}d")
