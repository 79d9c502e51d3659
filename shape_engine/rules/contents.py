"""The values in small tensors that a program computes from constants, such as a schedule of widths or of rates."""

from __future__ import annotations

import struct

from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.symbolic import Expr
from shape_engine.values import Contents, Device, DType, ListValue, Tensor, Value

MAX_ELEMENTS = 256


class _NotKnown(Exception):
    pass


def follow_contents(frame: Frame, name: str, args: Arguments, kwargs: Keywords, result: Value) -> Value:
    """The result of an operator, with its values if they are known."""
    compute = frame.run.registry.contents.get(name)
    held = [value.contents for value in (*args, *kwargs.values()) if type(value) is Tensor and value.contents]
    if compute is not None and "out" not in kwargs and not frame.run.fixed_points:
        try:
            values = compute(*map(_plain, args), **{key: _plain(value) for key, value in kwargs.items()})
            return _filled(result, values, held[0].stale if held else [])
        except (_NotKnown, ArithmeticError, LookupError, TypeError, ValueError):
            pass
    # What is not followed may write to an operand, or give a view through which that can be done.
    conventions, method = frame.run.registry.conventions, name.rpartition(".")[2]
    if len(held) == 1 and method in conventions.views and type(result) is Tensor:
        return result.restated(contents=Contents(None, held[0].stale))
    is_read = method in conventions.readers and "out" not in kwargs
    if held and not is_read and (method == "__setitem__" or _holds_tensor(result)):
        for contents in held:
            contents.stale.append(True)
    # A rule may hand back its operand for a result that is like it.
    return result.restated(contents=None) if type(result) is Tensor and result.contents else result


def _holds_tensor(value: Value) -> bool:
    items = value.items if isinstance(value, ListValue) else value if isinstance(value, tuple) else (value,)
    return Tensor in map(type, items)


def _plain(value: Value) -> object:
    """A tensor becomes a number or a list, and any other sequence a tuple."""
    if isinstance(value, Tensor):
        if value.values is None:
            raise _NotKnown
        return list(value.values) if value.shape else value.values[0]
    if isinstance(value, tuple | ListValue):
        return tuple(map(_plain, value if isinstance(value, tuple) else value.items))
    if isinstance(value, slice):
        return slice(*map(_plain, (value.start, value.stop, value.step)))
    if value is None or isinstance(value, int | float | str | DType | Device):
        return value
    raise _NotKnown


def _filled(result: Value, values: object, stale: list[bool]) -> Value:
    if isinstance(result, Tensor):
        numbers = values if isinstance(values, list) else [values]
        shape = (len(numbers),) if isinstance(values, list) else ()
        is_open = len(result.shape) == len(shape) == 1 and isinstance(result.shape[0], Expr)
        if len(numbers) > MAX_ELEMENTS or result.dtype is None or not (is_open or result.shape == shape):
            raise _NotKnown
        filled = result.restated(shape=shape if is_open else result.shape)
        filled.contents = Contents(tuple([_stored(number, result.dtype.name) for number in numbers]), stale)
        return filled
    if isinstance(values, tuple):
        parts = result.items if isinstance(result, ListValue) else result
        if not isinstance(parts, tuple):
            raise _NotKnown
        items = tuple(_filled(part, inner, stale) for part, inner in zip(parts, values, strict=True))
        return ListValue(items) if isinstance(result, ListValue) else items
    return ListValue(values) if isinstance(values, list) else values


def _stored(number: object, dtype: str) -> float:
    if not isinstance(number, int | float):
        raise _NotKnown
    if dtype == "float32":
        return float(struct.unpack("f", struct.pack("f", number))[0])
    if dtype in ("int32", "int64") and abs(number) < 2**31:
        return int(number)
    if dtype in ("float64", "bool"):
        return float(number) if dtype == "float64" else bool(number)
    raise _NotKnown
