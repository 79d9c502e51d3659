"""The annotations of a class as values, the source of a module, and copies of functions."""

from __future__ import annotations

import ast

from shape_engine.machine.state import Frame
from shape_engine.objects import classes
from shape_engine.objects.natives import builtin
from shape_engine.sources.module import class_index
from shape_engine.values import ClassValue, DictValue, Function, Instance, ModuleValue, Value


def _annotations(frame: Frame, cls: ClassValue) -> dict[object, Value]:
    """Only a plain name is evaluated. A module that postpones its annotations holds them as strings."""
    inner = Frame(frame.run, cls.scope, cls.node, frame)
    return {
        name: inner.evaluate(field.annotation)
        if isinstance(field.annotation, ast.Name)
        else frame.unknown("an annotation is not evaluated", "object")
        for name, field in class_index(cls.node).fields.items()
    }


@builtin("inspect.get_annotations")
def _get_annotations(frame: Frame, owner: Value) -> Value:
    if not isinstance(owner, ClassValue):
        return frame.unknown("these annotations are not known")
    found = _annotations(frame, owner)
    if "annotations" in owner.scope.module.index.bindings:
        return DictValue({name: frame.unknown("an annotation is not spelled out", "str") for name in found})
    return DictValue(found)


@builtin("typing.get_type_hints")
def _get_type_hints(frame: Frame, owner: Value, **options: Value) -> Value:
    if not isinstance(owner, ClassValue):
        return frame.unknown("these annotations are not known")
    bases = (base for base in reversed(classes.ancestry(frame, owner)) if isinstance(base, ClassValue))
    return DictValue({name: value for base in bases for name, value in _annotations(frame, base).items()})


@builtin("inspect.getsource")
def _get_source(frame: Frame, owner: Value) -> Value:
    return owner.module.text if isinstance(owner, ModuleValue) else frame.unknown("this source is not read", "str")


@builtin("types.FunctionType")
def _copy_function(frame: Frame, code: Value, /, *args: Value, **options: Value) -> Value:
    """Only a copy of a function is followed: one that is given the parts of the same function."""
    original = code.cells.get("_function") if isinstance(code, Instance) else None
    parts = [source for source, _ in frame.arguments if isinstance(source, ast.Attribute)]
    is_copy = len({ast.dump(part.value) for part in parts}) == 1 and "__globals__" in [part.attr for part in parts]
    if not isinstance(original, Function) or not is_copy:
        return frame.unknown("this function is made from code")
    copy = Function(original.node, original.scope, original.owner)
    copy.defaults = original.defaults
    return copy


@builtin("hash")
def _hash(frame: Frame, value: Value) -> Value:
    return frame.unknown("this number differs from run to run", "int")
