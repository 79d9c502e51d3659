"""Analyses one file, and gives results that can be printed without it."""

from __future__ import annotations

import gc
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from shape_engine.results import Diagnostic, Report, Severity, Span
from shapelens.cli.files import display_path
from shapelens.cli.status import complain
from shapelens.findings import describe_crash, findings
from shapelens.project import ImportPaths, Projects
from shapelens.source import Source, Sources, Unreadable, read_source

if TYPE_CHECKING:
    from shape_engine.rules import Registry
    from shape_engine.workspace import Workspace

_EXCERPT_LINES = 4
_GC_THRESHOLD = 100_000


@dataclass(frozen=True, slots=True)
class Place:
    """Lines and columns count from 1, in a notebook from the start of the cell. The end column is exclusive."""

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    excerpt: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.path}:{cell}{self.line}:{self.column}"

    def as_json(self) -> dict[str, object]:
        cell = {} if self.cell is None else {"cell": self.cell}
        ends = {"line": self.line, "column": self.column, "end_line": self.end_line, "end_column": self.end_column}
        return {"path": self.path, **cell, **ends}


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    severity: Severity
    code: str
    message: str
    related: tuple[tuple[str, Place | None], ...] = field(default=(), compare=False)
    fix: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Outcome:
    problems: tuple[Problem, ...] = ()
    failure: str | None = None
    """Why the file, or a part of it, was not checked."""
    missing_rules: tuple[tuple[str, Place], ...] = ()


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

    def __init__(self, report_unused: bool = False) -> None:
        self.projects = Projects([Path.cwd()])
        self._report_unused = report_unused
        self._workspaces: dict[ImportPaths, Workspace] = {}
        gc.set_threshold(_GC_THRESHOLD)

    def report(self, source: Source) -> Report:
        from shape_engine.workspace import Workspace

        paths = self.projects.of(source.path).paths
        with redirect_stdout(sys.stderr):
            if paths not in self._workspaces:
                self._workspaces[paths] = Workspace(registry(), paths.search, paths.stubs, paths.packages)
            workspace = self._workspaces[paths]
            workspace.set_text(source.path, source.lines.text)
            try:
                return workspace.report(source.path)
            finally:
                workspace.close(source.path)

    def check(self, path: str) -> Outcome:
        try:
            source = read_source(path)
            return self.outcome(source, self.report(source))
        except Unreadable as error:
            return Outcome(failure=f"{display_path(path)}: {error}")
        except Exception as error:
            self._workspaces.clear()
            return Outcome(failure=f"{display_path(path)}: {describe_crash(error)}")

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
