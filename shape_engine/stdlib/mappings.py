"""The methods of dicts, and of mappings that are not known."""

from __future__ import annotations

from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, iteration, kinds
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Choice,
    DictValue,
    ListValue,
    Many,
    Opaque,
    Value,
    unknown,
)


@builtin("dict", "collections.OrderedDict", "builtins.dict.copy")
def _dict(frame: Frame, entries: Value = None, /, **kwargs: Value) -> DictValue:
    result = DictValue()
    _update(frame, result, entries, **kwargs)
    return result


@builtin("builtins.dict.update")
def _update(frame: Frame, owner: DictValue, entries: Value = None, /, **kwargs: Value) -> None:
    dicts.update(frame, owner, entries)
    hidden = kwargs.pop(UNKNOWN_KEYWORDS, None)
    if hidden is not None:
        dicts.add_others(frame, owner, dicts.opened(DictValue(), cast("Opaque", hidden)).others)
        owner.origin = owner.origin or hidden
    dicts.update(frame, owner, DictValue(dict(kwargs.items())))


@builtin("builtins.dict.get")
def _get(frame: Frame, owner: DictValue, key: Value, default: Value = None) -> Value:
    return dicts.get(frame, owner, key, default)


@builtin("builtins.dict.pop")
def _pop(frame: Frame, owner: DictValue, key: Value, default: Value = ABSENT) -> Value:
    found = dicts.get(frame, owner, key, default)
    dicts.put(frame, owner, key, ABSENT)
    return found


@builtin("builtins.dict.setdefault")
def _setdefault(frame: Frame, owner: DictValue, key: Value, default: Value = None) -> Value:
    found = dicts.get(frame, owner, key, default)
    dicts.put(frame, owner, key, found)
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
    if kinds.is_callable(frame, default):
        return Choice(Flag(), default, frame.unknown("the entry is not known"))
    if not isinstance(key, str):
        return frame.unknown("the entry is not known")
    return frame.run.policy.field(frame, owner, key, is_key=True, is_optional=True)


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
