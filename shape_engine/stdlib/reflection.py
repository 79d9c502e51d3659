"""Reflection, copying, `functools`, `typing` and `dataclasses`."""

from __future__ import annotations

import ast

from shape_engine.annotations import contracts
from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, comparisons, guards, kinds, records, types
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag, Role
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    ClassValue,
    DictValue,
    External,
    Function,
    Instance,
    ListValue,
    Many,
    Opaque,
    Super,
    Tensor,
    Value,
)


@builtin("isinstance")
def _isinstance(frame: Frame, value: Value, cls: Value) -> Value:
    return types.is_instance(frame, value, cls)


@builtin("issubclass")
def _issubclass(frame: Frame, cls: Value, base: Value) -> Value:
    return types.is_subclass(frame, cls, base)


@builtin("type")
def _type(frame: Frame, value: Value) -> Value:
    return each_case(frame.run, value, lambda option: types.type_of(frame, option))


@builtin("callable")
def _callable(frame: Frame, value: Value) -> Value:
    if isinstance(value, Choice):
        return each_case(frame.run, value, lambda option: _callable(frame, option))
    if isinstance(value, Opaque):
        return value.candidates is not ABSENT or (not kinds.is_number(value) and value.flag("callable"))
    return isinstance(value, (Function, ClassValue, Bound, External)) or (isinstance(value, Instance) and Flag())


@builtin("hasattr")
def _hasattr(frame: Frame, owner: Value, name: Value) -> Value:
    if isinstance(owner, Choice):
        return each_case(frame.run, owner, lambda option: _hasattr(frame, option, name))
    if not isinstance(name, str):
        return Flag()
    if isinstance(owner, Opaque):
        return owner.flag(("has", name)) if name not in owner.cells else True
    if isinstance(owner, External):
        return frame.run.flag((owner, name))
    found = kinds.is_present(attributes.find(frame, owner, name))
    return Flag() if found is False and _may_gain(frame, owner) else found


def _may_gain(frame: Frame, owner: Value) -> bool:
    """Whether attributes may have been set on it by code that this run has not seen."""
    return isinstance(owner, Instance) and owner.generic and not frame.run.constructing


@builtin("getattr")
def _getattr(frame: Frame, owner: Value, name: Value, default: Value = ABSENT) -> Value:
    if isinstance(name, Choice):
        return each_case(frame.run, name, lambda option: _getattr(frame, owner, option, default))
    if not isinstance(name, str):
        return frame.unknown("the name of this attribute is not known")
    if isinstance(owner, Opaque) and default is not ABSENT and owner.tensor is None:
        return frame.run.policy.field(frame, owner, name, is_optional=True)
    if default is ABSENT or isinstance(owner, Choice):
        return attributes.get(frame, owner, name)
    found = attributes.find(frame, owner, name)
    if found is ABSENT and _may_gain(frame, owner):
        return Choice(Flag(default=True), default, attributes.get(frame, owner, name))
    return each_case(frame.run, found, lambda option: default if option is ABSENT else option)


@builtin("setattr", "builtins.object.__setattr__")
def _setattr(frame: Frame, owner: Value, name: Value, value: Value) -> None:
    if isinstance(name, str):
        attributes.put(frame, owner, name, value)


@builtin("vars", "dataclasses.asdict")
def _vars(frame: Frame, owner: Value) -> Value:
    return DictValue(dict(owner.cells)) if isinstance(owner, Instance) else owner


@builtin("locals")
def _locals(frame: Frame) -> Value:
    return DictValue(dict(frame.scope.cells))


@builtin("super")
def _super(frame: Frame, cls: Value = None, receiver: Value = None) -> Value:
    function = frame.function
    if cls is None and function is not None and function.node.args.args:
        cls, receiver = function.owner, frame.scope.cells.get(function.node.args.args[0].arg)
    return Super(cls, receiver) if isinstance(cls, ClassValue) else frame.unknown("this `super()` is not understood")


@builtin("print", "warnings.warn", "builtins.object.__init__")
def _nothing(frame: Frame, /, *args: Value, **kwargs: Value) -> None:
    return None


@builtin("functools.partial")
def _partial(frame: Frame, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    return Bound(function, args, kwargs)


@builtin("functools.wraps", "functools.lru_cache")
def _decorator_factory(frame: Frame, /, *args: Value, **kwargs: Value) -> Value:
    return External("shapelens.identity")


@builtin("shapelens.identity", "staticmethod", "reveal_type", "typing.reveal_type", "typing_extensions.reveal_type")
def _identity(frame: Frame, value: Value) -> Value:
    return value


@builtin("typing.cast")
def _cast(frame: Frame, annotation: Value, value: Value) -> Value:
    if isinstance(frame.node, ast.Call) and len(frame.node.args) == 2:
        return contracts.cast_to(frame, frame.node.args[0], value)
    return value


@builtin("typing.assert_type", "typing_extensions.assert_type")
def _assert_type(frame: Frame, value: Value, annotation: Value) -> Value:
    if isinstance(frame.node, ast.Call) and len(frame.node.args) == 2:
        contracts.check_local(frame, frame.node.args[1], value, "`assert_type`")
    return value


@builtin("shapelens.check")
def _check(frame: Frame, test: Value, /, *args: Value, **kwargs: Value) -> None:
    """For libraries' own forms of `assert`."""
    if isinstance(frame.node, ast.Call) and frame.node.args:
        guards.demand(frame, frame.node.args[0], comparisons.truth(frame, test))


@builtin("shapelens.moved")
def _moved(frame: Frame, value: Opaque, /, *args: Value, **kwargs: Value) -> Value:
    return kinds.like(frame, value)


@builtin("shapelens.fill_fields")
def _fill_fields(frame: Frame, cls: ClassValue, instance: Instance, /, *args: Value, **kwargs: Value) -> None:
    records.fill_fields(frame, cls, instance, args, kwargs)


@builtin("copy.copy", "copy.deepcopy", "dataclasses.replace")
def _copy(frame: Frame, value: Value, /, **changes: Value) -> Value:
    result = _duplicate(value, {})
    if isinstance(value, Opaque) and value.role is Role.PARAMETER and value.type in (None, "object"):
        # The copy has the same fields until they are assigned.
        result = Opaque(value.role, value.name, value.place)
        result.cls, result.type, result.candidates, result.may_be_none = value.cls, value.type, value.candidates, False
        result.children, result.cells = value.children, dict(value.cells)
    for name, changed in changes.items():
        attributes.put(frame, result, name, changed)
    return result


def _duplicate(value: Value, copies: dict[int, Value]) -> Value:
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, Many):
        return Many(tuple(_duplicate(item, copies) for item in value.items), value.count, value.guard)
    if type(value) is tuple:
        return tuple(_duplicate(item, copies) for item in value)
    if isinstance(value, Tensor) and value.leaf is not None:
        return value.restated(leaf=copies.setdefault(id(value.leaf), value.leaf.copy()))
    result: Instance | ListValue | DictValue
    if isinstance(value, Instance):
        result = Instance(value.cls, value.place)
        result.arguments, result.sizes, result.generic = value.arguments, value.sizes, value.generic
    elif isinstance(value, ListValue):
        result = ListValue((), value.kind)
    elif isinstance(value, DictValue):
        result = DictValue()
        result.origin = value.origin
    else:
        return value
    copies[id(value)] = result
    result.cells.update({key: _duplicate(item, copies) for key, item in value.cells.items()})
    return result
