"""The programs that give files their real sizes, each run once for as long as what it read stays the same."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from shape_engine.cancel import CancelToken, acquired
from shape_engine.ide.finding_scripts import ScriptFinder
from shape_engine.ide.labels import Labeller
from shape_engine.ide.real import Manner, RealSizes
from shape_engine.ide.scenarios import diagnostics_of, summary_of
from shape_engine.results import UNASKED_STEPS, Diagnostic, Program, Report, Sizes, Span, Summary
from shape_engine.rules import Registry
from shape_engine.scenario import scripts
from shape_engine.scenario.program import Trace, run_scenario
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

MAX_KEPT = 4
MAX_TRIED = 3
"""How many scripts are run to find one that reaches a file."""


@dataclass(eq=False)
class Outcome:
    """One run of a program."""

    program: Program
    trace: Trace
    registry: Registry
    clock: int
    watched: frozenset[str]
    shown: dict[tuple[str, Manner], RealSizes] = field(default_factory=dict)

    @cached_property
    def summary(self) -> Summary:
        return summary_of(self.trace, self.registry)

    @cached_property
    def dependencies(self) -> set[str]:
        return self.trace.dependencies | {self.program.path}

    def tells_of(self, path: str) -> bool:
        """False if the run may have passed through a file without watching it."""
        return path in self.watched or path not in self.dependencies

    def title_in(self, path: str) -> str:
        return "this script" if self.program == Program(path) else self.program.title

    def module(self, path: str) -> Module | None:
        return next((module for module in (self.trace.module, *self.trace.recorder.sites) if module.path == path), None)

    def diagnostics(self, path: str) -> list[Diagnostic]:
        """Those in one file. Unless that is simply run as it is, each says which program has it."""
        module, program = self.module(path), self.program
        found = diagnostics_of(self.trace, module, self.registry) if module else ()
        if self.trace.stop is not None and program == Program(path) and self.trace.recorder.operations:
            code, reason = self.trace.stop
            line = reason.place.node.lineno if reason.place else 1
            message = f"This script was not followed to its end: {reason.text}"
            found += (Diagnostic(Span(path, line, 0, line, 0), code, "information", message),)
        where = f"in the scenario {program.name}" if program.name else f"when {program.title} runs"
        return [
            each if program == Program(path) else replace(each, message=f"{each.message}\n  {where}") for each in found
        ]


def _merged(viewed: Sequence[Diagnostic], found: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Where both speak of one line, the run has the real sizes. A warning never hides an error."""
    proved = {each.span.line for each in viewed if each.severity == "error"}
    found = [each for each in found if each.severity != "warning" or each.span.line not in proved]
    told = {each.span.line for each in found if each.severity == "error"}
    alike = {(each.span.line, each.code) for each in found}
    # What the view expects of the defaults after the run has failed with them follows from that failure.
    has_failed = any(each.severity == "error" or each.code == "default-size-mismatch" for each in found)
    kept = (
        each
        for each in viewed
        if not (has_failed and each.code == "default-size-mismatch")
        if each.severity == "information" or not (each.span.line in told or (each.span.line, each.code) in alike)
    )
    return tuple(sorted((*kept, *found), key=lambda each: (each.span, each.code, each.message)))


class _Found(NamedTuple):
    """The runs for one buffer."""

    main: Outcome | None
    """The one that gives it its sizes."""
    named: tuple[Outcome, ...]
    """The others whose findings count: the file itself, and its scenarios in the configuration."""
    is_demonstration: bool
    tried: tuple[Outcome, ...]
    reports: list[tuple[Report, object, Report]]
    """The latest one of the view, what was added to it, and the result."""


class Runs:
    def __init__(
        self, files: Files, registry: Registry, make_loader: Callable[[Module], Loader], named: Sequence[Program]
    ) -> None:
        self.sizes: Sizes = "auto"
        self.roots: dict[str, str] = {}
        """For each buffer, the folder in which to look for scripts that use it."""
        self.finder = ScriptFinder(files)
        self._files = files
        self._registry = registry
        self._make_loader = make_loader
        self._named = named
        self._chosen: dict[str, Program] = {}
        self._found: dict[str, _Found] = {}
        self._outcomes: dict[Program, Outcome] = {}
        self._glances: dict[str, Outcome | None] = {}
        self._glanced_at: tuple[str, int] | None = None
        self._locks: dict[Program, threading.Lock] = {}

    def programs(self, path: str, cancel: CancelToken) -> list[Program]:
        """All that may give a file its sizes, the best first."""
        own = [Program(path)] if self.finder.is_program(path) else []
        named = sorted((each for each in self._named if each.path == path), key=lambda each: bool(each.scenario.target))
        first = [each for each in named if not each.scenario.target]
        users = self.finder.scripts_for(path, self.roots[path], cancel) if path in self.roots else []
        others = [each for each in self._named if each.path in users] + [Program(user) for user in users]
        if own and (named or others) and self.finder.is_model_with_demonstration(path, cancel):
            return list(dict.fromkeys((*first, *named, *others[: MAX_TRIED - 1], *own, *others)))
        return list(dict.fromkeys((*first, *own, *named, *others)))

    def choose(self, path: str, program: Program | None) -> None:
        self._found.pop(path, None)
        self._chosen.pop(path, None)
        self._glances.pop(path, None)
        if program is not None:
            self._chosen[path] = program

    def close(self, path: str) -> None:
        self.choose(path, None)
        self.roots.pop(path, None)
        self.finder.forget(path)
        if not self._found:
            self._outcomes = {}

    def dependencies(self, path: str) -> set[str]:
        found = self._found.get(path)
        return set().union(*[each.dependencies for each in found.tried]) - {path} if found else set()

    def finished(self, path: str) -> Outcome | None:
        """The run that gives a file its sizes, if there has been one for the present text."""
        found = self._found.get(path)
        return found.main if found and found.main and self._is_valid(found.main) else None

    def added_to(self, report: Report, path: str) -> Report:
        """The view's report, with what the finished runs say."""
        found, real = self._found.get(path), self.real_sizes(path)
        if found is None:
            return report
        outcomes = [each for each in (*found.named, found.main) if each and self._is_valid(each)]
        if not found.reports or found.reports[0][0] is not report or found.reports[0][1] != (real, *outcomes):
            full = real.added_to(report) if real else report
            for outcome in outcomes:
                full = replace(full, diagnostics=_merged(full.diagnostics, outcome.diagnostics(path)))
            found.reports[:] = [(report, (real, *outcomes), full)]
        return found.reports[0][2]

    def run(self, path: str, opened: Collection[str], cancel: CancelToken) -> None:
        """Bring the runs for a buffer up to date."""
        chosen, watched = self._chosen.get(path), frozenset((path, *opened))
        own = [Program(path)] if self.finder.is_program(path) else []
        checked = [each for each in self._named if each.path == path]
        is_alone = (
            own and not checked and not (path in self.roots and self.finder.is_model_with_demonstration(path, cancel))
        )
        candidates = [chosen] if chosen else own if is_alone else self.programs(path, cancel)[:MAX_TRIED]
        main, tried = None, []
        for outcome in filter(None, (self._outcome(each, path, watched, cancel) for each in candidates)):
            tried.append(outcome)
            if outcome.program == chosen or outcome.module(path):
                main = outcome
                break
        others = (each for each in (*own, *checked) if not (main and each == main.program))
        named = tuple(filter(None, (self._outcome(each, path, watched, cancel) for each in others)))
        before = self._found.get(path)
        if before is None or before.tried != (*tried, *named):
            is_demonstration = main is not None and self.finder.is_demonstration(path, cancel)
            if tried and self._chosen.get(path) == chosen:
                self._found[path] = _Found(main, named, is_demonstration, (*tried, *named), [])
            else:
                self._found.pop(path, None)

    def _is_valid(self, outcome: Outcome) -> bool:
        return self._files.changed_since(outcome.clock).isdisjoint(outcome.dependencies)

    def _outcome(self, program: Program, path: str, watched: frozenset[str], cancel: CancelToken) -> Outcome | None:
        with acquired(self._locks.setdefault(program, threading.Lock()), cancel):
            found = self._found.get(path)
            for known in (*(found.tried if found else ()), self._outcomes.get(program)):
                if known and known.program == program and self._is_valid(known) and known.tells_of(path):
                    return known
            outcome = self._new(program, watched, cancel)
            if outcome is None:
                return None
            others = [pair for pair in list(self._outcomes.items()) if pair[0] != program]
            self._outcomes = dict((*others[1 - MAX_KEPT :], (program, outcome)))
            return outcome

    def _new(
        self, program: Program, watched: frozenset[str], cancel: CancelToken, glance: tuple[str, int] | None = None
    ) -> Outcome | None:
        clock, module = self._files.clock, self._files.module(program.path)
        if module is None:
            return None
        scenario = replace(program.scenario, steps=program.scenario.steps or UNASKED_STEPS)
        trace = run_scenario(self._registry, self._make_loader, module, scenario, cancel, watched, glance)
        return Outcome(program, trace, self._registry, clock, watched)

    def glance(self, path: str, line: int, cancel: CancelToken) -> bool:
        """After an edit, run another file's script only up to the first call that passes a line, if that will do."""
        found = self._found.get(path)
        last = found.main if found else None
        if last is None or last.program.path == path or self.sizes == "numbers" or self._is_valid(last):
            return False
        known, key = self._glances.get(path), (path, line)
        if known is None or not self._is_valid(known) or self._glanced_at != key:
            self._glances, self._glanced_at = {path: self._new(last.program, frozenset((path,)), cancel, key)}, key
        return True

    def real_sizes(self, path: str, at_a_glance: bool = False) -> RealSizes | None:
        found, outcome, glance = self._found.get(path), self.finished(path), self._glances.get(path)
        if outcome is None and at_a_glance and glance is not None and self._is_valid(glance):
            outcome = glance
        module = outcome.module(path) if outcome else None
        if found is None or outcome is None or module is None:
            return None
        program = outcome.program
        is_own = program.path == path and not program.scenario.target
        place = outcome.trace.stop and outcome.trace.stop[1].place
        is_whole = is_own and outcome.trace.stop is None and not found.is_demonstration
        everywhere = {"auto": is_whole, "names": False, "numbers": True}[self.sizes]
        trains = is_own and outcome.trace.stop is None and scripts.trains(module.text)
        stop = place.node.lineno if place else None
        key = path, Manner(outcome.title_in(path), is_own, everywhere, trains, self.sizes != "numbers", stop)
        if key not in outcome.shown:
            labeller = Labeller(self._registry, is_brief=True)
            outcome.shown[key] = RealSizes(outcome.trace.recorder, module, labeller, key[1])
        return outcome.shown[key]
