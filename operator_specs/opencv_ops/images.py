"""Reading, resizing and filtering images."""

import re

from operator_specs.common.dtypes import UINT8
from operator_specs.common.image_files import read_header
from operator_specs.common.names import under
from operator_specs.common.pictures import FROM_FILE, Raster, any_sides, array_raster, pixels, sides_in, turned
from shape_engine.rules import Context, External, Registry, Size, Tensor, Value, any_of, eq

specs = Registry()
specs.declare_class("cv2.VideoCapture")

_READ_CHANNELS: dict[Value, int] = {
    **dict.fromkeys(("IMREAD_COLOR", "IMREAD_COLOR_BGR", "IMREAD_COLOR_RGB", 1), 3),
    **dict.fromkeys(("IMREAD_GRAYSCALE", 0), 1),
}
_COLORS = re.compile(r"COLOR_(GRAY|BGRA?|RGBA?|HSV|HLS|LAB|LUV|XYZ|YUV|YCR_?CB)2(\w+)", re.IGNORECASE)
_SPACES = {"GRAY": 1, "BGRA": 4, "RGBA": 4}
_SPACES |= dict.fromkeys(
    ["BGR", "RGB", "HSV", "HLS", "LAB", "LUV", "XYZ", "YUV", "YCRCB", "YCR_CB", "HSV_FULL", "HLS_FULL"], 3
)
_FILTERS = "GaussianBlur blur medianBlur bilateralFilter erode dilate morphologyEx flip equalizeHist bitwise_not"
_DRAWINGS = "line rectangle circle ellipse putText polylines fillPoly drawContours"


def _constant(value: Value) -> Value:
    return value.name.removeprefix("cv2.") if isinstance(value, External) else value if isinstance(value, int) else None


def _raster(ctx: Context, image: Tensor) -> Raster:
    if ctx.rank(image) not in (None, 2, 3):
        ctx.give_up("this array is not one image")
    return array_raster(ctx, image)


def _with_sides(ctx: Context, image: Tensor, height: Size, width: Size) -> Tensor:
    return pixels(ctx, Raster(_raster(ctx, image).channels, height, width), image.dtype)


@specs.rule("cv2.imread", "cv2.imdecode")
def imread(ctx: Context, filename: Value, flags: Value = 1) -> Tensor:
    header = read_header(ctx, filename)
    sides = any_sides(ctx, FROM_FILE)
    channels = _READ_CHANNELS.get(_constant(flags))
    if header is not None and (channels or _constant(flags) in ("IMREAD_UNCHANGED", -1)):
        is_turned = header.may_turn and channels
        sides = turned(ctx, *header[:2], "it depends on the orientation in the file") if is_turned else header[:2]
    if channels is None:
        return pixels(ctx, Raster(ctx.fresh(FROM_FILE), *sides), None)
    return pixels(ctx, Raster(ctx.sourced(channels, f"`{ctx.name}`", "channel"), *sides), UINT8)


@specs.rule("cv2.VideoCapture.__init__", "cv2.VideoCapture.release")
def capture(ctx: Context, self: Value, *args: Value, **options: Value) -> None:
    """Nothing is known of the video."""


@specs.rule("cv2.VideoCapture.read")
def read_frame(ctx: Context, self: Value) -> Value:
    frame = pixels(ctx, Raster(3, *any_sides(ctx, "it depends on the video")), UINT8)
    return ctx.unknown("the video may have ended"), frame


@specs.rule("cv2.resize")
def resize(
    ctx: Context,
    src: Tensor,
    dsize: Value,
    dst: Value = None,
    fx: Value = 0,
    fy: Value = 0,
    interpolation: Value = None,
) -> Tensor:
    if dsize is not None and (sides := sides_in(ctx, dsize)) != (0, 0):
        return _with_sides(ctx, src, *sides)
    scaled = [
        round(size * factor) if isinstance(size, int) and isinstance(factor, int | float) else lost
        for size, factor, lost in zip(_raster(ctx, src)[1:], (fy, fx), any_sides(ctx, "it is scaled"), strict=True)
    ]
    return _with_sides(ctx, src, *scaled)


@specs.rule("cv2.warpAffine", "cv2.warpPerspective")
def warp(ctx: Context, src: Tensor, M: Value, dsize: Value, *args: Value, **options: Value) -> Tensor:
    sides = (0, 0) if dsize is None else sides_in(ctx, dsize)
    return _with_sides(ctx, src, *(_raster(ctx, src)[1:] if sides == (0, 0) else sides))


@specs.rule("cv2.cvtColor")
def convert_colors(ctx: Context, src: Tensor, code: Value) -> Tensor:
    raster, found = _raster(ctx, src), _COLORS.fullmatch(str(_constant(code)))
    if found is None or found[2].upper() not in _SPACES:
        ctx.give_up("this conversion of colors is not known")
    source, target = _SPACES[found[1].upper()], _SPACES[found[2].upper()]
    if source == 1:
        text = "{op} expects one channel but gets {}"
        ctx.require(eq(raster.channels, 1), "size-mismatch", text, src)
    elif not {found[1].upper(), found[2].upper()} <= {"BGR", "RGB", "BGRA", "RGBA"}:
        # Some releases take a gray image where only the order of the colors changes.
        text = "{op} expects rows, columns and 3 or 4 channels, but gets {}"
        ctx.require(any_of([eq(raster.channels, 3), eq(raster.channels, 4)]), "size-mismatch", text, src)
    return pixels(ctx, raster._replace(channels=ctx.sourced(target, f"`cv2.{found[0]}`", "channel")), src.dtype)


@specs.rule(*under("cv2", _FILTERS))
def filtered(ctx: Context, src: Tensor, *args: Value, **options: Value) -> Tensor:
    return pixels(ctx, _raster(ctx, src), src.dtype)


@specs.rule(*under("cv2", _DRAWINGS))
def drawn(ctx: Context, img: Tensor, *args: Value, **options: Value) -> Tensor:
    return img


@specs.rule(*under("cv2", "Sobel Scharr Laplacian filter2D boxFilter normalize addWeighted convertScaleAbs"))
def recomputed(ctx: Context, src: Tensor, *args: Value, **options: Value) -> Tensor:
    """An argument decides the dtype."""
    return pixels(ctx, _raster(ctx, src), None)


@specs.rule("cv2.threshold")
def threshold(ctx: Context, src: Tensor, *args: Value, **options: Value) -> Value:
    return ctx.number(), filtered(ctx, src)


@specs.rule(*under("cv2", "Canny inRange adaptiveThreshold"))
def mask(ctx: Context, image: Tensor, *args: Value, **options: Value) -> Tensor:
    return pixels(ctx, _raster(ctx, image)._replace(channels=1), UINT8)


@specs.rule("cv2.copyMakeBorder")
def border(
    ctx: Context, src: Tensor, top: Size, bottom: Size, left: Size, right: Size, *args: Value, **options: Value
) -> Tensor:
    _, height, width = _raster(ctx, src)
    return _with_sides(ctx, src, height + top + bottom, width + left + right)


@specs.rule("cv2.rotate", "cv2.transpose")
def rotate(ctx: Context, src: Tensor, rotateCode: Value = 0) -> Tensor:
    _, height, width = _raster(ctx, src)
    code = _constant(rotateCode)
    if code is None:
        return _with_sides(ctx, src, *turned(ctx, height, width, "it depends on the rotation"))
    return _with_sides(ctx, src, *((height, width) if code in ("ROTATE_180", 1) else (width, height)))


@specs.rule("cv2.split")
def split(ctx: Context, m: Tensor) -> tuple[Value, ...]:
    raster = _raster(ctx, m)
    count: int = ctx.convert(raster.channels, int)
    return (pixels(ctx, raster._replace(channels=1), m.dtype),) * count


@specs.rule("cv2.merge")
def merge(ctx: Context, mv: tuple[Tensor, ...]) -> Tensor:
    rasters = [_raster(ctx, plane) for plane in mv] or ctx.give_up("there is no plane")
    for other in rasters[1:]:
        ctx.require_same_shape(other[1:], rasters[0][1:])
    return pixels(ctx, rasters[0]._replace(channels=sum(raster.channels for raster in rasters)), mv[0].dtype)
