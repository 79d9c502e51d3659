"""What a layer does to shapes, learned from one call and applied to later calls with other free sizes.

A transformer block gives back the axes that it got, whatever they are. Once that has been seen, no other method of the
model, and no further pass over a loop, needs to follow the block again.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from shape_engine.interpreter.state import Frame, Node
from shape_engine.places import Reason
from shape_engine.rules.doubts import is_parametric
from shape_engine.symbolic import Condition, Expr, Facts, Role, Size, symbols_of
from shape_engine.symbolic.terms import ordered, origins
from shape_engine.values import DictValue, Function, Instance, Opaque, Tensor, Value, unknown_size

MAX_PER_PATTERN = 3


class _Unfit(Exception):
    """The value cannot be described by its free sizes alone."""


class _Same(NamedTuple):
    """The free size that came at this position."""

    position: int


class _Derived(NamedTuple):
    """A size that was computed from these free sizes, or lost."""

    sources: tuple[int, ...]
    reason: Reason | None


class Transfer(NamedTuple):
    before: Facts
    asked: frozenset[Condition]
    reached: frozenset[Node]
    result: Value


def _is_lost(size: Size) -> bool:
    return any(s.varying or (s.role is Role.UNKNOWN and s.name is None) for s in symbols_of(size))


class _Pattern:
    """The arguments of a call, with each size that follows from an input replaced by its position."""

    def __init__(self, facts: Facts, values: list[Value]) -> None:
        self._facts = facts
        self.free: list[Size] = []
        self.key = tuple(map(self._of, values))

    def _of(self, value: Value) -> object:
        if isinstance(value, Opaque) and value.tensor is not None and value.default is not None:
            value = value.tensor
        if isinstance(value, Tensor):
            return tuple(map(self._of, self._facts.shape(value.shape))), value.dtype, value.device, value.kind
        if isinstance(value, Expr):
            size = self._facts.resolve(value)
            if isinstance(size, int) or is_parametric(size):
                return size
            if size not in self.free:
                self.free.append(size)
            return _Same(self.free.index(size))
        if isinstance(value, tuple):
            return tuple(map(self._of, value))
        if isinstance(value, DictValue) and not value.entries():
            return ()
        if value is None or isinstance(value, (int, float, str, Instance, Opaque)):
            return value
        raise _Unfit

    def describe(self, value: Value, facts: Facts) -> Value:
        if isinstance(value, Tensor):
            shape = tuple(self.describe(dim, facts) for dim in facts.shape(value.shape))
            return value.replace(shape=shape, marks=frozenset(), layout=None)
        if isinstance(value, Expr):
            size = facts.resolve(value)
            if isinstance(size, int) or is_parametric(size):
                return size
            if size in self.free:
                return _Same(self.free.index(size))
            behind = {symbol for symbol in origins(size) if symbol.role < Role.PARAMETER}
            sources = tuple(i for i, free in enumerate(self.free) if not behind.isdisjoint(symbols_of(free)))
            if not sources and not _is_lost(size):
                raise _Unfit
            return _Derived(sources, next((symbol.reason for symbol in ordered(size.symbols) if symbol.reason), None))
        if type(value) is tuple:
            return tuple(self.describe(item, facts) for item in value)
        if value is None or isinstance(value, int):
            return value
        raise _Unfit

    def apply(self, value: Value) -> Value:
        if isinstance(value, Tensor):
            return value.replace(shape=self.apply(value.shape))
        if isinstance(value, _Same):
            return self.free[value.position]
        if isinstance(value, _Derived):
            # Only a size that would be lost anyway may be left unknown.
            if value.sources and not any(_is_lost(self.free[index]) for index in value.sources):
                raise _Unfit
            return unknown_size(value.reason)
        return tuple(self.apply(item) for item in value) if isinstance(value, tuple) else value


def through(frame: Frame, function: Function, values: dict[str, Value], follow: Callable[[], Value]) -> Value:
    run, arguments = frame.run, list(values.values())
    receiver = arguments[0] if arguments and function.owner else None
    if run.constructing or not isinstance(receiver, Instance) or not receiver.generic:
        return follow()
    try:
        pattern = _Pattern(run.facts, arguments)
    except _Unfit:
        return follow()
    if not pattern.free:
        return follow()
    version = run.journal.version
    known = run.transfers.setdefault((function.node, version, pattern.key), [])
    for earlier in known:
        if run.facts.agrees_with(earlier.before, earlier.asked):
            try:
                result = pattern.apply(earlier.result)
            except _Unfit:
                return follow()
            run.facts.asked += earlier.asked
            run.log.reached |= earlier.reached
            return result
    before, start, outer, findings = run.facts.watch(), len(run.facts.asked), run.log.reached, len(run.log.findings)
    reached: set[Node] = set()
    run.log.reached = reached
    try:
        result = follow()
    finally:
        run.log.reached = outer
        outer |= reached
    is_clean = version == run.journal.version and not (run.muted or run.doubted) and findings == len(run.log.findings)
    # A layer that pinned one of its free sizes has something to say about the next caller's too.
    if is_clean and len(known) < MAX_PER_PATTERN and all(run.facts.resolve(size) is size for size in pattern.free):
        with contextlib.suppress(_Unfit):
            asked = frozenset(run.facts.asked[start:])
            known.append(Transfer(before, asked, frozenset(reached), pattern.describe(result, run.facts)))
    return result
