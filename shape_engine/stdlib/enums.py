"""`enum`."""

from __future__ import annotations

import ast

from shape_engine.machine.state import Frame
from shape_engine.objects import classes, comparisons, exceptions, kinds
from shape_engine.objects.natives import builtin
from shape_engine.sources.module import class_index
from shape_engine.values import ABSENT, ClassValue, DictValue, External, Member, Value

_AUTO = External("enum._auto")


@builtin("enum.auto")
def _auto(frame: Frame) -> Value:
    return _AUTO


def _names(cls: ClassValue) -> list[str]:
    bindings = class_index(cls.node).bindings.items()
    return [n for n, found in bindings if n[0] != "_" and isinstance(found[-1].statement, (ast.Assign, ast.AnnAssign))]


@builtin("shapelens.enum_member")
def _member(frame: Frame, cls: ClassValue, name: str, value: Value) -> Value:
    names, ancestors = _names(cls), classes.ancestry(frame, cls)
    if name not in names or isinstance(value, Member):
        return value
    frame.run.spend(len(names))
    earlier = [
        m for other in names[: names.index(name)] if isinstance(m := classes.own_member(frame, cls, other), Member)
    ]
    if value == _AUTO:
        last = earlier[-1].cells["value"] if earlier else 0
        if External("enum.StrEnum") in ancestors:
            value = name.lower()
        elif not isinstance(last, int) or classes.lookup(frame, cls, "_generate_next_value_") is not ABSENT:
            value = frame.unknown("this value of an enum is not known")
        else:
            value = 1 << last.bit_length() if External("enum.Flag") in ancestors else last + 1
    for other in earlier if kinds.is_key(value) else ():
        if other.cells["value"] == value:
            return other
    member = Member(cls, frame.place)
    member.cells.update(name=name, value=value, _name_=name, _value_=value)
    member.is_key, member.born = True, cls.born
    if classes.content_type(frame, cls) is not None and kinds.is_key(value):
        member.content = value
    if classes.lookup(frame, cls, "__init__") is not ABSENT:
        frame.call_method(member, "__init__", *(value if isinstance(value, tuple) else (value,)))
    return member


@builtin("shapelens.enum_members")
def _members(frame: Frame, cls: ClassValue) -> DictValue:
    found = {name: classes.own_member(frame, cls, name) for name in _names(cls)}
    return DictValue({name: member for name, member in found.items() if isinstance(member, Member)})


@builtin("shapelens.enum_lookup")
def _lookup(frame: Frame, cls: ClassValue, value: Value) -> Value:
    if isinstance(value, Member) and value.cls is cls:
        return value
    for member in _members(frame, cls).cells.values() if kinds.is_key(value) else ():
        assert isinstance(member, Member)
        if (outcome := comparisons.equal(frame, member.cells["value"], value)) is not False:
            return member if outcome is True else frame.unknown("this member of an enum is not known")
    if kinds.is_key(value) and External("enum.Flag") not in classes.ancestry(frame, cls):
        if classes.lookup(frame, cls, "_missing_") is not ABSENT:
            return frame.call_method(cls, "_missing_", value)
        exceptions.implicit(frame, "ValueError")
    return frame.unknown("this member of an enum is not known")
