"""The results for one open buffer, kept up to date with as little work as each edit allows."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from shape_engine.cancel import CancelToken, acquired
from shape_engine.ide import hovers, layer_notes, patching
from shape_engine.ide.presentation import Presentation, in_order
from shape_engine.ide.recording import Recorder
from shape_engine.ide.shifting import Layout, Shift
from shape_engine.ide.survey import Survey
from shape_engine.ide.versions import Succession, Version
from shape_engine.infer.seeds import Known, Seeds
from shape_engine.infer.units import Outline, Unit
from shape_engine.infer.views import Runner
from shape_engine.results import Hint, Hover, Report
from shape_engine.rules import Registry
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

MAX_RECHECKED_STEPS = 600
"""If the callers of an edited function took more steps than this, its hints do not wait for them to run again."""

_Recorders = Callable[[], Recorder]


class Document:
    """A report comes from a survey of the whole file, which runs only the units whose records no longer hold.

    Hints and hovers need no survey while the seeds of their units are known.
    """

    def __init__(self, path: str, files: Files, registry: Registry, make_loader: Callable[[Module], Loader]) -> None:
        self._path = path
        self._files = files
        self._registry = registry
        self._make_loader = make_loader
        self._version: Version | None = None
        self._advancing = threading.Lock()
        self._surveying = threading.Lock()
        self._showing = threading.RLock()

    @property
    def dependencies(self) -> set[str]:
        version = self._version
        return version.dependencies if version else set()

    def report(self, cancel: CancelToken) -> Report:
        version = self._present(cancel)
        return (version and (version.report or self._survey(version, None, cancel).report)) or Report()

    def hints(self, first: int, last: int, cancel: CancelToken) -> list[Hint]:
        version = self._present(cancel)
        if version is None:
            return []
        visible, units = version.outline.on_lines(first, last), layer_notes.with_users(version.outline, first, last)
        version, recorder = self._settled(version, units, cancel)
        # The hints that other methods give to a constructor's layers can wait for the report.
        units = [unit for unit in units if unit in visible or unit.key not in version.outdated]
        for unit in (unit for unit in units if unit.key not in version.hints):
            version.hints[unit.key] = (version.current(unit.key) or version.run(recorder(), unit)).hints
        found = (hint for unit in units for hint in version.hints[unit.key])
        return in_order(hint for hint in found if first <= hint.span.end_line and hint.span.line <= last)

    def hover(self, line: int, column: int, cancel: CancelToken) -> Hover | None:
        version = self._present(cancel)
        if version is None:
            return None
        unit = version.outline.at(line)
        version, recorder = self._settled(version, [unit], cancel)
        found = self._hover(version.added.get(unit.key), line, column)
        if found is None or found.span.line == (unit.node and unit.node.lineno):
            found = self._hover(_shown(version, unit, recorder), line, column)
        if found is None or found.built is None:
            return found
        users = layer_notes.users_of(version.outline, unit)
        version, recorder = self._settled(version, users, cancel)
        views = [_shown(version, user, recorder) for user in users]
        with self._showing:
            return replace(found, calls=layer_notes.in_views(found.built, views))

    def _hover(self, shown: Presentation | None, line: int, column: int) -> Hover | None:
        with self._showing:
            return hovers.hover(shown, line, column) if shown else None

    def _present(self, cancel: CancelToken) -> Version | None:
        """The version for the present text, with all that still holds of the last one."""
        with acquired(self._advancing, cancel):
            clock, module, old = self._files.clock, self._files.module(self._path), self._version
            if module is None:
                return None
            holds = old is not None and self._files.changed_since(old.clock).isdisjoint(old.dependencies)
            if old is not None and holds and old.outline.module is module:
                return old
            outline, roots = Outline(module), self._make_loader(module).roots
            new = Version(outline, Layout(outline), roots, clock, set(self.dependencies))
            if old is not None and holds:
                Succession(old, new, self._recorder(new, old.seeds, cancel)).carry_over()
            self._version = new
            return new

    def _recorder(self, version: Version, seeds: Known, cancel: CancelToken) -> Recorder:
        outline, loader = version.outline, self._make_loader(version.outline.module)
        return Recorder(Runner(self._registry, loader, outline, Seeds(outline.keys, seeds), cancel), version.layout)

    def _settled(self, version: Version, units: list[Unit], cancel: CancelToken) -> tuple[Version, _Recorders]:
        """A version that knows the seeds of these units, with a recorder for it that is made when first needed."""
        recorder = cache(lambda: self._recorder(version, version.seeds, cancel))
        if version.settled.issuperset(unit.key for unit in units):
            self._catch_up(version, recorder)
        if version.settled.issuperset(unit.key for unit in units):
            return version, recorder
        surveyed = self._survey(version, version.outline.with_callers(units), cancel)
        return surveyed, cache(lambda: self._recorder(surveyed, surveyed.seeds, cancel))

    def _catch_up(self, version: Version, recorder: _Recorders) -> None:
        """Run the edited functions, and their callers if that is quick, to see whether they make other calls now."""
        for key in sorted(version.edited - version.hints.keys()):
            unit, hints = version.outline.units[key], None
            if version.base and version.base[0].view.unit.key == key:
                shift = Shift(version.base[1], version.layout)
                with self._showing:
                    hints = patching.hints_from(recorder().runner, version.base[0], shift, unit)
                version.is_inert = hints is not None
            version.hints[key] = version.run(recorder(), unit).hints if hints is None else hints
        callers = [key for key in list(version.records) if key in version.outdated and key not in version.hints]
        if not version.is_inert and sum(version.records[key].steps for key in callers) <= MAX_RECHECKED_STEPS:
            for key in callers:
                version.run(recorder(), version.outline.units[key])

    def _survey(self, version: Version, only: set[str] | None, cancel: CancelToken) -> Version:
        """With `only`, just those units, and no report."""
        with acquired(self._surveying, cancel):
            latest = self._version
            if latest is not None and latest.outline is version.outline and latest.report:
                return latest
            recorder = self._recorder(version, {}, cancel)
            survey = Survey(recorder, version.archive, version.dependencies)
            survey.run(only)
            done = version.after(survey, recorder.runner.seeds.known)
            with acquired(self._advancing, cancel):
                if self._version is not None and self._version.outline is version.outline:
                    self._version = done
            return done


def _shown(version: Version, unit: Unit, recorder: _Recorders) -> Presentation:
    if unit.key not in version.shown:
        version.run(recorder(), unit)
    return version.shown[unit.key]
