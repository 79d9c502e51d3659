"""Truth, equality, identity, order and membership."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import cast

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes, exceptions, iteration, iterators, kinds, natives, special
from shape_engine.symbolic import (
    Condition,
    Expr,
    Flag,
    Size,
    Truth,
    Variadic,
    all_of,
    any_of,
    eq,
    ge,
    gt,
    le,
    lt,
    negate,
    variadic_index,
)
from shape_engine.symbolic.conditions import either, simple_tests
from shape_engine.symbolic.rows import close
from shape_engine.values import (
    ABSENT,
    NUMERIC,
    Choice,
    ClassValue,
    Device,
    DictValue,
    DType,
    External,
    Function,
    Generator,
    Host,
    Instance,
    ListValue,
    Many,
    Member,
    Opaque,
    Ratio,
    Tensor,
    Value,
    alternatives,
    flattened,
    is_exact,
    plain,
    present,
    settle,
)

_ORDERS: dict[type[ast.cmpop], tuple[Callable[[Size, Size], Truth], Callable[[float, float], bool]]] = {
    ast.Lt: (lt, operator.lt),
    ast.LtE: (le, operator.le),
    ast.Gt: (gt, operator.gt),
    ast.GtE: (ge, operator.ge),
}
_METHODS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_CONSTANTS = (int, float, complex, str, bytes, type(None), type(...))
_MANY_KEYS = 32
"""A tuple that is not fully known is not compared with more keys than this."""


def _over_choice(frame: Frame, value: Choice, action: Callable[[Value], Truth]) -> Truth:
    settled = settle(value, frame.run.facts)
    if not isinstance(settled, Choice):
        return action(settled)
    return either(settled.test, action(settled.if_true), action(settled.if_false))


def truth(frame: Frame, value: Value) -> Truth:
    if isinstance(value, (bool, Condition)):
        return value
    if isinstance(value, _CONSTANTS):
        return bool(value)
    if isinstance(value, Opaque):
        return value.truth()
    if isinstance(value, Expr):
        return negate(eq(value, 0))
    if isinstance(value, Choice):
        return _over_choice(frame, value, lambda option: truth(frame, option))
    if isinstance(value, ListValue) and value.kind in ("iterator", "endless"):
        return True
    if special.has(frame, value, "__bool__"):
        return truth(frame, frame.call_method(value, "__bool__"))
    if plain(value) is not value and not special.has(frame, value, "__len__"):
        return truth(frame, plain(value))
    if isinstance(value, (tuple, ListValue, DictValue)):
        return gt(iteration.length_of(frame, iteration.items_of(frame, value)), 0)
    if isinstance(value, External):
        if value.name.startswith("builtins.") or frame.run.registry.covers(value.name):
            return True
        return False if value.name == "typing.TYPE_CHECKING" else frame.run.flag(value)
    if isinstance(value, Instance) and attributes.find(frame, value, "__len__") is not ABSENT:
        return truth(frame, frame.call_method(value, "__len__"))
    if isinstance(value, Tensor) and value.values is not None and len(value.values) == 1:
        return bool(value.values[0])
    return Flag() if isinstance(value, (Tensor, Ratio)) or value is ABSENT else True


def compare(frame: Frame, op: type[ast.cmpop], a: Value, b: Value, is_tested: bool = False) -> Value:
    """A comparison that `is_tested` decides a branch, which that of whole arrays cannot."""
    if op in (ast.Is, ast.IsNot, ast.In, ast.NotIn):
        found = identical(frame, a, b) if op in (ast.Is, ast.IsNot) else contains(frame, b, a)
        return found if op in (ast.Is, ast.In) else negate(found)
    if a is not None and b is not None and (kinds.is_tensor(a) or kinds.is_tensor(b)):
        method = _METHODS[op]
        if not kinds.is_tensor(a):
            a, b, method = b, a, _MIRRORED[method]
        return frame.call_method(a, f"__{method}__", b)
    unsure = [value for value in (a, b) if isinstance(value, Opaque) and kinds.is_ambiguous(value)]
    if unsure and not is_tested and all(kinds.is_ambiguous(value) or kinds.is_number(value) for value in (a, b)):
        return kinds.like(frame, unsure[0]) if len(unsure) == 1 else frame.unknown("what is compared is not known")
    if isinstance(a, Instance) or isinstance(b, Instance):
        method = _METHODS[op]
        result = special.either_way(frame, a, b, f"__{method}__", f"__{_MIRRORED[method]}__")
        if result is not ABSENT:
            return result if present(result) is result else Flag()
        if op in _ORDERS:
            a, b = plain(a), plain(b)
    if op in _ORDERS:
        test = _order(frame, op, a, b)
    else:
        test = equal(frame, a, b) if op is ast.Eq else negate(equal(frame, a, b))
    if not is_tested and isinstance(test, Condition):
        options = (*alternatives(a), *alternatives(b))
        if any(isinstance(option, Opaque) and option.type is None for option in options):
            for part in simple_tests(test):
                part.compares_unknowns = True
    return test


def _as_size(value: Value) -> Size | None:
    if isinstance(value, (int, Expr)):
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.size() if isinstance(value, Opaque) and value.type in (None, *NUMERIC) else None


def _order(frame: Frame, op: type[ast.cmpop], a: Value, b: Value) -> Truth:
    if isinstance(a, Choice):
        return _over_choice(frame, a, lambda option: _order(frame, op, option, b))
    if isinstance(b, Choice):
        return _over_choice(frame, b, lambda option: _order(frame, op, a, option))
    symbolic, concrete = _ORDERS[op]
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        return concrete(a, b)
    if isinstance(a, str) and isinstance(b, str):
        return concrete(cast("float", a), cast("float", b))
    if isinstance(a, (tuple, ListValue)) and isinstance(b, (tuple, ListValue)):
        return _order_of_items(frame, op, a, b)
    if isinstance(a, _CONSTANTS) and isinstance(b, _CONSTANTS) and type(a) is not type(b):
        exceptions.implicit(frame, "TypeError")
    is_real = any(isinstance(v, float) or (isinstance(v, Opaque) and v.type == "float") for v in (a, b))
    left, right = (None, None) if is_real else (_as_size(a), _as_size(b))
    if left is None or right is None:
        flag = _remembered(frame, op, a, b)
        usual = [value.default if isinstance(value, Opaque) else value for value in (a, b)]
        if isinstance(usual[0], (int, float)) and isinstance(usual[1], (int, float)):
            flag.default = concrete(usual[0], usual[1])
        return flag
    return symbolic(left, right)


def _is_set(value: Value) -> bool:
    return isinstance(value, ListValue) and value.kind in ("set", "frozenset", "view")


def _includes(frame: Frame, whole: Value, part: Value) -> Truth:
    items = iteration.items_of(frame, part)
    return all_of([contains(frame, whole, item) for item in items]) if is_exact(items) else Flag()


def _order_of_items(frame: Frame, op: type[ast.cmpop], a: Value, b: Value) -> Truth:
    if _is_set(a) and _is_set(b):
        small, large = (a, b) if op in (ast.Lt, ast.LtE) else (b, a)
        is_proper = op in (ast.LtE, ast.GtE) or negate(_includes(frame, small, large))
        return all_of((_includes(frame, large, small), is_proper))
    left, right = iteration.items_of(frame, a), iteration.items_of(frame, b)
    if not is_exact(left + right):
        return Flag()
    for p, q in zip(left, right, strict=False):
        if (is_same := frame.run.facts.decide(equal(frame, p, q))) is not True:
            return Flag() if is_same is None else truth(frame, compare(frame, op, p, q, True))
    return _ORDERS[op][1](len(left), len(right))


def _remembered(frame: Frame, op: object, a: Value, b: Value) -> Flag:
    """An undecided test that has the same outcome whenever it is made of the same operands."""
    is_keyed = all(isinstance(value, (*_CONSTANTS, Opaque, Expr, External, DType, Device)) for value in (a, b))
    return frame.run.flag((op, a, b)) if is_keyed else Flag()


def identical(frame: Frame, a: Value, b: Value) -> Truth:
    if isinstance(a, Choice):
        return _over_choice(frame, a, lambda option: identical(frame, option, b))
    if isinstance(b, Choice) or (isinstance(b, Opaque) and not isinstance(a, Opaque)):
        return identical(frame, b, a)
    if a is b:
        return True
    if isinstance(a, Opaque):
        if b is None:
            return a.is_none()
        if isinstance(b, bool) and a.type == "bool" and not a.may_be_none:
            return a.truth() if b else negate(a.truth())
        return _remembered(frame, ast.Is, a, b)
    if isinstance(a, Condition) and isinstance(b, bool):
        return a if b else negate(a)
    if a is None or b is None:
        other = b if a is None else a
        is_unread = isinstance(other, External) and not frame.run.registry.covers(other.name)
        return _remembered(frame, ast.Is, other, None) if is_unread and not kinds.is_library(frame, other) else False
    if isinstance(a, _OBJECTS) or isinstance(b, _OBJECTS):
        return _is_same_object(frame, a, b)
    if isinstance(a, _CONSTANTS) and isinstance(b, _CONSTANTS) and type(a) is not type(b):
        return False
    return Flag() if isinstance(a, Tensor) and isinstance(b, Tensor) else equal(frame, a, b)


_OBJECTS = (Instance, ListValue, DictValue, Generator, Function, Host)


def _is_same_object(frame: Frame, a: Value, b: Value) -> Truth:
    """For two values that are not one and the same here."""
    if isinstance(a, Host) and isinstance(b, Host):
        return a == b
    is_unread = any(isinstance(v, External) and not kinds.is_library(frame, v) for v in (a, b))
    is_any = isinstance(a, Instance) and isinstance(b, Instance) and a.generic and b.generic
    return (is_unread or (is_any and not frame.run.policy.knows_history)) and Flag()


def _equal_objects(frame: Frame, a: Value, b: Value) -> Truth:
    """One of the two is an instance."""
    found = special.either_way(frame, a, b, "__eq__", "__eq__")
    if found is not ABSENT:
        return truth(frame, found)
    if plain(a) is not a or plain(b) is not b:
        return equal(frame, plain(a), plain(b))
    is_plain = all(v.is_key or classes.is_closed(frame, v.cls) for v in (a, b) if isinstance(v, Instance))
    return _is_same_object(frame, a, b) if is_plain and not isinstance(a, Opaque) else Flag()


def _equal_dicts(frame: Frame, a: DictValue, b: DictValue) -> Truth:
    if not is_exact(a.pairs() + b.pairs()) or a.others or b.others or not _is_shallow(frame, a):
        return Flag()
    if a.cells.keys() != b.cells.keys() or (a.kind == b.kind != "builtins.dict" and [*a.cells] != [*b.cells]):
        return False
    return all_of([equal(frame, value, b.cells[key]) for key, value in a.cells.items()])


def _is_shallow(frame: Frame, value: Value) -> bool:
    """Whether comparing a container ends soon. It may hold itself, or another one many times over."""
    pending = [value]
    for item in pending:
        if isinstance(item, (ListValue, DictValue)):
            pending += item.cells.values()
        elif isinstance(item, tuple):
            pending += item
        if len(pending) > budgets.NESTED_ITEMS:
            return False
    frame.run.spend(len(pending))
    return True


def equal(frame: Frame, a: Value, b: Value) -> Truth:
    if a is b:
        return True
    if isinstance(a, Choice):
        return _over_choice(frame, a, lambda option: equal(frame, option, b))
    if isinstance(b, Choice) or (isinstance(b, Opaque) and not isinstance(a, Opaque)):
        return equal(frame, b, a)
    if isinstance(a, _CONSTANTS) and isinstance(b, _CONSTANTS):
        return a == b
    if isinstance(a, Opaque) and isinstance(b, Member):
        return a.equals(cast("str", b))
    if isinstance(a, Instance) or isinstance(b, Instance):
        return _equal_objects(frame, a, b)
    if (isinstance(a, Host) or isinstance(b, Host)) and not isinstance(a, Opaque):
        return _is_same_object(frame, a, b)
    if isinstance(a, DictValue) and isinstance(b, DictValue):
        return _equal_dicts(frame, a, b)
    if a is None or b is None or (isinstance(b, bool) and isinstance(a, (Opaque, Condition))):
        return identical(frame, a, b)
    if isinstance(a, Opaque) and isinstance(b, str):
        return a.equals(b)
    if isinstance(a, (tuple, ListValue)) and isinstance(b, (tuple, ListValue)):
        if _is_set(a) and _is_set(b):
            return all_of((_includes(frame, a, b), _includes(frame, b, a)))
        if getattr(a, "kind", "tuple") != getattr(b, "kind", "tuple") or getattr(a, "kind", "") == "iterator":
            # A rule may give a tuple where the library gives a list.
            items = [item for v in (a, b) for item in (v.items if isinstance(v, ListValue) else v)]
            return any(isinstance(item, (Expr, Many, Variadic, Opaque)) for item in items) and Flag()
        if not _is_shallow(frame, a):
            return Flag()
        return _equal_items(frame, iteration.items_of(frame, a), iteration.items_of(frame, b))
    is_numeric = not (isinstance(a, Opaque) and isinstance(b, Opaque)) or any(map(kinds.is_number, (a, b)))
    if is_numeric and not isinstance(b, float) and (right := _as_size(b)) is not None:
        left = _as_size(a)
        if left is not None:
            return eq(left, right)
    if isinstance(a, External) and isinstance(b, External) and all(kinds.is_library(frame, v) for v in (a, b)):
        return a == b
    if any(kinds.is_library(frame, p) and isinstance(q, (ClassValue, Function)) for p, q in ((a, b), (b, a))):
        return False
    if isinstance(a, DType) and isinstance(b, DType):
        return a == b
    if isinstance(a, Device) and isinstance(b, Device) and (a.type != b.type or a.type in ("cpu", "meta")):
        return a == b
    unsure = (Opaque, Expr, Ratio, External, Device, Condition, Tensor)
    return _remembered(frame, ast.Eq, a, b) if isinstance(a, unsure) or isinstance(b, unsure) else False


def _equal_items(frame: Frame, a: tuple[Value, ...], b: tuple[Value, ...]) -> Truth:
    if is_exact(a) and is_exact(b):
        return len(a) == len(b) and all_of([equal(frame, p, q) for p, q in zip(a, b, strict=True)])
    if is_exact(a):
        a, b = b, a
    if is_exact(b) and not any(isinstance(item, Many) for item in a):
        # Equal if the open shape has the other's rank, and then the same sizes.
        shape = tuple(item for item in a if isinstance(item, (int, Expr, Variadic)))
        if len(shape) == len(a) and variadic_index(shape) is not None:
            sizes = close(frame.run.facts.copy(), shape, len(b))
            same_rank = eq(iteration.length_of(frame, a), len(b))
            return sizes is not None and all_of([same_rank, _equal_items(frame, sizes, b)])
    return Flag()


def contains(frame: Frame, container: Value, item: Value) -> Truth:
    if isinstance(container, Choice):
        return _over_choice(frame, container, lambda option: contains(frame, option, item))
    if special.has(frame, container, "__contains__"):
        return truth(frame, frame.call_method(container, "__contains__", item))
    if special.has(frame, container, "__iter__") or isinstance(container, ClassValue):
        container = iteration.source_of(frame, container)
    container = plain(container)
    if isinstance(container, str) and isinstance(text := plain(item), str):
        return text in container
    if iterators.is_iterator(container):
        return truth(frame, frame.call(natives.external(frame.run, "itertools._contains"), (container, item), {}))
    if isinstance(container, DictValue) and kinds.is_key(item):
        found = kinds.is_present(container.entry(frame, item))
        return Flag() if found is False and container.others else found
    if isinstance(container, DictValue) and isinstance(item, tuple) and len(container.cells) > _MANY_KEYS:
        return Flag()
    if isinstance(container, (tuple, ListValue, DictValue)) and not isinstance(item, Tensor):
        items = iteration.items_of(frame, container)
        if isinstance(item, str) and any(type(other) is str and other == item for other in items):
            return True
        found = any_of([equal(frame, item, other) for other in flattened(items)])
        return found if is_exact(items) or found is False else Flag()
    if isinstance(container, Instance) and attributes.find(frame, container, "__contains__") is not ABSENT:
        return truth(frame, frame.call_method(container, "__contains__", item))
    return _remembered(frame, ast.In, item, container)
