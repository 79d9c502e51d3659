"""Lists, tuples and sets."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import comparisons, iteration, lists
from shape_engine.objects.natives import builtin
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    External,
    ListValue,
    Opaque,
    Record,
    Value,
    is_exact,
)


@builtin("list", "iter", "collections.deque")
def _list(frame: Frame, iterable: Value = (), maxlen: Value = None) -> Value:
    if maxlen is not None:
        return frame.unknown("what a bounded queue holds is not tracked")
    return iterable if _is_unknown(iterable) else ListValue(iteration.items_of(frame, iterable))


@builtin("tuple")
def _tuple(frame: Frame, iterable: Value = ()) -> Value:
    return iterable if _is_unknown(iterable) else tuple(iteration.items_of(frame, iterable))


def _is_unknown(value: Value) -> bool:
    """A copy of a sequence that is not known is as good as the sequence."""
    if isinstance(value, Choice):
        return _is_unknown(value.if_true) or _is_unknown(value.if_false)
    return isinstance(value, Opaque) and value.tensor is None and value.type != "tensor"


@builtin("set", "frozenset")
def _set(frame: Frame, iterable: Value = ()) -> Value:
    return lists.make_set(frame, iteration.items_of(frame, iterable))


@builtin("builtins.list.append")
def _append(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.extend(frame, owner, (item,))


@builtin("builtins.list.extend")
def _extend(frame: Frame, owner: ListValue, iterable: Value) -> None:
    lists.extend(frame, owner, iteration.items_of(frame, iterable))


@builtin("builtins.list.__setitem__")
def _set_item(frame: Frame, owner: ListValue, index: Value, item: Value) -> None:
    lists.put(frame, owner, index, item)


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
    return iteration.any_of_items(frame, items) if position is None else items[position]


@builtin("builtins.list.reverse")
def _reverse(frame: Frame, owner: ListValue) -> None:
    lists.store(frame, owner, lists.reverse_items(owner.items))


@builtin("builtins.list.clear")
def _clear(frame: Frame, owner: ListValue) -> None:
    lists.store(frame, owner, ())


@builtin("builtins.list.copy")
def _copy(frame: Frame, owner: ListValue) -> Value:
    return ListValue(owner.items, owner.kind)


@builtin("builtins.list.add")
def _add(frame: Frame, owner: ListValue, item: Value) -> None:
    lists.store(frame, owner, lists.make_set(frame, (*owner.items, item)).items)


@builtin(*[f"builtins.list.{name}" for name in ("sort", "remove", "discard", "update", "popleft", "appendleft")])
def _shuffle(frame: Frame, owner: ListValue, *args: Value, **options: Value) -> Value:
    lists.forget(frame, owner)
    return iteration.any_of_items(frame, owner.items)


@builtin("builtins.list.index", "builtins.tuple.index")
def _index(frame: Frame, owner: Value, item: Value) -> Value:
    for position, other in enumerate(iteration.items_of(frame, owner)):
        outcome = frame.run.facts.decide(comparisons.equal(frame, other, item)) if is_exact((other,)) else None
        if outcome is not False:
            return position if outcome else frame.unknown("this position is not known", "int")
    return frame.unknown("this position is not known", "int")


@builtin("builtins.tuple._replace")
def _replace(frame: Frame, owner: Value, /, **changes: Value) -> Value:
    if not isinstance(owner, Record):
        return frame.unknown("this tuple has no fields")
    return owner.with_items(tuple(changes.get(name, item) for name, item in zip(owner.fields, owner, strict=True)))


@builtin("collections.namedtuple")
def _namedtuple(frame: Frame, name: Value, field_names: Value, **options: Value) -> Value:
    fields = (
        field_names.replace(",", " ").split()
        if isinstance(field_names, str)
        else iteration.items_of(frame, field_names)
    )
    return Bound(External("shapelens.record"), (tuple(fields),))


@builtin("shapelens.record")
def _record(frame: Frame, fields: tuple[Value, ...], /, *args: Value, **kwargs: Value) -> Value:
    if not all(isinstance(name, str) for name in fields) or not is_exact(args):
        return frame.unknown("the fields of this tuple are not known")
    given = dict(zip(fields, args, strict=False)) | kwargs
    return Record(**{str(name): given[name] if name in given else frame.unknown("no value") for name in fields})
