"""Reading and writing `value[index]`."""

from __future__ import annotations

from types import EllipsisType, NoneType
from typing import cast

from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.branches import each_case, fork
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import attributes, classes, dicts, escapes, exceptions, iteration, kinds, lists, records
from shape_engine.symbolic import Expr, Role, Shape, Variadic, lone_symbol
from shape_engine.symbolic.rows import expose
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DictValue,
    External,
    Host,
    Instance,
    ListValue,
    Many,
    Opaque,
    SizeTuple,
    Tensor,
    Value,
    constant_of,
    is_exact,
    item_of,
    plain,
    unknown,
    unknown_size,
)

Items = tuple[Value, ...]


def get(frame: Frame, owner: Value, index: Value) -> Value:
    if isinstance(owner, Choice):
        return attributes.over_present(frame, owner, lambda option: get(frame, option, index))
    if isinstance(owner, Tensor) and _names_a_key(index):
        return frame.unknown("a tensor has no keys, so this is something else")
    if isinstance(owner, Tensor):
        return frame.call_method(owner, "__getitem__", index)
    if isinstance(index, Choice):
        return each_case(frame.run, index, lambda option: get(frame, owner, option))
    if isinstance(owner, (tuple, ListValue)):
        index = plain(index)
        return _from_sequence(frame, owner, index)
    if isinstance(owner, DictValue):
        return dicts.get(frame, owner, index)
    if isinstance(owner, Opaque):
        return _from_opaque(frame, owner, index)
    if isinstance(owner, Instance):
        if (fields := records.as_mapping(frame, owner)) is not None:
            return get(frame, fields if isinstance(index, str) else records.present_values(frame, fields), index)
        if classes.lookup(frame, owner.cls, "__getitem__") is ABSENT:
            missing = classes.lookup(frame, owner.cls, "__missing__")
            if missing is not ABSENT and isinstance(owner.content, DictValue):
                return _or_missing(frame, owner, owner.content, index)
            if owner.content is not ABSENT:
                return get(frame, owner.content, index)
        return frame.call_method(owner, "__getitem__", index)
    if classes.is_enum(frame, owner):
        return get(frame, attributes.get(frame, owner, "__members__"), index)
    if isinstance(owner, Host):
        return frame.call_method(owner, "__getitem__", index)
    if isinstance(owner, (str, bytes)):
        parts = (index.start, index.stop, index.step) if isinstance(index, slice) else (index,)
        if all(part is None or isinstance(part, int) for part in parts):
            try:
                return owner[cast("int", index)]
            except (IndexError, TypeError, ValueError) as error:
                exceptions.implicit(frame, type(error).__name__)
        return frame.unknown("this string is not known", "str")
    is_generic_class = isinstance(owner, ClassValue) or (isinstance(owner, External) and _is_class(frame, owner))
    return owner if is_generic_class else frame.unknown("this item is not known")


def _or_missing(frame: Frame, owner: Instance, content: DictValue, key: Value) -> Value:
    if not kinds.is_key(key) or content.others:
        lost = frame.unknown("the key is not known")
        escapes.release(frame, [value for _, value in content.entries()])
        dicts.update(frame, content, lost)
        return lost
    found = content.cells.get(key, ABSENT)
    return each_case(frame.run, found, lambda v: frame.call_method(owner, "__missing__", key) if v is ABSENT else v)


def _names_a_key(index: Value) -> bool:
    return isinstance(index, str) or (isinstance(index, tuple) and str in map(type, index))


def _is_class(frame: Frame, owner: External) -> bool:
    return owner.name in frame.run.registry.classes or owner.name.startswith("typing.")


def put(frame: Frame, owner: Value, index: Value, value: Value) -> None:
    if isinstance(owner, Choice):
        each_case(frame.run, owner, lambda option: put(frame, option, index, value))
    elif isinstance(owner, DictValue):
        if value is ABSENT and frame.run.catchers:
            dicts.get(frame, owner, index)
        dicts.put(frame, owner, index, value)
    elif isinstance(owner, ListValue):
        lists.put(frame, owner, index, value)
    elif value is not ABSENT and (isinstance(owner, Instance) or (kinds.is_tensor(owner) and not _names_a_key(index))):
        frame.call_method(owner, "__setitem__", index, value)
    elif isinstance(owner, Instance):
        frame.call_method(owner, "__delitem__", index)
    elif isinstance(owner, Opaque) and isinstance(index, str):
        frame.run.journal.write(owner, index, value)


def _from_opaque(frame: Frame, owner: Opaque, index: Value) -> Value:
    if isinstance(index, str):
        return frame.run.policy.field(frame, owner, index, is_key=True)
    is_indexed_as_tensor = isinstance(index, Tensor) or index is None or index is Ellipsis
    is_indexed_as_tensor |= (
        isinstance(index, tuple)
        and not _names_a_key(index)
        and (
            owner.role is Role.AXIS or any(isinstance(part, (slice, Tensor, EllipsisType, NoneType)) for part in index)
        )
    )
    if kinds.is_tensor(owner) or (
        is_indexed_as_tensor and owner.type is None and frame.run.policy.is_array(frame, owner, index)
    ):
        return get(frame, owner.as_tensor(), index)
    frame.run.observer.blur(owner.place)
    if isinstance(index, slice):
        part = unknown(owner.reason, "sequence" if owner.type == "sequence" else None)
        part.item, start = owner.item, index.start or 0
        if owner.role is Role.PARAMETER and isinstance(start, int) and start >= 0 and index.step is None:
            part.children.update({i: item_of(owner, start + i) for i in range(budgets.UNROLLED_RANGE)})
        return part
    position = None if owner.type == "dict" or kinds.is_ambiguous(index) else kinds.as_size(frame, index)
    if isinstance(position, int):
        return item_of(owner, int(position))
    return iteration.any_item(owner, position or iteration.index_symbol(frame))


def _constant(frame: Frame, value: Value) -> int | None:
    size = kinds.as_size(frame, value)
    number = None if size is None else constant_of(size)
    return number if number is None or isinstance(size, int) or frame.guess(Guess.DEFAULTS) else None


def _from_sequence(frame: Frame, owner: Items | ListValue, index: Value) -> Value:
    items = iteration.items_of(frame, owner)
    if isinstance(index, slice):
        part = _slice(frame, items, index)
        return (
            ListValue(part, "range" if owner.kind == "range" else "list")
            if isinstance(owner, ListValue)
            else _as_shape(owner, part)
        )
    shared = [inner for item in items if isinstance(item, Many) for inner in item.items if isinstance(inner, ListValue)]
    if shared and frame.callee is not None and getattr(frame.callee, "value", None) is frame.node:
        # One list stands for many here, so a method that changes one of them leaves the length of each unknown.
        for inner in shared:
            lists.forget(frame, inner)
        return frame.unknown("this is one of many lists")
    size = kinds.as_size(frame, index)
    position = _constant(frame, size) if isinstance(owner, SizeTuple) else size
    if (symbol := lone_symbol(size)) is not None and symbol.cases is not None:
        test, if_true, if_false = symbol.cases
        return fork(frame.run, test, lambda: get(frame, owner, if_true), lambda: get(frame, owner, if_false))
    if not isinstance(position, int):
        exceptions.may_raise(frame)
        return _varied(frame, iteration.drawn(frame, items, size))
    if isinstance(owner, SizeTuple):
        items = _opened(frame, items, max(position + 1, 0), max(-position, 0))
    edge = items[: position + 1] if position >= 0 else items[position:]
    if not is_exact(edge):
        exceptions.may_raise(frame)
        return _beyond(frame, owner, items, position)
    if -len(items) <= position < len(items):
        return items[position]
    if isinstance(owner, SizeTuple):
        return frame.fail("axis-out-of-range", "{op} asks for axis {} of {}", position, owner)
    exceptions.implicit(frame, "IndexError")
    if frame.run.path:
        raise PathEnds
    return frame.unknown("this index is out of range")


def _varied(frame: Frame, item: Value) -> Value:
    """An item at an index that is not known. If it is a size, it is not the same one each time."""
    symbol = lone_symbol(item)
    return iteration.index_symbol(frame, low=None) if symbol is not None and symbol.cases else item


def _beyond(frame: Frame, owner: Value, items: Items, position: int) -> Value:
    """The item at a position that lies in or past a run of unknown length."""
    ordered = items if position >= 0 else items[::-1]
    skipped, group = next((i, item) for i, item in enumerate(ordered) if isinstance(item, (Many, Variadic)))
    if isinstance(group, Variadic):
        frame.run.observer.blur(group.place)
        return unknown_size(group.reason)
    if group.guard is not None:
        return fork(frame.run, group.guard, lambda: get(frame, owner, position), lambda: get(frame, owner, position))
    offset = (position if position >= 0 else -position - 1) - skipped
    is_inside = len(ordered) == skipped + 1 or (offset == 0 and frame.run.facts.prover().non_negative(group.count - 1))
    if is_inside and is_exact(group.items):
        offset %= len(group.items)
        return iteration.at_position(frame, group.items[offset if position >= 0 else -offset - 1], position)
    return iteration.at_position(frame, iteration.any_of_items(frame, ordered[skipped:]), position)


def _opened(frame: Frame, items: Items, front: int, back: int) -> Items:
    return expose(frame.run.facts, cast("Shape", items), front, back) or items


def _as_shape(owner: Items, items: Items) -> Items:
    is_shape = isinstance(owner, SizeTuple) and all(isinstance(item, (int, Expr, Variadic)) for item in items)
    return SizeTuple(cast("Shape", items)) if is_shape else items


def _slice(frame: Frame, items: Items, index: slice) -> Items:
    parts = (index.start, index.stop, index.step)
    start, stop, step = bounds = [None if part is None else _constant(frame, part) for part in parts]
    is_known = all(part is None or bound is not None for part, bound in zip(parts, bounds, strict=True))
    if is_known and step != 0 and is_exact(items):
        return items[start:stop:step]
    if is_known and step == -1 and start is None and stop is None:
        return lists.reverse_items(items)
    if is_known and step in (None, 1):
        front = max([bound for bound in (start, stop) if bound is not None and bound > 0], default=0)
        back = max([-bound for bound in (start, stop) if bound is not None and bound < 0], default=0)
        if not any(isinstance(item, Many) for item in items):
            items = _opened(frame, items, front, back)
        if is_exact(items[:front]) and (not back or is_exact(items[-back:])):
            return items[start:stop]
    if any(isinstance(item, Variadic) for item in items):
        axes = next(item for item in items if isinstance(item, Variadic))
        frame.run.observer.blur(axes.place)
        return (Variadic(reason=axes.reason),)
    if len(items) == 1 and isinstance(group := items[0], Many) and len(group.items) == 1:
        end = None if index.stop is None else kinds.as_size(frame, index.stop)
        if index.start is None and index.step is None and end == frame.run.facts.resolve(group.count):
            return items
    return (Many((_varied(frame, iteration.drawn(frame, items)),), unknown_size(None, low=0)),) if items else ()
