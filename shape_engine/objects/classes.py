"""Inheritance, and the members that a class gives to its instances."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Callable
from typing import cast

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, natives
from shape_engine.sources.module import class_index
from shape_engine.sources.queries import decorator_names
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    ClassValue,
    Descriptor,
    DictValue,
    External,
    Function,
    Host,
    Instance,
    Opaque,
    Scope,
    Value,
    alternatives,
)

_NO_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_CONTENTS = {f"builtins.{name}": name for name in ("dict", "list", "set", "tuple", "str", "int", "float")}
_BASES = {
    "builtins.bool": ["builtins.int"],
    "collections.OrderedDict": ["builtins.dict"],
    "collections.abc.MutableMapping": ["collections.abc.Mapping"],
    "typing.OrderedDict": ["builtins.dict"],
    "typing.Dict": ["builtins.dict"],
    "typing.List": ["builtins.list"],
    "typing.NamedTuple": ["builtins.tuple"],
    "enum.IntEnum": ["builtins.int", "enum.Enum"],
    "enum.StrEnum": ["builtins.str", "enum.Enum"],
    "enum.Flag": ["enum.Enum"],
    "enum.IntFlag": ["builtins.int", "enum.Flag", "enum.Enum"],
}
_MIXINS = {f"{home}.{name}": name for home in ("collections.abc", "typing") for name in ("Mapping", "Sequence")}
_MIXINS |= {"collections.abc.MutableMapping": "MutableMapping", "builtins.property": "Property"}
"""The bases whose methods are written out in Python."""
_WRITTEN_BASES = [External(name) for name in _MIXINS if name.startswith("collections.abc.")]
FIELD = External("dataclasses.Field")
OPTIONS = "__dataclass_params__"


def ancestry(frame: Frame, cls: Value) -> list[Value]:
    """The method resolution order. A base that is not understood stands in it as it is."""
    if isinstance(cls, External):
        known = frame.run.loader.memo.get(cls)
        if known is None:
            known = frame.run.loader.memo[cls] = [External(name) for name in _library_ancestry(frame, cls.name)]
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


def _library_ancestry(frame: Frame, name: str) -> list[str]:
    if (error := exceptions.builtin_class(name)) is not None:
        return [f"builtins.{base.__name__}" for base in error.__mro__[:-1]]
    return [name, *_BASES[name]] if name in _BASES else frame.run.registry.ancestry(name)


def _merged(orders: list[list[Value]]) -> list[Value]:
    """Python's C3 order. Where there is none, the leftmost class goes first."""
    if len(orders) == 1:
        return orders[0]
    pending, result = [*orders, [order[0] for order in orders]], []
    while pending := [order for order in pending if order]:
        free = (order[0] for order in pending if not any(order[0] in other[1:] for other in pending))
        result.append(head := next(free, pending[0][0]))
        pending = [[other for other in order if other != head] for order in pending]
    return result


def _linearize(frame: Frame, cls: ClassValue) -> list[Value]:
    inner = Frame(frame.run, cls.scope, cls.node, frame)
    orders: list[list[Value]] = []
    for node in cls.node.bases:
        base = next(alternatives(inner.evaluate(node.value if isinstance(node, ast.Subscript) else node)))
        if isinstance(base, External) and (source := frame.run.evaluator.source_of(frame, base.name)) is not ABSENT:
            base = base if base.name in frame.run.registry.classes else source
        if not (isinstance(base, External) and base.name in _NO_BASES):
            orders.append(ancestry(frame, base))
        if isinstance(base, External) and (mixin := _MIXINS.get(base.name)) and frame.run.policy.knows_history:
            orders[-1] = [*orders[-1], *ancestry(frame, natives.external(frame.run, f"_mixins.{mixin}"))]
    found = list(_merged(orders))
    conventions, registry = frame.run.registry.conventions, frame.run.registry
    is_unknown = any(
        isinstance(c, Opaque) or (isinstance(c, External) and c.name not in registry.classes) for c in found
    )
    if is_unknown and conventions.module_base and conventions.entry_points[0] in class_index(cls.node).bindings:
        found += ancestry(frame, External(conventions.module_base))
    known = (
        c if isinstance(c, (ClassValue, External, Opaque)) else frame.unknown("this base is not known") for c in found
    )
    return [cls, *reversed(dict.fromkeys(c for c in reversed(list(known)) if c is not cls))]


def is_closed(frame: Frame, cls: Value) -> bool:
    """Whether everything that the class inherits is in source."""
    owners = ancestry(frame, cls)
    has_mixins = frame.run.policy.knows_history and isinstance(cls, ClassValue)
    return all(isinstance(owner, ClassValue) or (has_mixins and owner in _WRITTEN_BASES) for owner in owners)


def is_enum(frame: Frame, cls: Value) -> bool:
    return isinstance(cls, ClassValue) and External("enum.Enum") in ancestry(frame, cls)


def content_type(frame: Frame, cls: Value) -> str | None:
    """The builtin type that the class derives from, by its bare name."""
    return next((_CONTENTS[c.name] for c in ancestry(frame, cls) if type(c) is External and c.name in _CONTENTS), None)


def written_member(frame: Frame, cls: ClassValue, name: str) -> Value:
    """What the body of the class binds."""
    if name not in cls.members:
        if not class_index(cls.node).bindings.get(name):
            private = name.removeprefix(f"_{cls.node.name.lstrip('_')}") if name[:1] == "_" else name
            return written_member(frame, cls, private) if private != name and private[:2] == "__" else ABSENT
        cls.members[name] = ABSENT
        try:
            with frame.run.catching():
                value = frame.run.evaluator.class_member(frame, cls, name)
                cls.members[name] = _completed(frame, cls, name, value)
        except BaseException:
            del cls.members[name]
            raise
    return cls.members[name]


def _completed(frame: Frame, cls: ClassValue, name: str, value: Value) -> Value:
    """What becomes of a value when its class is made."""
    if isinstance(value, (Function, Descriptor, ClassValue)):
        return value
    if not name.startswith("_") and is_enum(frame, cls):
        return frame.call(External("shapelens.enum_member"), (cls, name, value), {})
    if isinstance(value, Instance) and (hook := bound_member(frame, value, value.cls, "__set_name__")) is not ABSENT:
        frame.call(hook, (cls, name), {})
    return value


def own_member(frame: Frame, cls: ClassValue, name: str) -> Value:
    frame.run.observer.names.add(name)
    if name in cls.cells:
        return cls.cells[name]
    value = written_member(frame, cls, name)
    if isinstance(value, Instance) and value.cls == FIELD:
        return ABSENT if (default := value.cells["default"]) is MISSING else default
    if value is ABSENT and name in _MADE_BY_DATACLASS and is_record_class(frame, cls):
        return frame.call(External("shapelens.dataclass_member"), (cls, name), {})
    return value


_MADE_BY_DATACLASS = frozenset(("__init__", "__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__dataclass_fields__"))
MISSING = Host(dataclasses.MISSING)


def lookup(frame: Frame, cls: Value, name: str) -> Value:
    """What the nearest class in source binds to the name, before any descriptor is applied."""
    for owner in ancestry(frame, cls):
        if isinstance(owner, ClassValue) and (member := own_member(frame, owner, name)) is not ABSENT:
            return member
    return ABSENT


def bound_member(frame: Frame, receiver: Value, cls: Value, name: str, after: ClassValue | None = None) -> Value:
    """The attribute that a class gives to `receiver`, or to itself if that is None. ABSENT if it has none."""
    order = ancestry(frame, cls)
    if after is not None:
        order = order[order.index(after) + 1 :] if after in order else ancestry(frame, after)[1:]
    for owner in order:
        if isinstance(owner, ClassValue):
            if (member := own_member(frame, owner, name)) is not ABSENT:
                return bind(frame, member, receiver, cls, name)
        elif isinstance(owner, External):
            dotted = f"{owner.name}.{name}"
            takes_class = dotted in frame.run.registry.class_methods
            member = natives.member(frame, owner.name, name, cls if takes_class else receiver)
            if member is not ABSENT:
                return member
            if dotted in natives.FUNCTIONS:
                is_unbound = receiver is None or name in ("__new__", "fromkeys")
                return External(dotted) if is_unbound else Bound(External(dotted), (receiver,))
    return ABSENT


def bind(frame: Frame, member: Value, receiver: Value, cls: Value, name: str) -> Value:
    """The descriptor protocol."""
    if isinstance(member, Instance):
        if isinstance(member.cls, ClassValue) and lookup(frame, member.cls, "__get__") is not ABSENT:
            return frame.call_method(member, "__get__", receiver, cls)
        return member
    if isinstance(member, Choice):
        return each_case(frame.run, member, lambda option: bind(frame, option, receiver, cls, name))
    if not isinstance(member, (Function, Descriptor)):
        return member
    kind, function = member.kind, member.function if isinstance(member, Descriptor) else member
    if kind == "staticmethod" or name == "__new__":
        return function
    if kind == "classmethod" or name in ("__init_subclass__", "__class_getitem__"):
        return Bound(function, (cls,))
    if not kind.endswith("property"):
        return function if receiver is None else Bound(function, (receiver,))
    if receiver is None:
        return member
    value = frame.call(function, (receiver,), {})
    if kind == "cached_property" and isinstance(receiver, Instance) and not receiver.generic:
        frame.run.journal.write(receiver, name, value)
    return value


def accessor(member: Function | Descriptor, role: str) -> Value:
    """The `setter` or the `deleter` of a property, or None."""
    if isinstance(member, Descriptor):
        return getattr(member, role)
    bindings = class_index(member.owner.node).bindings.get(member.name, ()) if member.owner else ()
    for node in (binding.statement for binding in reversed(bindings)):
        if isinstance(node, ast.FunctionDef) and role in decorator_names(node):
            return Function(node, member.scope, member.owner)
    return None


def is_module_class(frame: Frame, cls: Value) -> bool:
    base = frame.run.registry.conventions.module_base
    return base is not None and External(base) in ancestry(frame, cls)


_DECORATORS = ("dataclass", "define", "frozen")


def is_record_class(frame: Frame, cls: ClassValue) -> bool:
    return OPTIONS in cls.cells or any(name in _DECORATORS for name in remembered(cls.node, decorator_names))


def method_scope(frame: Frame) -> Scope | None:
    """The variables of the method in which the running code is written."""
    scope: Scope | None = frame.scope
    while scope is not None and (scope.function is None or scope.function.owner is None):
        scope = scope.parent
    return scope


def attempt(frame: Frame, error: str, action: Callable[[], Value]) -> Value:
    """The value of `action`, or ABSENT where it raises the builtin exception of this name."""
    wanted = External(f"builtins.{error}")

    def takes(exception: Value) -> bool:
        return isinstance(exception, Instance) and wanted in ancestry(frame, exception.cls)

    def handle(exception: Value) -> Value:
        return ABSENT if takes(exception) else exceptions.throw(frame, exception)

    return exceptions.guarded(frame, action, takes, lambda raised: each_case(frame.run, raised, handle))


def metaclass_of(frame: Frame, cls: ClassValue) -> ClassValue | None:
    """The metaclass, if it is in source that this run follows."""
    for owner in ancestry(frame, cls):
        for keyword in owner.node.keywords if isinstance(owner, ClassValue) else ():
            assert isinstance(owner, ClassValue)
            if keyword.arg == "metaclass" and frame.run.policy.runs_hooks_of(frame, owner.scope.module):
                found = Frame(frame.run, owner.scope, owner.node, frame).evaluate(keyword.value)
                return found if isinstance(found, ClassValue) else None
    return None


def option(frame: Frame, cls: Value, name: str) -> Value:
    """What `dataclass` was told about a class, or ABSENT."""
    if not isinstance(cls, ClassValue):
        return ABSENT
    if isinstance(options := cls.cells.get(OPTIONS), DictValue):
        return options.cells.get(name, ABSENT)
    given = (k for d in cls.node.decorator_list if isinstance(d, ast.Call) for k in d.keywords if k.arg == name)
    return next((k.value.value for k in given if isinstance(k.value, ast.Constant)), ABSENT)
