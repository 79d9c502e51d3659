"""Tensors made from Python data: `torch.tensor`, and the constructors such as `torch.FloatTensor`."""

import functools

from operator_specs.common.dtypes import CPU, default_dtype, promote_types, read_device
from operator_specs.common.labels import with_labels_of
from operator_specs.common.marks import as_wide_as
from operator_specs.common.new_tensors import dtype_argument, dtype_of_number, new_like, new_tensor
from operator_specs.common.numerics import holding, is_nonfinite
from operator_specs.common.operands import reject_dict, unwrapped
from operator_specs.common.ranges import NONFINITE, number_of
from operator_specs.torch_ops.casts import TENSOR_TYPES, converted
from shape_engine.rules import (
    ARRAY,
    TENSOR,
    Choice,
    Condition,
    Context,
    DType,
    Expr,
    Guess,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Registry,
    Shape,
    Size,
    SizeTuple,
    Tensor,
    Value,
    Variadic,
    alternatives,
    flattened,
)

specs = Registry()

_MAX_DEPTH = 32
_MAX_SEQUENCES = 10_000
_UNKNOWN = "the data that this tensor is made from is not known"


def _is_number(ctx: Context, value: Value) -> bool:
    if isinstance(value, Opaque):
        return value.type in ("int", "float", "number", "bool") or (
            value.symbol is not None and ctx.guess(Guess.SETTINGS)
        )
    if isinstance(value, Choice):
        return all(_is_number(ctx, option) for option in alternatives(value))
    return isinstance(value, int | float | complex | Expr | Ratio | Condition)


def _count(ctx: Context, items: tuple[Value, ...]) -> Size:
    total: Size = 0
    for item in items:
        if isinstance(item, Variadic) or (isinstance(item, Many) and item.guard is not None):
            return ctx.fresh("the length of this sequence is not known")
        total = total + (item.count * _count(ctx, item.items) if isinstance(item, Many) else 1)
    return ctx.resolve(total)


def _measure(ctx: Context, data: Value, leaves: list[Value], depth: int = 0, seen: list[Value] | None = None) -> Shape:
    """The shape of nested sequences. Their numbers are added to `leaves`."""
    if isinstance(data, Opaque) and isinstance(data.default, tuple):
        data = ctx.convert(data, tuple[Value, ...])
    data = unwrapped(ctx, data)
    if isinstance(data, Tensor):
        leaves.append(data)
        # In a list, a tensor stands for its one element.
        return ctx.shape(data) if data.kind == ARRAY else ()
    if isinstance(data, Condition) and not depth and data.may_be_array:
        data = ctx.unknown("what is compared is not known, and may be an array")
    is_cell = isinstance(data, Opaque) and data.cells.get("shape") == ()
    if is_cell or _is_number(ctx, data) or isinstance(data, Variadic):
        leaves.append(data)
        return ()
    seen = seen or []
    seen.append(data)
    if depth:
        reject_dict(ctx, data)
    if not isinstance(data, tuple | ListValue) or depth > _MAX_DEPTH or len(seen) > _MAX_SEQUENCES:
        leaves.append(None)
        if isinstance(data, Opaque) and data.item in ("int", "float", "bool"):
            return (ctx.fresh(_UNKNOWN),)
        return (ctx.fresh_axes(_UNKNOWN),)
    items = ctx.items(data)
    rows = [_measure(ctx, item, leaves, depth + 1, seen) for item in flattened(items)]
    closed = [row for row in rows if ctx.rank(row) is not None]
    for row in closed[1:]:
        if row != closed[0]:
            message = "{op} expects rows of one shape but gets {} and {}"
            ctx.require_same_shape(row, closed[0], "size-mismatch", message)
    return (_count(ctx, items), *(closed or rows or [()])[0])


def _dtype(ctx: Context, leaves: list[Value]) -> DType | None:
    dtypes = {leaf.dtype if isinstance(leaf, Tensor) else dtype_of_number(ctx, leaf) for leaf in leaves}
    if not dtypes:
        return default_dtype(ctx)
    return functools.reduce(lambda a, b: a and b and promote_types(a, b), dtypes)


def _with_values(ctx: Context, x: Tensor, leaves: list[Value]) -> Tensor:
    if any(map(is_nonfinite, leaves)):
        return x.replace(bounds=NONFINITE)
    numbers = [number for leaf in leaves if (number := number_of(leaf)) is not None]
    return holding(ctx, x, (min(numbers), max(numbers))) if numbers and len(numbers) == len(leaves) else x


@specs.rule("torch.tensor", "torch.as_tensor")
def tensor(ctx: Context, data: Value, dtype: Value = None, device: Value = None, **options: Value) -> Tensor:
    data = unwrapped(ctx, data)
    if isinstance(data, Choice) and not _is_number(ctx, data):
        data = ctx.convert(data, Tensor | tuple[Value, ...] | Opaque)
    if isinstance(data, Opaque) and (data.tensor is not None or data.type == "tensor"):
        data = ctx.convert(data, Tensor)
    if isinstance(data, Tensor):
        source = ctx.convert(data, Tensor).replace(kind=TENSOR, device=CPU if data.kind == ARRAY else data.device)
        made = converted(ctx, source, dtype_argument(dtype, data.dtype), read_device(device, source.device))
        return as_wide_as(made, source) if dtype is None else made
    leaves: list[Value] = []
    shape = _measure(ctx, data, leaves)
    result = new_tensor(ctx, shape, {**options, "dtype": dtype, "device": device}, _dtype(ctx, leaves))
    if device is None and any(leaf is None or isinstance(leaf, Tensor) for leaf in leaves):
        result = result.replace(device=None)
    return with_labels_of(_with_values(ctx, result, leaves), leaves)


@specs.rule("torch.asarray")
def asarray(ctx: Context, obj: Value, **options: Value) -> Tensor:
    return tensor(ctx, obj, **options)


@specs.rule("torch.Tensor.new_tensor")
def new_tensor_(ctx: Context, self: Tensor, data: Value, **options: Value) -> Tensor:
    model = new_like(ctx, self, options)
    return _like(ctx, model, data)


def _like(ctx: Context, model: Tensor, data: Value) -> Tensor:
    """`data` as a tensor with the dtype and the device of `model`, known or not."""
    unknown = ctx.unknown("it is that of another tensor")
    return tensor(ctx, data, model.dtype or unknown, model.device or unknown)


def _construct(ctx: Context, model: Tensor, args: tuple[Value, ...]) -> Tensor:
    """The old constructors read ints and a `torch.Size` as a shape, and any other sequence as data."""
    if len(args) == 1 and not isinstance(args[0], SizeTuple | Many | Variadic) and not _is_number(ctx, args[0]):
        return _like(ctx, model, args[0])
    shape = ctx.convert(args[0] if len(args) == 1 and isinstance(args[0], SizeTuple) else args, Shape)
    return new_like(ctx, model, {}, shape if args else (0,))


@specs.rule("torch.Tensor.new")
def new(ctx: Context, self: Tensor, *args: Value, **options: Value) -> Tensor:
    return _construct(ctx, new_like(ctx, self, options), args)


@specs.rule("torch.Tensor", *TENSOR_TYPES)
def constructor(ctx: Context, *args: Value, **options: Value) -> Tensor:
    if ctx.name == "torch.Tensor" and len(args) == 1 and isinstance(args[0], Tensor) and args[0].kind == TENSOR:
        return args[0]
    dtype, device = TENSOR_TYPES.get(ctx.name, (default_dtype(ctx), CPU))
    model = Tensor((), dtype, None if ctx.is_generic else device)
    return _construct(ctx, new_like(ctx, model, options), args)


@specs.rule("torch.frombuffer", "torch.from_file")
def frombuffer(ctx: Context, *source: Value, **options: Value) -> Tensor:
    return new_tensor(ctx, (ctx.fresh("this length depends on the data that is read"),), options, None)
