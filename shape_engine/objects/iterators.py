"""`iter` and `next`."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.machine.branches import Exits, each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, iteration, likeness, loops, special
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    Generator,
    Instance,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    unknown_size,
)


def is_iterator(value: Value) -> bool:
    return isinstance(value, Generator) or (isinstance(value, ListValue) and value.kind in ("iterator", "endless"))


def iterator_of(frame: Frame, value: Value) -> Value:
    """Something that remembers how far it has been read. A value that is not known stays as it is."""
    if isinstance(value, Choice):
        return each_case(frame.run, value, lambda option: iterator_of(frame, option))
    source = iteration.source_of(frame, value)
    if is_iterator(source) or (isinstance(source, Opaque) and source.tensor is None and source.type != "tensor"):
        return source
    return ListValue(iteration.items_of(frame, source), "iterator")


def batches_of(frame: Frame, value: Value) -> tuple[Value, ...] | None:
    """The items of a loader: one batch, then many like it. Each `next` may be taken to give the first."""
    is_library = isinstance(value, Instance) and classes.lookup(frame, value.cls, "__iter__") is ABSENT
    items = frame.call_method(value, "__iter__") if is_library and special.has(frame, value, "__iter__") else value
    if not (isinstance(items, tuple) and len(items) > 1 and isinstance(run := items[1], Many)):
        return None
    is_data = isinstance(items[0], (Tensor, tuple, ListValue, DictValue))
    return items if is_data and likeness.sort_of(items[:1]) == likeness.sort_of(run.items) else None


def endless(frame: Frame, value: Value) -> Value:
    """A loader that is read round and round, as an iterator that has no state. ABSENT for any other value."""
    items = batches_of(frame, value)
    return ABSENT if items is None else ListValue((items[0], Many(items[:1], unknown_size(None))), "endless")


def advance(frame: Frame, iterator: Value) -> Value:
    """The next item, or ABSENT where there is none."""
    if isinstance(iterator, Instance):
        return classes.attempt(frame, "StopIteration", lambda: frame.call_method(iterator, "__next__"))
    exits, node = Exits(frame.run), frame.node

    def first() -> None:
        loops.loop_over(frame, iterator, (), exits.leave)
        exits.leave(ABSENT)

    item = exits.gather(first)
    frame.node = node
    return item


def stepped(iterator: Instance) -> Generator:
    """The items of an object that has `__next__`."""

    def drive(frame: Frame, consume: Callable[[Value], object]) -> None:
        end = Exits(frame.run)

        def turn() -> None:
            each_case(
                frame.run, advance(frame, iterator), lambda item: end.leave() if item is ABSENT else consume(item)
            )

        end.gather(lambda: loops.loop_while(frame, lambda: True, turn, is_endless=True))

    return Generator(drive)
