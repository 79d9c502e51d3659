"""Lists, tuples and sets."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects import comparisons, construction, exceptions, iteration, iterators, lists, subscripts
from shape_engine.objects.natives import F, builtin
from shape_engine.stdlib.ordering import sorted_list
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    External,
    ListValue,
    Opaque,
    Value,
    flattened,
    is_exact,
    plain,
)


@builtin("list")
def _list(frame: Frame, iterable: Value = ()) -> Value:
    return _as_sequence(iterable) if _is_unknown(iterable) else ListValue(iteration.items_of(frame, iterable))


@builtin("builtins.list.__init__")
def _initialize(frame: Frame, owner: ListValue, iterable: Value = ()) -> None:
    lists.store(frame, owner, iteration.items_of(frame, iterable))


@builtin("tuple")
def _tuple(frame: Frame, iterable: Value = ()) -> Value:
    return _as_sequence(iterable) if _is_unknown(iterable) else tuple(iteration.items_of(frame, iterable))


def _as_sequence(value: Value) -> Value:
    """A value that another branch takes for one number is many here, so it must not lend them its name."""
    if not isinstance(value, Opaque) or value.type == "sequence" or External("builtins.int") not in value.flags:
        return value
    copy = Opaque(value.role, value.name, value.place, value.reason)
    copy.path, copy.rank, copy.children = value.path, value.rank, value.children
    copy.type, copy.may_be_none = "sequence", False
    return copy


def _is_unknown(value: Value) -> bool:
    """A copy of a sequence that is not known is as good as the sequence."""
    if isinstance(value, Choice):
        return _is_unknown(value.if_true) or _is_unknown(value.if_false)
    return isinstance(value, Opaque) and value.tensor is None and value.type != "tensor"


@builtin("builtins.list.append")
def _append(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.extend(frame, owner, (item,))


@builtin("builtins.list.extend")
def _extend(frame: Frame, owner: ListValue, iterable: Value) -> None:
    lists.extend(frame, owner, iteration.items_of(frame, iterable))


@builtin("builtins.list.insert")
def _insert(frame: Frame, owner: ListValue, index: Value, item: Value) -> None:
    items = iteration.items_of(frame, owner)
    if isinstance(index, int) and is_exact(items[:index] if index >= 0 else items[index:]):
        lists.store(frame, owner, (*items[:index], item, *items[index:]))
    else:
        lists.forget(frame, owner, item)


@builtin("builtins.list.pop")
def _pop(frame: Frame, owner: ListValue, index: Value = -1) -> Value:
    items = iteration.items_of(frame, owner)
    position = lists.position_in(frame, items, index)
    lists.put(frame, owner, index, ABSENT)
    return iteration.drawn(frame, items) if position is None else items[position]


@builtin("builtins.list.reverse")
def _reverse(frame: Frame, owner: ListValue) -> None:
    lists.store(frame, owner, lists.reverse_items(owner.items))


@builtin("builtins.list.clear", "builtins.set.clear")
def _clear(frame: Frame, owner: ListValue) -> None:
    lists.store(frame, owner, ())


@builtin("builtins.list.copy", "builtins.set.copy")
def _copy(frame: Frame, owner: ListValue) -> Value:
    return ListValue(owner.items, owner.kind)


@builtin("builtins.list.sort")
def _sort(frame: Frame, owner: ListValue, *, key: Value = None, reverse: Value = False) -> None:
    lists.store(frame, owner, sorted_list(frame, owner, key, reverse).items)


@builtin("builtins.list.remove")
def _remove(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.put(frame, owner, _index(frame, owner, item), ABSENT)


@builtin("builtins.list.index", "builtins.tuple.index")
def _index(frame: Frame, owner: Value, item: Value, start: Value = 0) -> Value:
    for position, other in enumerate(iteration.items_of(frame, owner)):
        is_known = is_exact((other,)) and isinstance(start, int) and start >= 0
        outcome = frame.run.facts.decide(comparisons.equal(frame, other, item)) if is_known else None
        if outcome is None:
            break
        if outcome and position >= cast("int", start):
            return position
    else:
        exceptions.implicit(frame, "ValueError")
    return frame.unknown("this position is not known", "int")


@builtin("builtins.list.count", "builtins.tuple.count")
def _count(frame: Frame, owner: Value, item: Value) -> Value:
    items = iteration.items_of(frame, owner)
    found = [frame.run.facts.decide(comparisons.equal(frame, other, item)) for other in flattened(items)]
    return (
        found.count(True) if is_exact(items) and None not in found else frame.unknown("this count is not known", "int")
    )


@builtin("builtins.tuple.__new__", "builtins.str.__new__", "builtins.int.__new__", "builtins.float.__new__")
@builtin("builtins.dict.__new__", "builtins.list.__new__", "builtins.object.__new__")
def _new(frame: Frame, cls: Value, /, *args: Value, **kwargs: Value) -> Value:
    is_known = isinstance(cls, (ClassValue, External))
    return (
        construction.allocate(frame, cast("ClassValue", cls), args)
        if is_known
        else frame.unknown("this class is not known")
    )


def _methods(*names: str) -> Callable[[F], F]:
    return builtin(*[f"builtins.{kind}.{name}" for kind in ("list", "tuple", "dict", "set") for name in names])


@_methods("__getitem__")
@builtin("operator.getitem")
def _get_item(frame: Frame, owner: Value, index: Value) -> Value:
    return subscripts.get(frame, owner, index)


@_methods("__setitem__", "__delitem__")
@builtin("operator.setitem", "operator.delitem")
def _set_item(frame: Frame, owner: Value, index: Value, value: Value = ABSENT) -> None:
    subscripts.put(frame, owner, index, value)


@_methods("__contains__")
@builtin("operator.contains")
def _contains(frame: Frame, owner: Value, item: Value) -> Value:
    return comparisons.contains(frame, owner, item)


@_methods("__len__")
def _length(frame: Frame, owner: Value) -> Value:
    return iteration.length_of(frame, iteration.items_of(frame, owner))


@_methods("__iter__")
def _iterate(frame: Frame, owner: Value) -> Value:
    return iterators.iterator_of(frame, owner)


@_methods("__eq__")
def _equals(frame: Frame, owner: Value, other: Value) -> Value:
    return comparisons.equal(frame, owner, plain(other))
