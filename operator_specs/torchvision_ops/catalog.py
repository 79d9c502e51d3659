"""The published facts of the standard data sets."""

from typing import NamedTuple

from shape_engine.rules import Value


class Collection(NamedTuple):
    parameters: dict[str, Value]
    """Those of the constructor after `root`, in order, with their defaults."""
    mode: str | None
    sides: tuple[int, int] | None
    """The height and the width, if every image has the same."""
    classes: int | None
    lengths: dict[Value, int]
    """By the value of the first parameter, which picks the split."""
    layout: str | None = None
    """The axes of the attribute `data`: `T` for a tensor, or `A` for an array, then `N`, `C`, `H` and `W`."""


def _parameters(*after: str, **first: Value) -> dict[str, Value]:
    return first | dict.fromkeys(after or ("transform", "target_transform"))


_TRAIN, _SPLIT, _NONE = _parameters(train=True), _parameters(split="train"), _parameters()
_DIGITS = Collection(_TRAIN, "L", (28, 28), 10, {True: 60_000, False: 10_000}, "TNHW")
_TINY = Collection(_TRAIN, "RGB", (32, 32), 10, {True: 50_000, False: 10_000}, "ANHWC")


def _photos(classes: int | None, parameters: dict[str, Value] = _SPLIT, **lengths: int) -> Collection:
    return Collection(parameters, "RGB", None, classes, dict(lengths.items()))


COLLECTIONS = {
    "MNIST": _DIGITS,
    "FashionMNIST": _DIGITS,
    "KMNIST": _DIGITS,
    "EMNIST": _DIGITS._replace(parameters=_parameters(split=None, train=True), classes=None, lengths={}),
    "QMNIST": _DIGITS._replace(parameters=_parameters(what=None, compat=True, train=True), lengths={}),
    "USPS": Collection(_TRAIN, "L", (16, 16), 10, {True: 7_291, False: 2_007}, "ANHW"),
    "SEMEION": Collection(_NONE, "L", (16, 16), 10, {None: 1_593}, "ANHW"),
    "CIFAR10": _TINY,
    "CIFAR100": _TINY._replace(classes=100),
    "SVHN": Collection(_SPLIT, "RGB", (32, 32), 10, {"train": 73_257, "test": 26_032, "extra": 531_131}, "ANCHW"),
    "STL10": Collection(
        _parameters(split="train", folds=None), "RGB", (96, 96), 10, {"train": 5_000, "test": 8_000}, "ANCHW"
    ),
    "CelebA": Collection(
        _parameters(split="train", target_type="attr"),
        "RGB",
        (218, 178),
        None,
        {"train": 162_770, "valid": 19_867, "test": 19_962, "all": 202_599},
    ),
    "EuroSAT": Collection(_NONE, "RGB", (64, 64), 10, {None: 27_000}),
    "PCAM": Collection(_SPLIT, "RGB", (96, 96), 2, {"train": 262_144, "val": 32_768, "test": 32_768}),
    "FER2013": Collection(_SPLIT, "L", (48, 48), 7, {}),
    "Omniglot": Collection(_parameters(background=True), "L", (105, 105), None, {True: 19_280, False: 13_180}),
    "ImageNet": _photos(None),
    "Imagenette": _photos(10, _parameters(split="train", size="full", download=False), train=9_469, val=3_925),
    "Food101": _photos(101, train=75_750, test=25_250),
    "Flowers102": _photos(102, train=1_020, val=1_020, test=6_149),
    "StanfordCars": _photos(196, train=8_144, test=8_041),
    "GTSRB": _photos(43),
    "Country211": _photos(211),
    "SUN397": _photos(397, _NONE),
    "DTD": _photos(47, _parameters(split="train", partition=1), train=1_880, val=1_880, test=1_880),
    "LSUN": _photos(None, _parameters(classes="train")),
    "FGVCAircraft": _photos(None, _parameters(split="trainval", annotation_level="variant")),
    "Places365": _photos(365, _parameters(split="train-standard", small=False, download=False)),
    "OxfordIIITPet": _photos(
        37, _parameters(split="trainval", target_types="category", transforms=None), trainval=3_680, test=3_669
    ),
    "Caltech101": _photos(101, _parameters(target_type="category"))._replace(mode=None),
    "Caltech256": _photos(257, _NONE)._replace(mode=None),
    "ImageFolder": _photos(None, _parameters("transform", "target_transform", "loader")),
    "DatasetFolder": _photos(None, _parameters(loader=None, extensions=None)),
    "VOCSegmentation": _photos(
        None, _parameters("transform", "target_transform", "transforms", year="2012", image_set="train", download=False)
    ),
    "CocoDetection": _photos(None, _parameters("transform", "target_transform", "transforms", annFile=None)),
    "CocoCaptions": _photos(None, _parameters("transform", "target_transform", "transforms", annFile=None)),
}
EMNIST_CLASSES: dict[Value, int] = {
    "byclass": 62,
    "bymerge": 47,
    "balanced": 47,
    "letters": 27,
    "digits": 10,
    "mnist": 10,
}
CELEBA_TARGETS: dict[Value, tuple[int, ...]] = {"attr": (40,), "identity": (), "bbox": (4,), "landmarks": (10,)}
