"""Numbers that are the elements of a data set: class labels, and NumPy's scalars, which have a dtype."""

from collections.abc import Sequence

from operator_specs.common.dtypes import BOOL, CPU, FLOAT64, INT64
from operator_specs.common.marks import Labels, find_mark, marked
from shape_engine.rules import Context, DType, Opaque, Ratio, Size, Tensor, Value, exactly

_PYTHON: dict[object, DType] = {"bool": BOOL, "int": INT64, "float": FLOAT64}


def class_label(ctx: Context, count: Size) -> Opaque:
    """The label of a sample, in a data set of `count` classes."""
    label = ctx.number("this label depends on data")
    label.type = "int"
    if isinstance(count, int):
        label.children[Labels] = Labels(int(count))
    return label


def scalar_of(ctx: Context, x: Tensor) -> Opaque:
    """One element of an array."""
    number = ctx.number()
    number.cells.update(shape=(), ndim=0, item=ctx.partial("numpy.ndarray.item", x.with_shape()))
    if x.dtype is not None:
        number.cells["dtype"] = x.dtype
    if labels := find_mark(x, Labels):
        number.children[Labels] = labels
    return number


def scalar_dtype(value: Value) -> DType | None:
    """None for anything but a NumPy scalar."""
    dtype = value.cells.get("dtype") if isinstance(value, Opaque) and value.type == "number" else None
    return dtype if isinstance(dtype, DType) else None


def labels_among(values: Sequence[Value]) -> Labels | None:
    """The mark that all these numbers or tensors share."""
    found = {
        find_mark(v, Labels) if isinstance(v, Tensor) else v.children.get(Labels) if isinstance(v, Opaque) else None
        for v in values
    }
    only = found.pop() if len(found) == 1 else None
    return only.sampled() if isinstance(only, Labels) else None


def with_labels_of(x: Tensor, items: Sequence[Value]) -> Tensor:
    """For a tensor that is made from a list. One whose length depends on data may hold only some of the classes."""
    is_whole = all(isinstance(size, Size) and isinstance(exactly(size), int) for size in x.shape)
    return marked(x, labels_among(items)) if is_whole else x


def stacked_numbers(sample: Value, count: Size) -> Tensor:
    """What the default collation makes of `count` numbers like this one."""
    plain = (cls.__name__ for cls in (bool, int, float) if isinstance(sample, cls))
    kind = sample.type if isinstance(sample, Opaque) else "float" if isinstance(sample, Ratio) else next(plain, None)
    return marked(Tensor((count,), scalar_dtype(sample) or _PYTHON.get(kind), CPU), labels_among([sample]))


def warn_labels(ctx: Context, target: Tensor, classes: Size, ignored: Value = None, what: str = "classes") -> None:
    """Warn if some of the labels name a class beyond the last."""
    labels = find_mark(target, Labels)
    is_one = all(size == 1 for size in target.shape)  # The code may have tested this very label.
    if labels is None or is_one or not isinstance(classes, int) or labels.count <= classes:
        return
    if ignored is None or (isinstance(ignored, int) and (ignored, ignored + 1) != (classes, labels.count)):
        text = "{op} has room for {} {}, but gets indices up to {}"
        ctx.warn("label-out-of-range", text, classes, what, labels.count - 1)


def distinct_count(ctx: Context, x: Tensor) -> Size:
    labels = find_mark(x, Labels)
    return (labels and labels.distinct) or ctx.fresh("the number of distinct values depends on data", low=0)


def encoded(labels: Labels | None) -> Labels | None:
    """What the labels become when their distinct values are numbered from 0."""
    return Labels(labels.distinct, labels.is_sorted, labels.distinct) if labels and labels.distinct else None
