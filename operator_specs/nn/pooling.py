"""Pooling with a sliding window, and its inverse."""

from operator_specs.common.dtypes import INT64
from operator_specs.common.names import functional
from operator_specs.nn.arguments import Sizes, chosen, insist, memory_format, per_axis, spatial_input, whole_sizes
from operator_specs.nn.layers import REQUIRED, F, declare, delegate, layer, method, plain_layer
from operator_specs.nn.windows import Window, read_windows, slide, spread
from shape_engine.rules import Context, Instance, ListValue, Registry, Shape, Tensor, Value, all_of, gt, le, lt

specs = Registry()
Pooled = Tensor | tuple[Tensor, Tensor]


def pooled(input: Tensor, shape: Shape, with_indices: bool = False) -> Pooled:
    values = Tensor(shape, input.dtype, input.device, memory_format(input))
    return (values, values.replace(dtype=INT64)) if with_indices else values


def require_elements(ctx: Context, sizes: Sizes) -> None:
    if 0 in sizes:
        ctx.fail("size-mismatch", "{op} cannot pool over an empty axis, and gets {}", sizes)


def _stride_or_kernel(ctx: Context, stride: Value, kernel_size: Value) -> Value:
    stride = chosen(ctx, stride)
    is_empty = stride == () or (isinstance(stride, ListValue) and not stride.items)
    return kernel_size if stride is None or is_empty else stride


def _pool(
    ctx: Context,
    count: int,
    input: Tensor,
    kernel_size: Value,
    stride: Value,
    padding: Value,
    dilation: Value,
    ceil_mode: bool,
) -> Sizes:
    batch, channels, sizes = spatial_input(ctx, input, count)
    require_elements(ctx, (channels, *sizes))
    windows = read_windows(ctx, count, kernel_size, _stride_or_kernel(ctx, stride, kernel_size), padding, dilation)
    for window in windows:
        message = "{op} can pad by half of its kernel of {} at most, but is asked for {}"
        insist(ctx, le(2 * window.padding, window.kernel), message, window.kernel, window.padding)
    return (*batch, channels, *slide(ctx, sizes, windows, ceil_mode))


def _unpooled_sizes(ctx: Context, sizes: Sizes, windows: list[Window], output_size: Value) -> Sizes:
    usual = tuple(map(spread, sizes, windows))
    if output_size is None:
        insist(ctx, all_of(gt(size, 0) for size in usual), "{op} would give the sizes {}", usual, code="size-mismatch")
        return usual
    shape = whole_sizes(ctx, output_size)
    if ctx.rank(shape) not in (None, len(sizes), len(sizes) + 2):
        ctx.fail("invalid-argument", "{op} expects output_size to hold {} sizes but gets {}", len(sizes), shape)
    wanted = ctx.trailing(shape, len(sizes))[1]
    for target, size, window in zip(wanted, usual, windows, strict=True):
        fits = all_of((gt(target, size - window.stride), lt(target, size + window.stride)))
        message = "{op} expects an output size that is less than {} away from {} but gets {}"
        insist(ctx, fits, message, window.stride, size, target, code="size-mismatch")
    return wanted


def _declare_functions(count: int) -> None:
    @specs.rule(*functional(f"max_pool{count}d"), f"torch.max_pool{count}d")
    def max_pool(
        ctx: Context,
        input: Tensor,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        dilation: Value = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Pooled:
        shape = _pool(ctx, count, input, kernel_size, stride, padding, dilation, ceil_mode)
        return pooled(input, shape, return_indices)

    @specs.rule(*functional(f"max_pool{count}d_with_indices"), *["torch.max_pool1d_with_indices"] * (count == 1))
    def max_pool_with_indices(
        ctx: Context,
        input: Tensor,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        dilation: Value = 1,
        ceil_mode: bool = False,
        return_indices: Value = False,
    ) -> Pooled:
        return max_pool(ctx, input, kernel_size, stride, padding, dilation, ceil_mode, True)

    @specs.rule(*functional(f"avg_pool{count}d"), *["torch.avg_pool1d"] * (count == 1))
    def avg_pool(
        ctx: Context,
        input: Tensor,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        ceil_mode: bool = False,
        count_include_pad: Value = True,
        divisor_override: Value = None,
    ) -> Pooled:
        shape = _pool(ctx, count, input, kernel_size, stride, padding, 1, ceil_mode)
        if count == 3:
            for size, kernel in zip(ctx.dims(input)[-3:], per_axis(ctx, kernel_size, 3, "kernel_size"), strict=True):
                message = "{op} gets an axis of {}, which is shorter than its kernel of {}"
                insist(ctx, le(kernel, size), message, size, kernel, code="size-mismatch")
        return pooled(input, shape)

    @specs.rule(*functional(f"lp_pool{count}d"))
    def lp_pool(
        ctx: Context, input: Tensor, norm_type: Value, kernel_size: Value, stride: Value = None, ceil_mode: bool = False
    ) -> Pooled:
        return avg_pool(ctx, input, kernel_size, stride, 0, ceil_mode)

    @specs.rule(*functional(f"max_unpool{count}d"))
    def max_unpool(
        ctx: Context,
        input: Tensor,
        indices: Tensor,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        output_size: Value = None,
    ) -> Pooled:
        batch, channels, sizes = spatial_input(ctx, input, count)
        ctx.require_same_shape(indices, input, message="{op} expects indices of shape {} but gets {}")
        if indices.dtype not in (None, INT64):
            ctx.fail("dtype-mismatch", "{op} expects indices of int64 but gets {}", indices.dtype)
        unpadded = read_windows(ctx, count, kernel_size, _stride_or_kernel(ctx, stride, kernel_size))
        paddings = per_axis(ctx, padding, count, "padding")
        windows = [window._replace(padding=amount) for window, amount in zip(unpadded, paddings, strict=True)]
        return pooled(input, (*batch, channels, *_unpooled_sizes(ctx, sizes, windows, chosen(ctx, output_size))))


@layer(specs, "_MaxPoolNd", shown="kernel_size")
def max_pool_layer(
    ctx: Context,
    self: Instance,
    kernel_size: Value,
    stride: Value = None,
    padding: Value = 0,
    dilation: Value = 1,
    return_indices: Value = False,
    ceil_mode: Value = False,
) -> None:
    ctx.set(self, kernel_size=kernel_size, stride=_stride_or_kernel(ctx, stride, kernel_size), padding=padding)
    ctx.set(self, dilation=dilation, return_indices=return_indices, ceil_mode=ceil_mode)


@layer(specs, "_AvgPoolNd", shown="kernel_size")
def avg_pool_layer(
    ctx: Context,
    self: Instance,
    kernel_size: Value,
    stride: Value = None,
    padding: Value = 0,
    ceil_mode: Value = False,
    count_include_pad: Value = True,
    divisor_override: Value = None,
) -> None:
    ctx.set(self, kernel_size=kernel_size, stride=_stride_or_kernel(ctx, stride, kernel_size), padding=padding)
    ctx.set(self, ceil_mode=ceil_mode, count_include_pad=count_include_pad, divisor_override=divisor_override)


@layer(specs, "AvgPool1d", "_AvgPoolNd", "kernel_size")
def avg_pool1d_layer(
    ctx: Context,
    self: Instance,
    kernel_size: Value,
    stride: Value = None,
    padding: Value = 0,
    ceil_mode: Value = False,
    count_include_pad: Value = True,
) -> None:
    avg_pool_layer(ctx, self, kernel_size, stride, padding, ceil_mode, count_include_pad)
    _keep_per_axis(ctx, self, 1)


def _keep_per_axis(ctx: Context, self: Instance, count: int) -> None:
    for name in ("kernel_size", "stride", "padding"):
        ctx.set(self, **{name: per_axis(ctx, ctx.get(self, name), count, name)})


def _declare_layers(count: int) -> None:
    declare(specs, f"MaxPool{count}d", "_MaxPoolNd", "kernel_size")
    window = "kernel_size stride padding"
    delegate(specs, f"MaxPool{count}d", f"max_pool{count}d", f"{window} dilation ceil_mode return_indices")
    delegate(specs, f"AvgPool{count}d", f"avg_pool{count}d", f"{window} ceil_mode")
    declare(specs, f"LPPool{count}d", "_LPPoolNd", "kernel_size")
    delegate(specs, f"LPPool{count}d", f"lp_pool{count}d", "norm_type kernel_size stride ceil_mode")

    @layer(specs, f"MaxUnpool{count}d", "_MaxUnpoolNd", "kernel_size")
    def max_unpool_layer(
        ctx: Context, self: Instance, kernel_size: Value, stride: Value = None, padding: Value = 0
    ) -> None:
        ctx.set(self, kernel_size=kernel_size, stride=_stride_or_kernel(ctx, stride, kernel_size), padding=padding)
        _keep_per_axis(ctx, self, count)

    @method(specs, f"MaxUnpool{count}d")
    def max_unpool_forward(
        ctx: Context, self: Instance, input: Tensor, indices: Tensor, output_size: Value = None
    ) -> Value:
        options = [ctx.get(self, name) for name in window.split()]
        return ctx.call(f"{F}.max_unpool{count}d", input, indices, *options, output_size)


declare(specs, "AvgPool2d AvgPool3d", "_AvgPoolNd", "kernel_size")
declare(specs, "_MaxUnpoolNd")
plain_layer(specs, "_LPPoolNd", norm_type=REQUIRED, kernel_size=REQUIRED, stride=None, ceil_mode=False)
for _count in (1, 2, 3):
    _declare_functions(_count)
    _declare_layers(_count)
