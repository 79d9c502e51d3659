"""Unary and binary operators."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import (
    attributes,
    classes,
    comparisons,
    dicts,
    exceptions,
    iteration,
    kinds,
    lists,
    special,
    strings,
)
from shape_engine.symbolic import Condition, Expr, Role, TooComplex, all_of, any_of, negate
from shape_engine.symbolic.conditions import either
from shape_engine.symbolic.terms import MAX_BITS, power
from shape_engine.values import (
    ABSENT,
    ARRAY,
    TENSOR,
    Choice,
    ClassValue,
    DictValue,
    External,
    Instance,
    ListValue,
    Many,
    Member,
    Opaque,
    Ratio,
    Record,
    SizeTuple,
    Tensor,
    Value,
    excluding,
    is_exact,
    plain,
    present,
    unknown,
    unknown_size,
)

Operator = type[ast.operator]
_BINARY: dict[Operator, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Add: ("add", operator.add),
    ast.Sub: ("sub", operator.sub),
    ast.Mult: ("mul", operator.mul),
    ast.Div: ("truediv", operator.truediv),
    ast.FloorDiv: ("floordiv", operator.floordiv),
    ast.Mod: ("mod", operator.mod),
    ast.Pow: ("pow", operator.pow),
    ast.MatMult: ("matmul", operator.matmul),
    ast.BitAnd: ("and", operator.and_),
    ast.BitOr: ("or", operator.or_),
    ast.BitXor: ("xor", operator.xor),
    ast.LShift: ("lshift", lambda a, b: a * power(2, b)),
    ast.RShift: ("rshift", lambda a, b: a // power(2, b)),
}
_UNARY = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)


def unary(frame: Frame, op: type[ast.unaryop], value: Value) -> Value:
    if op is ast.Not:
        return negate(comparisons.truth(frame, value))
    value = value if special.has(frame, value, _UNARY[op]) else plain(value)
    if isinstance(value, (float, complex)) and op is ast.USub:
        return -value
    if kinds.is_tensor(value) or isinstance(value, Instance):
        return frame.call_method(value, _UNARY[op])
    if op is ast.UAdd:
        return +value if isinstance(value, bool) else value
    return binary(frame, ast.Sub, 0 if op is ast.USub else -1, value)


def binary(frame: Frame, op: Operator, a: Value, b: Value, in_place: bool = False) -> Value:
    if isinstance(a, Choice) or isinstance(b, Choice):
        return _over_choices(frame, op, a, b, in_place)
    name = _BINARY[op][0]
    if (isinstance(a, (Instance, Record)) or isinstance(b, Instance)) and not kinds.is_tensor(a):
        found = special.either_way(frame, a, b, f"__{name}__", f"__r{name}__", f"__i{name}__" if in_place else None)
        if found is not ABSENT:
            return found if present(found) is found else frame.unknown("this operand may not be taken")
        if plain(a) is not a or plain(b) is not b:
            if any(isinstance(v, Member) and op in _BITWISE for v in (a, b)):
                return frame.unknown("this combination of flags is not known")
            result = binary(frame, op, plain(a), plain(b), in_place)
            return a if in_place and result is plain(a) else result
        if all(classes.is_closed(frame, v.cls) if isinstance(v, Instance) else kinds.is_key(v) for v in (a, b)):
            exceptions.implicit(frame, "TypeError")
    if isinstance(a, ListValue) and a.kind in ("set", "frozenset", "view"):
        return frame.call_method(a, f"__i{name}__" if in_place and a.kind == "set" else f"__{name}__", b)
    if frame.run.catchers and isinstance(a, _SCALARS) and isinstance(b, _SCALARS):
        _check_scalars(frame, op, a, b)
    is_sequence = isinstance(a, (tuple, ListValue, str))
    if kinds.is_tensor(a) or (op is ast.MatMult and isinstance(a, Opaque)):
        a = a.as_tensor() if isinstance(a, Opaque) else a
        if not (isinstance(a, Tensor) and a.kind == ARRAY and isinstance(b, Tensor) and b.kind != ARRAY):
            has_own = in_place and attributes.find(frame, a, f"__i{name}__") is not ABSENT
            return frame.call_method(a, f"__i{name}__" if has_own else f"__{name}__", b)
    if kinds.is_tensor(b) and not (is_sequence and op in (ast.Add, ast.Mod)):
        if isinstance(a, Opaque) and not kinds.is_number(a):
            return frame.call_method(a.as_operand().replace(kind=getattr(b, "kind", TENSOR)), f"__{name}__", b)
        return frame.call_method(b, f"__r{name}__", a)
    if isinstance(a, Instance):
        has_own = in_place and attributes.find(frame, a, f"__i{name}__") is not ABSENT
        return frame.call_method(a, f"__i{name}__" if has_own else f"__{name}__", b)
    if isinstance(a, str) or isinstance(b, str):
        return strings.binary(frame, op, a, b)
    if is_sequence or isinstance(b, (tuple, ListValue)):
        return _sequences(frame, op, a, b, in_place)
    if op is ast.BitOr and isinstance(a, DictValue):
        return dicts.merged(frame, a, b, in_place)
    if op is ast.BitOr and isinstance(a, (External, ClassValue)):
        return (a, b)
    return _numbers(frame, op, a, b)


_SCALARS = (int, float, str, type(None))


def _check_scalars(frame: Frame, op: Operator, a: Value, b: Value) -> None:
    if (
        a is None
        or (b is None and not isinstance(a, str))
        or (op is ast.Add and isinstance(a, str) != isinstance(b, str))
    ):
        exceptions.implicit(frame, "TypeError")
    elif b == 0 and op in (ast.Div, ast.FloorDiv, ast.Mod) and not isinstance(a, str):
        exceptions.implicit(frame, "ZeroDivisionError")


def _over_choices(frame: Frame, op: Operator, a: Value, b: Value, in_place: bool) -> Value:
    def apply(left: Value, right: Value) -> Value:
        if left is None or right is None:
            raise PathEnds
        return binary(frame, op, left, right, in_place)

    a, b = excluding(a, None), excluding(b, None)
    return each_case(frame.run, a, lambda left: each_case(frame.run, b, lambda right: apply(left, right)))


def _sequences(frame: Frame, op: Operator, a: Value, b: Value, in_place: bool) -> Value:
    model = a if isinstance(a, (tuple, ListValue)) else b
    if op is ast.BitOr and isinstance(a, tuple):
        return (*a, b)
    if op is ast.Add:
        if in_place and isinstance(a, ListValue):
            lists.extend(frame, a, iteration.items_of(frame, b))
            return a
        items = iteration.items_of(frame, a) + iteration.items_of(frame, b)
    elif op is ast.Mult:
        items = repeated(frame, iteration.items_of(frame, model), b if model is a else a)
    else:
        return frame.unknown("this operation on a sequence is not understood")
    items = iteration.bounded(frame, items)
    if in_place and isinstance(a, ListValue):
        lists.store(frame, a, items)
        return a
    if isinstance(model, ListValue):
        return ListValue(items)
    return SizeTuple(items) if isinstance(model, SizeTuple) and all(map(_is_dim, items)) else items  # type: ignore[arg-type]


def _is_dim(value: Value) -> bool:
    return isinstance(value, (int, Expr)) or (not is_exact((value,)) and not isinstance(value, Many))


def repeated(frame: Frame, items: tuple[Value, ...], times: Value) -> tuple[Value, ...]:
    count = kinds.as_size(frame, times)
    if isinstance(count, int) and count * len(items) <= frame.run.policy.longest_loop():
        return items * max(count, 0)
    return (Many(items, unknown_size(None, low=0) if count is None else count),) if items else ()


def _numbers(frame: Frame, op: Operator, a: Value, b: Value) -> Value:
    if op in _BITWISE and all(isinstance(v, (bool, Condition)) or getattr(v, "type", "") == "bool" for v in (a, b)):
        p, q = comparisons.truth(frame, a), comparisons.truth(frame, b)
        if op is ast.BitXor:
            return (negate(q) if p else q) if isinstance(p, bool) else either(p, negate(q), q)
        return all_of((p, q)) if op is ast.BitAnd else any_of((p, q))
    unsure = [value for value in (a, b) if isinstance(value, Opaque) and kinds.is_ambiguous(value)]
    is_counting = op in (ast.FloorDiv, ast.Mod) or (op is not ast.Div and any(isinstance(v, Expr) for v in (a, b)))
    if unsure and not (is_counting and all(value.role is Role.AXIS for value in unsure)):
        if len(unsure) == 1:
            return kinds.like(frame, unsure[0])
        for value in unsure:
            frame.run.observer.blur(value.place)
        return unknown(unsure[0].reason) if unsure[0].reason else frame.unknown(f"`{unsure[0].path}` is not known")
    try:
        result = _arithmetic(frame, op, a, b)
    except TooComplex as limit:
        frame.run.observer.limits.add(str(limit))
        result = None
    except (ArithmeticError, TypeError, ValueError):
        result = None
    if result is not None:
        return result
    is_numeric = all(kinds.is_number(value) or isinstance(value, (Condition, complex)) for value in (a, b))
    return frame.unknown("this number is not known", "number" if is_numeric else None)


def _arithmetic(frame: Frame, op: Operator, a: Value, b: Value) -> Value | None:
    function = _BINARY[op][1]
    if isinstance(a, (int, float, complex)) and isinstance(b, (int, float, complex)):
        if op is ast.Pow and isinstance(a, int) and isinstance(b, int) and b >= 0:
            return power(a, b)
        result = function(a, b)
        if isinstance(result, int) and result.bit_length() > MAX_BITS:
            raise TooComplex
        return result  # type: ignore[no-any-return]
    if op in _BITWISE or op is ast.MatMult:
        return None
    left, right = kinds.as_size(frame, a), kinds.as_size(frame, b)
    if left is not None and right is not None and op is not ast.Div:
        return power(left, right) if op is ast.Pow else function(left, right)
    p, q = kinds.as_ratio(frame, a), kinds.as_ratio(frame, b)
    if p is None or q is None:
        return None
    if op in (ast.Add, ast.Sub):
        return Ratio(function(p.top * q.bottom, q.top * p.bottom), p.bottom * q.bottom)
    if op is ast.Mult:
        return Ratio(p.top * q.top, p.bottom * q.bottom)
    if op is ast.Div and q.top != 0:
        return Ratio(p.top * q.bottom, p.bottom * q.top)
    return (p.top * q.bottom) // (p.bottom * q.top) if op is ast.FloorDiv else None
