"""Interpolation and sampling on a grid."""

from operator_specs.common.dtypes import UINT8, common_device, require_same_dtype
from operator_specs.common.names import functional
from operator_specs.nn.arguments import (
    AXIS_NAMES,
    Sizes,
    chosen,
    memory_format,
    require_at_least,
    require_floats,
    require_option,
    target_sizes,
    unless_autocast,
)
from operator_specs.nn.layers import delegate, layer, plain_layer
from operator_specs.nn.scaling import listed, scale_each
from shape_engine.rules import (
    Choice,
    Context,
    Instance,
    Registry,
    Shape,
    Tensor,
    Value,
    all_of,
    gt,
    sizes_of,
    variadic_index,
)

specs = Registry()
_SPATIAL_AXES = {
    "nearest": None, "nearest-exact": None, "area": None,
    "linear": 1, "bilinear": 2, "bicubic": 2, "lanczos": 2, "trilinear": 3,
}  # fmt: skip


def _count_spatial_axes(ctx: Context, input: Tensor, target: Value, mode: Value) -> int | None:
    by_mode = _SPATIAL_AXES[mode] if isinstance(mode, str) else None
    if by_mode is not None:
        return by_mode
    if ctx.rank(input) is not None:
        return len(ctx.dims(input, (3, 4, 5))) - 2
    items = listed(target)
    return len(items) if items is not None and len(items) in AXIS_NAMES else None


def _read_size(ctx: Context, size: Value, count: int) -> Sizes:
    items = listed(size)
    if items is not None and len(items) != count:
        ctx.fail("rank-mismatch", "{op} gets {} values for size but {} spatial axes", len(items), count)
    if isinstance(size, Tensor):
        return tuple([ctx.fresh("this size is the value of a tensor") for _ in range(count)])
    return target_sizes(ctx, size, count, "size")


@specs.rule(*functional("interpolate upsample"))
def interpolate(
    ctx: Context,
    input: Tensor,
    size: Value = None,
    scale_factor: Value = None,
    mode: Value = "nearest",
    align_corners: Value = None,
    recompute_scale_factor: Value = None,
    antialias: Value = False,
) -> Tensor:
    require_option(ctx, "mode", mode, _SPATIAL_AXES)
    if isinstance(align_corners, bool) and isinstance(mode, str) and _SPATIAL_AXES[mode] is None:
        ctx.fail("invalid-argument", "{op} takes no align_corners in the mode {}", repr(mode))
    if size is None and scale_factor is None:
        ctx.fail("invalid-argument", "{op} needs size or scale_factor")
    if isinstance(size, int | tuple) and isinstance(scale_factor, int | float | tuple):
        ctx.fail("invalid-argument", "{op} takes size or scale_factor, but not both")
    if input.dtype != UINT8:
        require_floats(ctx, input)
    if scale_factor is not None:
        size = chosen(ctx, size)
    elif isinstance(size, Choice):
        size = chosen(ctx, size) or ctx.unknown("no size is given")
    count = _count_spatial_axes(ctx, input, scale_factor if size is None else size, mode)
    if count is None:
        return _result(ctx, input, _open_result(ctx, input, size))
    batch, channels, *sizes = ctx.dims(input, count + 2, AXIS_NAMES[count])
    if size is None:
        target = scale_each(ctx, tuple(sizes), scale_factor, "scale_factor")
    else:
        target = _read_size(ctx, size, count)
    if mode != "area" and all_of(gt(length, 0) for length in (*sizes, *target)) is False:
        ctx.fail("size-mismatch", "{op} cannot resize {} to {}, since an axis is empty", tuple(sizes), target)
    return _result(ctx, input, (batch, channels, *target))


def _open_result(ctx: Context, input: Tensor, size: Value) -> Shape:
    leading, _ = ctx.leading(input, 2)
    if isinstance(size, tuple) and sizes_of(sizes := ctx.convert(size, Shape)) is None:
        return (*leading, *sizes)
    return (*leading, ctx.fresh_axes("the number of spatial axes is not known"))


def _result(ctx: Context, input: Tensor, shape: Shape) -> Tensor:
    return Tensor(shape, unless_autocast(ctx, input.dtype), input.device, memory_format(input))


@specs.rule(*functional("upsample_nearest"))
def upsample_nearest(ctx: Context, input: Tensor, size: Value = None, scale_factor: Value = None) -> Tensor:
    return interpolate(ctx, input, size, scale_factor)


@specs.rule(*functional("upsample_bilinear"))
def upsample_bilinear(ctx: Context, input: Tensor, size: Value = None, scale_factor: Value = None) -> Tensor:
    return interpolate(ctx, input, size, scale_factor, "bilinear")


plain_layer(
    specs, "Upsample", size=None, scale_factor=None, mode="nearest", align_corners=None, recompute_scale_factor=None
)
delegate(specs, "Upsample", "interpolate", "size scale_factor mode align_corners")


def _declare_upsampling(name: str, mode: str, align_corners: bool | None) -> None:
    @layer(specs, name, "Upsample")
    def construct(ctx: Context, self: Instance, size: Value = None, scale_factor: Value = None) -> None:
        ctx.set(self, size=size, scale_factor=scale_factor, mode=mode, align_corners=align_corners)


_declare_upsampling("UpsamplingNearest2d", "nearest", None)
_declare_upsampling("UpsamplingBilinear2d", "bilinear", True)


@specs.rule(*functional("grid_sample"), "torch.grid_sampler", "torch.grid_sampler_2d", "torch.grid_sampler_3d")
def grid_sample(
    ctx: Context,
    input: Tensor,
    grid: Tensor,
    mode: Value = "bilinear",
    padding_mode: Value = "zeros",
    align_corners: Value = None,
) -> Tensor:
    require_option(ctx, "mode", mode, ("bilinear", "nearest", "bicubic"))
    require_option(ctx, "padding_mode", padding_mode, ("zeros", "border", "reflection"))
    is_volume = 5 in (ctx.rank(input), ctx.rank(grid)) or (ctx.rank(input) is None and grid.shape[-1:] == (3,))
    count = 3 if is_volume and mode != "bicubic" else 2
    batch, channels, *_ = ctx.dims(input, count + 2, AXIS_NAMES[count])
    grids, *sizes, coordinates = ctx.dims(grid, count + 2)
    ctx.require_equal(grids, batch, "size-mismatch", "{op} gets {expected} inputs but {actual} grids")
    message = "{op} expects {expected} coordinates on the last axis of the grid but gets {actual}"
    ctx.require_equal(coordinates, count, "size-mismatch", message)
    require_floats(ctx, input, grid)
    dtype = None if ctx.setting("autocast") else require_same_dtype(ctx, input, grid)
    return Tensor((batch, channels, *sizes), dtype, common_device(ctx, (input, grid)))


@specs.rule(*functional("affine_grid"), "torch.affine_grid_generator")
def affine_grid(ctx: Context, theta: Tensor, size: Shape, align_corners: Value = None) -> Tensor:
    require_floats(ctx, theta)
    maps, rows, columns = ctx.dims(theta, 3)
    if variadic_index(size) is not None and not isinstance(rows, int):
        ctx.give_up("the number of sizes is not known")
    batch, _, *sizes = ctx.dims(size, (4, 5) if rows == 3 else (5, 4))
    require_at_least(ctx, 1, size=(batch, *sizes))
    message = "{op} expects matrices of shape {} but gets {}"
    ctx.require_same_shape((rows, columns), (len(sizes), len(sizes) + 1), message=message)
    ctx.require_equal(maps, batch, "size-mismatch", "{op} expects {expected} matrices but gets {actual}")
    return Tensor((batch, *sizes, len(sizes)), None if ctx.setting("autocast") else theta.dtype, theta.device)
