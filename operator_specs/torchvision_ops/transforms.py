"""The classes of transforms. Each keeps its arguments, and hands them to a function with each image."""

from collections.abc import Callable

from operator_specs.common.constructors import REQUIRED, keeping
from operator_specs.common.dtypes import FLOAT32
from operator_specs.common.names import under
from operator_specs.common.pictures import PICTURE, any_sides
from operator_specs.torchvision_ops import conversions, geometry
from operator_specs.torchvision_ops.images import Image, any_image, drawable, is_array, is_v2, measure, with_sides
from operator_specs.torchvision_ops.names import V1, V2, classes
from shape_engine.rules import (
    Choice,
    Context,
    DictValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    Record,
    Registry,
    Size,
    Tensor,
    Value,
)

specs = Registry()
specs.alias(f"{V1}.transforms", V1)
specs.alias(f"{V1}.autoaugment", V1)

_MODULE = "torch.nn.Module"
_BASE = f"{V2}.Transform"
_RANDOM = "it depends on a random choice"
_RECOLORINGS = """RandomHorizontalFlip RandomVerticalFlip ColorJitter RandomAffine RandomPerspective RandomGrayscale
    RandomErasing GaussianBlur RandomInvert RandomPosterize RandomSolarize RandomAdjustSharpness RandomAutocontrast
    RandomEqualize ElasticTransform AutoAugment RandAugment TrivialAugmentWide AugMix LinearTransformation"""
_PLAIN = under(V1, "Compose ToTensor PILToTensor ToPILImage Lambda RandomChoice RandomOrder")
"""These are no modules."""
_PASSED_OVER: dict[str, Callable[[Context, Value], bool]] = {
    "ToTensor": lambda ctx, x: isinstance(x, Tensor) and not is_array(x),
    "PILToTensor": lambda ctx, x: isinstance(x, Tensor),
    "ToPILImage": lambda ctx, x: isinstance(x, Instance),
    "ToImage": lambda ctx, x: False,
    **dict.fromkeys(("ToDtype", "ConvertImageDtype"), lambda ctx, x: isinstance(x, Instance) or is_array(x)),
}
"""What a transform of v2 returns as it is. For the others, that is an array."""

specs.declare_class(_BASE, _MODULE)
specs.rule(f"{_BASE}.__init__")(keeping({}))


def _not_built(ctx: Context, self: Instance, first: Instance) -> None:
    """`transform=ToTensor`, without its brackets, gets the image as an argument of the constructor."""
    if ctx.is_instance(first, PICTURE):
        ctx.fail("invalid-argument", "{op} passes an image to the class `{0}`: write `{0}()`", ctx.name.split(".")[-2])
    ctx.set(self, transforms=first, lambd=first)


def _declare(names: list[str], forward: Callable[..., Value], **defaults: Value) -> None:
    for name in names:
        base = None if name in _PLAIN else _BASE if name.startswith(V2) else _MODULE
        specs.declare_class(name, base, shown=[field for field in defaults if field == "size"])
    for constructor in (_not_built, keeping(defaults)):
        specs.rule(*[f"{name}.__init__" for name in names])(constructor)
    specs.rule(*[f"{name}.{'__call__' if name in _PLAIN else 'forward'}" for name in names])(forward)


def _each_image(ctx: Context, sample: Value, change: Callable[[Value], Value]) -> Value:
    """A transform of v2 takes any nest of values. Which of several tensors it changes depends on their classes."""
    is_passed_over = _PASSED_OVER.get(ctx.name.split(".")[-2], lambda ctx, x: is_array(x))
    met: list[Value] = []

    def visit(part: Value) -> Value:
        if isinstance(part, Choice):
            return visit(part.if_true if ctx.choose(part.test) else part.if_false)
        if isinstance(part, DictValue):
            return DictValue({key: visit(item) for key, item in part.cells.items()})
        if isinstance(part, Record):
            return part.with_items(tuple(map(visit, part)))
        if isinstance(part, tuple | ListValue):
            items = tuple(map(visit, ctx.items(part)))
            return items if isinstance(part, tuple) else ListValue(items)
        if isinstance(part, Many):
            ctx.give_up("the number of images is not known")
        is_picture = ctx.is_instance(part, PICTURE)
        is_unknown = isinstance(part, Opaque) and part.type in (None, "tensor")
        if not (is_picture or is_unknown or isinstance(part, Tensor)) or is_passed_over(ctx, part):
            return part
        met.append(part)
        is_first = len(met) == 1 and not (isinstance(part, Tensor) and part is not sample and len(part.shape) < 3)
        return change(part) if is_picture or is_first else ctx.unknown("a transform may change this, or pass over it")

    return visit(sample)


def _transform(names: list[str], function: Callable[..., Value], **defaults: Value) -> None:
    """`function` takes an image, and the arguments that `defaults` lists."""

    def forward(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
        def change(image: Value) -> Value:
            return function(ctx, image, *[ctx.get(self, name) for name in defaults])

        if not is_v2(ctx):
            return change(inputs[0]) if len(inputs) == 1 else ctx.give_up("a transform takes one image")
        return _each_image(ctx, inputs[0] if len(inputs) == 1 else inputs, change)

    _declare(names, forward, **defaults)


def _random_crop(ctx: Context, img: Value, size: Value, padding: Value, pad_if_needed: Value) -> Image:
    image = img if padding is None else geometry.pad(ctx, img, padding)
    return (geometry.inner_crop if pad_if_needed is False else geometry.center_crop)(ctx, image, size)


def _rotation(ctx: Context, img: Value, degrees: Value, interpolation: Value, expand: Value) -> Image:
    return geometry.rotate(ctx, img, degrees, interpolation, ctx.convert(expand, bool))


def _grayscale(ctx: Context, img: Value, channels: Value) -> Image:
    return conversions.grayscale(ctx, img, ctx.convert(channels, Size))


def _randomly_sized(ctx: Context, img: Value) -> Image:
    return with_sides(ctx, drawable(ctx, img), *any_sides(ctx, _RANDOM))


_transform(classes("ToTensor"), conversions.to_tensor)
_transform(classes("PILToTensor"), conversions.pil_to_tensor)
_transform(classes("", "ToImage"), conversions.to_image)
_transform(classes("ToPILImage"), conversions.to_pil_image, mode=None)
_transform(classes("ConvertImageDtype", "ToDtype"), conversions.to_dtype, dtype=FLOAT32)
_transform(classes("Normalize"), conversions.normalize, mean=REQUIRED, std=REQUIRED, inplace=False)
_transform(classes("Grayscale"), _grayscale, num_output_channels=1)
_transform(classes("", "RGB"), conversions.to_rgb)
_transform(
    classes(_RECOLORINGS, "GaussianNoise JPEG RandomPhotometricDistort RandomChannelPermutation"), conversions.recolored
)
_transform(classes("Resize"), geometry.resize, size=REQUIRED, interpolation=None, max_size=None)
_transform(classes("CenterCrop RandomResizedCrop"), geometry.center_crop, size=REQUIRED)
_transform(classes("RandomCrop"), _random_crop, size=REQUIRED, padding=None, pad_if_needed=False)
_transform(classes("FiveCrop"), geometry.five_crop, size=REQUIRED)
_transform(classes("TenCrop"), geometry.ten_crop, size=REQUIRED)
_transform(classes("Pad"), geometry.pad, padding=REQUIRED)
_transform(classes("RandomRotation"), _rotation, degrees=REQUIRED, interpolation=None, expand=False)
_transform(classes("", "RandomResize RandomShortestSize ScaleJitter RandomZoomOut RandomIoUCrop"), _randomly_sized)


def _sample(inputs: tuple[Value, ...]) -> Value:
    return inputs[0] if len(inputs) == 1 else inputs


def identity(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
    return _sample(inputs)


def compose(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
    steps = ctx.get(self, "transforms")
    if len(inputs) == 1:
        return ctx.chain(steps, inputs[0])
    for step in ctx.items(steps):
        if isinstance(step, Many):
            ctx.give_up("the transforms are not known")
        inputs = ctx.convert(ctx.call(step, *inputs), tuple[Value, ...])
    return inputs


def sometimes(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
    chance, before = ctx.get(self, "p"), _sample(inputs)
    if chance == 0:
        return before
    after = compose(ctx, self, *inputs)
    return after if chance == 1 else any_image(ctx, [before, after], _RANDOM)


def choice(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
    steps = ctx.items(ctx.get(self, "transforms"))
    if not steps or Many in map(type, steps):
        ctx.give_up("the transforms are not known")
    results = [ctx.call(step, *inputs) for step in steps]
    # In any order, the result is certain only if no step changes the sizes.
    return any_image(ctx, [_sample(inputs), *results] if ".RandomOrder." in ctx.name else results, _RANDOM)


def call_lambda(ctx: Context, self: Instance, img: Value) -> Value:
    if is_v2(ctx) and not isinstance(img, Tensor | Instance):
        ctx.give_up("the function is applied to each part of this")
    return ctx.call(ctx.get(self, "lambd"), img)


def mix(ctx: Context, self: Instance, /, *inputs: Value) -> Value:
    """The labels become shares of the classes."""
    batch = ctx.convert(_sample(inputs), tuple[Tensor, ...])
    images, labels = (
        batch if len(batch) == 2 else ctx.give_up("it is not known which part of the batch holds the labels")
    )
    if ctx.rank(labels) == 1:
        labels = Tensor((*labels.shape, ctx.get(self, "num_classes", Size)), FLOAT32, labels.device)
    return images.with_shape(*images.shape), labels.with_shape(*ctx.dims(labels))


_declare(classes("Compose"), compose, transforms=REQUIRED)
_declare(classes("RandomApply"), sometimes, transforms=REQUIRED, p=0.5)
_declare(classes("RandomChoice RandomOrder"), choice, transforms=REQUIRED)
_declare(classes("Lambda"), call_lambda, lambd=REQUIRED)
_declare(classes("", "Identity ToPureTensor"), identity)
_declare(classes("", "MixUp CutMix"), mix, alpha=1.0, num_classes=None)


@specs.rule(*[f"{name}.get_params" for name in classes("RandomCrop")], is_classmethod=True)
def crop_parameters(ctx: Context, cls: Value, img: Value, output_size: Value) -> Value:
    _, height, width = measure(ctx, geometry.inner_crop(ctx, img, output_size))
    return ctx.fresh(_RANDOM, low=0), ctx.fresh(_RANDOM, low=0), height, width
