"""Running both sides of an undecided test, and bringing paths together again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple, NoReturn

from shape_engine.machine.joins import Junction
from shape_engine.machine.state import Left, PathEnds, Run
from shape_engine.symbolic import Condition, Facts, Flag, Truth, all_of, negate
from shape_engine.values import ABSENT, Changes, Choice, Store, Value


class End(NamedTuple):
    """The state at the end of a path."""

    value: Value
    facts: Facts
    changes: Changes


def fork(run: Run, test: Truth, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
    """The value of whichever branch the test selects, or of both, joined."""
    outcome = run.facts.decide(test)
    if outcome is not None:
        return if_true() if outcome else if_false()
    assert isinstance(test, Condition)
    run.step()
    journal, start, pending = run.journal, run.facts, run.pending_exits
    horizon, mark = journal.horizon, len(journal.trail)
    ends: list[End] = []
    for side, branch in ((test, if_true), (negate(test), if_false)):
        assert isinstance(side, Condition)
        journal.protect()
        run.facts = start.copy()
        run.facts.assume(side)
        run.path.append(side)
        try:
            value = branch()
            ends.append(End(value, run.facts, journal.changes(mark)))
        except PathEnds:
            pass
        run.path.pop()
        journal.undo(mark)
    if run.pending_exits == pending:
        journal.horizon = horizon
    else:
        journal.protect()
    if not ends:
        raise PathEnds if run.pending_exits == pending else Left
    end = ends[0] if len(ends) == 1 else _merge(run, test, start, ends[0], ends[1])
    return _resume(run, end, start if run.pending_exits == pending else None)


def each_case(run: Run, value: Value, action: Callable[[Value], Value]) -> Value:
    """Apply `action` to each alternative of a value."""
    if not isinstance(value, Choice):
        return action(value)
    return split(
        run, value.test, lambda: each_case(run, value.if_true, action), lambda: each_case(run, value.if_false, action)
    )


def split(run: Run, test: Truth, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
    """`fork`, on a test that the code does not make here: it only tells the alternatives of a value apart."""
    is_open = run.facts.decide(test) is None
    run.splits += is_open
    try:
        return fork(run, test, if_true, if_false)
    finally:
        run.splits -= is_open


def _merge(run: Run, test: Condition, start: Facts, a: End, b: End, ignored: Store | None = None) -> End:
    """The journal must have been undone to where the two paths parted."""
    junction = Junction(run, test, a.facts, b.facts)
    changes: Changes = {}
    run.spend(len(a.changes) + len(b.changes))
    # The order matters to a dict of layers.
    for cell in a.changes | b.changes if len(a.changes) >= len(b.changes) else b.changes | a.changes:
        store, key = cell
        old = store.cells.get(key, ABSENT)
        left, right = a.changes.get(cell, old), b.changes.get(cell, old)
        changes[cell] = right if store is ignored else junction.cell(store, key, left, right)
    return End(junction.join(a.value, b.value), start.common(a.facts, b.facts), changes)


def _resume(run: Run, end: End, start: Facts | None) -> Value:
    """Go on from `end`. The `start` facts, if every path from there leads here, learn what was learned since."""
    for (store, key), value in end.changes.items():
        run.journal.write(store, key, value)
    if start is not None and start is not end.facts:
        start.become(end.facts)
    run.facts = start or end.facts
    return end.value


class Exits:
    """Collects the paths that leave a function, a loop or an iteration early."""

    __slots__ = ("_depth", "_direct", "_ends", "_mark", "_run")

    def __init__(self, run: Run) -> None:
        self._run = run
        self._mark = len(run.journal.trail)
        self._depth = len(run.path)
        self._ends: list[tuple[Condition, End]] = []
        self._direct: tuple[Value] | None = None

    def leave(self, value: Value = None) -> NoReturn:
        run = self._run
        # The paths that wait at a collector further in have not come here, and will go on from there.
        inner = takewhile(lambda other: other is not self, reversed(run.collectors))
        elsewhere = [negate(test) for other in inner for test, _ in other._ends]
        if not self._ends and not elsewhere and len(run.path) == self._depth:
            self._direct = (value,)
        else:
            run.spend(len(run.journal.trail) - self._mark)
            end = End(value, run.facts, run.journal.changes(self._mark))
            guard = all_of([*run.path[self._depth :], *elsewhere])
            self._ends.append((guard if isinstance(guard, Condition) else Flag(), end))
            run.pending_exits += 1
        raise Left

    def gather(self, body: Callable[[], object], ignored: Store | None = None) -> Value:
        """Run `body`, and go on from the join of its end and of its exits. The cells of `ignored` are not joined."""
        run = self._run
        start, horizon, pending = run.facts, run.journal.horizon, run.pending_exits
        run.collectors.append(self)
        try:
            body()
            if not self._ends:
                return None
            self.leave()
        except PathEnds:
            if self._direct is not None:
                return self._direct[0]
            if not self._ends:
                raise
        finally:
            run.collectors.pop()
        run.pending_exits -= len(self._ends)
        run.journal.undo(self._mark)
        end = self._ends.pop()[1]
        for test, earlier in reversed(self._ends):
            end = _merge(run, test, start, earlier, end, ignored)
        if run.pending_exits == pending:
            run.journal.horizon = horizon
        return _resume(run, end, start if run.pending_exits == pending else None)


class Catcher(Exits):
    """Collects the paths that raise inside a `try` or a `with`. Each leaves with its exception."""

    __slots__ = ("doubts", "has_fallback", "takes")

    def __init__(self, run: Run, takes: Callable[[Value], Truth], doubts: int = 0) -> None:
        super().__init__(run)
        self.takes = takes
        """Whether a handler here would stop this exception."""
        self.doubts = doubts
        """How many more operations that are not known may be taken to raise."""
        self.has_fallback = False
        """A handler computes another result when an operator fails."""


@contextmanager
def aside(run: Run, mute: bool = False) -> Iterator[None]:
    """Run code for what it shows, and then go on as if it had not been run. It must not use an outer `Exits`."""
    journal = run.journal
    saved = run.facts, journal.horizon, run.pending_exits, run.muted, run.constructing, run.fixed_points
    mark, depth = len(journal.trail), len(run.path)
    journal.protect()
    run.facts = run.facts.copy()
    run.muted += mute
    try:
        with run.catching():
            yield
    except PathEnds:
        pass
    finally:
        journal.undo(mark)
        del run.path[depth:]
        run.facts, journal.horizon, run.pending_exits, run.muted, run.constructing, run.fixed_points = saved
