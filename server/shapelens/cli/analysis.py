"""Analyses one file, and gives results that can be printed without it."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shape_engine.results import Diagnostic, Report, Span
from shape_engine.sources.stamps import stamp
from shapelens.cli.files import display_path
from shapelens.cli.outcome import Outcome, Place, Problem
from shapelens.cli.status import complain
from shapelens.findings import describe_crash, findings
from shapelens.fingerprint import loaded_files, plugin_packages
from shapelens.project import ImportPaths, Projects
from shapelens.source import Source, Sources, Unreadable, read_source

if TYPE_CHECKING:
    from shape_engine.rules import Registry
    from shape_engine.workspace import Workspace

_EXCERPT_LINES = 4
_GC_THRESHOLD = 700_000
_FILES_PER_FULL_COLLECTION = 64


class Checked(NamedTuple):
    outcome: Outcome
    stamps: dict[str, str] | None = None
    """Of every path that the outcome rests on, the file's own too. None if it should not be kept."""
    is_skipped: bool = False
    """No tensor can occur in the file, so it was only parsed."""


def place_of(span: Span, sources: Sources) -> Place:
    path, source = display_path(span.path), sources.get(span.path)
    if source is None:
        return Place(path, None, span.line, span.column + 1, span.end_line, span.end_column + 1)
    cell = source.cell_at(span.line)
    first, last = cell.local(span.line), cell.local(span.end_line)
    excerpt = tuple(map(cell.lines.line, range(first, min(last + 1, first + _EXCERPT_LINES))))
    return Place(path, cell.number, first, span.column + 1, last, span.end_column + 1, excerpt)


def registry() -> Registry:
    with redirect_stdout(sys.stderr):  # A plugin may print.
        from operator_specs import load_registry

        return load_registry()


def announce_broken_plugins() -> None:
    for problem in registry().problems:
        complain(problem, "warning")


class Analyser:
    """Keeps a workspace for each project, so that what files import is read once."""

    def __init__(self, projects: Projects | None = None, report_unused: bool = False) -> None:
        self.projects = projects or Projects([Path.cwd()])
        self._report_unused = report_unused
        self._workspaces: dict[ImportPaths, Workspace] = {}
        self._analysed = 0
        gc.set_threshold(_GC_THRESHOLD)

    @contextmanager
    def opened(self, source: Source) -> Iterator[Workspace]:
        from shape_engine.workspace import Workspace

        paths = self.projects.of(source.path).paths
        with redirect_stdout(sys.stderr):
            if paths not in self._workspaces:
                self._workspaces[paths] = Workspace(registry(), paths.search, paths.stubs, paths.packages)
            workspace = self._workspaces[paths]
            workspace.set_text(source.path, source.lines.text)
            try:
                yield workspace
            finally:
                workspace.close(source.path)

    def report(self, source: Source) -> Report:
        with self.opened(source) as workspace:
            return workspace.report(source.path)

    def check(self, path: str) -> Checked:
        try:
            before = stamp(path)
            checked = self._check(read_source(path), before)
            return checked if stamp(path) == before else checked._replace(stamps=None)
        except Unreadable as error:
            return Checked(Outcome(failure=f"{display_path(path)}: {error}"))
        except Exception as error:
            self._workspaces.clear()
            return Checked(Outcome(failure=f"{display_path(path)}: {describe_crash(error)}"))

    def _check(self, source: Source, own_stamp: str) -> Checked:
        from shapelens.cli.reach import is_tensor_free, signs_in

        with self.opened(source) as workspace:
            loader = workspace.loader(source.path)
            is_skipped = is_tensor_free(loader, signs_in(registry()))
            report = Report() if is_skipped else workspace.report(source.path)
            # What showed that a tensor can occur counts too: without it, the file would be skipped.
            read = {*loader.dependencies, *workspace.dependencies(source.path), *loaded_files(self._plugins)}
            stamps = {path: workspace.stamp(path) for path in read} | {source.path: own_stamp}
        if not is_skipped:
            # Nearly all that an analysis made is garbage by now, so that the collector looks at it only once.
            self._analysed += 1
            gc.collect(0 if self._analysed % _FILES_PER_FULL_COLLECTION else 2)
        may_not_recur = registry().problems or any(each.code == "internal-error" for each in report.diagnostics)
        return Checked(self.outcome(source, report), None if may_not_recur else stamps, is_skipped)

    @cached_property
    def _plugins(self) -> set[str]:
        return plugin_packages()

    def outcome(self, source: Source, report: Report) -> Outcome:
        sources = Sources([source])

        def problem(diagnostic: Diagnostic) -> Problem:
            related = tuple(
                (source.reword(remark.message), place_of(remark.span, sources) if remark.span else None)
                for remark in diagnostic.related
            )
            place, fix = (
                place_of(diagnostic.span, sources),
                source.reword(diagnostic.fix.title) if diagnostic.fix else None,
            )
            return Problem(place, diagnostic.severity, diagnostic.code, diagnostic.message, related, fix)

        failure = None
        if report.syntax_errors:
            first, others = report.syntax_errors[0], len(report.syntax_errors) - 1
            where = place_of(first.span, sources) if first.span else display_path(source.path)
            failure = f"{where}: syntax error: {source.reword(first.message)}" + (
                f" (and {others} more)" * bool(others)
            )
        shown = findings(source, report, self.projects.of(source.path).config, self._report_unused)
        missing = tuple((call.message, place_of(call.span, sources)) for call in report.missing_rules if call.span)
        return Outcome(tuple(map(problem, shown)), failure, missing)
