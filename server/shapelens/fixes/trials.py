"""Applies an edit to a copy of the files, and sees what the engine then reports."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from shape_engine.cancel import CancelToken
from shape_engine.results import Diagnostic, Report, Span
from shape_engine.workspace import Workspace
from shapelens.fixes.fix import Edits
from shapelens.inlay import says_something
from shapelens.source import Source, Sources
from shapelens.text import Edit, Lines, Shift

_Key = tuple[str, str, int]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a harmless edit leaves."""

    solved: frozenset[Diagnostic]
    new_remarks: int
    """The new diagnostics that are neither errors nor warnings, such as a comment that no longer holds."""


class Trials:
    """Holds for one version of all files. The copy is made for the first trial, and kept for the next."""

    def __init__(self, live: Workspace, empty: Callable[[], Workspace], opened: Iterable[Source]) -> None:
        self._live = live
        self._empty = empty
        self._opened = {source.path: source for source in opened}
        self._sources = Sources(self._opened.values())
        self._lock = threading.Lock()
        self._before: dict[str, Report] = {}
        self._outcomes: dict[tuple[str, Edits], Outcome | None] = {}

    @cached_property
    def _copy(self) -> Workspace:
        copy = self._empty()
        for source in self._opened.values():
            copy.set_text(source.path, source.lines.text)
        return copy

    def outcome(self, path: str, edits: Edits, cancel: CancelToken) -> Outcome | None:
        """None if the edit does harm: in `path`, in a file that it changes, or in an open one that imports those."""
        with self._lock:
            if (path, edits) not in self._outcomes:
                self._outcomes[path, edits] = self._try(path, edits, cancel)
            return self._outcomes[path, edits]

    def _try(self, path: str, edits: Edits, cancel: CancelToken) -> Outcome | None:
        old = {span.path: source.lines for span, _ in edits if (source := self._sources.get(span.path))}
        new, shifts = _applied(old, edits)
        importers = (other for changed in old for other in self._live.dependents(changed))
        before = {each: self._report_before(each, cancel) for each in dict.fromkeys([path, *old, *importers])}
        solved: set[Diagnostic] = set()
        new_remarks = 0
        try:
            for changed, lines in new.items():
                self._copy.set_text(changed, lines.text)
            for each, was in before.items():
                now = self._copy.report(each, cancel)
                keys = {diagnostic: _key(diagnostic, shifts) for diagnostic in was.diagnostics}
                had, has = Counter(keys.values()), Counter(_key(diagnostic) for diagnostic in now.diagnostics)
                came = [diagnostic for diagnostic in now.diagnostics if _key(diagnostic) in has - had]
                if any(diagnostic.severity != "information" for diagnostic in came) or _loses_sight(was, now):
                    return None
                new_remarks += len(came)
                left = {_start(diagnostic.span) for diagnostic in now.diagnostics}
                solved.update(
                    diagnostic
                    for diagnostic, key in keys.items()
                    if key in had - has and (not has[key] or _start(diagnostic.span, shifts) not in left)
                )
        finally:
            for changed, lines in old.items():
                self._copy.set_text(changed, lines.text)
        return Outcome(frozenset(solved), new_remarks)

    def _report_before(self, path: str, cancel: CancelToken) -> Report:
        if path not in self._before:
            if path not in self._opened and (source := self._sources.get(path)):
                self._copy.set_text(path, source.lines.text)
            self._before[path] = (self._live if path in self._opened else self._copy).report(path, cancel)
        return self._before[path]


def _applied(texts: dict[str, Lines], edits: Edits) -> tuple[dict[str, Lines], list[Shift]]:
    texts, shifts = dict(texts), []
    for span, text in sorted(edits, reverse=True):
        start, end, lines = (span.line, span.column), (span.end_line, span.end_column), texts[span.path]
        texts[span.path] = lines.apply(Edit(lines.offset(*start), lines.offset(*end), text))
        shifts.append(Shift(span.path, start, end, texts[span.path].position(lines.offset(*start) + len(text))))
    return texts, shifts


def _start(span: Span, shifts: Iterable[Shift] = ()) -> tuple[int, int]:
    for shift in shifts:
        span = shift.span(span)
    return span.line, span.column


def _key(diagnostic: Diagnostic, shifts: Iterable[Shift] = ()) -> _Key:
    return diagnostic.code, diagnostic.span.path, _start(diagnostic.span, shifts)[0]


def _loses_sight(before: Report, after: Report) -> bool:
    """A problem also goes if the engine can no longer follow the code, which mends nothing."""
    seen_before, seen_after = (
        sum(hint.kind != "parameter" and says_something(hint.label) for hint in report.hints)
        for report in (before, after)
    )
    return seen_after < seen_before or len(after.syntax_errors) > len(before.syntax_errors)
