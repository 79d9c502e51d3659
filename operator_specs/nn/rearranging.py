"""Layers and functions that move elements between axes."""

from operator_specs.common.names import functional, under
from operator_specs.nn.arguments import memory_format, require_at_least, spatial_input, target_sizes
from operator_specs.nn.convolution import require_groups
from operator_specs.nn.layers import REQUIRED, delegate, method, plain_layer
from operator_specs.nn.windows import read_windows, slide
from shape_engine.rules import CONTIGUOUS, Context, Instance, Registry, Size, Tensor, Value, divides, product

specs = Registry()

plain_layer(specs, "Flatten", start_dim=1, end_dim=-1)
plain_layer(specs, "Unflatten", dim=REQUIRED, unflattened_size=REQUIRED)


@method(specs, "Flatten")
def flatten_forward(ctx: Context, self: Instance, input: Tensor) -> Value:
    return ctx.call("torch.flatten", input, ctx.get(self, "start_dim"), ctx.get(self, "end_dim"))


@method(specs, "Unflatten")
def unflatten_forward(ctx: Context, self: Instance, input: Tensor) -> Value:
    return ctx.call("torch.unflatten", input, ctx.get(self, "dim"), ctx.get(self, "unflattened_size"))


def _quotient(ctx: Context, size: Size, divisor: Size, message: str) -> Size:
    ctx.require(divides(divisor, size), "size-mismatch", message, divisor, size)
    return ctx.resolve(size // divisor)


def _images(ctx: Context, input: Tensor) -> tuple[tuple[Size, ...], tuple[Size, ...]]:
    sizes = ctx.dims(input, 4, "B C H W") if ctx.rank(input) is None else ctx.dims(input)
    return sizes[:-3], ctx.trailing(sizes, 3)[1]


@specs.rule(*functional("pixel_shuffle"), "torch.pixel_shuffle")
def pixel_shuffle(ctx: Context, input: Tensor, upscale_factor: Size) -> Tensor:
    require_at_least(ctx, 1, upscale_factor=upscale_factor)
    batch, (channels, height, width) = _images(ctx, input)
    message = "{op} expects a multiple of {} channels but gets {}"
    channels = _quotient(ctx, channels, upscale_factor * upscale_factor, message)
    shape = (*batch, channels, height * upscale_factor, width * upscale_factor)
    return Tensor(shape, input.dtype, input.device, memory_format(input), input.bounds)


@specs.rule(*functional("pixel_unshuffle"), "torch.pixel_unshuffle")
def pixel_unshuffle(ctx: Context, input: Tensor, downscale_factor: Size) -> Tensor:
    require_at_least(ctx, 1, downscale_factor=downscale_factor)
    batch, (channels, *sizes) = _images(ctx, input)
    message = "{op} expects a height and a width that are multiples of {} but gets {}"
    sizes = [_quotient(ctx, size, downscale_factor, message) for size in sizes]
    shape = (*batch, channels * downscale_factor * downscale_factor, *sizes)
    return Tensor(shape, input.dtype, input.device, memory_format(input), input.bounds)


@specs.rule(
    *functional("channel_shuffle native_channel_shuffle"), *under("torch", "channel_shuffle native_channel_shuffle")
)
def channel_shuffle(ctx: Context, input: Tensor, groups: Size) -> Tensor:
    if ctx.rank(input) is not None:
        require_groups(ctx, ctx.leading(input, 3)[0][1], groups)
    return input.with_shape(*input.shape)


@specs.rule(*functional("unfold"))
def unfold(
    ctx: Context, input: Tensor, kernel_size: Value, dilation: Value = 1, padding: Value = 0, stride: Value = 1
) -> Tensor:
    batch, channels, sizes = spatial_input(ctx, input, 2)
    windows = read_windows(ctx, 2, kernel_size, stride, padding, dilation)
    block = channels * product(window.kernel for window in windows)
    return Tensor((*batch, block, product(slide(ctx, sizes, windows))), input.dtype, input.device, CONTIGUOUS)


@specs.rule(*functional("fold"))
def fold(
    ctx: Context,
    input: Tensor,
    output_size: Value,
    kernel_size: Value,
    dilation: Value = 1,
    padding: Value = 0,
    stride: Value = 1,
) -> Tensor:
    *batch, block, blocks = ctx.dims(input, (2, 3))
    sizes = target_sizes(ctx, output_size, 2, "output_size")
    windows = read_windows(ctx, 2, kernel_size, stride, padding, dilation)
    message = "{op} expects blocks whose size is a multiple of {} but gets {}"
    channels = _quotient(ctx, block, product(window.kernel for window in windows), message)
    message = "{op} expects {expected} blocks to fill {} but gets {actual}"
    ctx.require_equal(blocks, product(slide(ctx, sizes, windows)), "size-mismatch", message, sizes)
    return Tensor((*batch, channels, *sizes), input.dtype, input.device, CONTIGUOUS)


plain_layer(specs, "PixelShuffle", "Module", "upscale_factor", upscale_factor=REQUIRED)
plain_layer(specs, "PixelUnshuffle", "Module", "downscale_factor", downscale_factor=REQUIRED)
plain_layer(specs, "ChannelShuffle", groups=REQUIRED)
plain_layer(specs, "Unfold", kernel_size=REQUIRED, dilation=1, padding=0, stride=1)
plain_layer(specs, "Fold", output_size=REQUIRED, kernel_size=REQUIRED, dilation=1, padding=0, stride=1)
delegate(specs, "PixelShuffle", "pixel_shuffle", "upscale_factor")
delegate(specs, "PixelUnshuffle", "pixel_unshuffle", "downscale_factor")
delegate(specs, "ChannelShuffle", "channel_shuffle", "groups")
delegate(specs, "Unfold", "unfold", "kernel_size dilation padding stride")
delegate(specs, "Fold", "fold", "output_size kernel_size dilation padding stride")
