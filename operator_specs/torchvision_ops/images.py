"""What a transform works on: a tensor, a PIL image, or something that is not known to be either."""

from collections.abc import Sequence
from typing import TypeAlias

from operator_specs.common.pictures import PICTURE, Raster, any_raster, any_sides, new_picture, raster_of, redrawn
from shape_engine.rules import ARRAY, Context, Instance, Opaque, Size, Tensor, Value

Image: TypeAlias = Tensor | Instance | Opaque
NOT_KNOWN = "the image is not known"


def is_v2(ctx: Context) -> bool:
    return ".v2." in ctx.name


def read_image(ctx: Context, value: Value) -> Image:
    """This admits an array."""
    if isinstance(value, Opaque) and value.tensor is None and value.type != "tensor":
        return value
    image: Image = ctx.convert(value, Instance | Tensor)
    if isinstance(image, Instance) and not ctx.is_instance(image, PICTURE):
        ctx.give_up(NOT_KNOWN)
    return image


def is_array(image: Value) -> bool:
    return isinstance(image, Tensor) and image.kind == ARRAY


def kind_of(image: Image) -> str:
    return "a NumPy array" if is_array(image) else "a tensor" if isinstance(image, Tensor) else "a PIL image"


def drawable(ctx: Context, value: Value) -> Image:
    image = read_image(ctx, value)
    if is_array(image):
        ctx.fail("invalid-argument", "{op} expects a PIL image or a tensor, but gets a NumPy array")
    return image


def measure(ctx: Context, image: Image) -> Raster:
    if isinstance(image, Instance):
        return raster_of(ctx, image)
    if isinstance(image, Opaque):
        known = image.children.get(Raster)
        return known if isinstance(known, Raster) else any_raster(ctx, NOT_KNOWN)
    leading, (height, width) = ctx.trailing(image, 2)
    channels = leading[-1] if leading else 1
    return Raster(channels if isinstance(channels, Size) else ctx.fresh(NOT_KNOWN, name="C"), height, width)


def _noted(ctx: Context, raster: Raster) -> Opaque:
    """A later `ToTensor` shows that it was a PIL image, and then these sizes tell its shape."""
    image = ctx.unknown("it is not known whether this is a tensor or a PIL image")
    image.children[Raster] = raster
    return image


def with_sides(ctx: Context, image: Image, height: Size, width: Size) -> Image:
    if isinstance(image, Instance):
        return redrawn(ctx, image, height, width)
    if isinstance(image, Opaque):
        return _noted(ctx, Raster(measure(ctx, image).channels, height, width))
    return image.with_shape(*ctx.trailing(image, 2)[0], height, width)


def with_channels(ctx: Context, image: Image, channels: Size) -> Image:
    raster = measure(ctx, image)._replace(channels=channels)
    if isinstance(image, Instance):
        return new_picture(ctx, raster, "L" if channels == 1 else "RGB" if channels == 3 else None)
    if isinstance(image, Opaque):
        return _noted(ctx, raster)
    return image.with_shape(*ctx.trailing(image, 3)[0], *raster)


def unchanged(ctx: Context, image: Image) -> Image:
    """Only the values of the pixels change."""
    if isinstance(image, Opaque):
        return _noted(ctx, measure(ctx, image))
    return image.with_shape(*image.shape) if isinstance(image, Tensor) else image


def any_image(ctx: Context, options: Sequence[Value], why: str) -> Value:
    """What stands for whichever of some images a random choice gives."""
    images = [option for option in options if isinstance(option, Tensor | Instance | Opaque)]
    kinds = {(x.kind, x.dtype, ctx.shape(x)[:-2]) if isinstance(x, Tensor) else type(x) for x in images}
    if len(images) < len(options) or len(kinds) != 1 or any(map(is_array, images)):
        return options[0] if len(set(map(id, options))) == 1 else ctx.unknown(why)
    first, *others = [measure(ctx, read_image(ctx, image)) for image in images]
    lost = (ctx.fresh(why, name="C"), *any_sides(ctx, why))
    channels, *sides = [
        size if all(ctx.same(size, other[axis]) for other in others) else lost[axis] for axis, size in enumerate(first)
    ]
    image = with_sides(ctx, images[0], *sides)
    return image if channels is first.channels else with_channels(ctx, image, channels)
