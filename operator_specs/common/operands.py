"""Checks and results that operators of many families share."""

from operator_specs.common.dtypes import INT32, INT64
from operator_specs.common.elementwise import is_inplace, stored
from shape_engine.rules import CONTIGUOUS, Context, DictValue, Dim, DType, Instance, Opaque, Shape, Size, Tensor, Value


def as_vector(ctx: Context, x: Tensor) -> Shape:
    """The shape, for an operator that takes a scalar for a vector of one element."""
    return ctx.shape(x) or (1,)


def check_axis(ctx: Context, x: Tensor, dim: int | Opaque | None) -> None:
    """For an axis that does not change the shape of the result. A scalar accepts 0 and -1."""
    if isinstance(dim, int) and ctx.rank(x) is not None:
        ctx.axis(as_vector(ctx, x), dim)


def resized(ctx: Context, x: Tensor | Shape, dim: int, size: Size) -> Shape:
    """The shape with another size at one axis."""
    shape, index = ctx.axis(x, dim)
    return (*shape[:index], size, *shape[index + 1 :])


def without_axis(ctx: Context, x: Tensor | Shape, dim: int) -> Shape:
    shape, index = ctx.axis(x, dim)
    return (*shape[:index], *shape[index + 1 :])


def is_empty(x: Tensor) -> bool:
    return 0 in x.shape


def require_indices(ctx: Context, index: Tensor) -> None:
    if index.dtype not in (None, INT64, INT32):
        ctx.fail("dtype-mismatch", "{op} expects indices of int64 but gets {}", index.dtype)


def typed(x: Tensor, dtype: DType | None, *dims: Dim) -> Tensor:
    """A new tensor on the device of `x`."""
    return Tensor(dims, dtype, x.device)


def overwritten(ctx: Context, input: Tensor) -> Tensor:
    """`input` with other values in some places: a copy, or itself if the rule was called by an in-place name."""
    layout = input.layout if is_inplace(ctx) or input.layout == CONTIGUOUS else None
    return stored(ctx, Tensor(ctx.shape(input), input.dtype, input.device, layout))


def unwrapped(ctx: Context, value: Value) -> Value:
    """The array that an object stands for, such as an image or a column of a table. Other values stay as they are."""
    if not isinstance(value, Instance) or not ctx.has(value, "__array__"):
        return value
    return ctx.call_method(value, "__array__")


def reject_dict(ctx: Context, item: Value) -> None:
    """For an item of a sequence that is to hold numbers."""
    if isinstance(item, DictValue) or (isinstance(item, Opaque) and item.type == "dict" and item.declared):
        ctx.fail("invalid-argument", "{op} expects numbers but gets a sequence that holds a dict. Unpack it first")
