"""Calling a class."""

from __future__ import annotations

from shape_engine.machine import budgets
from shape_engine.machine.state import Arguments, Frame, Keywords
from shape_engine.objects import classes, records
from shape_engine.sources.module import class_index
from shape_engine.values import ABSENT, Bound, ClassValue, External, Instance, Value


def construct(frame: Frame, cls: ClassValue | External, args: Arguments, kwargs: Keywords) -> Value:
    run = frame.run
    if isinstance(cls, ClassValue):
        if External("typing.NamedTuple") in classes.ancestry(frame, cls):
            return records.named_tuple(frame, cls, args, kwargs)
        if any(isinstance(base, External) and base.name.startswith("enum.") for base in classes.ancestry(frame, cls)):
            return args[0] if args else frame.unknown("this member of an enum is not known")
        if External("typing.TypedDict") in classes.ancestry(frame, cls):
            return frame.call(External("builtins.dict"), args, kwargs)
        if frame.depth >= budgets.CALL_DEPTH:
            return frame.unknown("this construction is not followed")
    instance = Instance(cls, frame.place)
    instance.arguments, instance.generic = frame.arguments, run.generic
    initialize(frame, instance, args, kwargs)
    return instance


def initialize(frame: Frame, instance: Instance, args: Arguments, kwargs: Keywords) -> None:
    run, cls = frame.run, instance.cls
    init = classes.bound_member(frame, instance, cls, "__init__")
    if init is ABSENT and isinstance(cls, ClassValue) and class_index(cls.node).fields:
        init = Bound(External("shapelens.fill_fields"), (cls, instance))
    if init is ABSENT:
        return
    run.constructing += 1
    try:
        frame.call(init, args, kwargs)
    finally:
        run.constructing -= 1
    run.policy.constructed(frame, instance)
