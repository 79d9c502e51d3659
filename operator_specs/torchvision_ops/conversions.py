"""The functions that change the type, the channels or the values of an image."""

from operator_specs.common.dtypes import CPU, FLOAT32, INT32, UINT8, default_dtype, is_integral
from operator_specs.common.pictures import Raster, any_raster, array_raster, dtype_of, in_mode, new_picture, usual_mode
from operator_specs.torchvision_ops.images import (
    NOT_KNOWN,
    Image,
    drawable,
    is_array,
    is_v2,
    kind_of,
    measure,
    read_image,
    unchanged,
    with_channels,
)
from operator_specs.torchvision_ops.names import V1, functions
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    DType,
    Instance,
    ListValue,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    any_of,
    eq,
    le,
)

specs = Registry()
# This also loads the rules for the images that these functions make.
specs.alias(f"{V1}.functional.Image", "PIL.Image")

_RECOLORINGS = """hflip vflip affine perspective elastic_transform gaussian_blur invert posterize solarize autocontrast
    equalize erase adjust_brightness adjust_contrast adjust_saturation adjust_hue adjust_gamma adjust_sharpness"""


def _planes(ctx: Context, image: Image) -> tuple[Raster, DType | None]:
    """The sizes and the dtype of a PIL image or of an array of rows, columns and channels."""
    if isinstance(image, Tensor):
        is_lost = not isinstance((ctx.shape(image) or (1,))[0], Size)
        return any_raster(ctx, NOT_KNOWN) if is_lost else array_raster(ctx, image), image.dtype
    return measure(ctx, image), dtype_of(ctx, image) if isinstance(image, Instance) else None


def _is_tensor(image: Image) -> bool:
    return isinstance(image, Tensor) and not is_array(image)


@specs.rule(*functions("to_tensor"))
def to_tensor(ctx: Context, pic: Value) -> Tensor:
    image = read_image(ctx, pic)
    if isinstance(image, Tensor) and _is_tensor(image) and ctx.rank(image) is not None:
        ctx.fail("invalid-argument", "{op} expects a PIL image or a NumPy array, but gets a tensor")
    raster, dtype = _planes(ctx, image)
    if isinstance(image, Instance):
        is_wide = dtype is not None and dtype.name == "uint16"
        dtype = dtype if dtype in (INT32, FLOAT32) else None if is_wide or dtype is None else UINT8
    return Tensor(tuple(raster), default_dtype(ctx) if dtype == UINT8 else dtype, CPU, CONTIGUOUS)


@specs.rule(*functions("pil_to_tensor"))
def pil_to_tensor(ctx: Context, pic: Value) -> Tensor:
    image = read_image(ctx, pic)
    if isinstance(image, Tensor) and ctx.rank(image) is not None:
        ctx.fail("invalid-argument", "{op} expects a PIL image but gets {}", kind_of(image))
    raster, dtype = _planes(ctx, image)
    return Tensor(tuple(raster), dtype, CPU)


@specs.rule(*functions("", "to_image"))
def to_image(ctx: Context, inpt: Value) -> Value:
    image = read_image(ctx, inpt)
    if isinstance(image, Opaque):
        return Tensor((ctx.fresh_axes(NOT_KNOWN), *measure(ctx, image)))
    if isinstance(image, Tensor) and _is_tensor(image):
        return image.with_shape(1, *image.shape) if ctx.rank(image) == 2 else image.with_shape(*ctx.dims(image))
    raster, dtype = _planes(ctx, image)
    return Tensor(tuple(raster), dtype, CPU)


@specs.rule(*functions("to_pil_image"))
def to_pil_image(ctx: Context, pic: Value, mode: Value = None) -> Instance:
    image = read_image(ctx, pic)
    if isinstance(image, Instance):
        ctx.fail("invalid-argument", "{op} expects a tensor or a NumPy array, but gets a PIL image")
    if isinstance(image, Opaque):
        return new_picture(ctx, measure(ctx, image), mode)
    if _is_tensor(image) and ctx.rank(image) is not None:
        ctx.dims(image, (2, 3))
    raster = measure(ctx, image) if _is_tensor(image) else _planes(ctx, image)[0]
    if ctx.decide(le(raster.channels, 4)) is False:
        ctx.fail("size-mismatch", "{op} expects at most 4 channels but gets {} in {}", raster.channels, image)
    if mode is not None:
        return in_mode(ctx, mode, raster.height, raster.width)
    is_bytes = image.dtype == UINT8 or (image.dtype is not None and not is_integral(image.dtype))
    return new_picture(ctx, raster, usual_mode(raster.channels) if is_bytes else None)


@specs.rule(*functions("convert_image_dtype", "to_dtype"))
def to_dtype(ctx: Context, image: Value, dtype: Value = FLOAT32, scale: Value = False) -> Image:
    found = unchanged(ctx, drawable(ctx, image))
    if isinstance(found, Instance):
        ctx.fail("invalid-argument", "{op} expects a tensor but gets a PIL image")
    return found.replace(dtype=dtype if isinstance(dtype, DType) else None) if isinstance(found, Tensor) else found


def _count(ctx: Context, statistics: Value) -> Size | None:
    """For how many channels a mean or a deviation is. None if that is not known."""
    if isinstance(statistics, Tensor):
        return ctx.size(statistics, 0) if ctx.rank(statistics) == 1 else None
    if isinstance(statistics, tuple | ListValue):
        items = ctx.items(statistics)
        is_flat = all(
            isinstance(item, int | float) or getattr(item, "type", None) in ("float", "number") for item in items
        )
        return len(items) if is_flat else None
    return 1 if isinstance(statistics, int | float) else None


@specs.rule(*functions("normalize"))
def normalize(ctx: Context, tensor: Value, mean: Value, std: Value, inplace: Value = False) -> Value:
    image = read_image(ctx, tensor)
    if isinstance(image, Instance) or is_array(image):
        ctx.fail("invalid-argument", "{op} expects a tensor but gets {}", kind_of(image))
    if isinstance(image, Opaque):
        if Raster not in image.children:
            ctx.give_up(NOT_KNOWN)
        image = Tensor((ctx.fresh_axes(NOT_KNOWN), *measure(ctx, image)))
    assert isinstance(image, Tensor)
    if is_integral(image.dtype):
        ctx.fail("dtype-mismatch", "{op} expects floats but gets {}", image.dtype)
    leading, (channels, height, width) = ctx.trailing(image, 3)
    may_spread = is_v2(ctx) and inplace is not True
    for count in (_count(ctx, mean), _count(ctx, std)):
        if count is None:
            channels = (
                ctx.fresh("the mean is not known") if may_spread and ctx.same(channels, 1) is not False else channels
            )
        elif may_spread and ctx.same(channels, 1) is not False:
            channels = channels if count == 1 else count
        elif isinstance(count, int) and count != 1:
            text = "{op} has values for {expected} channels, but the image has {actual}"
            channels = ctx.require_equal(channels, count, "size-mismatch", text)
        may_spread = False if count != 1 else may_spread
    return image.with_shape(*leading, channels, height, width)


@specs.rule(*functions("rgb_to_grayscale to_grayscale"))
def grayscale(ctx: Context, img: Value, num_output_channels: Size = 1) -> Image:
    image = drawable(ctx, img)
    if isinstance(image, Tensor) and not is_v2(ctx):
        channels = ctx.trailing(image, 3)[1][0]
        text = "{op} expects 1 or 3 channels but gets {}"
        if ctx.decide(any_of([eq(channels, 1), eq(channels, 3)])) is False:
            ctx.fail("size-mismatch", text, image)
        if num_output_channels != 1:
            return unchanged(ctx, image)
    if isinstance(num_output_channels, int):
        num_output_channels = ctx.sourced(num_output_channels, "`Grayscale`", "channel")
    return with_channels(ctx, image, num_output_channels)


@specs.rule(*functions("", "grayscale_to_rgb"))
def to_rgb(ctx: Context, inpt: Value) -> Image:
    image = drawable(ctx, inpt)
    is_gray = isinstance(image, Instance) or ctx.choose(le(measure(ctx, image).channels, 3))
    return with_channels(ctx, image, 3) if is_gray else unchanged(ctx, image)


@specs.rule(*functions(_RECOLORINGS, "horizontal_flip vertical_flip elastic gaussian_noise jpeg"))
def recolored(ctx: Context, img: Value, *args: Value, **options: Value) -> Image:
    return unchanged(ctx, drawable(ctx, img))
