"""What each transform does to the sides, the channels and the dtype of an image and of its mask."""

from collections.abc import Callable

from operator_specs.common.dtypes import CPU, FLOAT32
from operator_specs.common.names import under
from operator_specs.common.pictures import any_sides, array_raster, turned
from operator_specs.torch_ops.datasets import any_sample
from shape_engine.rules import (
    ARRAY,
    Context,
    DictValue,
    Instance,
    Many,
    Registry,
    Size,
    Tensor,
    Value,
    all_of,
    le,
)

specs = Registry()

_A = "albumentations"
_TO_TENSOR = f"{_A}.pytorch.ToTensorV2"
_RANDOM = "it depends on a random choice"
_KEEPERS = """HorizontalFlip VerticalFlip Flip ShiftScaleRotate SafeRotate ElasticTransform GridDistortion
    CoarseDropout GridDropout PixelDropout ChannelDropout ChannelShuffle Blur GaussianBlur MedianBlur MotionBlur CLAHE
    ColorJitter Downscale Emboss Equalize GaussNoise ISONoise HueSaturationValue ImageCompression InvertImg Posterize
    RGBShift RandomBrightnessContrast RandomGamma RandomFog RandomRain RandomShadow RandomSnow RandomToneCurve Sharpen
    Solarize MultiplicativeNoise OpticalDistortion NoOp"""
_Sides = tuple[Size, Size]
_Change = Callable[[Context, Instance, Tensor, bool], Tensor]
"""Takes a transform, an array, and whether that is a mask."""

for _name in (f"{_A}.ToTensorV2", f"{_A}.pytorch.transforms.ToTensorV2"):
    specs.alias(_name, _TO_TENSOR)


def _array(ctx: Context, value: Value) -> Tensor:
    """An image or a mask, whose first two axes are its sides."""
    if isinstance(value, Instance) or (isinstance(value, Tensor) and value.kind != ARRAY and ctx.rank(value)):
        ctx.give_up("albumentations works on NumPy arrays")
    if isinstance(value, Tensor) and value.shape and isinstance(value.shape[0], Size):
        array_raster(ctx, value)
        return value
    why = "the image is not known"
    return Tensor((*any_sides(ctx, why), ctx.fresh_axes(why)), kind=ARRAY)


def _chance(ctx: Context, self: Instance, before: dict[str, Value], after: dict[str, Value]) -> dict[str, Value]:
    chance = ctx.get(self, "p")
    return after if chance == 1 else before if chance == 0 else _either(ctx, [before, after])


def _either(ctx: Context, results: list[dict[str, Value]]) -> dict[str, Value]:
    return {key: any_sample(ctx, [result.get(key) for result in results]) for key in results[0]}


def _declare(names: list[str], call: Callable[..., Value], p: float, **defaults: Value) -> None:
    """`p` comes after more parameters than these, so it is read only as a keyword."""

    def construct(ctx: Context, self: Instance, /, *args: Value, hidden: Value = None, **options: Value) -> None:
        if hidden is not None:  # It comes from a `**kwargs` whose keys are not known.
            options = {
                name: ctx.unknown("this argument is not known") for name in (*list(defaults)[len(args) :], "p")
            } | options
        given = defaults | dict(zip(defaults, args, strict=False)) | options
        chance = given.get("p", p if len(args) <= len(defaults) else ctx.number())
        ctx.set(self, **{name: given[name] for name in defaults})
        ctx.set(self, p=1 if given.get("always_apply") is True else chance)

    for name in names:
        specs.declare_class(name)
    specs.rule(*[f"{name}.__init__" for name in names])(construct)
    specs.rule(*[f"{name}.__call__" for name in names])(call)


def _transform(names: list[str], change: _Change, p: float = 1, **defaults: Value) -> None:
    def call(ctx: Context, self: Instance, /, **data: Value) -> Value:
        def changed(key: str, value: Value) -> Value:
            if key in ("image", "mask") and value is not None:
                return change(ctx, self, _array(ctx, value), key == "mask")
            is_kept = isinstance(value, int | float | str | None)
            return value if is_kept else ctx.unknown("it is not known what the transform makes of this")

        return _chance(ctx, self, data, {key: changed(key, value) for key, value in data.items()})

    _declare(names, call, p, **defaults)


def _geometric(
    names: str, sides: Callable[[Context, Instance, Size, Size], _Sides], p: float = 1, **defaults: Value
) -> None:
    def change(ctx: Context, self: Instance, x: Tensor, is_mask: bool) -> Tensor:
        (height, width), rest = ctx.leading(x, 2)
        return x.with_shape(*sides(ctx, self, height, width), *rest)

    _transform(under(_A, names), change, p, **defaults)


def _given(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    return ctx.get(self, "height", Size), ctx.get(self, "width", Size)


def _cropped(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    sides = _given(ctx, self, height, width)
    is_padded = ctx.get(self, "pad_if_needed") is not False
    if not is_padded and ctx.decide(all_of([le(sides[0], height), le(sides[1], width)])) is False:
        ctx.fail("size-mismatch", "{op} cannot cut {} by {} out of an image of {} by {}", *sides, height, width)
    return sides


def _sized(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    """Older releases take the height and the width one by one."""
    size, second = ctx.get(self, "size"), ctx.get(self, "scale")
    if size is None:
        return _given(ctx, self, height, width)
    sizes = ctx.convert((size, second) if isinstance(size, Size) else size, tuple[Size, ...])
    return (sizes[0], sizes[1]) if len(sizes) == 2 else ctx.give_up("the size is not understood")


def _boxed(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    left, top, right, bottom = (ctx.get(self, name, Size) for name in ("x_min", "y_min", "x_max", "y_max"))
    is_inside = ctx.decide(all_of([le(bottom, height), le(right, width)]))
    return (bottom - top, right - left) if is_inside else any_sides(ctx, "the box may reach beyond the image")


def _padded(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    def side(size: Size, name: str) -> Size:
        least: Size | None = ctx.get(self, f"min_{name}", Size | None)
        step: Size | None = ctx.get(self, f"pad_{name}_divisor", Size | None)
        if least is not None:
            return ctx.maximum(size, least)
        return (size + step - 1) // step * step if step else ctx.give_up("the padding is not understood")

    return side(height, "height"), side(width, "width")


def _scaled(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
    target, is_longest = ctx.get(self, "max_size"), ".Longest" in ctx.name
    if isinstance(target, int) and isinstance(height, int) and isinstance(width, int) and height and width:
        scale = target / (max if is_longest else min)(height, width)
        return max(1, round(height * scale)), max(1, round(width * scale))
    sides = any_sides(ctx, "the image keeps its proportions")
    if not isinstance(target, int):
        return sides
    # The bounds let a later `PadIfNeeded` give a known size.
    bounded = ctx.minimum if is_longest else ctx.maximum
    return bounded(sides[0], target), bounded(sides[1], target)


def _kept_unless(*options: str) -> Callable[[Context, Instance, Size, Size], _Sides]:
    def sides(ctx: Context, self: Instance, height: Size, width: Size) -> _Sides:
        is_kept = all(ctx.get(self, name) is (name == "keep_size") for name in options)
        return (height, width) if is_kept else any_sides(ctx, _RANDOM)

    return sides


def _to_floats(ctx: Context, self: Instance, x: Tensor, is_mask: bool) -> Tensor:
    return x if is_mask else x.replace(dtype=FLOAT32 if x.dtype is None or x.dtype.name != "float64" else None)


def _to_tensor(ctx: Context, self: Instance, x: Tensor, is_mask: bool) -> Tensor:
    is_moved = not is_mask or (ctx.get(self, "transpose_mask", bool) and len(ctx.dims(x)) == 3)
    return Tensor(tuple(array_raster(ctx, x)) if is_moved else x.shape, x.dtype, CPU)


_transform(under(_A, _KEEPERS), lambda ctx, self, x, is_mask: x)
_transform(under(_A, "Normalize ToFloat"), _to_floats, mean=None, std=None, max_pixel_value=None)
_transform([_TO_TENSOR], _to_tensor, transpose_mask=False)
_geometric("Resize RandomSizedBBoxSafeCrop CropNonEmptyMaskIfExists", _given, height=None, width=None)
_geometric("RandomCrop CenterCrop", _cropped, height=None, width=None, pad_if_needed=False)
_geometric("RandomResizedCrop", _sized, size=None, scale=None, height=None, width=None)
_geometric("Crop", _boxed, x_min=0, y_min=0, x_max=1024, y_max=1024)
_geometric("PadIfNeeded", _padded, min_height=1024, min_width=1024, pad_height_divisor=None, pad_width_divisor=None)
_geometric("LongestMaxSize SmallestMaxSize", _scaled, max_size=None)
_geometric("Transpose", lambda ctx, self, height, width: (width, height), 0.5)
_geometric("RandomRotate90 D4", lambda ctx, self, height, width: turned(ctx, height, width, _RANDOM))
_geometric("RandomScale", lambda ctx, self, height, width: any_sides(ctx, _RANDOM))
_geometric(
    "Rotate",
    _kept_unless("crop_border"),
    limit=None,
    interpolation=1,
    border_mode=0,
    rotate_method=None,
    crop_border=False,
)
_geometric("Perspective", _kept_unless("keep_size", "fit_output"), scale=None, keep_size=True, fit_output=False)
_geometric(
    "Affine",
    _kept_unless("fit_output"),
    0.5,
    **dict.fromkeys(
        ["scale", "translate_percent", "translate_px", "rotate", "shear", "interpolation", "mask_interpolation"]
    ),
    fit_output=False,
)


def _steps(ctx: Context, self: Instance) -> tuple[Value, ...]:
    steps = ctx.items(ctx.get(self, "transforms"))
    return ctx.give_up("the transforms are not known") if Many in map(type, steps) else steps


def _applied(ctx: Context, step: Value, data: dict[str, Value]) -> dict[str, Value]:
    """A transform that is not known may give anything under each name."""
    result = ctx.call(step, **data)
    if isinstance(result, DictValue):
        return {key: result.cells.get(key) for key in data}
    return {key: ctx.unknown("a transform is not known") for key in data}


def compose(ctx: Context, self: Instance, /, **data: Value) -> Value:
    result = data
    for step in _steps(ctx, self):
        result = _applied(ctx, step, result)
    return _chance(ctx, self, data, result)


def one_of(ctx: Context, self: Instance, /, **data: Value) -> Value:
    """The step that is drawn is always applied. Each result here also covers its being left out, which does no harm."""
    results = [_applied(ctx, step, data) for step in _steps(ctx, self)]
    return _chance(ctx, self, data, _either(ctx, results or [data]))


_declare(
    under(_A, "Compose"), compose, 1, transforms=(), bbox_params=None, keypoint_params=None, additional_targets=None
)
_declare(under(_A, "Sequential"), compose, 0.5, transforms=())
_declare(under(_A, "OneOf"), one_of, 0.5, transforms=())
