"""Scalers, encoders and other objects that are fitted to data and then transform it."""

from operator_specs.common.dtypes import FLOAT32, FLOAT64, INT64, is_floating
from operator_specs.common.labels import distinct_count, encoded
from operator_specs.common.marks import Labels, Mark, find_mark, marked
from operator_specs.common.names import under
from operator_specs.numpy_ops.arrays import array, as_array, read_dtype
from shape_engine.rules import Context, DType, Instance, Registry, Size, Tensor, Value

specs = Registry()
_PACKAGE, _BASE = "sklearn.preprocessing", "sklearn.base._Transformer"
_SCALERS = under(_PACKAGE, "StandardScaler MinMaxScaler MaxAbsScaler RobustScaler Normalizer QuantileTransformer")
_SCALERS += under(_PACKAGE, "PowerTransformer")
_ORDINAL, _ONE_HOT, _LABELS = under(_PACKAGE, "OrdinalEncoder OneHotEncoder LabelEncoder")
_PROJECTIONS = under("sklearn.decomposition", "PCA TruncatedSVD")
_IMPUTER = "sklearn.impute.SimpleImputer"
_SPARSE = "sklearn.utils._SparseMatrix"
_CATEGORIES = "the number of categories depends on data"

specs.declare_class(_BASE)
specs.declare_class(_SPARSE)
for _name in (*_SCALERS, _ORDINAL, _ONE_HOT, _LABELS, *_PROJECTIONS, _IMPUTER):
    specs.declare_class(_name, _BASE)


def _matrix(ctx: Context, data: Value) -> Tensor:
    x = as_array(ctx, data)
    if ctx.rank(x) not in (None, 2):
        advice = ". For a single feature, use reshape(-1, 1)" if len(x.shape) == 1 else ""
        ctx.fail("rank-mismatch", "{op} expects rows and columns but gets {}" + advice, x.shape)
    return x.replace(shape=ctx.dims(x, 2))


def _floats(data: Value, x: Tensor) -> DType | None:
    """What a tensor becomes depends on the release."""
    if isinstance(data, Tensor) and data.kind != x.kind:
        return None
    if x.dtype is None:
        return FLOAT64 if Mark.WIDE in x.marks else None
    return x.dtype if x.dtype in (FLOAT32, FLOAT64) else None if is_floating(x.dtype) else FLOAT64


@specs.rule(f"{_BASE}.__init__")
def build(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    ctx.set(self, **options)


@specs.rule(*[f"{name}.__init__" for name in _PROJECTIONS])
def build_projection(ctx: Context, self: Instance, n_components: Value = None, **options: Value) -> None:
    ctx.set(self, n_components=n_components, **options)


def _option(self: Instance, name: str, default: Value = None) -> Value:
    return self.cells.get(name, default)


def _width(ctx: Context, self: Instance, x: Tensor) -> Size:
    """How many columns it gives for data like this."""
    columns = ctx.size(x, 1)
    if ctx.is_instance(self, _ONE_HOT):
        labels = find_mark(x, Labels)
        is_plain = not self.cells.keys() & {"categories", "drop", "min_frequency", "max_categories"}
        return labels.distinct if labels and labels.distinct and columns == 1 and is_plain else ctx.fresh(_CATEGORIES)
    if ctx.is_instance(self, _IMPUTER):
        keeps_all = _option(self, "keep_empty_features") is True and "add_indicator" not in self.cells
        return columns if keeps_all else ctx.fresh("a column that holds no value is dropped")
    if any(ctx.is_instance(self, name) for name in _PROJECTIONS):
        wanted = _option(self, "n_components")
        return wanted if isinstance(wanted, int) else ctx.fresh("the number of components depends on data")
    return columns


@specs.rule(*under(_BASE, "fit partial_fit"))
def fit(ctx: Context, self: Instance, X: Value, y: Value = None, **options: Value) -> Instance:
    x = _matrix(ctx, X)
    ctx.set(self, n_features_in_=ctx.size(x, 1), _width=_width(ctx, self, x), _fitted=_floats(X, x))
    return self


def _checked(ctx: Context, self: Instance, x: Tensor, expected: str, result: str) -> tuple[Size, Size]:
    if not ctx.has(self, expected):
        ctx.give_up("it is not known what this was fitted to")
    text = "{op} was fitted to {expected} columns but gets {actual}"
    ctx.require_equal(ctx.size(x, 1), ctx.get(self, expected, Size), "size-mismatch", text)
    return ctx.size(x, 0), ctx.get(self, result, Size)


@specs.rule(f"{_BASE}.transform")
def transform(ctx: Context, self: Instance, X: Value, **options: Value) -> Value:
    x = _matrix(ctx, X)
    shape = _checked(ctx, self, x, "n_features_in_", "_width")
    if _option(self, "_output") is not None or ctx.setting("sklearn output") is not None:
        ctx.give_up("the kind of the output was changed")
    if ctx.is_instance(self, _ONE_HOT) or ctx.is_instance(self, _ORDINAL):
        dense = array(shape, read_dtype(_option(self, "dtype"), FLOAT64))
        is_sparse = ctx.is_instance(self, _ONE_HOT) and _option(self, "sparse_output", _option(self, "sparse", True))
        return ctx.new(_SPARSE, shape=shape, _dense=dense) if ctx.convert(is_sparse, bool) else dense
    dtype = _floats(X, x)
    is_certain = dtype == ctx.get(self, "_fitted") and not ctx.is_instance(self, _IMPUTER)
    return array(shape, dtype if is_certain else None)


@specs.rule(f"{_BASE}.fit_transform")
def fit_transform(ctx: Context, self: Instance, X: Value, y: Value = None, **options: Value) -> Value:
    return transform(ctx, fit(ctx, self, X), X)


@specs.rule(*[f"{name}.inverse_transform" for name in (*_SCALERS, *_PROJECTIONS)])
def inverse_transform(ctx: Context, self: Instance, X: Value, **options: Value) -> Tensor:
    x = _matrix(ctx, X)
    if ctx.is_instance(self, _SCALERS[0]) or ctx.is_instance(self, _SCALERS[1]):
        # These two do not count the columns, and broadcast what they know of each.
        if ctx.has(self, "_width"):
            ctx.require_broadcasts_to((ctx.get(self, "_width", Size),), x)
        return array(x.shape, _floats(X, x))
    return array((ctx.size(x, 0), ctx.get(self, "n_features_in_", Size)), None)


@specs.rule(f"{_BASE}.set_output")
def set_output(ctx: Context, self: Instance, *, transform: Value = None) -> Instance:
    ctx.set(self, _output=transform)
    return self


@specs.rule("sklearn.set_config")
def set_config(ctx: Context, *args: Value, transform_output: Value = None, **options: Value) -> None:
    ctx.change_setting("sklearn output", transform_output)


@specs.rule(f"{_SPARSE}.toarray")
def toarray(ctx: Context, self: Instance) -> Value:
    return ctx.get(self, "_dense")


@specs.rule(f"{_LABELS}.fit")
def fit_labels(ctx: Context, self: Instance, y: Value) -> Instance:
    x = as_array(ctx, y)
    ctx.set(self, classes_=array((distinct_count(ctx, x),), x.dtype))
    return self


@specs.rule(*under(_LABELS, "transform fit_transform inverse_transform"))
def encode_labels(ctx: Context, self: Instance, y: Value) -> Tensor:
    x = as_array(ctx, y)
    result = array(ctx.leading(x, 1)[0], None if "inverse" in ctx.name else INT64)
    if ctx.name.endswith("fit_transform"):
        fit_labels(ctx, self, x)
        return marked(result, encoded(find_mark(x, Labels)))
    return result


@specs.rule(*under(_PACKAGE, "scale minmax_scale maxabs_scale robust_scale normalize"))
def scale(ctx: Context, X: Value, *args: Value, **options: Value) -> Tensor:
    if "return_norm" in options:
        ctx.give_up("the norms are not followed")
    x = as_array(ctx, X)
    return array(x.shape, _floats(X, x))
