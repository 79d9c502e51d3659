"""Items of a loop that differ only in their numbers, so that one turn can stand for them all."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects.iteration import index_symbol
from shape_engine.values import Record, Tensor, Value

_LATER = "this is a later turn's item"


def sort_of(item: Value) -> object:
    """Equal for items that are alike."""
    if isinstance(item, Tensor) and item.leaf is None:
        return item.kind, item.shape, item.dtype, item.device
    if type(item) in (tuple, Record):
        return tuple(map(sort_of, cast("tuple[Value, ...]", item)))
    if isinstance(item, int | float | str) and not isinstance(item, bool):
        return int if isinstance(item, int) else type(item)
    return id(item)


def any_of(frame: Frame, items: Sequence[Value], are_all: bool) -> Value:
    """What stands for each of some items that are alike, and unless they `are_all`, for others like them."""
    first = items[0]
    if isinstance(first, Tensor) and first.leaf is None:
        is_bounded = are_all and all(cast("Tensor", item).bounds == first.bounds for item in items)
        return first.replace(bounds=first.bounds if is_bounded else None)
    if isinstance(first, tuple) and type(first) in (tuple, Record):
        parts = tuple(any_of(frame, part, are_all) for part in zip(*cast("list[tuple[Value]]", items), strict=True))
        return first.with_items(parts) if isinstance(first, Record) else parts
    if isinstance(first, bool) or not isinstance(first, int | float | str) or (are_all and len(set(items)) == 1):
        return first
    if isinstance(first, int):
        numbers = [int(number) for number in cast("list[int]", items)]
        steps = {after - before for before, after in pairwise(numbers)}
        if are_all and len(steps) == 1 and (step := steps.pop()) > 1:
            return numbers[0] + step * index_symbol(frame, 0, len(numbers) - 1)
        return index_symbol(frame, min(numbers), max(numbers)) if are_all else index_symbol(frame, low=None)
    return frame.unknown(_LATER, "str" if isinstance(first, str) else "float")
