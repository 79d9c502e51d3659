"""The arithmetic of a window that slides along an axis."""

from typing import NamedTuple

from operator_specs.nn.arguments import Sizes, per_axis, require_at_least
from shape_engine.rules import Context, Size, Value


class Window(NamedTuple):
    kernel: Size
    stride: Size
    padding: Size
    dilation: Size

    @property
    def span(self) -> Size:
        return self.dilation * (self.kernel - 1) + 1

    @property
    def growth(self) -> Size:
        """What the window adds to an axis at a stride of 1.

        A padding of half the kernel gives a remainder, `1 - kernel % 2`. It is shorter than the floors that it stands
        for, and vanishes once the kernel is known to be odd.
        """
        kernel, stride, padding, dilation = self
        reach = self.span - 1
        growth = 2 * padding - reach
        if isinstance(growth, int) or isinstance(padding, int):
            return growth
        if padding is dilation * (kernel // 2):
            return dilation * (1 - kernel % 2)
        if padding is dilation * ((kernel - 1) // 2):
            return dilation * (kernel % 2 - 1)
        for extra in (0, stride - 1):
            if padding is (reach + extra) // 2:
                return extra - (reach + extra) % 2
        return growth


def read_windows(
    ctx: Context, count: int, kernel_size: Value, stride: Value, padding: Value = 0, dilation: Value = 1
) -> list[Window]:
    kernels, strides = per_axis(ctx, kernel_size, count, "kernel_size"), per_axis(ctx, stride, count, "stride")
    paddings, dilations = per_axis(ctx, padding, count, "padding"), per_axis(ctx, dilation, count, "dilation")
    require_at_least(ctx, 1, kernel_size=kernels, stride=strides, dilation=dilations)
    require_at_least(ctx, 0, padding=paddings)
    return list(map(Window, kernels, strides, paddings, dilations))


def slide(ctx: Context, sizes: Sizes, windows: list[Window], ceil_mode: bool = False) -> Sizes:
    """How many positions each window takes along its axis."""
    return tuple([_positions(ctx, size, window, ceil_mode) for size, window in zip(sizes, windows, strict=True)])


def _positions(ctx: Context, size: Size, window: Window, ceil_mode: bool) -> Size:
    stride, growth = window.stride, window.growth
    if stride == 1 and growth == 0 and size != 0:
        return size
    count = (size + growth - 1) // stride + 1
    if ceil_mode and stride != 1:
        count = _with_partial_window(ctx, size, window)
    if isinstance(count, int) and count < 1:
        message = "{op} gets an axis of {}, which with a padding of {} is too short for a window of {}"
        ctx.fail("size-mismatch", message, size, window.padding, window.span)
    return ctx.resolve(count)


def _with_partial_window(ctx: Context, size: Size, window: Window) -> Size:
    """A last window may hang over the end, unless it would start in the padding."""
    # The windows start before both of two offsets, so the nearer one decides.
    limit = ctx.minimum(window.growth + window.stride - 1, window.padding)
    return (size + limit - 1) // window.stride + 1


def spread(size: Size, window: Window) -> Size:
    """The shortest axis on which the window takes `size` positions."""
    growth = window.growth
    return size if window.stride == 1 and growth == 0 else (size - 1) * window.stride + 1 - growth
