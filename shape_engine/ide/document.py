"""The results for one open buffer, kept up to date with as little work as each edit allows."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from shape_engine.cancel import CancelToken, acquired
from shape_engine.diagnose import verdicts
from shape_engine.ide import hovers, layer_notes
from shape_engine.ide.patching import is_isolated, patched_hints
from shape_engine.ide.presentation import in_order
from shape_engine.ide.shifting import LineShift
from shape_engine.ide.survey import Result, Survey
from shape_engine.infer.seeds import Call, Seeds
from shape_engine.infer.units import SCRIPT, Outline, Unit
from shape_engine.infer.views import Runner, View
from shape_engine.results import Hint, Hover, Report
from shape_engine.rules import Registry
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line

MAX_CHANGED_UNITS = 4
MAX_RECHECKED_OPERATIONS = 150
"""If the callers of an edited function ran more operations than this, each is run again only once it is looked at."""


@dataclass(slots=True, eq=False)
class _State:
    """What is known about one version of the text."""

    outline: Outline
    clock: int
    dependencies: set[str]
    seeds: dict[str, dict[str, Call]]
    results: dict[str, Result]
    """Each unit's latest result, which may be for an earlier text in which the unit did the same."""
    current: set[str]
    """The units whose result is for this text, positions included."""
    callees: dict[str, set[str]]
    """The units that each result ran."""
    outdated: set[str] = field(default_factory=set)
    """The units whose result ran code that has changed since."""
    hints: dict[str, tuple[Hint, ...]] = field(default_factory=dict)
    report: Report | None = None


class Document:
    """After an edit inside functions, only those and their callers are run again, provided that they all still make
    the same calls and the edited ones give the same results.

    A report always comes from a survey of the whole file, which reuses the results that ran no changed code.
    """

    def __init__(self, path: str, files: Files, registry: Registry, make_loader: Callable[[Module], Loader]) -> None:
        self._path = path
        self._files = files
        self._registry = registry
        self._make_loader = make_loader
        self._state: _State | None = None
        self._surveyed: _State | None = None
        self._surveying = threading.Lock()
        self._showing = threading.RLock()

    @property
    def dependencies(self) -> set[str]:
        state = self._state
        return state.dependencies if state else set()

    def report(self, cancel: CancelToken) -> Report:
        module = self._files.module(self._path)
        return (module and self._survey(module, cancel).report) or Report()

    def hints(self, first: int, last: int, cancel: CancelToken) -> list[Hint]:
        state = self._fresh(first, last, cancel)
        if state is None:
            return []
        found: list[Hint] = []
        for unit in layer_notes.with_users(state.outline, first, last):
            if unit.key not in state.hints:
                result = self._result(state, unit, cancel)
                with self._showing:
                    state.hints[unit.key] = result.shown.hints
            found += [h for h in state.hints[unit.key] if first <= h.span.end_line and h.span.line <= last]
        return in_order(found)

    def hover(self, line: int, column: int, cancel: CancelToken) -> Hover | None:
        state = self._fresh(line, line, cancel)
        if state is None:
            return None
        result = self._result(state, unit := state.outline.at(line), cancel)
        with self._showing:
            found = hovers.hover(result.shown, line, column)
        if found is None or found.built is None:
            return found
        users = [self._result(state, each, cancel) for each in layer_notes.users_of(state.outline, unit)]
        with self._showing:
            return replace(found, calls=layer_notes.in_views(found.built, [user.shown for user in users]))

    def _is_valid(self, state: _State) -> bool:
        """Whether no other file that the state rests on has changed."""
        return self._files.changed_since(state.clock).isdisjoint(state.dependencies)

    def _fresh(self, first: int, last: int, cancel: CancelToken) -> _State | None:
        """A state for the present text that covers these lines."""
        module, state = self._files.module(self._path), self._state
        if module is None:
            return None
        if state is not None and self._is_valid(state):
            if state.outline.module is not module:
                state = self._after_edit(state, Outline(module), cancel)
            if state is not None and all(unit.key in state.results for unit in state.outline.on_lines(first, last)):
                self._state = state
                return state
        return self._survey(module, cancel, (first, last))

    def _runner(self, outline: Outline, seeds: dict[str, dict[str, Call]], cancel: CancelToken) -> Runner:
        return Runner(self._registry, self._make_loader(outline.module), outline, Seeds(outline.keys, seeds), cancel)

    def _result(self, state: _State, unit: Unit, cancel: CancelToken) -> Result:
        if unit.key not in state.current:
            runner = self._runner(state.outline, state.seeds, cancel)
            view = verdicts.analyse(runner, unit)
            state.dependencies |= runner.loader.dependencies - {self._path}
            state.results[unit.key] = Result(view, self._registry, None)
            state.callees[unit.key] = _callees(state.outline, unit.key, view)
            state.outdated.discard(unit.key)
            state.current.add(unit.key)
        return state.results[unit.key]

    def _after_edit(self, old: _State, outline: Outline, cancel: CancelToken) -> _State | None:
        """None if the edit may matter outside the functions that it is in."""
        changed = _changed_units(old.outline, outline)
        if changed is None or len(changed) > MAX_CHANGED_UNITS or any(u.key not in old.results for u in changed):
            return None
        state = replace(old, outline=outline, results=dict(old.results), current=set(), hints={}, report=None)
        # A caller knows other things about the arguments, so it can notice what the function's own run does not.
        noticeable = {unit.key for unit in changed if not is_isolated(old.outline, outline, unit)}
        state.callees = dict(old.callees)
        state.outdated = old.outdated | {key for key, ran in state.callees.items() if not noticeable.isdisjoint(ran)}
        if not all(self._keeps_summary(state, unit, cancel) for unit in changed):
            return None
        if not self._callers_make_same_calls(state, cancel):
            return None
        shift = LineShift(self._path, old.outline.module.source.lines, outline.module.source.lines)
        redone = state.current | state.outdated | state.hints.keys()
        for key, hints in list(old.hints.items()):
            if key not in redone and (moved := shift.hints(hints)) is not None:
                state.hints[key] = moved
        return state

    def _keeps_summary(self, state: _State, unit: Unit, cancel: CancelToken) -> bool:
        known = state.results[unit.key]
        if unit.key not in state.outdated:
            with self._showing:
                patched = patched_hints(self._runner(state.outline, state.seeds, cancel), known.shown, unit)
            if patched is not None:
                state.hints[unit.key] = patched
                return True
        return self._result(state, unit, cancel).summary == known.summary

    def _callers_make_same_calls(self, state: _State, cancel: CancelToken) -> bool:
        views = {key: state.results[key].view for key in sorted(state.outdated)}
        return sum(len(view.log.reached) for view in views.values()) > MAX_RECHECKED_OPERATIONS or all(
            self._result(state, state.outline.units[key], cancel).view.observed == view.observed
            for key, view in views.items()
        )

    def _survey(self, module: Module, cancel: CancelToken, lines: tuple[int, int] | None = None) -> _State:
        """With `lines`, only as much of the file as they depend on, and no report."""
        with acquired(self._surveying, cancel):
            old = self._surveyed if self._surveyed and self._is_valid(self._surveyed) else None
            if old is None or old.outline.module is not module:
                outline = Outline(module)
                old = self._run_survey(outline, old, cancel, lines and outline.with_callers(outline.on_lines(*lines)))
                self._surveyed = old if old.report else self._surveyed
            if self._files.text(self._path) == module.source.text or self._state is None:
                self._state = old
            return old

    def _run_survey(self, outline: Outline, old: _State | None, cancel: CancelToken, only: set[str] | None) -> _State:
        clock, runner = self._files.clock, self._runner(outline, {}, cancel)
        survey = Survey(runner, _reusable(old, outline) if old else {})
        survey.run(only)
        with self._showing:
            report = survey.report() if len(survey.results) == len(outline.units) else None
            hints = {key: result.shown.hints for key, result in survey.results.items()} if report else {}
        dependencies = (runner.loader.dependencies | (old.dependencies if old else set())) - {self._path}
        seeds, results = runner.seeds.known, survey.results
        callees = {
            key: old.callees[key] if old and result is old.results.get(key) else _callees(outline, key, result.view)
            for key, result in results.items()
        }
        state = _State(outline, clock, dependencies, seeds, results, set(results), callees)
        return replace(state, hints=hints, report=report)


def _callees(outline: Outline, key: str, view: View) -> set[str]:
    return {outline.keys[node] for node in view.log.reached if node in outline.keys} - {key}


def _changed_units(old: Outline, new: Outline) -> list[Unit] | None:
    """None if more than the bodies of functions has changed."""
    if old.skeleton != new.skeleton or old.units.keys() != new.units.keys():
        return None
    return [unit for key, unit in new.units.items() if new.body_of(unit) != old.body_of(old.units[key])]


def _reusable(old: _State, outline: Outline) -> dict[str, Result]:
    """The results that ran no changed code. Only an edit that moves no line leaves their positions right."""
    changed = _changed_units(old.outline, outline)
    if changed is None or not _moves_nothing(old.outline, outline, changed):
        return {}
    gone = {unit.node for key, unit in old.outline.units.items() if unit.node is not outline.units[key].node}
    return {
        key: result
        for key, result in old.results.items()
        if key != SCRIPT and result.view.unit.node not in gone and result.view.log.reached.isdisjoint(gone)
    }


def _moves_nothing(old: Outline, new: Outline, changed: list[Unit]) -> bool:
    """Whether the changed functions start where they did, and every line outside them is as it was."""
    inside: set[int] = set()
    for unit in changed:
        before, after = old.units[unit.key].node, unit.node
        if before is None or after is None or before.lineno != after.lineno:
            return False
        inside.update(range(after.lineno, max(last_line(before), last_line(after)) + 1))
    pairs = zip_longest(old.module.source.lines, new.module.source.lines)
    return all(was == now or number in inside for number, (was, now) in enumerate(pairs, 1))
