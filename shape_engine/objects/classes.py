"""Inheritance, and the members that a class gives to its instances."""

from __future__ import annotations

import ast
from typing import cast

from shape_engine.machine.state import Frame
from shape_engine.objects import natives
from shape_engine.sources.module import class_index
from shape_engine.sources.queries import decorator_names
from shape_engine.values import (
    ABSENT,
    Bound,
    ClassValue,
    External,
    Function,
    Instance,
    Opaque,
    Value,
    alternatives,
)

_NO_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")


def ancestry(frame: Frame, cls: Value) -> list[Value]:
    """The method resolution order. A base that is not understood stands in it as it is."""
    if isinstance(cls, External):
        known = frame.run.loader.memo.get(cls)
        if known is None:
            known = frame.run.loader.memo[cls] = [External(name) for name in frame.run.registry.ancestry(cls.name)]
        return cast("list[Value]", known)
    if not isinstance(cls, ClassValue):
        return [cls]
    if cls.mro is None:
        cls.mro = [cls]  # A class that inherits from itself meets this.
        try:
            cls.mro = _linearize(frame, cls)
        except BaseException:
            cls.mro = None
            raise
    return cls.mro


def _linearize(frame: Frame, cls: ClassValue) -> list[Value]:
    inner = Frame(frame.run, cls.scope, cls.node, frame)
    found: list[Value] = []
    for node in cls.node.bases:
        base = next(alternatives(inner.evaluate(node.value if isinstance(node, ast.Subscript) else node)))
        if isinstance(base, External) and (source := frame.run.evaluator.source_of(frame, base.name)) is not ABSENT:
            base = base if base.name in frame.run.registry.classes else source
        if not (isinstance(base, External) and base.name in _NO_BASES):
            found += ancestry(frame, base)
    conventions, registry = frame.run.registry.conventions, frame.run.registry
    is_unknown = any(
        isinstance(c, Opaque) or (isinstance(c, External) and c.name not in registry.classes) for c in found
    )
    if is_unknown and conventions.module_base and conventions.entry_points[0] in class_index(cls.node).bindings:
        found += ancestry(frame, External(conventions.module_base))
    # Keeping the last of each repeated class gives Python's order for every hierarchy that has one.
    return [cls, *reversed(dict.fromkeys(c for c in reversed(found) if isinstance(c, (ClassValue, External, Opaque))))]


def own_member(frame: Frame, cls: ClassValue, name: str) -> Value:
    if name in cls.cells:
        return cls.cells[name]
    if name not in cls.members:
        bindings = class_index(cls.node).bindings.get(name)
        if not bindings:
            return ABSENT
        cls.members[name] = ABSENT
        try:
            cls.members[name] = frame.run.evaluator.class_member(frame, cls, name)
        except BaseException:
            del cls.members[name]
            raise
    return cls.members[name]


def bound_member(frame: Frame, receiver: Value, cls: Value, name: str, after: ClassValue | None = None) -> Value:
    """The attribute that a class gives to `receiver`, or to itself if that is None. ABSENT if it has none."""
    order = ancestry(frame, cls)
    if after is not None:
        order = order[order.index(after) + 1 :] if after in order else ancestry(frame, after)[1:]
    for owner in order:
        if isinstance(owner, ClassValue):
            if (member := own_member(frame, owner, name)) is not ABSENT:
                return _bind(frame, member, receiver, cls)
            if name == "__init__" and receiver is not None and is_record_class(frame, owner):
                return Bound(External("shapelens.fill_fields"), (owner, receiver))
        elif isinstance(owner, External):
            takes_class = f"{owner.name}.{name}" in frame.run.registry.class_methods
            member = natives.member(frame, owner.name, name, cls if takes_class else receiver)
            if member is not ABSENT:
                return member
    return ABSENT


def _bind(frame: Frame, member: Value, receiver: Value, cls: Value) -> Value:
    if not isinstance(member, Function) or member.kind == "staticmethod":
        return member
    if member.kind == "classmethod":
        return Bound(member, (cls,))
    if receiver is None:
        return member
    return frame.call(member, (receiver,), {}) if member.kind == "property" else Bound(member, (receiver,))


def setter(frame: Frame, instance: Instance, name: str) -> Value | None:
    """What to call with the value in place of a plain write: a property's setter, or a library's `__setattr__`."""
    for owner in ancestry(frame, instance.cls):
        if isinstance(owner, ClassValue):
            bindings = class_index(owner.node).bindings.get(name, ())
            node = bindings[-1].statement if bindings else None
            if isinstance(node, ast.FunctionDef) and "setter" in decorator_names(node):
                return Bound(Function(node, owner.scope, owner), (instance,))
        elif isinstance(owner, External) and (rule := f"{owner.name}.__setattr__") in frame.run.registry.rules:
            return Bound(External(rule), (instance, name))
    return None


def is_module_class(frame: Frame, cls: Value) -> bool:
    base = frame.run.registry.conventions.module_base
    return base is not None and External(base) in ancestry(frame, cls)


_DECORATORS = ("dataclass", "define", "frozen")


def is_record_class(frame: Frame, cls: ClassValue) -> bool:
    return any(name in _DECORATORS for name in decorator_names(cls.node))
