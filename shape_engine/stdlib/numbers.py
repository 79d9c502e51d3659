"""Arithmetic builtins and `math`."""

from __future__ import annotations

import ast
import functools
import math
from collections.abc import Callable

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import comparisons, exceptions, hosting, iteration, kinds, operators, special
from shape_engine.objects.natives import builtin
from shape_engine.stdlib.ordering import in_order
from shape_engine.symbolic import Expr, Size, symbols_of
from shape_engine.symbolic.terms import truncate
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Tensor,
    Value,
    flattened,
    is_exact,
    plain,
)


def _lost(frame: Frame, kind: str = "number") -> Value:
    return frame.unknown("this number is not known", "int" if kind == "int" else "number")


def _rounding(name: str, exact: Callable[[float], int], of_ratio: Callable[[Size, Size], Size | None]) -> None:
    @builtin(name)
    def rounded(frame: Frame, value: Value = 0, digits: Value = None) -> Value:
        if isinstance(value, Choice):
            return each_case(frame.run, value, lambda option: rounded(frame, option, digits))
        if isinstance(value, Tensor) and value.values is not None and len(value.values) == 1:
            value = value.values[0]
        if special.has(frame, value, method := f"__{name.rpartition('.')[2]}__"):
            return frame.call_method(value, method, *(() if digits is None else (digits,)))
        value = plain(value)
        if digits is not None or isinstance(value, (float, str)):
            is_small = digits is None or (isinstance(digits, int) and abs(digits) < 100)
            given = (value,) if digits is None else (value, digits)
            found = hosting.compute(frame, exact, given, {}) if is_small else ABSENT
            return _lost(frame, "int" if digits is None else "number") if found is ABSENT else found
        if value is None or isinstance(value, (tuple, ListValue, DictValue)):
            exceptions.implicit(frame, "TypeError")
        if isinstance(value, Ratio):
            size = of_ratio(value.top, value.bottom)
        else:
            size = None if kinds.is_tensor(value) else kinds.as_size(frame, value)
            if size is not None and truncate(size) is not size:
                size = truncate(size) if exact in (int, math.floor) else None
        return _lost(frame, "int") if size is None else size


def _is_real(size: Size) -> bool:
    return any(symbol.real for symbol in symbols_of(size))


_rounding("int", int, lambda top, bottom: top // bottom)
_rounding("math.floor", math.floor, lambda top, bottom: top // bottom)
_rounding("math.ceil", math.ceil, lambda top, bottom: None if _is_real(top * bottom) else (top + bottom - 1) // bottom)
_rounding("round", round, lambda top, bottom: None)


@builtin("float")
def _float(frame: Frame, value: Value = 0.0) -> Value:
    if special.has(frame, value, "__float__"):
        return frame.call_method(value, "__float__")
    if isinstance(plain(value), (int, float, str)):
        found = hosting.compute(frame, float, (value,), {})
        return _lost(frame) if found is ABSENT else found
    return (kinds.is_number(value) and kinds.as_ratio(frame, value)) or _lost(frame)


@builtin("bool")
def _bool(frame: Frame, value: Value = False) -> Value:
    return comparisons.truth(frame, value)


@builtin("abs")
def _abs(frame: Frame, value: Value) -> Value:
    if kinds.is_tensor(value) or special.has(frame, value, "__abs__"):
        return frame.call_method(value, "__abs__")
    if isinstance(value, Expr):
        return frame.run.facts.maximum(value, -value, typical=False)
    return abs(value) if isinstance(value, (int, float)) else _lost(frame)


@builtin("pow")
def _pow(frame: Frame, base: Value, exponent: Value) -> Value:
    return operators.binary(frame, ast.Pow, base, exponent)


@builtin("divmod")
def _divmod(frame: Frame, a: Value, b: Value) -> Value:
    return operators.binary(frame, ast.FloorDiv, a, b), operators.binary(frame, ast.Mod, a, b)


def _extremum(name: str) -> None:
    @builtin(name)
    def extremum(frame: Frame, *args: Value, key: Value = None, default: Value = ABSENT) -> Value:
        items = iteration.items_of(frame, args[0]) if len(args) == 1 and is_exact(args) else args
        if not items:
            if default is not ABSENT:
                return default
            exceptions.implicit(frame, "ValueError")
        if items and (key is not None or not all(map(kinds.is_number, items))):
            is_plain = not any(isinstance(item, (Opaque, Tensor)) for item in items) or key is not None
            if is_plain and (ordered := in_order(frame, items, key, reverse=name == "max")) is not None:
                return ordered[0]
        if key is not None or any(map(kinds.is_tensor, flattened(items))):
            return iteration.drawn(frame, items)
        numbers = [item for item in items if isinstance(item, (int, float))]
        if items and len(numbers) == len(items):
            return min(numbers) if name == "min" else max(numbers)
        sizes = [size for item in items if (size := kinds.as_size(frame, item)) is not None]
        if not items or len(sizes) < len(items):
            return _lost(frame)
        choose = frame.run.facts.minimum if name == "min" else frame.run.facts.maximum
        return functools.reduce(lambda a, b: choose(a, b, typical=False), sizes)


_extremum("min")
_extremum("max")


@builtin("sum")
def _sum(frame: Frame, iterable: Value, start: Value = 0) -> Value:
    return _fold(frame, ast.Add, iteration.items_of(frame, iterable), start)


@builtin("math.prod")
def _prod(frame: Frame, iterable: Value, start: Value = 1) -> Value:
    return _fold(frame, ast.Mult, iteration.items_of(frame, iterable), start)


def _fold(frame: Frame, op: type[ast.operator], items: tuple[Value, ...], total: Value) -> Value:
    for item in items:
        if is_exact((item,)):
            total = operators.binary(frame, op, total, item)
            continue
        part = (
            _fold(frame, op, item.items[1:], item.items[0])
            if isinstance(item, Many) and is_exact(item.items[:1])
            else None
        )
        if kinds.is_tensor(part):
            total = operators.binary(frame, op, total, part)
        elif isinstance(item, Many) and isinstance(part, (int, Expr)) and op is ast.Add and not _varies(part):
            total = operators.binary(frame, op, total, part * item.count)
        else:
            return frame.unknown("the number of terms is not known", "number" if kinds.is_number(part or 0) else None)
    return total


def _varies(size: Size) -> bool:
    return any(symbol.varying for symbol in symbols_of(size))


def _operator(name: str, op: type[ast.operator]) -> None:
    @builtin(f"operator.{name}")
    def function(frame: Frame, a: Value, b: Value) -> Value:
        return operators.binary(frame, op, a, b)


def _comparison(name: str, op: type[ast.cmpop]) -> None:
    @builtin(f"operator.{name}")
    def function(frame: Frame, a: Value, b: Value) -> Value:
        return comparisons.compare(frame, op, a, b)


_OPERATORS: dict[str, type[ast.operator]] = {
    "add": ast.Add, "concat": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "floordiv": ast.FloorDiv, "truediv": ast.Div,
    "mod": ast.Mod, "pow": ast.Pow, "matmul": ast.MatMult, "and_": ast.BitAnd, "or_": ast.BitOr, "xor": ast.BitXor,
    "lshift": ast.LShift, "rshift": ast.RShift,
}  # fmt: skip
_COMPARISONS: dict[str, type[ast.cmpop]] = {
    "eq": ast.Eq, "ne": ast.NotEq, "lt": ast.Lt, "le": ast.LtE, "gt": ast.Gt, "ge": ast.GtE, "is_": ast.Is,
    "is_not": ast.IsNot,
}  # fmt: skip
for _name, _op in _OPERATORS.items():
    _operator(_name, _op)
for _name, _test in _COMPARISONS.items():
    _comparison(_name, _test)


@builtin("time.time", "time.perf_counter")
def _any_number(frame: Frame, *args: Value) -> Value:
    return frame.unknown("this number differs from run to run", "number")
