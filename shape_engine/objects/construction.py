"""Calling a class."""

from __future__ import annotations

from shape_engine.machine import budgets
from shape_engine.machine.branches import each_case
from shape_engine.machine.state import ERROR, Arguments, Frame, Keywords
from shape_engine.objects import classes, records, written
from shape_engine.objects.traits import traits_of
from shape_engine.sources.module import class_index
from shape_engine.values import ABSENT, Bound, ClassValue, External, Instance, Opaque, Value


def construct(frame: Frame, cls: ClassValue | External, args: Arguments, kwargs: Keywords) -> Value:
    run = frame.run
    if isinstance(cls, ClassValue):
        if External("typing.NamedTuple") in classes.ancestry(frame, cls):
            return records.named_tuple(frame, cls, args, kwargs)
        if classes.is_enum(frame, cls):
            return frame.call(External("shapelens.enum_lookup"), (cls, *args), {})
        if External("typing.TypedDict") in classes.ancestry(frame, cls):
            return frame.call(External("builtins.dict"), args, kwargs)
        if frame.depth >= budgets.CALL_DEPTH:
            return frame.unknown("this construction is not followed")
        if cls.node.bases and not run.policy.tracks_containers(frame) and written.is_standard(cls.scope.module):
            return frame.unknown(f"what this `{cls.node.name}` holds is not tracked")
    sources = frame.arguments
    if "__new__" in traits_of(frame, cls).hooks:
        made = frame.call(classes.bound_member(frame, None, cls, "__new__"), (cls, *args), kwargs)
    else:
        made = allocate(frame, cls, args)

    def finish(instance: Value) -> Value:
        if isinstance(instance, Instance) and cls in classes.ancestry(frame, instance.cls):
            instance.arguments = sources
            said = len(run.observer.findings)
            initialize(frame, instance, args, kwargs)
            if frame.has_raised and len(run.observer.findings) > said:
                return frame.unknown(ERROR)
        return instance

    return each_case(run, made, finish)


def allocate(frame: Frame, cls: ClassValue | External, args: Arguments = ()) -> Instance:
    """`object.__new__`, or that of the builtin type from which the class derives."""
    instance = Instance(cls, frame.place)
    instance.generic = frame.run.generic
    if isinstance(cls, External):
        instance.is_key = True
        return instance
    kind = classes.content_type(frame, cls)
    if kind is not None:
        is_filled_later = kind in ("dict", "list", "set")
        instance.content = frame.call(External(f"builtins.{kind}"), () if is_filled_later else args, {})
    elif External("builtins.BaseException") in classes.ancestry(frame, cls):
        instance.cells.update(args=tuple(args), __cause__=None)
    instance.is_key = kind is None and classes.lookup(frame, cls, "__eq__") is ABSENT
    return instance


def call_class(frame: Frame, cls: ClassValue, args: Arguments, kwargs: Keywords) -> Value:
    metaclass = classes.metaclass_of(frame, cls)
    if metaclass is not None and classes.lookup(frame, metaclass, "__call__") is not ABSENT:
        return frame.call(classes.bound_member(frame, cls, metaclass, "__call__"), args, kwargs)
    return construct(frame, cls, args, kwargs)


def announce(frame: Frame, cls: ClassValue) -> None:
    """Tell the bases of a class that it has been made."""
    if cls.is_announced or not cls.node.bases:
        return
    cls.is_announced = True
    if not frame.run.policy.knows_history and "__init_subclass__" not in frame.run.main.source.text:
        return
    for owner in classes.ancestry(frame, cls)[1:]:
        if isinstance(owner, ClassValue) and classes.own_member(frame, owner, "__init_subclass__") is not ABSENT:
            if frame.run.policy.runs_hooks_of(frame, owner.scope.module):
                inner = Frame(frame.run, cls.scope, cls.node, frame)
                given = {k.arg: inner.evaluate(k.value) for k in cls.node.keywords if k.arg not in (None, "metaclass")}
                hook = classes.bound_member(frame, None, cls, "__init_subclass__", cls)
                inner.call(hook, (), {str(name): value for name, value in given.items()})
            return


def initialize(frame: Frame, instance: Instance, args: Arguments, kwargs: Keywords) -> None:
    run, cls = frame.run, instance.cls
    init = classes.bound_member(frame, instance, cls, "__init__")
    if init is ABSENT and isinstance(cls, ClassValue) and class_index(cls.node).fields:
        init = Bound(External("shapelens.fill_fields"), (cls, instance))
    if init is ABSENT:
        return
    run.constructing += 1
    try:
        result = frame.call(init, args, kwargs)
    finally:
        run.constructing -= 1
    if isinstance(result, Opaque) and classes.is_module_class(frame, cls):
        run.journal.write(instance, "<constructor>", result)  # It stands for the members that were not seen.
    run.policy.constructed(frame, instance)
