"""What a call did, kept so that a layer is not followed twice.

A summary serves the same arguments again. If the result can be told in terms of the arguments' free sizes, as that of a
transformer block can, it also serves calls with other free sizes.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import NamedTuple, cast

from shape_engine.infer.log import Log
from shape_engine.machine.state import Frame
from shape_engine.objects import kinds
from shape_engine.places import Node, Reason
from shape_engine.sources.module import Module
from shape_engine.symbolic import Condition, Expr, Facts, Role, Size, symbols_of
from shape_engine.symbolic.terms import ordered, origins
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    Function,
    Instance,
    ListValue,
    Opaque,
    Store,
    Tensor,
    Value,
    is_lost,
    is_parametric,
    unknown_size,
)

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


class Summary(NamedTuple):
    before: Facts
    asked: frozenset[Condition]
    """The outcomes in `before` that the call used."""
    after: Facts
    reached: dict[Node, Module]
    names: set[str]
    result: Value
    template: Value
    """The result in terms of the free sizes, or ABSENT."""
    guesses: int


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
            if not sources and not is_lost(size):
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
            if value.sources and not any(is_lost(self.free[index]) for index in value.sources):
                raise _Unfit
            return unknown_size(value.reason)
        return tuple(self.apply(item) for item in value) if isinstance(value, tuple) else value


def _identity(value: Value, facts: Facts) -> object:
    """All that a call can notice of an argument."""
    if isinstance(value, Tensor):
        # A concrete axis counts by identity, since checks tell it from others of its size.
        shape = tuple([(dim, id(dim)) for dim in facts.shape(value.shape)])
        return shape, value.dtype, value.device, value.layout, value.bounds, value.marks, value.kind
    if isinstance(value, tuple):
        return tuple([_identity(item, facts) for item in value])
    if isinstance(value, Choice):
        return value.test, _identity(value.if_true, facts), _identity(value.if_false, facts)
    if isinstance(value, DictValue):
        return tuple([(name, _identity(item, facts)) for name, item in value.entries()]), bool(value.others)
    if isinstance(value, (ListValue, slice)):
        raise _Unfit
    return facts.resolve(value) if isinstance(value, Expr) else (type(value), value)


def _is_mutable(value: Value) -> bool:
    if isinstance(value, Choice):
        return _is_mutable(value.if_true) or _is_mutable(value.if_false)
    return (
        any(map(_is_mutable, value))
        if isinstance(value, tuple)
        else isinstance(value, Store) and not isinstance(value, Opaque)
    )


def _subject(frame: Frame, function: Function, values: dict[str, Value]) -> object:
    """What the result depends on besides the arguments. None unless it is a layer, or helps to build one."""
    run, rest = frame.run, function.node.args.kwarg
    given = [value for name, value in values.items() if rest is None or name != rest.arg]
    if any(isinstance(value, DictValue) for value in given):
        return None
    if function.owner is not None:
        is_layer = given and isinstance(given[0], Instance) and any(map(kinds.is_tensor, given))
        return (function.node, run.journal.version) if is_layer and not run.constructing else None
    is_helper = run.constructing and not function.scope.cells and not any(isinstance(v, Instance) for v in given)
    return (function.node, run.generic) if is_helper else None


class Summaries:
    """Those of one run. A view that goes on from the same instance keeps the ones that serve other sizes."""

    def __init__(self) -> None:
        self._known: dict[object, list[Summary]] = {}

    def through(
        self, frame: Frame, log: Log, function: Function, values: dict[str, Value], follow: Callable[[], Value]
    ) -> Value:
        facts, subject, given = frame.run.facts, _subject(frame, function, values), list(values.values())
        if subject is None:
            return follow()
        keys: list[object] = []
        pattern: _Pattern | None = None
        with contextlib.suppress(_Unfit):
            keys.append(key := (subject, log, _identity(tuple(given), facts)))
            for known in self._known.get(key, ()):
                if facts.covers(known.before, known.asked):
                    facts.catch_up(known.before, known.after)
                    return _reuse(facts, log, known, known.result)
        with contextlib.suppress(_Unfit):
            if function.owner and cast("Instance", given[0]).generic and (found := _Pattern(facts, given)).free:
                pattern = found
                for known in self._known.get((subject, pattern.key), ()):
                    if facts.agrees_with(known.before, known.asked):
                        return _reuse(facts, log, known, pattern.apply(known.template))
        if not keys and pattern is None:
            return follow()
        result, summary = _record(frame, log, pattern, follow)
        if summary is not None:
            if pattern is not None and summary.template is not ABSENT:
                keys.append((subject, pattern.key))
            for each in keys:
                if len(kept := self._known.setdefault(each, [])) < MAX_PER_PATTERN:
                    kept.append(summary)
        return result


def _reuse(facts: Facts, log: Log, summary: Summary, result: Value) -> Value:
    facts.asked += summary.asked
    facts.ledger.made |= summary.guesses
    log.reached |= summary.reached
    log.names |= summary.names
    return result


def _record(
    frame: Frame, log: Log, pattern: _Pattern | None, follow: Callable[[], Value]
) -> tuple[Value, Summary | None]:
    run = frame.run
    before, asked, version, findings = run.facts.watch(), len(run.facts.asked), run.journal.version, len(log.findings)
    outer, log.reached, log.names = (log.reached, log.names), {}, set()
    try:
        result = follow()
    finally:
        reached, names = log.reached, log.names
        log.reached, log.names = outer
        log.reached |= reached
        log.names |= names
    if (
        version != run.journal.version
        or run.muted
        or (run.path and run.policy.basis_of_path(frame))
        or _is_mutable(result)
    ):
        return result, None
    template: Value = ABSENT
    # A layer that pinned one of its free sizes has something to say about the next caller's too.
    if pattern and findings == len(log.findings) and all(run.facts.resolve(size) is size for size in pattern.free):
        with contextlib.suppress(_Unfit):
            template = pattern.describe(result, run.facts)
    used, after = frozenset(run.facts.asked[asked:]), run.facts.copy()
    return result, Summary(before, used, after, reached, names, result, template, run.facts.ledger.made)
