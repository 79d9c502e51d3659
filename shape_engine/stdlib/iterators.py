"""`iter`, `next`, and the methods of generators."""

from __future__ import annotations

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes, exceptions, iteration, iterators, natives
from shape_engine.objects.natives import builtin
from shape_engine.values import (
    ABSENT,
    ClassValue,
    External,
    Generator,
    Instance,
    ListValue,
    Many,
    Opaque,
    Value,
    is_exact,
    unknown_size,
)


@builtin("iter")
def _iter(frame: Frame, iterable: Value, sentinel: Value = ABSENT) -> Value:
    if sentinel is not ABSENT:
        return frame.call(natives.external(frame.run, "itertools._until"), (iterable, sentinel), {})
    if isinstance(iterable, Instance):
        if classes.lookup(frame, iterable.cls, "__iter__") is not ABSENT:
            return frame.call_method(iterable, "__iter__")
        if attributes.is_complete(frame, iterable) and attributes.find(frame, iterable, "__getitem__") is ABSENT:
            exceptions.implicit(frame, "TypeError")
    return iterators.batches_of(frame, iterable) or iterators.iterator_of(frame, iterable)


@builtin("shapelens.stepped")
def _stepped(frame: Frame, iterator: Instance) -> Value:
    return iterators.stepped(iterator)


@builtin("next")
def next_item(frame: Frame, iterator: Value, default: Value = ABSENT) -> Value:
    is_open = isinstance(iterator, ListValue) and not is_exact(iterator.items[:1])
    if is_open and default is ABSENT and not frame.run.catchers:
        assert isinstance(iterator, ListValue)
        item = iteration.drawn(frame, iterator.items)
        rest = (Many(iterator.items, unknown_size(None, low=0)),)
        frame.run.journal.write(iterator, "items", iteration.bounded(frame, rest))
        return item

    def or_default(item: Value) -> Value:
        if item is not ABSENT or default is not ABSENT:
            return default if item is ABSENT else item
        result = iterator.cells.get("result") if isinstance(iterator, Generator) else None
        exceptions.throw(frame, exceptions.make(frame, "StopIteration", result))

    item = iterators.advance(frame, iterator)
    if isinstance(iterator, Opaque):
        return each_case(frame.run, item, lambda each: or_default(iteration.at_position(frame, each, object())))
    if item is ABSENT and default is ABSENT and not frame.run.catchers:
        return frame.unknown("this iterator has no more items")
    return each_case(frame.run, item, or_default)


@builtin("_shapelens.advance")
def _advance(frame: Frame, iterator: Value) -> Value:
    """A tuple of the next item, or an empty one."""
    return each_case(frame.run, iterators.advance(frame, iterator), lambda item: () if item is ABSENT else (item,))


@builtin("builtins.generator.send")
def _send(frame: Frame, generator: Generator, value: Value) -> Value:
    frame.run.journal.write(generator, "sent", value)
    return next_item(frame, generator)


@builtin("builtins.generator.throw")
def _throw(frame: Frame, generator: Generator, error: Value) -> Value:
    exception = frame.call(error, (), {}) if isinstance(error, (ClassValue, External)) else error
    frame.run.journal.write(generator, "thrown", exception)
    return next_item(frame, generator)


@builtin("builtins.generator.close")
def _close(frame: Frame, generator: Generator) -> None:
    if not generator.is_native:
        frame.run.journal.write(generator, "thrown", exceptions.make(frame, "GeneratorExit"))
        classes.attempt(frame, "GeneratorExit", lambda: iterators.advance(frame, generator))
