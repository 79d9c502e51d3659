"""What NumPy's rules share: reading arrays and dtypes, and promotion."""

import functools
import re
from collections.abc import Iterable

from operator_specs.common.dtypes import BOOL, COMPLEX128, FLOAT64, INT64, category, is_integral
from operator_specs.common.indexing import length_of
from operator_specs.common.labels import labels_among, scalar_dtype, scalar_of, with_labels_of
from operator_specs.common.marks import Labels, find_mark, marked
from operator_specs.common.names import under
from operator_specs.common.operands import unwrapped
from shape_engine.rules import (
    ARRAY,
    Condition,
    Context,
    DType,
    Expr,
    External,
    Instance,
    ListValue,
    Opaque,
    Ratio,
    Registry,
    Shape,
    Tensor,
    Value,
    flattened,
)

specs = Registry()
_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
_ALIASES = {
    "bool_": "bool", "byte": "int8", "ubyte": "uint8", "short": "int16", "intc": "int32", "int_": "int64",
    "intp": "int64", "longlong": "int64", "half": "float16", "single": "float32", "double": "float64",
    "csingle": "complex64", "cdouble": "complex128",
}  # fmt: skip
DTYPES = {name: DType(_ALIASES.get(name, name)) for name in [*_NAMES.split(), *_ALIASES]}
_BUILTINS = {"bool": BOOL, "int": INT64, "float": FLOAT64, "complex": COMPLEX128}
_CODE = re.compile(r"[<>|=]?([biufc])([0-9]{1,2})")
_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}

for _name in ("int", "float"):
    specs.alias(f"numpy.{_name}", f"builtins.{_name}")
for _name, _dtype in DTYPES.items():
    specs.constant(f"numpy.{_name}", _dtype)


def functions(names: str) -> list[str]:
    return under("numpy", names)


def methods(names: str) -> list[str]:
    return under(ARRAY, names)


def forms(names: str) -> list[str]:
    return functions(names) + methods(names)


def last_name(ctx: Context) -> str:
    return ctx.name.rpartition(".")[2]


def array(shape: Shape, dtype: DType | None) -> Tensor:
    return Tensor(shape, dtype, kind=ARRAY)


def recast(x: Tensor, dtype: DType | None) -> Tensor:
    """An array with the values of `x`."""
    return marked(array(x.shape, dtype), None if dtype == BOOL else find_mark(x, Labels))


def array_or_number(ctx: Context, result: Tensor) -> Value:
    """NumPy gives a number where the result has no axes."""
    return result if result.shape else scalar_of(ctx, result)


def read_dtype(value: Value, default: DType | None) -> DType | None:
    if value is None or isinstance(value, DType):
        return value or default
    if isinstance(value, External):
        return _BUILTINS.get(value.name.removeprefix("builtins."))
    if not isinstance(value, str):
        return None
    if code := _CODE.fullmatch(value):
        return BOOL if value.endswith("b1") else DTYPES.get(f"{_KINDS.get(code[1])}{8 * int(code[2])}")
    return DTYPES.get(value, _BUILTINS.get(value))


def number_dtype(value: Value) -> DType | None:
    if isinstance(value, bool | Condition):
        return BOOL
    if isinstance(value, int):
        return INT64
    return FLOAT64 if isinstance(value, float | Ratio) else COMPLEX128 if isinstance(value, complex) else None


def is_number(value: Value) -> bool:
    if isinstance(value, Opaque):
        return value.type in ("int", "float", "number", "bool") or value.symbol is not None
    return isinstance(value, Expr) or number_dtype(value) is not None


def as_array(ctx: Context, value: Value) -> Tensor:
    """An array, a tensor, a number or a nested sequence, as `np.asarray` reads it."""
    if isinstance(value, Condition) and value.may_be_array:
        return array((ctx.fresh_axes("what is compared is not known, and may be an array"),), BOOL)
    if is_number(value):
        return marked(array((), scalar_dtype(value) or number_dtype(value)), labels_among([value]))
    value = unwrapped(ctx, value)
    if not isinstance(value, tuple | ListValue):
        x: Tensor = ctx.convert(value, Tensor)
        return x if x.kind == ARRAY else recast(x, x.dtype)
    items = ctx.items(value)
    rows = [_as_row(ctx, item) for item in flattened(items)]
    if not rows:
        return array((0,), FLOAT64)
    shape = rows[0].shape
    for row in rows[1:]:
        if row.shape != shape:
            shape = ctx.require_same_shape(row, shape, message="{op} gets rows of the shapes {} and {}")
    return with_labels_of(array((length_of(ctx, items), *shape), promote_all(row.dtype for row in rows)), rows)


def _as_row(ctx: Context, item: Value) -> Tensor:
    if isinstance(item, Opaque) and item.tensor is None and not is_number(item):
        return array((ctx.fresh_axes("an item of the sequence is not known"),), None)
    return (
        as_array(ctx, item)
        if isinstance(item, Tensor | tuple | ListValue | Opaque | Instance) or is_number(item)
        else (ctx.give_up("the items of the sequence are not numbers"))
    )


def _bits(dtype: DType) -> int:
    return int("".join(filter(str.isdecimal, dtype.name)) or 8)


def float_for(dtype: DType | None) -> DType | None:
    """The narrowest float that holds every value of an integer type. Other types stay."""
    return DType(f"float{min(2 * _bits(dtype), 64)}") if dtype and is_integral(dtype) else dtype


def promote(a: DType | None, b: DType | None) -> DType | None:
    if a is None or b is None or a == b:
        return a and b
    low, high = sorted((a, b), key=lambda dtype: (category(dtype), dtype.name[0] != "u", _bits(dtype)))
    if low == BOOL:
        return high
    if is_integral(high):
        is_mixed = low.name[0] != high.name[0]
        bits = max(_bits(high), _bits(low) * (1 + is_mixed))
        return FLOAT64 if bits > 64 else DType(high.name.rstrip("0123456789") + str(bits))
    kind, parts = ("complex", 2) if "complex" in high.name else ("float", 1)
    needed = _bits(float_for(low) or low) * (1 if "complex" in low.name else parts)
    return DType(f"{kind}{max(_bits(high), needed)}")


def promote_all(dtypes: Iterable[DType | None]) -> DType | None:
    return functools.reduce(promote, dtypes)


def result_type(operands: Iterable[tuple[Value, Tensor]]) -> DType | None:
    """The promoted dtype of some operands, each with its array. A Python number counts only by its category."""
    pairs = list(operands)
    if any(scalar_dtype(value) for value, _ in pairs):
        # How much a NumPy scalar counts depends on the release.
        pairs = [(value, array((), None) if scalar_dtype(value) else x) for value, x in pairs]
    strong = [x.dtype for value, x in pairs if not is_number(value)]
    if not strong:
        return promote_all(x.dtype for _, x in pairs)
    dtype = promote_all(strong)
    for value, x in pairs:
        if dtype is None or not is_number(value):
            continue
        if x.dtype is None:
            dtype = dtype if dtype == FLOAT64 or (isinstance(value, Expr) and not is_integral(dtype)) else None
        elif category(x.dtype) > category(dtype):
            dtype = x.dtype if is_integral(dtype) else promote(dtype, DTYPES["complex64"])
    return dtype
