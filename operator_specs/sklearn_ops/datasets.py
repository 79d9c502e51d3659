"""The bundled, the downloadable and the generated data sets."""

from typing import NamedTuple

from operator_specs.common.dtypes import FLOAT32, FLOAT64, INT32, INT64
from operator_specs.common.marks import Labels, marked
from operator_specs.common.names import under, words
from operator_specs.numpy_ops.arrays import array, as_array, is_number
from shape_engine.rules import Context, DType, Instance, ListValue, Many, Registry, Size, Tensor, Value

specs = Registry()
_PACKAGE, _BUNCH = "sklearn.datasets", "sklearn.utils.Bunch"
_ROWS_PER_CLASS = 5
"""With fewer, the noise in generated labels may wipe out a class."""
specs.declare_class(_BUNCH)


class Facts(NamedTuple):
    rows: int
    features: int
    classes: int | None = None
    target: DType = FLOAT64
    data: DType = FLOAT64
    image: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()


_KNOWN = {
    "load_iris": Facts(150, 4, 3, INT64),
    "load_wine": Facts(178, 13, 3, INT64),
    "load_breast_cancer": Facts(569, 30, 2, INT64),
    "load_digits": Facts(1797, 64, 10, INT64, image=(8, 8)),
    "load_diabetes": Facts(442, 10),
    "load_linnerud": Facts(20, 3, outputs=(3,)),
    "load_boston": Facts(506, 13),
    "fetch_california_housing": Facts(20640, 8),
    "fetch_covtype": Facts(581012, 54, target=INT32),
    "fetch_olivetti_faces": Facts(400, 4096, 40, INT64, FLOAT32, image=(64, 64)),
}
_NUCLEI = [
    *words("radius texture perimeter area smoothness compactness concavity"),
    *("concave points", "symmetry", "fractal dimension"),
]
_FEATURES = {
    "load_iris": [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")],
    "load_wine": words(
        "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols "
        "proanthocyanins color_intensity hue od280/od315_of_diluted_wines proline"
    ),
    "load_breast_cancer": [form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _NUCLEI],
    "load_digits": [f"pixel_{row}_{column}" for row in range(8) for column in range(8)],
    "load_diabetes": words("age sex bmi bp s1 s2 s3 s4 s5 s6"),
    "fetch_california_housing": words("MedInc HouseAge AveRooms AveBedrms Population AveOccup Latitude Longitude"),
}


def _labels(rows: Size, classes: Value, is_sorted: bool = False, dtype: DType = INT64) -> Tensor:
    if not isinstance(classes, int):
        return array((rows,), dtype)
    is_each_there = isinstance(rows, int) and rows >= _ROWS_PER_CLASS * classes
    return marked(array((rows,), dtype), Labels(int(classes), is_sorted, int(classes) if is_each_there else None))


@specs.rule(*[f"{_PACKAGE}.{name}" for name in _KNOWN])
def load(
    ctx: Context, *, return_X_y: bool = False, as_frame: bool = False, n_class: Value = None, **options: Value
) -> Value:
    name = ctx.name.rpartition(".")[2]
    facts = _KNOWN[name]
    is_whole = n_class in (None, facts.classes)
    rows = ctx.sourced(facts.rows, name, unit="row") if is_whole else ctx.fresh("only some classes are loaded")
    features = ctx.sourced(facts.features, name, unit="feature")
    classes = facts.classes if is_whole else n_class
    data: Value = array((rows, features), facts.data)
    target: Value = _labels(rows, classes, True, facts.target).replace(shape=(rows, *facts.outputs))
    unnamed = Many((ctx.unknown("the name of this feature is not known"),), features)
    names: list[Value] = [*_FEATURES.get(name, [unnamed])]
    bunch = ctx.new(_BUNCH, feature_names=ListValue(names))
    if as_frame:
        data = ctx.call("pandas.DataFrame", data, columns=names)
        target = ctx.call(f"pandas.{'DataFrame' if facts.outputs else 'Series'}", target)
    if as_frame and not facts.outputs and name in _FEATURES:
        column = "MedHouseVal" if name == "fetch_california_housing" else "target"
        ctx.set(bunch, frame=ctx.call_method(data, "assign", **{column: target}))
    if return_X_y:
        return data, target
    ctx.set(bunch, data=data, target=target)
    if facts.classes and is_whole:
        ctx.set(bunch, target_names=array((facts.classes,), None))
    if facts.image:
        ctx.set(bunch, images=array((rows, *facts.image), facts.data))
    return bunch


@specs.rule(f"{_BUNCH}.__getitem__")
def bunch_item(ctx: Context, self: Instance, key: str) -> Value:
    return ctx.get(self, key)


@specs.rule(f"{_PACKAGE}.make_classification")
def make_classification(
    ctx: Context,
    n_samples: Size = 100,
    n_features: Size = 20,
    *,
    n_classes: Value = 2,
    shuffle: Value = True,
    return_X_y: bool = True,
    **options: Value,
) -> Value:
    data, target = array((n_samples, n_features), FLOAT64), _labels(n_samples, n_classes, shuffle is not True)
    return (data, target) if return_X_y else ctx.new(_BUNCH, X=data, y=target)


@specs.rule(f"{_PACKAGE}.make_regression")
def make_regression(
    ctx: Context,
    n_samples: Size = 100,
    n_features: Size = 100,
    *,
    n_targets: Size = 1,
    coef: bool = False,
    **options: Value,
) -> Value:
    def squeezed(rows: Size) -> Value:
        return ctx.call("numpy.squeeze", array((rows, n_targets), FLOAT64))

    return array((n_samples, n_features), FLOAT64), squeezed(n_samples), *([squeezed(n_features)] if coef else [])


def _total(ctx: Context, n_samples: Value) -> Size:
    """A sequence gives the samples of each class."""
    is_listed = isinstance(n_samples, tuple | ListValue)
    total: Size = sum(ctx.convert(n_samples if is_listed else (n_samples,), tuple[Size, ...]))
    return total


@specs.rule(*under(_PACKAGE, "make_moons make_circles"))
def make_two_shapes(ctx: Context, n_samples: Value = 100, *, shuffle: Value = True, **options: Value) -> Value:
    rows = _total(ctx, n_samples)
    features = ctx.sourced(2, ctx.name.rpartition(".")[2], unit="feature")
    return array((rows, features), FLOAT64), _labels(rows, 2, shuffle is not True)


@specs.rule(f"{_PACKAGE}.make_blobs")
def make_blobs(
    ctx: Context,
    n_samples: Value = 100,
    n_features: Size = 2,
    *,
    centers: Value = None,
    shuffle: Value = True,
    return_centers: bool = False,
    **options: Value,
) -> Value:
    if centers is None:
        centers = len(ctx.items(n_samples)) if isinstance(n_samples, tuple | ListValue) else 3
    elif not is_number(centers):
        centers, n_features = ctx.dims(as_array(ctx, centers), 2)
    rows = _total(ctx, n_samples)
    result = array((rows, n_features), FLOAT64), _labels(rows, centers, shuffle is not True)
    return (*result, array((ctx.convert(centers, Size), n_features), FLOAT64)) if return_centers else result


@specs.rule(f"{_PACKAGE}.make_gaussian_quantiles")
def make_gaussian_quantiles(
    ctx: Context, *, n_samples: Size = 100, n_features: Size = 2, n_classes: Value = 3, **options: Value
) -> Value:
    if options.get("mean") is not None:
        n_features = ctx.size(as_array(ctx, options["mean"]), 0)
    return array((n_samples, n_features), FLOAT64), _labels(n_samples, n_classes, True)


@specs.rule(f"{_PACKAGE}.make_multilabel_classification")
def make_multilabel_classification(
    ctx: Context, n_samples: Size = 100, n_features: Size = 20, *, n_classes: Size = 5, **options: Value
) -> Value:
    if not options.keys() <= {"n_labels", "length", "allow_unlabeled", "random_state"}:
        ctx.give_up("these options are not followed")
    return array((n_samples, n_features), FLOAT64), array((n_samples, n_classes), INT64)


@specs.rule(*under(_PACKAGE, "make_swiss_roll make_s_curve"))
def make_manifold(ctx: Context, n_samples: Size = 100, **options: Value) -> Value:
    return array((n_samples, 3), FLOAT64), array((n_samples,), FLOAT64)


@specs.rule(*under(_PACKAGE, "make_friedman1 make_friedman2 make_friedman3"))
def make_friedman(ctx: Context, n_samples: Size = 100, n_features: Size = 10, **options: Value) -> Value:
    return array((n_samples, n_features if ctx.name.endswith("1") else 4), FLOAT64), array((n_samples,), FLOAT64)
