"""`PIL.Image`."""

from operator_specs.common.dtypes import UINT8
from operator_specs.common.image_files import read_header
from operator_specs.common.names import under
from operator_specs.common.pictures import (
    FROM_FILE,
    PICTURE,
    Raster,
    any_raster,
    any_sides,
    array_raster,
    draw,
    dtype_of,
    in_mode,
    new_picture,
    pixels,
    raster_of,
    redrawn,
    sides_in,
    turned,
    usual_mode,
)
from shape_engine.rules import ARRAY, Context, External, Instance, Opaque, Registry, Size, Tensor, Value, le

specs = Registry()
specs.declare_class(PICTURE, shown=("width", "height"))

_MODULE = "PIL.Image"
_KEEP_SIDES = ("FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM", "ROTATE_180")
_SWAP_SIDES = ("ROTATE_90", "ROTATE_270", "TRANSPOSE", "TRANSVERSE")


@specs.rule(f"{_MODULE}.open")
def open_file(ctx: Context, fp: Value, mode: Value = "r", formats: Value = None) -> Instance:
    header = read_header(ctx, fp)
    if header is None:
        return new_picture(ctx, any_raster(ctx), None)
    return in_mode(ctx, header.mode, header.height, header.width)


@specs.rule(*under(_MODULE, "new frombytes frombuffer"))
def new(ctx: Context, mode: Value, size: Value, *args: Value, **options: Value) -> Instance:
    return in_mode(ctx, mode, *sides_in(ctx, size))


@specs.rule(f"{_MODULE}.fromarray")
def fromarray(ctx: Context, obj: Tensor | Opaque, mode: Value = None) -> Instance:
    if isinstance(obj, Opaque) or not isinstance(ctx.shape(obj)[0] if obj.shape else 1, Size):
        return in_mode(ctx, mode, *any_sides(ctx, "the array is not known"))
    if ctx.rank(obj) == 1:
        ctx.give_up("an image is made of a vector")
    raster = array_raster(ctx, obj)
    if mode is not None:
        return in_mode(ctx, mode, raster.height, raster.width)
    if obj.kind == ARRAY and ctx.rank(obj) == 3:
        text = "{op} expects rows, columns and at most 4 channels, but gets {}"
        ctx.require(le(raster.channels, 4), "size-mismatch", text, obj)
    return new_picture(ctx, raster, usual_mode(raster.channels) if obj.dtype == UINT8 else None)


@specs.rule(f"{_MODULE}.merge")
def merge(ctx: Context, mode: Value, bands: tuple[Instance, ...]) -> Instance:
    return in_mode(ctx, mode, *raster_of(ctx, bands[0])[1:]) if bands else ctx.give_up("there is no band")


@specs.rule(*under(_MODULE, "blend composite alpha_composite eval"), *under(PICTURE, "__enter__ filter"))
def unchanged(ctx: Context, image: Instance, /, *args: Value, **options: Value) -> Instance:
    return image


@specs.rule(f"{PICTURE}.copy")
def copy(ctx: Context, self: Instance) -> Instance:
    return redrawn(ctx, self, *raster_of(ctx, self)[1:])


@specs.rule(*under(PICTURE, "save show close paste putpixel putdata verify __exit__"))
def act(ctx: Context, self: Instance, /, *args: Value, **options: Value) -> None:
    """These leave the size and the mode as they are."""


@specs.rule(f"{PICTURE}.__array__")
def as_array(ctx: Context, self: Instance) -> Tensor:
    return pixels(ctx, raster_of(ctx, self), dtype_of(ctx, self))


@specs.rule(f"{PICTURE}.convert")
def convert(ctx: Context, self: Instance, mode: Value = None, *args: Value, **options: Value) -> Instance:
    return in_mode(ctx, mode, *raster_of(ctx, self)[1:])


@specs.rule(f"{PICTURE}.point")
def point(ctx: Context, self: Instance, lut: Value, mode: Value = None) -> Instance:
    return self if mode is None else convert(ctx, self, mode)


@specs.rule(f"{PICTURE}.quantize")
def quantize(ctx: Context, self: Instance, *args: Value, **options: Value) -> Instance:
    return convert(ctx, self, "P")


@specs.rule(f"{PICTURE}.getchannel")
def getchannel(ctx: Context, self: Instance, channel: Value) -> Instance:
    return self if raster_of(ctx, self).channels == 1 else convert(ctx, self, "L" if dtype_of(ctx, self) else None)


@specs.rule(f"{PICTURE}.split")
def split(ctx: Context, self: Instance) -> tuple[Value, ...]:
    count: int = ctx.convert(raster_of(ctx, self).channels, int)
    return (getchannel(ctx, self, 0),) * count


@specs.rule(*under(PICTURE, "resize transform"))
def resize(ctx: Context, self: Instance, size: Value, *args: Value, **options: Value) -> Instance:
    return redrawn(ctx, self, *sides_in(ctx, size))


@specs.rule(f"{PICTURE}.crop")
def crop(ctx: Context, self: Instance, box: Value = None) -> Instance:
    if box is None:
        return copy(ctx, self)
    edges = [edge.size() if isinstance(edge, Opaque) and edge.type == "int" else edge for edge in ctx.items(box)]

    def extent(start: int) -> Size:
        low, high = edges[start::2] if len(edges) == 4 else (None, None)
        if isinstance(low, float | int) and isinstance(high, float | int) and float in (type(low), type(high)):
            return round(high) - round(low)
        if isinstance(low, Size) and isinstance(high, Size):
            return ctx.resolve(high - low)
        return ctx.fresh("the box is not known", name="WH"[start])

    return redrawn(ctx, self, extent(1), extent(0))


@specs.rule(f"{PICTURE}.rotate")
def rotate(
    ctx: Context,
    self: Instance,
    angle: Value,
    resample: Value = 0,
    expand: bool = False,
    *args: Value,
    **options: Value,
) -> Instance:
    return redrawn(ctx, self, *rotated_sides(ctx, raster_of(ctx, self), angle)) if expand else self


def rotated_sides(ctx: Context, raster: Raster, angle: Value) -> tuple[Size, Size]:
    if isinstance(angle, int | float) and angle % 90 == 0:
        return (raster.width, raster.height) if angle % 180 else (raster.height, raster.width)
    return any_sides(ctx, "it depends on the angle")


@specs.rule(f"{PICTURE}.transpose")
def transpose(ctx: Context, self: Instance, method: Value) -> Instance:
    _, height, width = raster_of(ctx, self)
    name = method.name.rpartition(".")[2] if isinstance(method, External) else None
    if name in _KEEP_SIDES:
        return self
    sides = (width, height) if name in _SWAP_SIDES else turned(ctx, height, width, "it depends on the method")
    return redrawn(ctx, self, *sides)


@specs.rule(*under(PICTURE, "thumbnail draft putalpha putpalette seek"))
def change(ctx: Context, self: Instance, /, *args: Value, **options: Value) -> None:
    """These change the image in place, in ways that are not followed."""
    name, raster, mode = ctx.name.rpartition(".")[2], raster_of(ctx, self), ctx.get(self, "mode")
    lost = any_raster(ctx, FROM_FILE if name == "seek" else f"`{name}` may change it")
    if name == "thumbnail":
        lost = lost._replace(channels=raster.channels)
    else:
        mode = ctx.unknown(f"`{name}` may change it")
    draw(ctx, self, raster._replace(channels=lost.channels) if name.startswith("put") else lost, mode)
