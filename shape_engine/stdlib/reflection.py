"""Reflection, `typing`, and calls that have no effect on values."""

from __future__ import annotations

import ast
import builtins
from typing import cast

from shape_engine.annotations import contracts
from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import (
    attributes,
    classes,
    comparisons,
    construction,
    dicts,
    exceptions,
    guards,
    introspection,
    kinds,
    types,
)
from shape_engine.objects.natives import builtin
from shape_engine.sources.queries import named_parameters
from shape_engine.stdlib import libraries
from shape_engine.symbolic import Flag
from shape_engine.values import (
    ABSENT,
    OTHER_KEYS,
    Bound,
    Choice,
    ClassValue,
    DictValue,
    External,
    Function,
    Host,
    Instance,
    ListValue,
    ModuleValue,
    Opaque,
    Store,
    Super,
    Value,
)

_UNCHANGING = ("reveal_type", "final", "override", "no_type_check", "runtime_checkable")
_SETTINGS = ("basicConfig", "setLevel", "addHandler", "removeHandler", "setFormatter", "captureWarnings")
_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log", "warning_once", "info_once")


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
    if isinstance(value, Instance):
        is_known = attributes.find(frame, value, "__call__") is not ABSENT
        is_open = not (classes.is_closed(frame, value.cls) or classes.is_enum(frame, value.cls))
        return is_known or (is_open and Flag())
    return isinstance(value, (Function, ClassValue, Bound, External))


@builtin("hasattr")
def _hasattr(frame: Frame, owner: Value, name: Value) -> Value:
    if isinstance(owner, Choice):
        return each_case(frame.run, owner, lambda option: _hasattr(frame, option, name))
    if not isinstance(name, str):
        return Flag()
    if isinstance(owner, Opaque):
        return owner.flag(("has", name)) if name not in owner.cells else True
    if isinstance(owner, External):
        return libraries.has_member(frame, owner, name)
    found = kinds.is_present(_find(frame, owner, name))
    if found is False and (host := _HOST_TYPES.get(type(owner))) is not None:
        kind = getattr(builtins, getattr(owner, "kind", ""), host)
        return hasattr(kind, name) or (getattr(owner, "kind", "") in ("iterator", "view") and Flag())
    return Flag() if found is False and _may_gain(frame, owner) else found


_HOST_TYPES: dict[type, type] = {ListValue: list, DictValue: dict, tuple: tuple}


def _find(frame: Frame, owner: Value, name: str) -> Value:
    if not isinstance(owner, Instance) or name in owner.cells:
        return attributes.find(frame, owner, name)
    return attributes.unless_missing(frame, lambda: attributes.find(frame, owner, name))


def _may_gain(frame: Frame, owner: Value) -> bool:
    """Whether attributes may have been set on it by code that this run has not seen."""
    if not isinstance(owner, Instance):
        return False
    return (owner.generic and not frame.run.constructing) or OTHER_KEYS in owner.cells


@builtin("getattr")
def _getattr(frame: Frame, owner: Value, name: Value, default: Value = ABSENT) -> Value:
    if isinstance(name, Choice):
        return each_case(frame.run, name, lambda option: _getattr(frame, owner, option, default))
    if not isinstance(name, str):
        return frame.unknown("the name of this attribute is not known")
    if isinstance(owner, Opaque) and default is not ABSENT and owner.tensor is None:
        return frame.run.policy.field(frame, owner, name, is_optional=True)
    if isinstance(owner, Choice) and default is not ABSENT:
        return each_case(frame.run, owner, lambda option: _getattr(frame, option, name, default))
    if default is ABSENT:
        return attributes.get(frame, owner, name)
    found = _find(frame, owner, name)
    if found is ABSENT and _may_gain(frame, owner):
        return Choice(Flag(default=True), default, attributes.get(frame, owner, name))
    return each_case(frame.run, found, lambda option: default if option is ABSENT else option)


@builtin("setattr", "delattr")
def _setattr(frame: Frame, owner: Value, name: Value, value: Value = ABSENT) -> None:
    if isinstance(name, str):
        attributes.put(frame, owner, name, value)
    elif isinstance(owner, Instance) and frame.run.policy.knows_history:
        dicts.put(frame, introspection.live_attributes(owner), name, value)


@builtin("builtins.object.__setattr__", "builtins.object.__delattr__")
def _set_plainly(frame: Frame, owner: Value, name: Value, value: Value = ABSENT) -> None:
    if isinstance(owner, Instance) and isinstance(name, str):
        attributes.put_plainly(frame, owner, name, value)
    elif not isinstance(owner, Instance):
        _setattr(frame, owner, name, value)


@builtin("builtins.object.__getattribute__")
def _get_plainly(frame: Frame, owner: Value, name: Value) -> Value:
    if not isinstance(owner, Instance) or not isinstance(name, str):
        return frame.unknown("this attribute is not known")

    def or_raise(found: Value) -> Value:
        if found is ABSENT and not _may_gain(frame, owner):
            exceptions.implicit(frame, "AttributeError")
        return frame.unknown(f"the attribute `{name}` is not set") if found is ABSENT else found

    return each_case(frame.run, attributes.find_plainly(frame, owner, name), or_raise)


@builtin("builtins.type.__call__")
def _construct(frame: Frame, cls: Value, /, *args: Value, **kwargs: Value) -> Value:
    is_known = isinstance(cls, ClassValue)
    return (
        construction.construct(frame, cast("ClassValue", cls), args, kwargs)
        if is_known
        else frame.unknown("not a class")
    )


@builtin("object")
def _object(frame: Frame) -> Value:
    instance = construction.allocate(frame, External("builtins.object"))
    instance.generic = False
    return instance


@builtin("vars")
def _vars(frame: Frame, owner: Value) -> Value:
    has_dict = isinstance(owner, (Instance, ClassValue, Function, ModuleValue))
    return attributes.get(frame, owner, "__dict__") if has_dict else owner


@builtin("id")
def _id(frame: Frame, value: Value) -> Value:
    """Programs only compare these. The number is not Python's, so it is not shown as one."""
    if isinstance(value, Store) and not isinstance(value, Opaque) and frame.run.policy.knows_history:
        return Host(value)
    return frame.unknown("this number differs from run to run", "int")


@builtin("locals")
def _locals(frame: Frame) -> Value:
    return DictValue(dict(frame.scope.cells))


@builtin("super")
def _super(frame: Frame, cls: Value = None, receiver: Value = None) -> Value:
    if cls is None and (scope := classes.method_scope(frame)) is not None and scope.function is not None:
        first = next(iter(named_parameters(scope.function.node)), None)
        cls, receiver = first and scope.function.owner, first and scope.cells.get(first.arg)
    return Super(cls, receiver) if isinstance(cls, ClassValue) else frame.unknown("this `super()` is not understood")


@builtin("json.dump", "pickle.dump", "pprint.pprint", "pprint.pp")
@builtin("print", "builtins.object.__init__", "builtins.object.__init_subclass__")
@builtin(*[f"warnings.{name}" for name in ("warn", "filterwarnings", "simplefilter")])
@builtin(*[f"logging{owner}.{name}" for owner in ("", ".Logger") for name in (*_LEVELS, *_SETTINGS)])
def _nothing(frame: Frame, /, *args: Value, **kwargs: Value) -> None:
    return None


@builtin(*[f"logging.{name}" for name in ("getLogger", "StreamHandler", "NullHandler", "Formatter")])
def _logger(frame: Frame, /, *args: Value, **kwargs: Value) -> Value:
    return Instance(External("logging.Logger"), frame.place)


@builtin("typing.dataclass_transform", "typing_extensions.dataclass_transform", "typing_extensions.deprecated")
@builtin("typing.NewType", "warnings.deprecated")
def _decorator_factory(frame: Frame, /, *args: Value, **kwargs: Value) -> Value:
    return External("shapelens.identity")


@builtin("shapelens.identity", "reveal_type", "abc.abstractmethod", "enum.unique", "types.MappingProxyType")
@builtin(*[f"typing{kind}.{name}" for kind in ("", "_extensions") for name in _UNCHANGING])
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
