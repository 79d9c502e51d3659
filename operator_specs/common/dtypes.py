"""Element types, their promotion, and the defaults for new tensors."""

from collections.abc import Iterable

from operator_specs.common.marks import Mark
from shape_engine.rules import Condition, Context, Device, DType, Expr, Opaque, Operand, Ratio, Tensor, Value

BOOL, UINT8, INT8, INT16, INT32, INT64 = map(DType, ("bool", "uint8", "int8", "int16", "int32", "int64"))
FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = map(DType, ("float16", "bfloat16", "float32", "float64"))
COMPLEX32, COMPLEX64, COMPLEX128 = map(DType, ("complex32", "complex64", "complex128"))
CPU = Device("cpu")

_COMPLEX_OF = {FLOAT16: COMPLEX32, BFLOAT16: COMPLEX64, FLOAT32: COMPLEX64, FLOAT64: COMPLEX128}
_REAL_OF = {COMPLEX32: FLOAT16, COMPLEX64: FLOAT32, COMPLEX128: FLOAT64}
_LADDERS = ((INT8, INT16, INT32, INT64), (UINT8, INT16, INT32, INT64), (FLOAT16, FLOAT32, FLOAT64))
_BOOL, _INTEGER, _FLOATING, _COMPLEX = range(4)


def category(dtype: DType) -> int:
    """0 for bool, 1 for integers, 2 for floats and 3 for complex numbers."""
    name = dtype.name
    return _BOOL if name == "bool" else _COMPLEX if "complex" in name else _FLOATING if "float" in name else _INTEGER


def is_floating(dtype: DType | None) -> bool:
    return dtype is not None and category(dtype) == _FLOATING


def is_complex(dtype: DType | None) -> bool:
    return dtype is not None and category(dtype) == _COMPLEX


def is_integral(dtype: DType | None) -> bool:
    """Known to be an integer type or bool."""
    return dtype is not None and category(dtype) <= _INTEGER


def real_of(dtype: DType | None) -> DType | None:
    return dtype and _REAL_OF.get(dtype, dtype)


def complex_of(dtype: DType | None) -> DType | None:
    return dtype if dtype is None or is_complex(dtype) else _COMPLEX_OF.get(dtype, COMPLEX64)


def default_dtype(ctx: Context) -> DType | None:
    """The dtype of a new float tensor."""
    dtype = None if ctx.is_generic else ctx.setting("default_dtype", FLOAT32)
    return dtype if isinstance(dtype, DType) else None


def default_device(ctx: Context) -> Device | None:
    device = None if ctx.is_generic else ctx.setting("default_device", CPU)
    return device if isinstance(device, Device) else None


def read_dtype(value: Value, default: DType | None) -> DType | None:
    """A `dtype=` argument, which is annotated `Value`."""
    return default if value is None else value if isinstance(value, DType) else None


def read_device(value: Value, default: Device | None) -> Device | None:
    """A `device=` argument, which is annotated `Value`."""
    if isinstance(value, str):
        kind, _, index = value.partition(":")
        return Device(kind, int(index) if index.isdecimal() else None)
    return default if value is None else value if isinstance(value, Device) else None


def floating(ctx: Context, dtype: DType | None) -> DType | None:
    """The result of an operator that turns integers into floats."""
    return default_dtype(ctx) if is_integral(dtype) else dtype


def promote_types(a: DType, b: DType) -> DType | None:
    if a == b:
        return a
    low, high = sorted((a, b), key=category)
    if is_complex(high) and category(low) >= _FLOATING:
        return complex_of(promote_types(_REAL_OF.get(low, low), _REAL_OF[high]))
    if category(low) != category(high):
        return high
    if {a, b} == {INT8, UINT8}:
        return INT16
    if BFLOAT16 in (a, b):
        return FLOAT64 if FLOAT64 in (a, b) else FLOAT32
    return next((max(a, b, key=ladder.index) for ladder in _LADDERS if a in ladder and b in ladder), None)


def result_dtype(ctx: Context, operands: Iterable[Operand]) -> DType | None:
    """Torch's promotion: tensors with axes count most, then tensors without, then Python numbers."""
    tiers: list[DType | None] = [None, None, None]
    unsure = False
    for operand in operands:
        if isinstance(operand, Opaque):
            unsure = True
            continue
        tier, dtype = _tier(ctx, operand)
        dtype = dtype and promote_types(tiers[tier] or dtype, dtype)
        if dtype is None:
            return None
        tiers[tier] = dtype
    result = None
    for dtype in reversed(tiers):
        if dtype is None or result is None or category(dtype) >= category(result):
            result = dtype or result
        elif is_complex(result) and is_floating(dtype):
            result = complex_of(dtype)
    return None if unsure and is_integral(result) else result


def _tier(ctx: Context, operand: Operand) -> tuple[int, DType | None]:
    if isinstance(operand, Tensor):
        return (0 if operand.shape else 1), operand.dtype
    if isinstance(operand, (bool, Condition)):
        return 2, BOOL
    if isinstance(operand, (int, Expr)):
        return 2, INT64
    default = default_dtype(ctx) or FLOAT32
    return 2, default if isinstance(operand, (float, Ratio)) else complex_of(default)


def common_device(ctx: Context, operands: Iterable[Value]) -> Device | None:
    """The device of the tensors among the operands. Fails if they are on two. A scalar on the CPU goes with any."""
    found: Device | None = None
    scalar = unsure = False
    for operand in operands:
        if not isinstance(operand, Tensor):
            continue
        device = operand.device
        if device is None:
            unsure = True
        elif device == CPU and operand.shape == ():
            scalar = True
        elif found is None:
            found = device
        elif found.type != device.type or (None not in (found.index, device.index) and found != device):
            ctx.fail("device-mismatch", "{op} gets tensors on two devices, {} and {}", found, device)
    return found or (CPU if scalar and not unsure else None)


def require_same_dtype(ctx: Context, expected: Tensor, *others: Tensor | None) -> DType | None:
    """For operators that do not promote. Under autocast, floats other than float64 become the autocast dtype."""
    dtypes = [x.dtype for x in (expected, *others) if x is not None and x.dtype is not None]
    autocast, target = ctx.setting("autocast"), ctx.setting("autocast_device")
    if isinstance(target, str) and any(x and x.device and x.device.type != target for x in (expected, *others)):
        autocast = None
    if autocast is not None and all(is_floating(dtype) and dtype != FLOAT64 for dtype in dtypes):
        return autocast if isinstance(autocast, DType) else None
    if dtypes[:1] == [FLOAT32] and any(x and not x.dtype and Mark.WIDE in x.marks for x in (expected, *others)):
        ctx.fail("dtype-mismatch", "{op} expects float32, but pandas reads numbers as float64 or int64. Call float()")
    for dtype in dtypes[1:]:
        if dtype != dtypes[0]:
            ctx.fail("dtype-mismatch", "{op} expects {} but gets {}", dtypes[0], dtype)
    return dtypes[0] if dtypes else None
