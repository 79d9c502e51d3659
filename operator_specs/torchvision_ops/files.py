"""`torchvision.io` and `torchvision.utils`."""

from operator_specs.common.dtypes import CPU, UINT8
from operator_specs.common.image_files import read_header
from operator_specs.common.names import under
from operator_specs.common.pictures import FROM_FILE, any_sides, turned
from shape_engine.rules import Context, External, ListValue, Registry, Size, Tensor, Value, eq, exactly

specs = Registry()

_IO, _UTILS = "torchvision.io", "torchvision.utils"
_CHANNELS = {"GRAY": 1, "GRAY_ALPHA": 2, "RGB": 3, "RGB_ALPHA": 4, "RGBA": 4}
_UNCHANGED = {"L": 1, "LA": 2, "RGB": 3, "RGBA": 4}
specs.alias(f"{_IO}.image", _IO)


@specs.rule(*under(_IO, "read_image decode_image"))
def read_image(ctx: Context, path: Value, mode: Value = "UNCHANGED", apply_exif_orientation: bool = False) -> Tensor:
    name = mode.name.rpartition(".")[2] if isinstance(mode, External) else mode.upper() if isinstance(mode, str) else ""
    header, channels = read_header(ctx, path), _CHANNELS.get(name)
    sides: tuple[Size, Size] = any_sides(ctx, FROM_FILE) if header is None else header[:2]
    if header is not None and header.may_turn and apply_exif_orientation:
        sides = turned(ctx, *sides, "it depends on the orientation in the file")
    if header is not None and name == "UNCHANGED":
        channels = _UNCHANGED.get(header.mode or "")
    count = ctx.fresh(FROM_FILE, name="C") if channels is None else ctx.sourced(channels, "the image file", "channel")
    # A PNG file may have 16 bits to a sample.
    return Tensor((count, *sides), UINT8 if header is not None and header.mode else None, CPU)


@specs.rule(*under(_IO, "decode_png decode_jpeg"))
def decode(ctx: Context, input: Tensor, mode: Value = "UNCHANGED") -> Tensor:
    return read_image(ctx, input, mode)


@specs.rule(*under(_IO, "read_file encode_png encode_jpeg"))
def encoded(ctx: Context, source: Value, /, *args: Value, **options: Value) -> Tensor:
    if isinstance(source, ListValue):
        ctx.give_up("several images are encoded")
    return Tensor((ctx.fresh("it is the length of a file"),), UINT8, CPU)


def _batch(ctx: Context, tensor: Value) -> Tensor:
    """The images, with an axis for their number and at least three channels."""
    x: Tensor = ctx.convert(ctx.call("torch.stack", tensor) if isinstance(tensor, ListValue) else tensor, Tensor)
    if ctx.rank(x) not in (2, 3, 4):
        ctx.give_up("the number of axes of the images is not known")
    count, channels, height, width = (1, 1, *ctx.dims(x))[-4:]
    return x.with_shape(count, 3 if ctx.choose(eq(channels, 1)) else channels, height, width)


@specs.rule(f"{_UTILS}.make_grid")
def make_grid(ctx: Context, tensor: Value, nrow: Size = 8, padding: Size = 2, *args: Value, **options: Value) -> Tensor:
    x = _batch(ctx, tensor)
    count, channels, height, width = map(exactly, ctx.dims(x))
    if ctx.choose(eq(count, 1)):
        return x.with_shape(channels, height, width)
    columns = ctx.minimum(nrow, count)
    rows = (count + columns - 1) // columns
    return x.with_shape(channels, (height + padding) * rows + padding, (width + padding) * columns + padding)


@specs.rule(f"{_UTILS}.save_image")
def save_image(ctx: Context, tensor: Value, *args: Value, **options: Value) -> None:
    if isinstance(tensor, Tensor) and ctx.rank(tensor) in (3, 4) and isinstance(channels := ctx.shape(tensor)[-3], int):
        ctx.require(
            channels <= 4, "size-mismatch", "{op} expects at most 4 channels but gets {} in {}", channels, tensor
        )


@specs.rule(*under(_UTILS, "draw_bounding_boxes draw_segmentation_masks draw_keypoints"))
def draw(ctx: Context, image: Tensor, *args: Value, **options: Value) -> Tensor:
    return Tensor((3, *ctx.dims(image, 3)[1:]), image.dtype)
