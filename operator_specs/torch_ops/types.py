"""Dtypes and devices as values, and torch's constants."""

import math
import re
from typing import Literal

from operator_specs.common.dtypes import (
    BOOL,
    category,
    default_dtype,
    is_complex,
    is_floating,
    is_integral,
    promote_types,
    read_device,
    read_dtype,
    real_of,
)
from operator_specs.common.names import under
from operator_specs.common.ranges import FORMATS, INTEGER_RANGES
from operator_specs.common.scalars import promoted
from operator_specs.torch_ops.casts import DEVICE_NOT_KNOWN, DTYPE_NOT_KNOWN
from shape_engine.rules import Context, Device, DType, Instance, Opaque, Operand, Registry, Value

specs = Registry()

_NICKNAMES = {
    "half": "float16", "float": "float32", "double": "float64", "short": "int16", "int": "int32", "long": "int64",
    "chalf": "complex32", "cfloat": "complex64", "cdouble": "complex128",
}  # fmt: skip
_NAMES = (
    "bool uint8 uint16 uint32 uint64 int8 bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz "
    "float8_e8m0fnu qint8 qint32 quint8"
)
for _name in (*_NAMES.split(), *_NICKNAMES, *_NICKNAMES.values()):
    specs.constant(f"torch.{_name}", DType(_NICKNAMES.get(_name, _name)))
for _name in ("e", "inf", "nan", "pi"):
    specs.constant(f"torch.{_name}", getattr(math, _name))


def unknown_object(ctx: Context, why: str) -> Opaque:
    """A dtype or a device that is not known, but is neither None nor a tensor."""
    value = ctx.number(why)
    value.type = "object"
    return value


def bytes_of(dtype: DType) -> int:
    bits = re.search(r"\d+", dtype.name)
    return max(int(bits[0]) // 8, 1) if bits else 1


@specs.rule(*under("torch.dtype", "is_floating_point is_complex is_signed"), is_property=True)
def dtype_flag(ctx: Context, self: DType) -> bool:
    if ctx.name.endswith("is_signed"):
        return self != BOOL and "uint" not in self.name
    return is_complex(self) if ctx.name.endswith("is_complex") else is_floating(self)


@specs.rule("torch.dtype.itemsize", is_property=True)
def itemsize(ctx: Context, self: DType) -> int:
    return bytes_of(self)


@specs.rule("torch.promote_types")
def promote(ctx: Context, type1: Value, type2: Value) -> Value:
    dtype = promote_types(type1, type2) if isinstance(type1, DType) and isinstance(type2, DType) else None
    return dtype or unknown_object(ctx, DTYPE_NOT_KNOWN)


@specs.rule("torch.result_type")
def result_type(ctx: Context, tensor1: Operand, tensor2: Operand) -> Value:
    return promoted(ctx, (tensor1, tensor2)) or unknown_object(ctx, DTYPE_NOT_KNOWN)


@specs.rule("torch.can_cast")
def can_cast(ctx: Context, from_: DType, to: DType) -> bool:
    return category(from_) <= category(to)


specs.declare_class("torch.finfo")
specs.declare_class("torch.iinfo")


def _unknown_numbers(ctx: Context, names: str, kind: Literal["int", "float"]) -> dict[str, Value]:
    numbers = {name: ctx.number(DTYPE_NOT_KNOWN) for name in names.split()}
    for number in numbers.values():
        number.type = kind
    return dict(numbers)


@specs.rule("torch.finfo.__init__")
def finfo(ctx: Context, self: Instance, type: Value = None) -> None:
    dtype = read_dtype(type, default_dtype(ctx))
    if is_integral(dtype):
        ctx.fail("dtype-mismatch", "{op} expects a floating-point dtype but gets {}. Use torch.iinfo", dtype)
    limits = FORMATS.get(real_of(dtype))
    if limits is None:
        ctx.set(self, **_unknown_numbers(ctx, "max min eps tiny smallest_normal resolution", "float"))
        ctx.set(self, **_unknown_numbers(ctx, "bits", "int"))
        return
    ctx.set(self, bits=limits.bits, max=limits.max, min=-limits.max, eps=limits.eps, tiny=limits.tiny)
    ctx.set(self, smallest_normal=limits.tiny, resolution=10.0 ** -int(-math.log10(limits.eps)))


@specs.rule("torch.iinfo.__init__")
def iinfo(ctx: Context, self: Instance, type: Value) -> None:
    dtype = read_dtype(type, None)
    if is_floating(dtype):
        ctx.fail("dtype-mismatch", "{op} expects an integer dtype but gets {}. Use torch.finfo", dtype)
    if dtype is None or dtype not in INTEGER_RANGES:
        ctx.set(self, **_unknown_numbers(ctx, "bits min max", "int"))
    else:
        ctx.set(self, bits=8 * bytes_of(dtype), min=INTEGER_RANGES[dtype][0], max=INTEGER_RANGES[dtype][1])


@specs.rule("torch.device")
def device(ctx: Context, type: Value = None, index: Value = None, *, device: Value = None) -> Value:
    found = read_device(device if type is None else type, None)
    if found is None:
        return unknown_object(ctx, DEVICE_NOT_KNOWN)
    return Device(found.type, index) if isinstance(index, int) else found


@specs.rule("torch.device.type", is_property=True)
def device_type(ctx: Context, self: Device) -> str:
    return self.type


@specs.rule("torch.device.index", is_property=True)
def device_index(ctx: Context, self: Device) -> Value:
    return ctx.unknown(DEVICE_NOT_KNOWN) if self.index is None else self.index
