"""Loops: unrolled where their length is known and small, and otherwise run to a fixed point."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import cast

from shape_engine.guesses import Guess
from shape_engine.machine import budgets, reachability, typical
from shape_engine.machine.branches import Exits, each_case, fork
from shape_engine.machine.joins import any_one, holds_items, name_size
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.machine.widening import Variation, Widener
from shape_engine.objects import iteration, likeness
from shape_engine.places import Reason
from shape_engine.symbolic import Flag, Size, Symbol, Truth, Variadic, ge
from shape_engine.values import (
    ABSENT,
    Changes,
    Choice,
    Generator,
    ListValue,
    Many,
    Store,
    Value,
    alternatives,
    flattened,
    from_pattern,
    is_exact,
    settle_items,
    unknown_size,
)
from shape_engine.values.store import now

VARIATION = "it changes from one iteration of this loop to the next"
Items = tuple[Value, ...]
Cell = tuple[Store, object]


def loop_over(frame: Frame, iterable: Value, targets: tuple[str, ...], body: Callable[[Value], object]) -> None:
    """Run `body`, which binds the variables `targets`, on each item."""

    def over(option: Value) -> None:
        if option is None and isinstance(iterable, Choice):
            raise PathEnds
        source = iteration.source_of(frame, option)
        turn = _paced(frame, source, lambda item: body(from_pattern(item)))
        if isinstance(source, Generator):
            source.drive(frame, turn)
        elif isinstance(source, ListValue) and source.kind == "endless":
            loop_over_items(frame, source.items, turn)
            raise PathEnds
        elif isinstance(source, ListValue) and source.kind == "iterator":
            _use_up(frame, source, turn)
        elif isinstance(source, ListValue) and source.kind == "list":
            _follow_list(frame, source, turn)
        else:
            loop_over_items(frame, iteration.items_of(frame, source), turn)

    outer = frame.loop_targets
    frame.loop_targets = targets
    try:
        each_case(frame.run, iterable, over)
    finally:
        frame.loop_targets = outer


def _paced(frame: Frame, source: Value, body: Callable[[Value], object]) -> Callable[[Value], object]:
    """Once the policy has had enough of a long loop, one fixed point stands for each run of items that are alike."""
    run, items = frame.run, source.cells["items"] if isinstance(source, ListValue) else source
    listed = items if isinstance(items, tuple) else ()
    if isinstance(items, tuple) and len(items) <= budgets.UNROLLED_RANGE:
        return body
    has_had_enough = run.policy.pace(
        frame, bool(listed) and likeness.sort_of(listed[0]) == likeness.sort_of(listed[-2])
    )
    if has_had_enough is None:
        return body
    level, position = (run.fixed_points, len(run.path)), -1
    sorts: list[object] = []

    def turn(item: Value) -> None:
        nonlocal position
        if len(sorts) > budgets.RUNS_OF_ITEMS:
            return
        if level != (run.fixed_points, len(run.path)):
            body(item)
            return
        position += 1
        if not sorts and not has_had_enough():
            body(item)
        elif sorts[-1:] != [sort := likeness.sort_of(item)]:
            sorts.append(sort)
            is_listed = position < len(listed) and listed[position] is item and is_exact(listed)
            alike = [*takewhile(lambda other: likeness.sort_of(other) == sort, listed[position:])] if is_listed else []
            if len(sorts) > budgets.RUNS_OF_ITEMS:
                _FixedPoint(frame, unknown_size(None), lambda: body(frame.unknown("this is a later turn's item"))).run()
            elif len(alike) == 1:
                body(item)
            else:
                count = len(alike) or unknown_size(None)
                _FixedPoint(frame, count, lambda: body(likeness.any_of(frame, alike or [item], is_listed))).run()

    return turn


def _use_up(frame: Frame, iterator: ListValue, body: Callable[[Value], object]) -> None:
    """The iterator is up to date whenever the body runs, since that may read it too, or leave the loop."""
    run = frame.run
    while items := settle_items(iterator.items, run.facts):
        is_long = len(items) > run.policy.longest_loop()
        part, rest = (items, ()) if is_long else (items[:1], items[1:])
        pending = run.pending_exits
        if is_exact(part) and not is_long:
            run.journal.write(iterator, "items", rest)
            loop_over_items(frame, part, body)
            continue
        is_once = not is_long and isinstance(part[0], Many) and part[0].guard is not None and len(part[0].items) == 1
        left = () if is_once and is_exact(cast("Many", part[0]).items) else (Many(part, unknown_size(None, low=0)),)
        run.journal.write(iterator, "items", before := (*left, *rest))
        loop_over_items(frame, part, body)
        if iterator.cells["items"] is not before:
            return
        run.journal.write(iterator, "items", rest)
        if rest and not is_once:
            return _after_many(frame, partial(_use_up, frame, iterator, body), run.pending_exits != pending)


def _follow_list(frame: Frame, owner: ListValue, body: Callable[[Value], object]) -> None:
    """A loop sees what its body does to the list."""
    items, seen, done = iteration.items_of(frame, owner), owner.cells["items"], 0
    while done < len(items) <= frame.run.policy.longest_loop() and is_exact(items[done : done + 1]):
        frame.run.step()
        body(items[done])
        done += 1
        if owner.cells["items"] is not seen:
            now, seen = iteration.items_of(frame, owner), owner.cells["items"]
            items = now if is_exact(now[:done]) else items
    loop_over_items(frame, items[done:], body)


def loop_over_items(frame: Frame, items: Items, body: Callable[[Value], object]) -> None:
    run = frame.run
    if len(items) > run.policy.longest_loop():
        items = (Many((any_one(run, list(flattened(items))),), iteration.length_of(frame, items)),)
    for position, item in enumerate(items):
        run.step()
        if isinstance(item, Variadic):
            item = Many((iteration.index_symbol(frame, low=1),), iteration.length_of(frame, (item,)))
        if not isinstance(item, Many):
            body(item)
            continue

        def once(group: Many = item) -> None:
            inner, outer = settle_items(group.items, run.facts), run.looped
            if group.guard is None and any(each is other for each in group.items for other in outer):
                # A loop around this one is at some item of the same run, which need not be this loop's.
                inner = iteration.map_items(
                    inner, lambda each: iteration.at_position(frame, each, ("loop", len(outer)))
                )
            run.looped = outer if group.guard is not None else (*outer, *group.items)
            try:
                loop_over_items(frame, inner, body)
            finally:
                run.looped = outer

        if item.guard is not None:
            fork(run, item.guard, once, lambda: None)
            continue
        pending = run.pending_exits
        _FixedPoint(frame, item.count, once).run()
        if rest := items[position + 1 :]:
            return _after_many(frame, partial(loop_over_items, frame, rest, body), run.pending_exits != pending)


def _after_many(frame: Frame, rest: Callable[[], object], may_have_left: bool) -> None:
    """The turns after a run of many. Nothing proves that they are reached, if a turn of the run may leave the loop.

    Nor does anything prove that they take a branch on a counter, whose value the run has lost.
    """
    run, test = frame.run, Flag()
    test.basis = Guess.REACHABLE.bit
    run.splits += 1
    try:
        fork(run, test if may_have_left else True, rest, _stop)
    finally:
        run.splits -= 1


def breakable(frame: Frame, loop: Callable[[], object], otherwise: Callable[[], object] | None = None) -> None:
    """`otherwise` is the loop's `else`, in which a `break` belongs to the next loop out."""
    outer = frame.breaks
    frame.breaks = exits = Exits(frame.run)

    def whole() -> None:
        loop()
        frame.breaks = outer
        if otherwise is not None:
            otherwise()

    try:
        exits.gather(whole)
    finally:
        frame.breaks = outer


def continuable(frame: Frame, body: Callable[[], object]) -> None:
    outer = frame.continues
    frame.continues = exits = Exits(frame.run)
    try:
        exits.gather(body)
    finally:
        frame.continues = outer


def loop_while(frame: Frame, holds: Callable[[], Truth], body: Callable[[], object], is_endless: bool) -> None:
    run = frame.run
    is_entered, pending, start = is_endless, run.pending_exits, run.steps
    place, has_had_enough = frame.place, run.policy.pace(frame, False)
    turns = run.policy.longest_range(frame) if is_endless else run.policy.longest_loop()
    for _ in range(turns):
        if has_had_enough and has_had_enough():
            break
        if is_endless and (run.pending_exits != pending or run.steps - start > budgets.STEPS_UNROLLED):
            break
        run.step()
        outcome = run.facts.decide(first := holds())
        if outcome is None:
            is_entered = bool(run.facts.decide(first, typical=True)) and frame.guess(Guess.LOOP_RUNS)
            break
        if not outcome:
            return
        body()
    else:
        is_endless = True
    if is_endless and run.pending_exits == pending:
        run.observer.unending(frame.place if place.module.is_written else place, turns)

    def once() -> None:
        fork(run, holds(), body, _stop)

    _FixedPoint(frame, unknown_size(None, low=int(is_entered)), once).run()


def _stop() -> None:
    raise PathEnds


class _FixedPoint:
    """Runs a body, widens what it changed, and runs it again until the state at its start covers every iteration."""

    def __init__(self, frame: Frame, count: Size, body: Callable[[], object]) -> None:
        self._frame = frame
        self._count = count
        self._body = body
        self._first_symbol = Symbol().order[0]
        self._widener = Widener(Reason(VARIATION, frame.place))
        self._entered = now()
        self._heads: Changes = {}
        self._appended: dict[Cell, Items] = {}

    def run(self) -> None:
        run = self._frame.run
        at_least_once = ge(self._count, 1)
        if run.facts.decide(at_least_once) or (
            run.facts.decide(at_least_once, typical=True) and self._frame.guess(Guess.LOOP_RUNS)
        ):
            self._iterate()
        elif run.facts.decide(at_least_once) is None:
            entry = Flag()
            entry.is_entry = True
            fork(run, entry, self._iterate, lambda: None)

    def _iterate(self) -> None:
        run = self._frame.run
        journal, pending, seen = run.journal, run.pending_exits, run.observer.mark()
        horizon, mark = journal.horizon, len(journal.trail)
        findings, said, depth = run.observer.findings, len(run.observer.findings), len(run.path)
        passes = budgets.WIDENING_PASSES if run.fixed_points < budgets.NESTED_FIXED_POINTS else 1
        run.fixed_points += 1
        try:
            for attempt in range(passes + 1):
                run.observer.retract(seen)
                if run.policy.knows_history:
                    # Until the state covers every turn, it may not be that of the turns which pass such a test.
                    findings[said:] = [
                        each for each in findings[said:] if not reachability.depends_on_turn(each.path[depth:])
                    ]
                journal.protect()
                for (store, key), value in self._heads.items():
                    journal.write(store, key, value)
                self._body()
                changes = journal.changes(mark)
                journal.undo(mark)
                if attempt == passes or not self._widen(changes, give_up=attempt == passes - 1):
                    break
        finally:
            run.fixed_points -= 1
        if run.pending_exits == pending:
            journal.horizon = horizon
        self._finish(changes)

    def _widen(self, changes: Changes, give_up: bool) -> bool:
        """Make the state at the loop's head cover the state at its end. False if it already did."""
        facts, grew = self._frame.run.facts, False
        for cell, new in changes.items():
            store, key = cell
            old = self._heads.get(cell, store.cells.get(key, ABSENT))
            widened: Value
            if holds_items(store, key):
                before, after = (() if items is ABSENT else cast("Items", items) for items in (old, new))
                widened = self._items(cell, before, after, give_up)
            elif old is ABSENT or new is ABSENT or self._is_overwritten(cell):
                continue
            else:
                widened = self._refilled(cell, old, new, changes)
                widened = self._widener.widen(old, new, facts) if widened is ABSENT else widened
                if give_up and widened is not old:
                    widened = self._widener.lose(widened)
                if self._frame.run.constructing and isinstance(key, str) and widened is not old:
                    name_size(widened, key)
            if widened is not old and widened is not None:
                self._heads[cell], grew = widened, True
        return grew

    def _is_overwritten(self, cell: Cell) -> bool:
        """Whether the cell is the loop's own variable, which each iteration sets before it reads it."""
        return cell[0] is self._frame.scope and cell[1] in self._frame.loop_targets

    def _items(self, cell: Cell, old: Items, new: Items, give_up: bool) -> Items | None:
        """The items at the loop's head, or None if they can stay as they are."""
        if new is old:
            return None
        if len(new) >= len(old) and all(p is q for p, q in zip(old, new, strict=False)):
            is_first = cell not in self._appended
            self._appended[cell] = new[len(old) :]
            is_read = isinstance(cell[0], ListValue) and cell[0].read_at >= self._entered
            return (*old, Many(new[len(old) :], unknown_size(None, low=0))) if is_first and is_read else None
        self._appended.pop(cell, None)
        if len(old) == len(new) and not any(isinstance(item, Many) for item in old + new):
            widened = self._widener.widen(old, new, self._frame.run.facts)
            return None if widened is old else cast("Items", widened)
        if not self._frame.run.policy.knows_history or not isinstance(cell[0], ListValue):
            return None if cell in self._heads else (Many((self._widener.lose(None),), unknown_size(None, low=0)),)
        if give_up:
            return (Many((self._widener.lose(None),), unknown_size(None, low=0)),)
        summed = typical.any_number_of(old + new)
        return None if cell in self._heads and typical.outline(summed) == typical.outline(old) else summed

    def _refilled(self, cell: Cell, old: Value, new: Value, changes: Changes) -> Value:
        """For a variable that holds one list after another: a list that stands for them all. Otherwise ABSENT."""
        options = [*alternatives(old), *alternatives(new)]
        lists = [option for option in options if isinstance(option, ListValue) and option.kind == "list"]
        if len(lists) < len(options) or old is new or not self._frame.run.policy.knows_history:
            return ABSENT
        held = (items for each in lists for items in (each.items, changes.get((each, "items"), ())))
        summed = typical.any_number_of(tuple(item for items in held for item in cast("Items", items)))
        is_covered = cell in self._heads and typical.outline(summed) == typical.outline(lists[0].items)
        return old if is_covered else ListValue(summed)

    def _finish(self, changes: Changes) -> None:
        run = self._frame.run
        variation = Variation(self._first_symbol, self._entered)
        for appended in self._appended.values():
            variation.mark(appended)
        for cell, value in changes.items():
            store, key = cell
            if cell in self._appended:
                value = (
                    *cast("Items", store.cells.get(key, ())),
                    iteration.as_one_run(self._frame, Many(variation.unguarded(self._appended[cell]), self._count)),
                )
            elif holds_items(store, key):
                value = self._heads.get(cell, value)
            elif value is not store.cells.get(key, ABSENT):
                value = self._widener.refreshed(value, run.facts)
                if run.constructing and isinstance(key, str):
                    name_size(value, key)
            run.journal.write(store, key, value)
