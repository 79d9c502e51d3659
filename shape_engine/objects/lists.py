"""Changing lists and sets."""

from __future__ import annotations

from typing import cast

from shape_engine.machine import budgets
from shape_engine.machine.joins import any_one
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, iteration, kinds
from shape_engine.values import ABSENT, ListValue, Many, Value, is_exact, unknown_size

Items = tuple[Value, ...]
_NUMBERS = frozenset((int, float))


def store(frame: Frame, owner: ListValue, items: Items) -> None:
    frame.run.journal.write(owner, "items", iteration.bounded(frame, items))


def extend(frame: Frame, owner: ListValue, items: Items) -> None:
    longer = cast("Items", owner.cells["items"]) + items
    if len(longer) <= budgets.SEQUENCE_LENGTH and _NUMBERS.issuperset(map(type, items)):
        frame.run.journal.write(owner, "items", longer)
    else:
        store(frame, owner, longer)


def forget(frame: Frame, owner: ListValue, *added: Value) -> None:
    """Keep what the items may be, but not their order or number."""
    items = (*owner.items, *added)
    item = iteration.any_of_items(frame, items) if items else frame.unknown("this list is filled elsewhere")
    store(frame, owner, (Many((item,), unknown_size(None, low=0)),))


def reverse_items(items: Items) -> Items:
    return tuple(Many(reverse_items(i.items), i.count, i.guard) if isinstance(i, Many) else i for i in reversed(items))


def position_in(frame: Frame, items: Items, index: Value) -> int | None:
    """The index from the front, if it certainly lies among the items."""
    position = kinds.as_size(frame, index)
    if not isinstance(position, int) or not -len(items) <= position < len(items):
        return None
    return position % len(items) if is_exact(items[: position + 1] if position >= 0 else items[position:]) else None


def put(frame: Frame, owner: ListValue, index: Value, value: Value) -> None:
    items = iteration.items_of(frame, owner)
    position = position_in(frame, items, index)
    if position is not None:
        store(frame, owner, (*items[:position], *(() if value is ABSENT else (value,)), *items[position + 1 :]))
    elif isinstance(index, slice) and is_exact(items) and _is_concrete(index) and _splice(frame, owner, index, value):
        pass
    elif isinstance(index, int) and is_exact(items):
        exceptions.implicit(frame, "IndexError")
    elif value is ABSENT or isinstance(index, slice):
        forget(frame, owner, *(() if value is ABSENT else iteration.items_of(frame, value)))
    elif is_exact(items):
        store(frame, owner, tuple(any_one(frame.run, [item, value]) for item in items))
    else:
        forget(frame, owner, value)


def _is_concrete(index: slice) -> bool:
    return index.step != 0 and all(p is None or isinstance(p, int) for p in (index.start, index.stop, index.step))


def _splice(frame: Frame, owner: ListValue, index: slice, value: Value) -> bool:
    """Replace or delete a slice. False if the new items do not fit it."""
    items = list(iteration.items_of(frame, owner))
    if value is ABSENT:
        del items[index]
    else:
        new = iteration.items_of(frame, value)
        if index.step not in (None, 1) and (not is_exact(new) or len(new) != len(items[index])):
            return False
        items[index] = new
    store(frame, owner, tuple(items))
    return True


def make_set(frame: Frame, items: Items, kind: str = "set") -> ListValue:
    """Python's order is that of the host for numbers, and differs from run to run for other keys."""
    if all(map(kinds.is_key, items)):
        is_numeric = all(isinstance(item, (int, float)) for item in items)
        return ListValue(set(items) if is_numeric else dict.fromkeys(items), kind)
    if len(items) == 1 and is_exact(items):
        return ListValue(items, kind)
    size = unknown_size(None, low=int(is_exact(items[:1])))
    return ListValue((Many((iteration.any_of_items(frame, items),), size),), kind)
