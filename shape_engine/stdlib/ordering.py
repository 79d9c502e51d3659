"""Sorting and `heapq`. The host arranges the items, and asks the evaluator to compare them."""

from __future__ import annotations

import ast
import heapq
from dataclasses import dataclass

from shape_engine.machine.state import Frame
from shape_engine.objects import (
    comparisons,
    exceptions,
    iteration,
    kinds,
    lists,
    subscripts,
)
from shape_engine.objects.natives import builtin
from shape_engine.values import (
    ListValue,
    Many,
    Value,
    is_exact,
)

Items = tuple[Value, ...]


class Undecided(Exception):
    """It is not known which of two items is the smaller."""


@dataclass(slots=True, eq=False)
class Ordered:
    """An item that the host can sort."""

    frame: Frame
    key: Value
    item: Value

    def __lt__(self, other: Ordered) -> bool:
        frame = self.frame
        frame.run.spend(8)
        if kinds.is_tensor(self.key) or kinds.is_tensor(other.key):
            raise Undecided
        test = comparisons.truth(frame, comparisons.compare(frame, ast.Lt, self.key, other.key, True))
        if (is_less := frame.run.facts.decide(test)) is None:
            raise Undecided
        return is_less


def in_order(frame: Frame, items: Items, key: Value, reverse: Value = False) -> Items | None:
    """The items sorted, or None if their order is not known."""
    if not is_exact(items) or not isinstance(reverse, int):
        return None
    entries = [Ordered(frame, item if key is None else frame.call(key, (item,), {}), item) for item in items]
    try:
        return tuple(entry.item for entry in sorted(entries, reverse=bool(reverse)))
    except Undecided:
        return None


@builtin("sorted")
def sorted_list(frame: Frame, iterable: Value, key: Value = None, reverse: Value = False) -> ListValue:
    items = iteration.items_of(frame, iterable)
    ordered = in_order(frame, items, key, reverse)
    return ListValue(
        (Many((iteration.any_of_items(frame, items),), iteration.length_of(frame, items)),)
        if ordered is None
        else ordered
    )


def _operation(name: str, has_result: bool) -> None:
    @builtin(f"heapq.{name}")
    def apply(frame: Frame, heap: Value, *added: Value) -> Value:
        if not isinstance(heap, ListValue):
            return frame.unknown("this heap is not known") if has_result else None
        items = iteration.items_of(frame, heap)
        if is_exact(items):
            entries = [Ordered(frame, item, item) for item in items]
            try:
                result = getattr(heapq, name)(entries, *[Ordered(frame, item, item) for item in added])
                lists.store(frame, heap, tuple(entry.item for entry in entries))
                return result.item if has_result else None
            except IndexError:
                exceptions.implicit(frame, "IndexError")
            except Undecided:
                pass
        lists.forget(frame, heap, *added)
        return iteration.drawn(frame, items + added) if has_result else None


for _name in ("heappush", "heapify", "heappop", "heappushpop", "heapreplace"):
    _operation(_name, has_result=_name not in ("heappush", "heapify"))


@builtin("heapq.nsmallest")
def _smallest(frame: Frame, n: Value, iterable: Value, key: Value = None) -> Value:
    return subscripts.get(frame, sorted_list(frame, iterable, key), slice(n))


@builtin("heapq.nlargest")
def _largest(frame: Frame, n: Value, iterable: Value, key: Value = None) -> Value:
    return subscripts.get(frame, sorted_list(frame, iterable, key, True), slice(n))
