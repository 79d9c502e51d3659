"""`iter` and `next`."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.machine.branches import Exits, each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, iteration, loops
from shape_engine.values import ABSENT, Choice, Generator, Instance, ListValue, Opaque, Value


def is_iterator(value: Value) -> bool:
    return isinstance(value, Generator) or (isinstance(value, ListValue) and value.kind == "iterator")


def iterator_of(frame: Frame, value: Value) -> Value:
    """Something that remembers how far it has been read. A value that is not known stays as it is."""
    if isinstance(value, Choice):
        return each_case(frame.run, value, lambda option: iterator_of(frame, option))
    source = iteration.source_of(frame, value)
    if is_iterator(source) or (isinstance(source, Opaque) and source.tensor is None and source.type != "tensor"):
        return source
    return ListValue(iteration.items_of(frame, source), "iterator")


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
