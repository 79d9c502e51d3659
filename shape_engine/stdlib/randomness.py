"""The module `random`. What it draws is any one of the things that it may draw."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import iteration, kinds, lists
from shape_engine.objects.natives import builtin
from shape_engine.values import ListValue, Many, Value, plain, unknown_size

_RANDOM = "this number differs from run to run"


@builtin("random.random", "random.uniform", "random.gauss", "random.normalvariate")
def _fraction(frame: Frame, *args: Value, **kwargs: Value) -> Value:
    return frame.unknown(_RANDOM, "number")


@builtin("random.randint", "random.randrange")
def _integer(frame: Frame, *args: Value) -> Value:
    return frame.unknown(_RANDOM, "int")


@builtin("random.seed")
def _seed(frame: Frame, *args: Value, **kwargs: Value) -> None:
    return None


@builtin("random.choice")
def _choice(frame: Frame, seq: Value) -> Value:
    return iteration.any_of_items(frame, iteration.items_of(frame, seq))


@builtin("random.sample", "random.choices")
def _several(frame: Frame, population: Value, *args: Value, k: Value = None, **kwargs: Value) -> Value:
    """The second argument of `choices` is the weights."""
    given = args[0] if k is None and args and kinds.is_number(args[0]) else 1 if k is None and not args else k
    count = kinds.as_size(frame, given)
    return ListValue((Many((_choice(frame, population),), unknown_size(None) if count is None else count),))


@builtin("random.shuffle")
def _shuffle(frame: Frame, x: Value) -> None:
    if isinstance(owner := plain(x), ListValue) and (items := iteration.items_of(frame, owner)):
        lists.store(frame, owner, (Many((_choice(frame, owner),), iteration.length_of(frame, items)),))
