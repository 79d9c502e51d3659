"""What the image libraries share: PIL's images, and the sizes of an image that is not known."""

from typing import NamedTuple

from operator_specs.common.dtypes import BOOL, FLOAT32, INT32, UINT8
from shape_engine.rules import ARRAY, Context, DType, Instance, Opaque, Size, Tensor, Value, eq, le

PICTURE = "PIL.Image.Image"
BANDS = {
    **dict.fromkeys(("1", "L", "P", "I", "F", "I;16"), 1),
    **dict.fromkeys(("LA", "PA"), 2),
    **dict.fromkeys(("RGB", "YCbCr", "HSV", "LAB"), 3),
    **dict.fromkeys(("RGBA", "RGBX", "CMYK"), 4),
}
"""The channels of each mode."""
_DTYPES = {"1": BOOL, "I": INT32, "F": FLOAT32, "I;16": DType("uint16")}
FROM_FILE = "it depends on the image file"


class Raster(NamedTuple):
    channels: Size
    height: Size
    width: Size


def any_raster(ctx: Context, why: str = FROM_FILE) -> Raster:
    return Raster(ctx.fresh(why, name="C"), *any_sides(ctx, why))


def any_sides(ctx: Context, why: str) -> tuple[Size, Size]:
    return ctx.fresh(why, name="H"), ctx.fresh(why, name="W")


def new_picture(ctx: Context, raster: Raster, mode: Value) -> Instance:
    mode = mode if isinstance(mode, str | Opaque) else ctx.unknown("the mode of this image is not known")
    return draw(ctx, ctx.new(PICTURE), raster, mode)


def draw(ctx: Context, picture: Instance, raster: Raster, mode: Value) -> Instance:
    channels, height, width = raster
    ctx.set(picture, mode=mode, size=(width, height), width=width, height=height, _channels=channels)
    return picture


def raster_of(ctx: Context, picture: Instance) -> Raster:
    return Raster(*(ctx.get(picture, name, Size) for name in ("_channels", "height", "width")))


def redrawn(ctx: Context, picture: Instance, height: Size, width: Size) -> Instance:
    return new_picture(ctx, raster_of(ctx, picture)._replace(height=height, width=width), ctx.get(picture, "mode"))


def in_mode(ctx: Context, mode: Value, height: Size, width: Size) -> Instance:
    """An image in a mode that the code names."""
    if isinstance(mode, str) and mode in BANDS:
        channels: Size = ctx.sourced(BANDS[mode], f"the mode {mode}", "channel")
    else:
        channels = ctx.fresh("the mode of this image is not known", name="C")
    return new_picture(ctx, Raster(channels, height, width), mode)


def dtype_of(ctx: Context, picture: Instance) -> DType | None:
    mode = ctx.get(picture, "mode")
    return _DTYPES.get(mode, UINT8) if isinstance(mode, str) and mode in BANDS else None


def pixels(ctx: Context, raster: Raster, dtype: DType | None) -> Tensor:
    """An array of rows, columns and channels. A single channel has no axis."""
    channels, height, width = raster
    is_flat = ctx.decide(eq(channels, 1))
    if is_flat is None:
        return Tensor((height, width, ctx.fresh_axes("a gray image has no axis for its channel")), dtype, kind=ARRAY)
    return Tensor((height, width) if is_flat else (height, width, channels), dtype, kind=ARRAY)


def array_raster(ctx: Context, x: Tensor) -> Raster:
    """Of an array of rows, columns and maybe channels."""
    if ctx.rank(x) is not None:
        height, width, *channels = ctx.dims(x, (2, 3))
        return Raster(channels[0] if channels else 1, height, width)
    (height, width), _ = ctx.leading(x, 2)
    return Raster(ctx.fresh("it is not known whether this image has channels", name="C"), height, width)


def turned(ctx: Context, height: Size, width: Size, why: str) -> tuple[Size, Size]:
    """The sides of an image that may have been given a quarter turn."""
    return (height, width) if ctx.same(height, width) else any_sides(ctx, why)


def is_portrait(ctx: Context, height: Size, width: Size) -> bool | None:
    return ctx.decide(le(width, height))


def sides_in(ctx: Context, size: Value) -> tuple[Size, Size]:
    """The height and the width, from an argument that gives the width first."""
    if isinstance(size, Opaque):
        return any_sides(ctx, "the size is not known")
    sizes = ctx.convert(size, tuple[Size, ...])
    if len(sizes) != 2:
        ctx.fail("invalid-argument", "{op} expects a width and a height but gets {}", sizes)
    return sizes[1], sizes[0]


def usual_mode(channels: Size) -> str | None:
    """That of an image which is made from bytes."""
    return next((mode for mode in ("L", "LA", "RGB", "RGBA") if BANDS[mode] == channels), None)
