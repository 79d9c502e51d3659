"""The programs that give files their real sizes, each run once for as long as what it read stays the same."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from shape_engine.cancel import CancelToken, acquired
from shape_engine.ide.labels import Labeller
from shape_engine.ide.real import Manner, RealSizes
from shape_engine.ide.scenarios import diagnostics_of, summary_of
from shape_engine.results import Diagnostic, Program, Report, Sizes, Summary
from shape_engine.rules import Registry
from shape_engine.scenario import scripts
from shape_engine.scenario.program import Trace, run_scenario
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

STEPS = 200_000
"""For a program that runs unasked."""
MAX_KEPT = 8
MAX_NEIGHBOURS = 200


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

    def module(self, path: str) -> Module | None:
        return next((module for module in (self.trace.module, *self.trace.recorder.sites) if module.path == path), None)

    def added_to(self, report: Report, path: str) -> tuple[Diagnostic, ...]:
        """The view's diagnostics with the run's. Where both speak of one line, the run has the real sizes."""
        module = self.module(path)
        found = diagnostics_of(self.trace, module, self.registry) if module else ()
        proved = {each.span.line for each in report.diagnostics if each.severity == "error"}
        found = tuple(each for each in found if each.severity == "error" or each.span.line not in proved)
        told = {each.span.line for each in found if each.severity == "error"}
        alike = {(each.span.line, each.code) for each in found}
        kept = (
            each
            for each in report.diagnostics
            if each.severity == "information" or not (each.span.line in told or (each.span.line, each.code) in alike)
        )
        return tuple(sorted((*kept, *found), key=lambda each: (each.span, each.code, each.message)))


class Runs:
    def __init__(self, files: Files, registry: Registry, make_loader: Callable[[Module], Loader]) -> None:
        self.sizes: Sizes = "auto"
        self.chosen: dict[str, Program] = {}
        self._files = files
        self._registry = registry
        self._make_loader = make_loader
        self._outcomes: dict[Program, Outcome] = {}
        self._locks: dict[Program, threading.Lock] = {}

    def program_of(self, path: str) -> Program | None:
        if path in self.chosen:
            return self.chosen[path]
        module = self._files.module(path)
        if module is not None and scripts.is_program not in module.memo:
            module.memo[scripts.is_program] = scripts.is_program(module, self._is_packaged(path))
        return Program(path) if module is not None and module.memo[scripts.is_program] else None

    def finished(self, path: str) -> Outcome | None:
        """The run for a file's present text, if there has been one."""
        program = self.program_of(path) if self._outcomes else None
        outcome = program and self._outcomes.get(program)
        is_valid = outcome and self._files.changed_since(outcome.clock).isdisjoint(outcome.dependencies)
        return outcome if outcome and is_valid and path in outcome.watched else None

    def outcome(self, path: str, opened: Collection[str], cancel: CancelToken) -> Outcome | None:
        program = self.program_of(path)
        if program is None:
            return None
        with acquired(self._locks.setdefault(program, threading.Lock()), cancel):
            return self.finished(path) or self._run(program, frozenset((path, *opened)), cancel)

    def _run(self, program: Program, watched: frozenset[str], cancel: CancelToken) -> Outcome | None:
        clock, module = self._files.clock, self._files.module(program.path)
        if module is None:
            return None
        scenario = replace(program.scenario, steps=program.scenario.steps or STEPS)
        trace = run_scenario(self._registry, self._make_loader, module, scenario, cancel, watched)
        outcome = Outcome(program, trace, self._registry, clock, watched)
        others = [pair for pair in list(self._outcomes.items()) if pair[0] != program]
        self._outcomes = dict((*others[1 - MAX_KEPT :], (program, outcome)))
        return outcome

    def dependencies(self, path: str) -> set[str]:
        """What the latest run for a file read. This parses nothing."""
        outcome = self._outcomes.get(self.chosen.get(path) or Program(path))
        return outcome.dependencies - {path} if outcome else set()

    def close(self, path: str) -> None:
        self.chosen.pop(path, None)
        self._outcomes.pop(Program(path), None)

    def real_sizes(self, outcome: Outcome | None, path: str) -> RealSizes | None:
        module = outcome.module(path) if outcome else None
        if outcome is None or module is None:
            return None
        key = path, self._manner(outcome, module)
        if key not in outcome.shown:
            labeller = Labeller(self._registry, is_brief=True)
            outcome.shown[key] = RealSizes(outcome.trace.recorder, module, labeller, key[1])
        return outcome.shown[key]

    def _manner(self, outcome: Outcome, module: Module) -> Manner:
        program = outcome.program
        is_own = program == Program(module.path)
        source = "this script" if is_own else program.title
        if self.sizes != "auto":
            return Manner(source, is_own, self.sizes == "numbers", keeps_names=self.sizes == "names")
        return Manner(source, is_own, is_own and outcome.trace.is_finished and not self._has_other_callers(module))

    def _is_packaged(self, path: str) -> bool:
        init = os.path.join(os.path.dirname(path), "__init__.py")
        return os.path.isabs(path) and (scripts.is_installed(path) or self._files.kind(init) == "file")

    def _has_other_callers(self, module: Module) -> bool:
        """Whether the file is there to be imported, so that its own program is only a demonstration."""
        path = module.path
        if not os.path.isabs(path) or not scripts.has_main_guard(module.text):
            return False
        if scripts.imports not in module.memo:
            texts = (other.text for other in map(self._files.module, _neighbours(path)) if other is not None)
            module.memo[scripts.imports] = self._is_packaged(path) or any(scripts.imports(t, path) for t in texts)
        return bool(module.memo[scripts.imports])


def _neighbours(path: str) -> list[str]:
    """The other Python files in a file's folder, and in the one above."""
    found: list[str] = []
    for folder in (home := os.path.dirname(path), os.path.dirname(home)):
        try:
            found += [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".py")]
        except (OSError, ValueError):
            continue
    return [other for other in found if other != path][:MAX_NEIGHBOURS]
