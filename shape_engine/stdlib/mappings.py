"""The methods of dicts, and of mappings that are not known."""

from __future__ import annotations

from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, exceptions, iteration, kinds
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
    is_exact,
    unknown,
)


@builtin("dict")
def _dict(frame: Frame, entries: Value = None, /, **kwargs: Value) -> DictValue:
    result = DictValue()
    _update(frame, result, entries, **kwargs)
    return result


@builtin("collections.OrderedDict")
def _ordered(frame: Frame, entries: Value = None, /, **kwargs: Value) -> DictValue:
    result = _dict(frame, entries, **kwargs)
    result.kind = "collections.OrderedDict"
    return result


@builtin("builtins.dict.copy")
def _copy(frame: Frame, owner: DictValue) -> DictValue:
    return dicts.merged(frame, owner, None, in_place=False)


@builtin("builtins.dict.fromkeys")
def _from_keys(frame: Frame, keys: Value, value: Value = None) -> DictValue:
    return _dict(frame, iteration.map_items(iteration.items_of(frame, keys), lambda key: (key, value)))


@builtin("builtins.dict.clear")
def _clear(frame: Frame, owner: DictValue) -> None:
    for key in list(owner.cells):
        frame.run.journal.write(owner.attributes_of or owner, key, ABSENT)


@builtin("builtins.dict.popitem")
def _pop_item(frame: Frame, owner: DictValue, last: Value = True) -> Value:
    pairs = owner.pairs()
    if not pairs:
        exceptions.implicit(frame, "KeyError")
    if not pairs or not is_exact(pairs) or owner.others or not isinstance(last, bool):
        _clear(frame, owner)
        dicts.update(frame, owner, lost := frame.unknown("this entry is not known"))
        return lost
    key, value = cast("tuple[Value, Value]", pairs[-1 if last else 0])
    dicts.put(frame, owner, key, ABSENT)
    return key, value


@builtin("builtins.dict.move_to_end")
def _move_to_end(frame: Frame, owner: DictValue, key: Value, last: Value = True) -> None:
    if kinds.is_key(key):
        for other in [key] if last else [other for other, _ in owner.entries() if other != key]:
            value = owner.cells.get(other, ABSENT)
            dicts.put(frame, owner, other, ABSENT)
            dicts.put(frame, owner, other, value)


@builtin("builtins.dict.update", "builtins.dict.__init__")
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
    return ListValue(owner.pairs(), "view")


@builtin("builtins.dict.keys")
def _keys(frame: Frame, owner: DictValue) -> Value:
    return ListValue(iteration.items_of(frame, owner), "view")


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
