"""Descriptors, and what `functools` and `inspect` need to know of functions."""

from __future__ import annotations

import ast
import inspect
from dataclasses import replace

from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, attributes, classes, kinds, natives, records, types
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    ClassValue,
    Descriptor,
    External,
    Function,
    Generator,
    Instance,
    ModuleValue,
    Opaque,
    Value,
)

Parameter = tuple[str, int, Value]
"""A name, a kind as `inspect` numbers them, and a default or ABSENT."""


@builtin("property")
def _property(frame: Frame, fget: Value = None, fset: Value = None, fdel: Value = None, doc: Value = None) -> Value:
    return Descriptor("property", fget, fset, fdel)


def _descriptor(name: str) -> None:
    @builtin(name)
    def wrap(frame: Frame, function: Value) -> Value:
        return Descriptor(name.rpartition(".")[2], function)


for _name in ("staticmethod", "classmethod", "functools.cached_property"):
    _descriptor(_name)


@builtin("shapelens.with_accessor")
def _with_accessor(frame: Frame, owner: Descriptor, role: str, function: Value) -> Value:
    if role == "getter":
        return replace(owner, function=function)
    return replace(owner, setter=function) if role == "setter" else replace(owner, deleter=function)


@builtin("shapelens.bind")
def _bind(frame: Frame, member: Value, receiver: Value, cls: Value = None) -> Value:
    return classes.bind(frame, member, receiver, cls or types.type_of(frame, receiver), "")


@builtin("types.MethodType")
def _method(frame: Frame, function: Value, receiver: Value) -> Value:
    return Bound(function, (receiver,))


@builtin("shapelens.call_method")
def _call_method(frame: Frame, name: str, receiver: Value, /, *args: Value, **kwargs: Value) -> Value:
    return frame.call(attributes.get(frame, receiver, name), args, kwargs)


@builtin("functools.partial")
def _partial(frame: Frame, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    if isinstance(function, Bound) and function.kwargs is not None:
        return Bound(function.function, function.args + args, function.kwargs | kwargs)
    return Bound(function, args, kwargs)


@builtin("functools.wraps")
def _wraps(frame: Frame, wrapped: Value, /, *args: Value, **kwargs: Value) -> Value:
    return Bound(External("functools.update_wrapper"), (), {"wrapped": wrapped})


@builtin("functools.update_wrapper")
def _update_wrapper(frame: Frame, wrapper: Value, wrapped: Value, *args: Value, **kwargs: Value) -> Value:
    if isinstance(wrapper, (Function, Instance)) and wrapper is not wrapped:
        copied = dict(wrapped.cells) if isinstance(wrapped, Function) else {}
        for name in (
            ("__name__", "__qualname__", "__doc__") if isinstance(wrapped, (Function, ClassValue, Bound)) else ()
        ):
            copied[name] = attributes.get(frame, wrapped, name)
        if isinstance(wrapped, (Function, ClassValue)):
            copied["__module__"] = attributes.get(frame, wrapped, "__module__")
        wrapper.cells.update({**copied, "__wrapped__": wrapped})
    return wrapper


@builtin("functools.lru_cache", "functools.cache")
def _cache(frame: Frame, function: Value = None, /, *args: Value, **kwargs: Value) -> Value:
    if not isinstance(function, (Function, Bound, ClassValue, External)):
        return External("functools.cache")
    if not frame.run.policy.knows_history:
        return function
    return frame.call(natives.external(frame.run, "functools._cached"), (function,), {})


def _parameters(frame: Frame, callee: Value, depth: int = 0) -> list[Parameter] | None:
    if depth > 16:
        return None
    if isinstance(callee, Function):
        wrapped = callee.cells.get("__wrapped__")
        return _own_parameters(frame, callee) if wrapped is None else _parameters(frame, wrapped, depth + 1)
    if isinstance(callee, External) and callee.name in frame.run.registry.classes:
        return _constructor_parameters(frame, callee.name)
    if isinstance(callee, (ClassValue, Instance)):
        cls, name = (callee, "__init__") if isinstance(callee, ClassValue) else (callee.cls, "__call__")
        method = classes.lookup(frame, cls, name)
        if method is ABSENT and cls is callee and classes.is_closed(frame, cls):
            return []
        return _parameters(
            frame, Bound(method.function if isinstance(method, Descriptor) else method, (callee,)), depth + 1
        )
    if not isinstance(callee, Bound):
        return None
    if callee.function == External("shapelens.fill_fields") and isinstance(owner := callee.args[0], ClassValue):
        return [("self", 1, ABSENT), *_field_parameters(frame, owner)][len(callee.args) - 1 :]
    found = _parameters(frame, callee.function, depth + 1)
    if found is None:
        return None
    result, given, is_named = [], callee.kwargs or {}, False
    for index, (name, kind, default) in enumerate(found):
        is_named |= name in given
        if (index >= len(callee.args) or kind > 1) and not (is_named and kind == 2):
            result.append((name, 3 if is_named and kind == 1 else kind, given.get(name, default)))
    return result


def _constructor_parameters(frame: Frame, cls: str) -> list[Parameter] | None:
    """A rule mirrors the names of the real ones, unless it has several forms or takes whatever it is given."""
    registry = frame.run.registry
    rules = next(filter(None, (registry.rules.get(f"{base}.__init__") for base in registry.ancestry(cls))), [])
    found = list(inspect.signature(rules[0].function).parameters.values())[2:] if len(rules) == 1 else []
    if not found or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in found):
        return None
    default = frame.unknown("this default is not known")
    return [(each.name, int(each.kind), ABSENT if each.default is each.empty else default) for each in found]


def _field_parameters(frame: Frame, cls: ClassValue) -> list[Parameter]:
    found: list[Parameter] = []
    for name, field in records.fields_of(frame, cls).items():
        if records.setting(frame, field, "init") is not False:
            is_made = records.setting(frame, field, "default_factory") is not ABSENT
            default = frame.unknown("a factory makes it") if is_made else records.setting(frame, field, "default")
            found.append((name, 3 if records.is_keyword_only(frame, field) else 1, default))
    return sorted(found, key=lambda parameter: parameter[1])


def _own_parameters(frame: Frame, function: Function) -> list[Parameter]:
    signature, defaults = function.node.args, arguments.defaults(frame, function)
    rest, keywords = ([parameter] if parameter else [] for parameter in (signature.vararg, signature.kwarg))
    groups = (signature.posonlyargs, signature.args, rest, signature.kwonlyargs, keywords)
    return [(p.arg, kind, defaults.get(p.arg, ABSENT)) for kind, group in enumerate(groups) for p in group]


@builtin("inspect.signature")
def _signature(frame: Frame, callee: Value, **options: Value) -> Value:
    found = _parameters(frame, callee)
    if found is None:
        return frame.unknown("the signature of this value is not known")
    cls, empty = (natives.external(frame.run, f"inspect.{name}") for name in ("Parameter", "_empty"))
    assert isinstance(cls, ClassValue)
    made = [Instance(cls, frame.place) for _ in found]
    annotation = frame.unknown("an annotation is not evaluated")
    for parameter, (name, kind, default) in zip(made, found, strict=True):
        parameter.cells.update(
            name=name, kind=kind, default=empty if default is ABSENT else default, annotation=annotation
        )
    return frame.call(natives.external(frame.run, "inspect.Signature"), (tuple(made), annotation), {})


def _is_coroutine(value: Value) -> bool:
    return isinstance(value, Function) and isinstance(value.node, ast.AsyncFunctionDef)


_TESTS = {
    "isclass": lambda value: isinstance(value, ClassValue),
    "isfunction": lambda value: isinstance(value, Function) and "property" not in value.kind,
    "ismethod": lambda value: (
        isinstance(value, Bound) and value.kwargs is None and isinstance(value.function, Function)
    ),
    "ismodule": lambda value: isinstance(value, ModuleValue),
    "isgenerator": lambda value: isinstance(value, Generator) and not value.is_native,
    "iscoroutinefunction": _is_coroutine,
}


def _test(name: str) -> None:
    @builtin(f"inspect.{name}")
    def test(frame: Frame, value: Value) -> Value:
        if isinstance(value, External) and name == "isclass":
            return types.is_instance(frame, value, External("builtins.type"))
        return Flag() if isinstance(value, (Opaque, External, Choice)) else _TESTS[name](value)


for _name in _TESTS:
    _test(_name)


@builtin("_shapelens.is_key")
def _is_key(frame: Frame, value: Value) -> bool:
    return kinds.is_key(value)
