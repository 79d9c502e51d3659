"""Sets."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import comparisons, exceptions, iteration, kinds, lists
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag, all_of, negate
from shape_engine.values import ListValue, Many, Value, is_exact, unknown_size

Items = tuple[Value, ...]


@builtin("set")
def _set(frame: Frame, iterable: Value = ()) -> ListValue:
    return lists.make_set(frame, iteration.items_of(frame, iterable))


@builtin("frozenset")
def _frozenset(frame: Frame, iterable: Value = ()) -> Value:
    return lists.make_set(frame, iteration.items_of(frame, iterable), "frozenset")


@builtin("builtins.set.__init__")
def _initialize(frame: Frame, owner: ListValue, iterable: Value = ()) -> None:
    lists.store(frame, owner, _set(frame, iterable).items)


def _kept(a: Items, b: Items, is_inside: bool) -> Items:
    """The items of `a` that are in `b`, or those that are not."""
    if not all(map(kinds.is_key, a + b)):
        return (Many(a, unknown_size(None, low=0)),) if a and (b or is_inside) else a
    members = set(b)
    return tuple(item for item in a if (item in members) == is_inside)


def _operation(name: str, symbol: str, in_place: str, combine: Callable[[Items, Items], Items]) -> None:
    @builtin(f"builtins.set.{name}", f"builtins.set.__{symbol}__")
    def result(frame: Frame, owner: ListValue, *others: Value) -> ListValue:
        items = iteration.items_of(frame, owner)
        for other in others:
            items = iteration.bounded(frame, combine(items, iteration.items_of(frame, other)))
        return lists.make_set(frame, items, "frozenset" if owner.kind == "frozenset" else "set")

    @builtin(f"builtins.set.{in_place}")
    def update(frame: Frame, owner: ListValue, *others: Value) -> None:
        lists.store(frame, owner, result(frame, owner, *others).items)

    @builtin(f"builtins.set.__i{symbol}__")
    def augment(frame: Frame, owner: ListValue, other: Value) -> Value:
        update(frame, owner, other)
        return owner


_operation("union", "or", "update", lambda a, b: a + b)
_operation("intersection", "and", "intersection_update", lambda a, b: _kept(a, b, True))
_operation("difference", "sub", "difference_update", lambda a, b: _kept(a, b, False))
_operation(
    "symmetric_difference", "xor", "symmetric_difference_update", lambda a, b: _kept(a, b, False) + _kept(b, a, False)
)


@builtin("builtins.set.add")
def _add(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.store(frame, owner, lists.make_set(frame, (*owner.items, item)).items)


@builtin("builtins.set.discard")
def _discard(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.store(frame, owner, lists.make_set(frame, _kept(owner.items, (item,), False)).items)


@builtin("builtins.set.remove")
def _remove(frame: Frame, owner: ListValue, item: Value) -> None:
    if frame.run.catchers:
        is_there = comparisons.contains(frame, owner, item)
        fork(frame.run, is_there, lambda: None, lambda: exceptions.implicit(frame, "KeyError", item))
    _discard(frame, owner, item)


@builtin("builtins.set.pop")
def _pop(frame: Frame, owner: ListValue) -> Value:
    items = iteration.items_of(frame, owner)
    if not items:
        exceptions.implicit(frame, "KeyError")
    item = iteration.drawn(frame, items)
    lists.store(frame, owner, () if len(items) <= 1 and is_exact(items) else _kept(items, (Flag(),), False))
    return item


@builtin("builtins.set.issubset")
def _is_subset(frame: Frame, owner: ListValue, other: Value) -> Value:
    return _is_superset(frame, _set(frame, other), owner)


@builtin("builtins.set.issuperset")
def _is_superset(frame: Frame, owner: ListValue, other: Value) -> Value:
    items = iteration.items_of(frame, other)
    return all_of([comparisons.contains(frame, owner, item) for item in items]) if is_exact(items) else Flag()


@builtin("builtins.set.isdisjoint")
def _is_disjoint(frame: Frame, owner: ListValue, other: Value) -> Value:
    items = iteration.items_of(frame, other)
    return all_of([negate(comparisons.contains(frame, owner, item)) for item in items]) if is_exact(items) else Flag()
