"""`PIL.ImageOps` and `PIL.ImageEnhance`."""

from operator_specs.common.names import under
from operator_specs.common.pictures import in_mode, raster_of, redrawn, sides_in, turned
from shape_engine.rules import Context, Instance, Registry, Size, Value

specs = Registry()

_OPS = "PIL.ImageOps"
_ENHANCERS = under("PIL.ImageEnhance", "Brightness Color Contrast Sharpness")

for _name in _ENHANCERS:
    specs.declare_class(_name)


@specs.rule(*under(_OPS, "flip mirror invert autocontrast posterize solarize"))
def unchanged(ctx: Context, image: Instance, *args: Value, **options: Value) -> Instance:
    return image


@specs.rule(f"{_OPS}.grayscale")
def grayscale(ctx: Context, image: Instance) -> Instance:
    return in_mode(ctx, "L", *raster_of(ctx, image)[1:])


@specs.rule(*under(_OPS, "fit pad"))
def fit(ctx: Context, image: Instance, size: Value, *args: Value, **options: Value) -> Instance:
    return redrawn(ctx, image, *sides_in(ctx, size))


@specs.rule(f"{_OPS}.exif_transpose")
def exif_transpose(ctx: Context, image: Instance) -> Instance:
    return redrawn(ctx, image, *turned(ctx, *raster_of(ctx, image)[1:], "it depends on the orientation in the file"))


@specs.rule(*under(_OPS, "expand crop"))
def expand(ctx: Context, image: Instance, border: Size | tuple[Size, ...] = 0, fill: Value = 0) -> Instance:
    edges = border if isinstance(border, tuple) else (border,)
    left, top, right, bottom = (edges * 4)[:4] if edges else ctx.give_up("the border is empty")
    sign, (_, height, width) = (1 if ctx.name.endswith("expand") else -1), raster_of(ctx, image)
    return redrawn(ctx, image, height + sign * (top + bottom), width + sign * (left + right))


@specs.rule(*[f"{name}.__init__" for name in _ENHANCERS])
def enhancer(ctx: Context, self: Instance, image: Value) -> None:
    ctx.set(self, image=image)


@specs.rule(*[f"{name}.enhance" for name in _ENHANCERS])
def enhance(ctx: Context, self: Instance, factor: Value) -> Value:
    return ctx.get(self, "image")
