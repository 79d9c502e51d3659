"""`torchvision.datasets`. A sample is an image and its target, each after its transform."""

from operator_specs.common.constructors import keeping
from operator_specs.common.dtypes import CPU, INT64, UINT8
from operator_specs.common.labels import class_label
from operator_specs.common.names import under
from operator_specs.common.pictures import BANDS, FROM_FILE, Raster, any_raster, any_sides, in_mode, new_picture
from operator_specs.torch_ops.datasets import DATASET, length_of
from operator_specs.torchvision_ops.catalog import CELEBA_TARGETS, COLLECTIONS, EMNIST_CLASSES, Collection
from shape_engine.rules import (
    ARRAY,
    Context,
    External,
    Instance,
    ListValue,
    Many,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    alternatives,
)

specs = Registry()

_DATASETS = "torchvision.datasets"
_BASE, _FAKE, _LOADER = under(_DATASETS, "VisionDataset FakeData default_loader")
_FOLDERS = ("ImageFolder", "DatasetFolder", "ImageNet")
_DIGITS = ("MNIST", "FashionMNIST", "KMNIST", "EMNIST")
_NUMBERED = {"target_type": "category", "target_types": "category", "compat": True}
"""With any other value for one of these parameters, a target is not the number of a class."""
_STORED = [name for name, facts in COLLECTIONS.items() if facts.layout]

specs.declare_class(_BASE, DATASET)
specs.rule(f"{_BASE}.__init__")(keeping(dict.fromkeys(("root", "transforms", "transform", "target_transform"))))
for _name in (*COLLECTIONS, "FakeData"):
    specs.declare_class(f"{_DATASETS}.{_name}", _BASE)
for _module in under(_DATASETS, "mnist cifar svhn stl10 celeba folder vision imagenet voc coco"):
    specs.alias(_module, _DATASETS)


def _members(names: list[str] | tuple[str, ...], member: str) -> list[str]:
    return [f"{_DATASETS}.{name}.{member}" for name in names]


def _older(member: str) -> list[str]:
    """The names that older tutorials use."""
    return [name for split in ("train", "test") for name in _members(_DIGITS, f"{split}_{member}")]


def _kind(ctx: Context) -> str:
    return ctx.name.split(".")[-2]


def _constant(value: Value) -> Value:
    return value if isinstance(value, str | bool | None) else Opaque


def _class_count(ctx: Context, name: str, arguments: dict[str, Value]) -> Size:
    count = EMNIST_CLASSES.get(_constant(arguments["split"])) if name == "EMNIST" else COLLECTIONS[name].classes
    origin = name
    if name in _FOLDERS[:2]:
        count = sum(entry.endswith("/") for entry in ctx.list_folder(arguments["root"]) or ())
        origin = f"the folders in `{ctx.path_text(arguments['root'])}`"
    return ctx.sourced(count, origin, "class") if count else ctx.fresh("it depends on the data", name="num_classes")


def _raster(ctx: Context, name: str, facts: Collection) -> Raster | None:
    """None if the images differ."""
    if facts.mode is None or facts.sides is None:
        return None
    sizes = zip((BANDS[facts.mode], *facts.sides), ("channel", "row", "column"), strict=True)
    return Raster(*(ctx.sourced(size, name, unit) for size, unit in sizes))


def _text(ctx: Context) -> Opaque:
    name = ctx.unknown("this name depends on the data")
    name.type = "str"
    return name


@specs.rule(*_members(list(COLLECTIONS), "__init__"))
def collection(ctx: Context, self: Instance, /, *args: Value, hidden: Value = None, **options: Value) -> None:
    """No caller names `hidden`, so it gets a value only from a `**kwargs` whose keys are not known."""
    name = _kind(ctx)
    facts = COLLECTIONS[name]
    defaults = {"root": None, **facts.parameters}
    if Many in map(type, args):
        ctx.give_up("the arguments are not known")
    if hidden is not None:
        defaults = {key: ctx.unknown("the keyword arguments are not known") for key in defaults}
    arguments = defaults | dict(zip(defaults, args, strict=False)) | options
    ctx.set(self, **{key: arguments[key] for key in defaults if key != "classes"})
    first = next(iter(facts.parameters))
    length = facts.lengths.get(None if first == "transform" else _constant(arguments[first]))
    count = _class_count(ctx, name, arguments)
    is_whole = length is not None and arguments.get("folds") is None
    total = (
        ctx.sourced(length, name, "sample") if length and is_whole else ctx.fresh("the number of samples is not known")
    )
    ctx.set(self, _length=total, _class_count=count, _raster=_raster(ctx, name, facts), _is_edited=False)
    ctx.set(
        self,
        classes=ListValue([Many((_text(ctx),), count)]),
        _has_all_classes=is_whole or name in (*_FOLDERS, "EMNIST"),
    )
    ctx.set(self, _channels=None if facts.mode is None else ctx.sourced(BANDS[facts.mode], name, "channel"))
    if name in _FOLDERS:
        ctx.set(self, loader=arguments.get("loader") or External(_LOADER))


@specs.rule(*_members(_STORED, "data"), *_older("data"), is_property=True)
def stored_images(ctx: Context, self: Instance) -> Tensor:
    kind, *axes = list(COLLECTIONS[_kind(ctx)].layout or "")
    sizes = dict(zip("NCHW", (ctx.get(self, "_length"), *ctx.get(self, "_raster")), strict=True))
    shape = tuple(sizes[axis] for axis in axes)
    return Tensor(shape, UINT8, CPU) if kind == "T" else Tensor(shape, UINT8, kind=ARRAY)


def _note_edit(ctx: Context, self: Instance) -> None:
    """Code that reads the labels may go on to change them, or to pick some classes."""
    if self.cells.get("_is_edited") is not True:
        ctx.set(self, _is_edited=True)


@specs.rule(*_members(list(COLLECTIONS), "targets"), *_members(_STORED, "labels"), *_older("labels"), is_property=True)
def stored_targets(ctx: Context, self: Instance) -> Value:
    name, length = _kind(ctx), ctx.get(self, "_length", Size)
    _note_edit(ctx, self)
    if name in _DIGITS:
        return Tensor((length,), INT64, CPU)
    if ctx.name.endswith("labels"):
        return Tensor((length,), kind=ARRAY)
    if name in (*_FOLDERS, "CIFAR10", "CIFAR100", "USPS"):
        return [Many((_label(ctx, self),), length)]
    ctx.give_up("the targets of this data set are not known")


@specs.rule(*_members(_FOLDERS, "samples"), *_members(_FOLDERS, "imgs"), is_property=True)
def stored_files(ctx: Context, self: Instance) -> Value:
    _note_edit(ctx, self)
    return [Many(((_text(ctx), _label(ctx, self)),), ctx.get(self, "_length", Size))]


@specs.rule(_LOADER, f"{_DATASETS}.pil_loader")
def load_picture(ctx: Context, path: Value) -> Instance:
    return in_mode(ctx, "RGB", *any_sides(ctx, FROM_FILE))


@specs.rule(*_members([*COLLECTIONS, "FakeData"], "__len__"))
def length(ctx: Context, self: Instance) -> Value:
    replaced = next((name for name in ("data", "samples") if name in self.cells), None)
    return ctx.get(self, "_length") if replaced is None else length_of(ctx, ctx.get(self, replaced))


def _label(ctx: Context, self: Instance) -> Value:
    is_intact = ctx.get(self, "_is_edited") is False and self.cells.keys().isdisjoint(("targets", "labels", "samples"))
    is_intact &= isinstance(self.cls, External) and ctx.get(self, "_has_all_classes") is True
    return class_label(ctx, ctx.get(self, "_class_count", Size) if is_intact else ctx.fresh("some classes may be left"))


def _picture(ctx: Context, self: Instance, name: str) -> Value:
    facts, raster = COLLECTIONS[name], ctx.get(self, "_raster")
    if name in _FOLDERS and (loader := ctx.get(self, "loader")) != External(_LOADER):
        return ctx.call(loader, ctx.unknown("this path depends on the data"))
    if "data" in self.cells and facts.layout:
        shapes = [x.shape[1:] if isinstance(x, Tensor) else None for x in alternatives(ctx.get(self, "data"))]
        sizes = dict(zip("CHW", raster, strict=True))
        if any(shape is None or shape != tuple(sizes[axis] for axis in facts.layout[2:]) for shape in shapes):
            raster = None
    if raster is not None:
        return new_picture(ctx, Raster(*raster), facts.mode)
    lost = any_raster(ctx)
    return new_picture(ctx, lost._replace(channels=ctx.get(self, "_channels") or lost.channels), facts.mode)


def _target(ctx: Context, self: Instance, name: str, picture: Value) -> Value:
    if name == "CelebA" and (shape := CELEBA_TARGETS.get(_constant(ctx.get(self, "target_type")))) is not None:
        return Tensor(shape, INT64, CPU)
    if name == "VOCSegmentation":
        return in_mode(ctx, "P", ctx.get(picture, "height", Size), ctx.get(picture, "width", Size))
    is_numbered = all(self.cells.get(key, usual) == usual for key, usual in _NUMBERED.items())
    return _label(ctx, self) if is_numbered and "Coco" not in name else ctx.unknown("this target is not known")


def _transformed(ctx: Context, self: Instance, picture: Value, target: Value) -> Value:
    if self.cells.get("transforms") is not None:
        return ctx.call(ctx.get(self, "transforms"), picture, target)
    functions = (ctx.get(self, "transform"), ctx.get(self, "target_transform"))
    pairs = zip(functions, (picture, target), strict=True)
    return tuple(value if function is None else ctx.call(function, value) for function, value in pairs)


@specs.rule(*_members(list(COLLECTIONS), "__getitem__"))
def sample(ctx: Context, self: Instance, index: Value) -> Value:
    picture = _picture(ctx, self, name := _kind(ctx))
    return _transformed(ctx, self, picture, _target(ctx, self, name, picture))


@specs.rule(f"{_FAKE}.__init__")
def fake_data(
    ctx: Context,
    self: Instance,
    size: Size = 1000,
    image_size: tuple[Size, ...] = (3, 224, 224),
    num_classes: Size = 10,
    transform: Value = None,
    target_transform: Value = None,
    random_offset: Value = 0,
) -> None:
    ctx.set(self, _length=size, image_size=image_size, num_classes=num_classes)
    ctx.set(self, transform=transform, target_transform=target_transform)


@specs.rule(f"{_FAKE}.__getitem__")
def fake_sample(ctx: Context, self: Instance, index: Value) -> Value:
    noise = Tensor(ctx.get(self, "image_size", tuple[Size, ...]), UINT8, CPU)
    picture = ctx.call("torchvision.transforms.functional.to_pil_image", noise)
    if ctx.get(self, "target_transform") is not None:
        return _transformed(ctx, self, picture, Tensor((), INT64, CPU))
    return _transformed(ctx, self, picture, class_label(ctx, ctx.get(self, "num_classes", Size)))
