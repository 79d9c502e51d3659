"""Dicts, and mappings that are not known."""

from __future__ import annotations

from typing import cast

from shape_engine.interpreter import budgets, comparisons, configs, declarations, iteration, types
from shape_engine.interpreter.branches import each_case, fork
from shape_engine.interpreter.joins import any_one
from shape_engine.interpreter.state import Frame
from shape_engine.interpreter.stdlib.table import builtin
from shape_engine.rules.signature import UNKNOWN_KEYWORDS
from shape_engine.symbolic import Flag
from shape_engine.values import (
    ABSENT,
    OTHER_KEYS,
    Choice,
    ClassValue,
    DictValue,
    DType,
    External,
    ListValue,
    Many,
    Opaque,
    Value,
    flattened,
    present,
    settle,
    unknown,
    unknown_size,
)

Pair = tuple[Value, Value]


def is_key(value: Value) -> bool:
    if type(value) is tuple:
        return all(map(is_key, value))
    return value is None or isinstance(value, (int, float, str, bytes, External, ClassValue, DType))


def opened(owner: DictValue, origin: Opaque, is_passed_on: bool = True) -> DictValue:
    """A new dict that may hold more than it is known to."""
    owner.cells[OTHER_KEYS] = (Many(((unknown(None, "str"), unknown(origin.reason)),), unknown_size(None, low=0)),)
    owner.origin = origin if is_passed_on else None
    return owner


def put(frame: Frame, owner: DictValue, key: Value, value: Value) -> None:
    if isinstance(key, Choice):
        each_case(frame.run, key, lambda option: put(frame, owner, option, value))
    elif is_key(key) and len(owner.cells) < budgets.SEQUENCE_LENGTH:
        frame.run.journal.write(owner, key, value)
    elif value is not ABSENT:
        _add_others(frame, owner, ((key, value),))


def _add_others(frame: Frame, owner: DictValue, pairs: tuple[Value, ...]) -> None:
    frame.run.journal.write(owner, OTHER_KEYS, iteration.bounded(frame, owner.others + pairs))


def get(frame: Frame, owner: DictValue, key: Value, default: Value = ABSENT) -> Value:
    if isinstance(key, Choice):
        return each_case(frame.run, key, lambda option: get(frame, owner, option, default))
    if not is_key(key):
        return _at_unknown_key(frame, owner, key, default)
    found = settle(owner.cells.get(key, ABSENT), frame.run.facts)
    if found is not ABSENT:
        return (
            present(found)
            if default is ABSENT
            else each_case(frame.run, found, lambda v: default if v is ABSENT else v)
        )
    if isinstance(owner.origin, Opaque) and isinstance(key, str):
        return declarations.from_unknown_keywords(owner.origin, key, default)
    others = [pair[1] for pair in flattened(owner.others) if isinstance(pair, tuple)]
    options = [*others, *(() if default is ABSENT else (default,))]
    return any_one(frame.run, options) if options else frame.unknown("this key is not in the dict")


def _at_unknown_key(frame: Frame, owner: DictValue, key: Value, default: Value) -> Value:
    pairs = [pair for pair in flattened(owner.pairs()) if isinstance(pair, tuple)]
    if same := [value for other, value in pairs if other is key]:
        return same[-1]
    if owner.others or not 0 < len(pairs) <= budgets.ALTERNATIVES // 2:
        values = [value for _, value in pairs] + ([] if default is ABSENT else [default])
        is_few = len(values) <= budgets.ALTERNATIVES // 2 or all(map(types.is_number, values))
        return any_one(frame.run, values) if is_few else frame.unknown("the key is not known")

    def from_pair(index: int) -> Value:
        if index == len(pairs) or (index == len(pairs) - 1 and default is ABSENT):
            return pairs[-1][1] if default is ABSENT else default
        test = comparisons.equal(frame, key, pairs[index][0])
        return fork(frame.run, test, lambda: pairs[index][1], lambda: from_pair(index + 1))

    return from_pair(0)


def update(frame: Frame, owner: DictValue, other: Value) -> None:
    if isinstance(other, Choice):
        each_case(frame.run, other, lambda option: update(frame, owner, option))
    elif isinstance(other, DictValue):
        owner.origin = owner.origin or other.origin
        for key, value in list(other.cells.items()):
            if key is OTHER_KEYS:
                _add_others(frame, owner, other.others)
            else:
                old = owner.cells.get(key, ABSENT)
                put(frame, owner, key, each_case(frame.run, value, lambda new, old=old: old if new is ABSENT else new))  # type: ignore[misc]
    elif isinstance(other, (tuple, ListValue)):
        for item in iteration.items_of(frame, other):
            if isinstance(item, tuple) and len(item) == 2:
                put(frame, owner, *item)
            else:
                _add_others(frame, owner, iteration.map_items((item,), lambda pair: _as_pair(frame, pair)))
    elif other is not None:
        source = other if isinstance(other, Opaque) else frame.unknown("these entries are not known")
        # What is not known may replace any entry that is there.
        for key, value in owner.entries():
            if isinstance(key, str):
                put(frame, owner, key, declarations.from_unknown_keywords(source, key, value))
        _add_others(frame, owner, opened(DictValue(), source).others)
        owner.origin = owner.origin or source


def _as_pair(frame: Frame, item: Value) -> Value:
    is_pair = isinstance(item, tuple) and len(item) == 2
    return item if is_pair else (frame.unknown("this key is not known"), frame.unknown("this entry is not known"))


def merged(frame: Frame, a: DictValue, b: Value, in_place: bool) -> DictValue:
    result = a if in_place else _dict(frame, a)
    update(frame, result, b)
    return result


@builtin("dict", "collections.OrderedDict", "builtins.dict.copy")
def _dict(frame: Frame, entries: Value = None, /, **kwargs: Value) -> DictValue:
    result = DictValue()
    _update(frame, result, entries, **kwargs)
    return result


@builtin("builtins.dict.update")
def _update(frame: Frame, owner: DictValue, entries: Value = None, /, **kwargs: Value) -> None:
    update(frame, owner, entries)
    hidden = kwargs.pop(UNKNOWN_KEYWORDS, None)
    if hidden is not None:
        _add_others(frame, owner, opened(DictValue(), cast("Opaque", hidden)).others)
        owner.origin = owner.origin or hidden
    update(frame, owner, DictValue(dict(kwargs.items())))


@builtin("builtins.dict.get")
def _get(frame: Frame, owner: DictValue, key: Value, default: Value = None) -> Value:
    return get(frame, owner, key, default)


@builtin("builtins.dict.pop")
def _pop(frame: Frame, owner: DictValue, key: Value, default: Value = ABSENT) -> Value:
    found = get(frame, owner, key, default)
    put(frame, owner, key, ABSENT)
    return found


@builtin("builtins.dict.setdefault")
def _setdefault(frame: Frame, owner: DictValue, key: Value, default: Value = None) -> Value:
    found = get(frame, owner, key, default)
    put(frame, owner, key, found)
    return found


@builtin("builtins.dict.items")
def _items(frame: Frame, owner: DictValue) -> Value:
    return ListValue(owner.pairs())


@builtin("builtins.dict.keys")
def _keys(frame: Frame, owner: DictValue) -> Value:
    return ListValue(iteration.items_of(frame, owner))


@builtin("builtins.dict.values")
def _values(frame: Frame, owner: DictValue) -> Value:
    return ListValue(iteration.map_items(owner.pairs(), lambda pair: pair[1] if isinstance(pair, tuple) else pair))


@builtin("shapelens.opaque.get", "shapelens.opaque.pop")
def _opaque_get(frame: Frame, owner: Opaque, key: Value = None, default: Value = None) -> Value:
    if declarations.is_callable(frame, default):
        return Choice(Flag(), default, frame.unknown("the entry is not known"))
    if not isinstance(key, str):
        return frame.unknown("the entry is not known")
    return configs.optional_field(frame, owner, key, is_key=True)


@builtin("shapelens.opaque.items")
def _opaque_items(frame: Frame, owner: Opaque) -> Value:
    pair = (frame.unknown("this key is not known"), iteration.any_item(owner))
    return ListValue((Many((pair,), iteration.opaque_length(owner)),))


@builtin("shapelens.opaque.keys", "shapelens.opaque.values", "shapelens.opaque.update")
def _opaque_part(frame: Frame, owner: Opaque, /, *args: Value, **kwargs: Value) -> Value:
    return unknown(owner.reason) if owner.reason else frame.unknown(f"`{owner.path}` is not known")


@builtin("shapelens.opaque.copy", "shapelens.opaque.eval", "shapelens.opaque.train")
def _opaque_self(frame: Frame, owner: Opaque, *args: Value) -> Value:
    return owner
