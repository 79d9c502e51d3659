"""The functions that change the sides of an image. A size is the height and then the width."""

from operator_specs.common.pictures import any_sides, is_portrait
from operator_specs.torchvision_ops.images import Image, drawable, measure, unchanged, with_sides
from operator_specs.torchvision_ops.names import functions
from shape_engine.rules import Context, Opaque, Registry, Size, Value, all_of, le

specs = Registry()

_UNKNOWN_SIZE = "the size is not known"


def _numbers(ctx: Context, size: Value) -> tuple[Size, ...] | None:
    """One number or several. None where it is not known which."""
    if isinstance(size, Opaque) and size.type not in ("int", "number") and not isinstance(size.default, tuple):
        return None
    if isinstance(size, float):
        return (int(size),)
    found: Size | tuple[Size, ...] = ctx.convert(size, Size | tuple[Size, ...])
    return found if isinstance(found, tuple) else (found,)


def _one_or_two(ctx: Context, size: Value) -> tuple[Size, ...] | None:
    sizes = _numbers(ctx, size)
    if sizes is not None and len(sizes) not in (1, 2):
        ctx.fail("invalid-argument", "{op} expects one size, or a height and a width, but gets {}", sizes)
    return sizes


def pair(ctx: Context, size: Value) -> tuple[Size, Size]:
    sizes = _one_or_two(ctx, size)
    return any_sides(ctx, _UNKNOWN_SIZE) if sizes is None else (sizes[0], sizes[-1])


def _fitted(ctx: Context, image: Image, short: Size, max_size: Value) -> tuple[Size, Size]:
    """The sides once the shorter one has this length."""
    _, height, width = measure(ctx, image)
    if ctx.same(height, width):
        return short, short
    is_tall = is_portrait(ctx, height, width)
    if is_tall is None or not isinstance(max_size, int | None):
        return any_sides(ctx, "one size gives the shorter side, and the other keeps the image's proportions")
    long = short * height // width if is_tall else short * width // height
    if max_size is not None and not ctx.choose(le(long, max_size)):
        short, long = max_size * short // long, max_size
    return (long, short) if is_tall else (short, long)


@specs.rule(*functions("resize"))
def resize(
    ctx: Context, img: Value, size: Value, interpolation: Value = None, max_size: Value = None, antialias: Value = True
) -> Image:
    image, sizes = drawable(ctx, img), None if size is None else _one_or_two(ctx, size)
    if sizes is None:
        return with_sides(ctx, image, *any_sides(ctx, _UNKNOWN_SIZE))
    return with_sides(ctx, image, *(sizes if len(sizes) == 2 else _fitted(ctx, image, sizes[0], max_size)))


@specs.rule(*functions("center_crop"))
def center_crop(ctx: Context, img: Value, output_size: Value) -> Image:
    return with_sides(ctx, drawable(ctx, img), *pair(ctx, output_size))


@specs.rule(*functions("crop"))
def crop(ctx: Context, img: Value, top: Value, left: Value, height: Size, width: Size) -> Image:
    return with_sides(ctx, drawable(ctx, img), height, width)


@specs.rule(*functions("resized_crop"))
def resized_crop(
    ctx: Context,
    img: Value,
    top: Value,
    left: Value,
    height: Size,
    width: Size,
    size: Value,
    *args: Value,
    **options: Value,
) -> Image:
    return resize(ctx, crop(ctx, img, top, left, height, width), size)


def inner_crop(ctx: Context, img: Value, size: Value) -> Image:
    """A crop that must lie inside the image."""
    image, sides = drawable(ctx, img), pair(ctx, size)
    _, height, width = measure(ctx, image)
    fits = all_of([le(sides[0], height), le(sides[1], width)])
    if ctx.decide(fits) is False:
        ctx.fail("size-mismatch", "{op} cannot cut {} by {} out of an image of {} by {}", *sides, height, width)
    return with_sides(ctx, image, *sides)


@specs.rule(*functions("five_crop"))
def five_crop(ctx: Context, img: Value, size: Value) -> tuple[Value, ...]:
    return (inner_crop(ctx, img, size),) * 5


@specs.rule(*functions("ten_crop"))
def ten_crop(ctx: Context, img: Value, size: Value, vertical_flip: Value = False) -> tuple[Value, ...]:
    return five_crop(ctx, img, size) * 2


@specs.rule(*functions("pad"))
def pad(ctx: Context, img: Value, padding: Value, fill: Value = 0, padding_mode: Value = None) -> Image:
    image, edges = drawable(ctx, img), _numbers(ctx, padding)
    if edges is None:
        return with_sides(ctx, image, *any_sides(ctx, "the padding is not known"))
    if len(edges) not in (1, 2, 4):
        ctx.fail("invalid-argument", "{op} expects 1, 2 or 4 numbers as padding but gets {}", edges)
    (left, top, right, bottom), (_, height, width) = (edges * 4)[:4], measure(ctx, image)
    return with_sides(ctx, image, height + top + bottom, width + left + right)


@specs.rule(*functions("rotate"))
def rotate(
    ctx: Context,
    img: Value,
    angle: Value,
    interpolation: Value = None,
    expand: bool = False,
    *args: Value,
    **options: Value,
) -> Image:
    image = drawable(ctx, img)
    return with_sides(ctx, image, *any_sides(ctx, "it depends on the angle")) if expand else unchanged(ctx, image)


@specs.rule(*functions("get_dimensions get_image_size get_image_num_channels", "get_size get_num_channels"))
def dimensions(ctx: Context, img: Value) -> Value:
    channels, height, width = measure(ctx, drawable(ctx, img))
    answers: dict[str, Value] = {
        "get_dimensions": [channels, height, width],
        "get_image_size": [width, height],
        "get_size": [height, width],
    }
    return answers.get(ctx.name.rpartition(".")[2], channels)
