"""Reading and checking the arguments that many layers and functions share."""

from collections.abc import Collection

from operator_specs.common.dtypes import BFLOAT16, FLOAT16, is_integral
from shape_engine.rules import (
    CONTIGUOUS,
    Choice,
    Context,
    DType,
    Layout,
    Opaque,
    Role,
    Shape,
    Size,
    Tensor,
    Truth,
    Value,
    Variadic,
    item_of,
    sizes_of,
    variadic_index,
)

Sizes = tuple[Size, ...]
HALVES = (FLOAT16, BFLOAT16)
AXIS_NAMES = {1: "B C T", 2: "B C H W", 3: "B C D H W"}


def chosen(ctx: Context, value: Value) -> Value:
    """The value on one path: None, or something that is not None. The rule is run again for the other paths."""
    while isinstance(value, Choice):
        value = value.if_true if ctx.choose(value.test) else value.if_false
    if isinstance(value, Opaque) and value.default is None and ctx.choose(value.is_none()):
        return None
    return value


def whole_sizes(ctx: Context, value: Value) -> Shape:
    """An argument that has to be a sequence of sizes, so that one which is not known is no single size."""
    if isinstance(value, Opaque) and value.type is None:
        return (ctx.fresh_axes(f"the length of `{value.path or 'this size'}` is not known"),)
    shape: Shape = ctx.convert(value, Shape)
    return shape


def per_axis(ctx: Context, value: Value, count: int, name: str) -> Sizes:
    """An argument that is one size for every axis, or a sequence with one for each."""
    if type(value) is int:
        return (value,) * count
    shape = ctx.convert(value, Shape)
    sizes = sizes_of(shape)
    if sizes is None:
        if isinstance(value, Opaque):
            return tuple([ctx.convert(item_of(value, index), Size) for index in range(count)])
        return ctx.dims(shape, count)
    if len(sizes) == 1:
        return sizes * count
    if len(sizes) != count:
        ctx.fail("invalid-argument", "{op} expects {} to hold {} sizes but gets {}", name, count, sizes)
    return sizes


def target_sizes(ctx: Context, value: Value, count: int, name: str) -> Sizes:
    """Like `per_axis`, for a size to resample to. One that a function is handed is most often a part of a shape."""
    if isinstance(value, Opaque) and value.role is Role.AXIS and value.symbol is None:
        return tuple([ctx.convert(item_of(value, index), Size) for index in range(count)])
    return per_axis(ctx, value, count, name)


def spatial_input(ctx: Context, input: Tensor, count: int) -> tuple[Sizes, Size, Sizes]:
    """The batch axis if there is one, the channels, and `count` spatial axes."""
    sizes = ctx.dims(input, (count + 1, count + 2), AXIS_NAMES[count])
    return sizes[: -count - 1], sizes[-count - 1], sizes[-count:]


def shows_last_axes(ctx: Context, input: Tensor, count: int) -> bool:
    """False for an open shape whose last axes may be those that are known at its front."""
    shape = ctx.shape(input)
    index = variadic_index(shape)
    if index is None or len(shape) - index > count:
        return True
    axes = shape[index]
    return isinstance(axes, Variadic) and not axes.rigid and (index == 0 or index + count <= 2)


def insist(ctx: Context, test: Truth, message: str, *values: Value, code: str = "invalid-argument") -> None:
    """Fail on a test of plain numbers that is false. A symbolic one is not worth learning."""
    if test is False:
        ctx.fail(code, message, *values)


def require_at_least(ctx: Context, least: int, **arguments: Size | Sizes) -> None:
    for name, value in arguments.items():
        for size in value if isinstance(value, tuple) else (value,):
            if isinstance(size, int) and size < least:
                ctx.fail("invalid-argument", "{op} expects {} to be at least {} but gets {}", name, least, size)


def require_option(ctx: Context, name: str, value: Value, options: Collection[str]) -> None:
    if isinstance(value, str) and value not in options:
        known = ", ".join(map(repr, options))
        ctx.fail("invalid-argument", "{op} expects {} to be one of {} but gets {}", name, known, repr(value))


def require_probability(ctx: Context, name: str, value: Value) -> None:
    if isinstance(value, int | float) and not 0 <= value <= 1:
        ctx.fail("invalid-argument", "{op} expects {} to be between 0 and 1 but gets {}", name, str(value))


def require_floats(ctx: Context, *tensors: Tensor | None) -> None:
    for tensor in tensors:
        if tensor is not None and is_integral(tensor.dtype):
            ctx.fail("dtype-mismatch", "{op} expects a floating-point tensor but gets {}", tensor.dtype)


def require_vector(ctx: Context, name: str, vector: Tensor | None, size: Size) -> None:
    """A weight, a bias or a statistic, which has one value for each channel."""
    if vector is not None and vector.shape != (size,):
        message = "{op} expects {} to hold {expected} values but it holds {actual}"
        ctx.require_equal(ctx.dims(vector, 1)[0], size, "size-mismatch", message, name)


def unless_autocast(ctx: Context, dtype: DType | None) -> DType | None:
    """The dtype of an operator that autocast runs in float32 on some devices."""
    return None if dtype in HALVES and ctx.setting("autocast") is not None else dtype


def memory_format(input: Tensor) -> Layout | None:
    """The layout of a result that is contiguous unless its input has its channels last."""
    return CONTIGUOUS if input.layout == CONTIGUOUS else None
