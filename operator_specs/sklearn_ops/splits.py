"""Splitting and shuffling the rows of arrays, tensors, tables and lists."""

import math
from collections.abc import Sequence

from operator_specs.common.dtypes import FLOAT64, INT64
from operator_specs.common.marks import Labels, as_wide_as, find_mark, marked
from operator_specs.common.names import under
from operator_specs.numpy_ops.arrays import array
from shape_engine.rules import Context, Instance, ListValue, Many, Opaque, Registry, Size, Tensor, Value, exactly

specs = Registry()
_PACKAGE = "sklearn.model_selection"
_FOLDS = under(_PACKAGE, "KFold StratifiedKFold GroupKFold StratifiedGroupKFold TimeSeriesSplit ShuffleSplit")
_FOLDS.append(f"{_PACKAGE}.StratifiedShuffleSplit")
_DEFAULT_TEST_SHARE = 0.25
_SHARE = "the number of rows in this part of the data is not known"


def _rows(ctx: Context, arrays: Sequence[Value]) -> Size:
    known = [x for x in arrays if isinstance(x, Tensor | Instance | ListValue | tuple)]
    lengths = [length for x in known if isinstance(length := ctx.call("builtins.len", x), Size)]
    for length in lengths[1:]:
        text = "{op} expects as many rows in each argument, but gets {expected} and {actual}"
        ctx.require_equal(length, lengths[0], "size-mismatch", text)
    return ctx.resolve(lengths[0]) if lengths else ctx.fresh("the number of rows is not known")


def _taken(ctx: Context, data: Value, count: Size, is_shuffled: bool) -> Value:
    """`count` rows of the data, in a container of its own kind."""
    if isinstance(data, Tensor):
        labels = find_mark(data, Labels)
        part = as_wide_as(data.with_shape(count, *ctx.leading(data, 1)[1]), data)
        return marked(part, Labels(labels.count) if labels and (is_shuffled or not labels.is_sorted) else None)
    if isinstance(data, Instance) and ctx.has(data, "iloc"):
        return ctx.call_method(data, "sample", count)
    if isinstance(data, ListValue | tuple):
        return [Many((ctx.call("operator.getitem", data, ctx.fresh("the index of a row", low=0)),), count)]
    return ctx.unknown("the data that is split is not known")


def _count(ctx: Context, share: Value, rows: Size, is_test: bool) -> Size:
    if isinstance(share, int):
        return share
    total = exactly(rows)
    if isinstance(share, float) and isinstance(total, int):
        return math.ceil(share * total) if is_test else math.floor(share * total)
    return ctx.fresh(_SHARE, name="n_test" if is_test else "n_train")


@specs.rule(f"{_PACKAGE}.train_test_split")
def train_test_split(
    ctx: Context, *arrays: Value, test_size: Value = None, train_size: Value = None, shuffle: Value = True, **_: Value
) -> Value:
    if any(isinstance(data, Many) for data in arrays):
        ctx.give_up("the number of arrays is not known")
    rows = _rows(ctx, arrays)
    if train_size is None:
        test = _count(ctx, _DEFAULT_TEST_SHARE if test_size is None else test_size, rows, is_test=True)
        train = rows - test if isinstance(test, int) else ctx.fresh(_SHARE, name="n_train")
    else:
        train = _count(ctx, train_size, rows, is_test=False)
        is_rest = test_size is None and isinstance(train, int)
        test = rows - train if is_rest else _count(ctx, test_size, rows, is_test=True)
    return [_taken(ctx, data, count, shuffle is True) for data in arrays for count in (train, test)]


@specs.rule(*under("sklearn.utils", "shuffle resample"))
def shuffled(ctx: Context, *arrays: Value, n_samples: Size | None = None, **options: Value) -> Value:
    if any(isinstance(data, Many) for data in arrays):
        ctx.give_up("the number of arrays is not known")
    rows = _rows(ctx, arrays)
    parts = [_taken(ctx, data, rows if n_samples is None else n_samples, is_shuffled=True) for data in arrays]
    return parts[0] if len(parts) == 1 else parts


for _name in _FOLDS:
    specs.declare_class(_name)


@specs.rule(*[f"{name}.__init__" for name in _FOLDS])
def folds(ctx: Context, self: Instance, n_splits: Value = None, **options: Value) -> None:
    ctx.set(self, n_splits=(10 if "Shuffle" in ctx.name else 5) if n_splits is None else n_splits)


@specs.rule(*[f"{name}.split" for name in _FOLDS])
def split(ctx: Context, self: Instance, X: Value, y: Value = None, groups: Value = None) -> Value:
    _rows(ctx, (X, y, groups))
    why = "the number of rows differs from one fold to the next"
    indices = tuple(array((ctx.fresh(why, name=name),), INT64) for name in ("n_train", "n_test"))
    return [Many((indices,), ctx.get(self, "n_splits", Size))]


@specs.rule("sklearn.utils.class_weight.compute_class_weight")
def compute_class_weight(ctx: Context, class_weight: Value, classes: Value, y: Value, **options: Value) -> Tensor:
    return array((_rows(ctx, [classes]),), FLOAT64)


specs.alias("sklearn.utils.compute_class_weight", "sklearn.utils.class_weight.compute_class_weight")


@specs.rule(
    *under("sklearn.metrics", "accuracy_score balanced_accuracy_score mean_absolute_error mean_squared_error r2_score"),
    *under("sklearn.metrics", "root_mean_squared_error f1_score precision_score recall_score roc_auc_score log_loss"),
)
def score(ctx: Context, y_true: Value, y_pred: Value, **options: Value) -> Opaque:
    _rows(ctx, [y for y in (y_true, y_pred) if isinstance(y, Tensor)])
    is_each = options.get("average", "") is None or "multioutput" in options
    return ctx.unknown("there is a score for each class or output") if is_each else ctx.number()
