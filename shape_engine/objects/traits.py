"""What a class does behind the scenes to the attributes of its instances."""

from __future__ import annotations

import ast
from typing import NamedTuple, cast

from shape_engine.machine.state import Frame
from shape_engine.objects.classes import ancestry
from shape_engine.sources.module import class_index
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ClassValue,
    External,
    Value,
)


class Traits(NamedTuple):
    hooks: frozenset[str]
    """Those of `__getattr__`, `__new__` and their kin that are to be run."""
    managed: frozenset[object]
    """The names that may be bound to descriptors."""
    setter: External | None
    """A library's `__setattr__`."""


_HOOKS = ("__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__new__", "__init_subclass__")


def traits_of(frame: Frame, cls: Value) -> Traits:
    run = frame.run
    if cls not in run.traits:
        hooks: set[str] = set()
        managed: set[object] = set()
        setter = None
        for owner in reversed(ancestry(frame, cls)):
            if isinstance(owner, ClassValue):
                managed |= remembered(owner.node, _computed_names) | owner.cells.keys()
                bindings = class_index(owner.node).bindings
                own = {name for name in _HOOKS if name in bindings or name in owner.cells}
                hooks = hooks | own if run.policy.runs_hooks_of(frame, owner.scope.module) else hooks - own
            elif isinstance(owner, External):
                if (rule := f"{owner.name}.__setattr__") in run.registry.rules:
                    setter = External(rule)
                if f"{owner.name}.__getattr__" in run.registry.rules:
                    hooks.add("__getattr__")
        run.traits[cls] = Traits(frozenset(hooks), frozenset(managed), setter)
    return cast("Traits", run.traits[cls])


def _computed_names(node: ast.ClassDef) -> frozenset[object]:
    """The members that are the result of a call, which only a decorated function or a descriptor can be."""
    return frozenset(
        name
        for name, bindings in class_index(node).bindings.items()
        if getattr(last := bindings[-1].statement, "decorator_list", None)
        or isinstance(getattr(last, "value", None), ast.Call)
    )
