"""What the functions that make tensors share."""

from typing import cast

from operator_specs.common.dtypes import (
    BOOL,
    COMPLEX128,
    FLOAT64,
    INT64,
    complex_of,
    default_device,
    default_dtype,
    read_device,
    read_dtype,
)
from operator_specs.common.labels import scalar_dtype
from operator_specs.common.layout import dense_layout
from operator_specs.common.marks import Mark
from operator_specs.common.scalars import is_real, may_be_real, require_floating
from shape_engine.rules import (
    CONTIGUOUS,
    Condition,
    Context,
    DType,
    Expr,
    External,
    Opaque,
    Ratio,
    Shape,
    Tensor,
    Value,
)

_FORMAT_RANKS = {"torch.channels_last": 4, "torch.channels_last_3d": 5}
_GIVEN = frozenset([Mark.EXACT])


def as_shape(sizes: object) -> Shape:
    """A rule's `*sizes: Shape`, which is one shape and not several."""
    return cast("Shape", sizes)


def new_tensor(ctx: Context, shape: Shape, options: dict[str, Value], dtype: DType | None) -> Tensor:
    """A tensor made with the keyword arguments `options`, which is of `dtype` unless they give one."""
    return _made(ctx, Tensor(shape, dtype, default_device(ctx), CONTIGUOUS), options)


def new_float(ctx: Context, shape: Shape, options: dict[str, Value]) -> Tensor:
    return new_tensor(ctx, shape, options, default_dtype(ctx))


def new_like(ctx: Context, model: Tensor, options: dict[str, Value], shape: Shape | None = None) -> Tensor:
    """A tensor that takes from `model` whatever `options` and `shape` do not give."""
    layout = dense_layout(model) if shape is None else CONTIGUOUS
    return _made(ctx, Tensor(model.shape if shape is None else shape, model.dtype, model.device, layout), options)


def _made(ctx: Context, x: Tensor, options: dict[str, Value]) -> Tensor:
    if any(isinstance(size, int) and size < 0 for size in x.shape):
        ctx.fail("invalid-argument", "{op} cannot make a tensor with a negative size: {}", x.shape)
    out = options.get("out")
    dtype, device = (out.dtype, out.device) if isinstance(out, Tensor) else (x.dtype, x.device)
    dtype, device = dtype_argument(options.get("dtype"), dtype), read_device(options.get("device"), device)
    if options.get("requires_grad") is True:
        require_floating(ctx, dtype)
    return formatted(ctx, Tensor(x.shape, dtype, device, x.layout, marks=_GIVEN), options.get("memory_format"))


def formatted(ctx: Context, x: Tensor, memory_format: Value) -> Tensor:
    """The tensor after a `memory_format=` argument. Channels can be last only at one rank."""
    name = memory_format.name if isinstance(memory_format, External) else None
    if memory_format is None or name == "torch.preserve_format":
        return x
    return x.replace(shape=ctx.dims(x, _FORMAT_RANKS[name]) if name in _FORMAT_RANKS else x.shape, layout=None)


_PYTHON_TYPES = {
    "builtins.bool": BOOL,
    "builtins.int": INT64,
    "builtins.float": FLOAT64,
    "builtins.complex": COMPLEX128,
}


def dtype_argument(value: Value, default: DType | None) -> DType | None:
    """Like `read_dtype`, with Python's `bool`, `int`, `float` and `complex`."""
    return _PYTHON_TYPES.get(value.name) if isinstance(value, External) else read_dtype(value, default)


def dtype_of_number(ctx: Context, value: Value) -> DType | None:
    """The dtype that torch infers from a number."""
    if own := scalar_dtype(value):
        return own
    kind = value.type if isinstance(value, Opaque) else None
    if isinstance(value, (bool, Condition)) or kind == "bool":
        return BOOL
    if isinstance(value, (float, Ratio)) or is_real(value) or kind == "float":
        return default_dtype(ctx)
    if isinstance(value, int) or kind == "int" or (isinstance(value, Expr) and not may_be_real(value)):
        return INT64
    return complex_of(default_dtype(ctx)) if isinstance(value, complex) else None
