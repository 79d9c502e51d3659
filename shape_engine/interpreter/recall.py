"""Not following a layer, or a helper of constructors, again for arguments that it has had."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from shape_engine.interpreter.state import Frame
from shape_engine.symbolic import Condition, Expr, Facts
from shape_engine.values import Choice, DictValue, Function, Instance, ListValue, Tensor, Value

MAX_PER_CALL = 3


class Recollection(NamedTuple):
    before: Facts
    asked: frozenset[Condition]
    after: Facts
    result: Value


class _Mutable(Exception):
    """The value may change between two calls."""


def _key(value: Value, facts: Facts) -> object:
    if isinstance(value, Tensor):
        # A concrete axis counts by identity, since checks tell it from others of its size.
        shape = tuple([(dim, id(dim)) for dim in facts.shape(value.shape)])
        return shape, value.dtype, value.device, value.layout, value.bounds, value.marks, value.kind
    if isinstance(value, tuple):
        return tuple([_key(item, facts) for item in value])
    if isinstance(value, Choice):
        return value.test, _key(value.if_true, facts), _key(value.if_false, facts)
    if isinstance(value, DictValue):
        return tuple([(name, _key(item, facts)) for name, item in value.entries()]), bool(value.others)
    if isinstance(value, (ListValue, slice)):
        raise _Mutable
    return facts.resolve(value) if isinstance(value, Expr) else (type(value), value)


def _call_key(frame: Frame, function: Function, values: dict[str, Value]) -> object:
    """None for a call that is not worth remembering, or whose result may depend on more than its arguments."""
    run, rest = frame.run, function.node.args.kwarg
    arguments = [value for name, value in values.items() if rest is None or name != rest.arg]
    if any(isinstance(value, DictValue) for value in arguments):
        return None
    state = None
    if function.owner is not None and arguments and isinstance(arguments[0], Instance):
        if run.constructing or not any(isinstance(value, Tensor) for value in arguments):
            return None
        state = run.journal.version
    elif (
        function.owner is not None
        or function.scope.cells
        or not run.constructing
        or any(isinstance(value, Instance) for value in arguments)
    ):
        return None
    try:
        return function.node, state, run.generic, _key(tuple(values.values()), run.facts)
    except _Mutable:
        return None


def remembering(frame: Frame, function: Function, values: dict[str, Value], follow: Callable[[], Value]) -> Value:
    run, key = frame.run, _call_key(frame, function, values)
    if key is None:
        return follow()
    version = run.journal.version
    known = run.recalled.setdefault(key, [])
    for earlier in known:
        if run.facts.covers(earlier.before, earlier.asked):
            run.facts.asked += earlier.asked
            run.facts.catch_up(earlier.before, earlier.after)
            return earlier.result
    before, start = run.facts.watch(), len(run.facts.asked)
    result = follow()
    if (
        version == run.journal.version
        and not (run.muted or run.doubted)
        and len(known) < MAX_PER_CALL
        and not _holds_mutable(result)
    ):
        known.append(Recollection(before, frozenset(run.facts.asked[start:]), run.facts.copy(), result))
    return result


def _holds_mutable(value: Value) -> bool:
    if isinstance(value, Choice):
        return _holds_mutable(value.if_true) or _holds_mutable(value.if_false)
    return (
        any(map(_holds_mutable, value))
        if isinstance(value, tuple)
        else isinstance(value, (ListValue, DictValue, Instance, Function))
    )
