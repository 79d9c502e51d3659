"""Analysing the units of a file, callers first, and putting their records together."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from shape_engine.ide.presentation import Presentation, in_order
from shape_engine.ide.recording import Question, Recorder
from shape_engine.ide.records import Fault, Record, Site
from shape_engine.infer.units import Unit
from shape_engine.results import Diagnostic, Remark, Report, Span

MAX_ROUNDS = 2
MAX_RECORDS = 3
"""How many are kept of one unit, each for other premises."""

Archive = dict[str, tuple[Record, ...]]
"""For each unit, the records that read nothing which has changed since."""


class Survey:
    """A unit is run only if the archive has no record of it with the present premises."""

    def __init__(self, recorder: Recorder, archive: Archive, dependencies: set[str]) -> None:
        """Both collections grow as it goes, so that a survey which is cancelled has not been in vain."""
        self.records: dict[str, Record] = {}
        self.shown: dict[str, Presentation] = {}
        self._recorder = recorder
        self._runner = recorder.runner
        self._archive = archive
        self._dependencies = dependencies
        self._first_to_reach: dict[Site, str] = {}
        self._first_to_tell: dict[Site, str] = {}

    def run(self, only: Collection[str] | None = None) -> None:
        runner = self._runner
        order = runner.outline.in_order(runner.registry.conventions.entry_points)
        pending = order = [unit for unit in order if only is None or unit.key in only]
        for _ in range(MAX_ROUNDS):
            outdated: set[str] = set()
            for unit in pending:
                outdated.discard(unit.key)
                outdated |= {key for key in self._visit(unit) if key in self.records and key != unit.key}
            rebuilt = {unit.owner for unit in order if unit.key in outdated and unit.is_constructor}
            pending = [unit for unit in order if unit.key in outdated or unit.owner in rebuilt]

    def _visit(self, unit: Unit) -> set[str]:
        """Analyse a unit, and return the units about whose callers that taught something new."""
        key, record = unit.key, self._recalled(unit)
        if record is None:
            record, self.shown[key] = self._recorder.record(unit, partial(self._answer, key))
            self._dependencies |= self._runner.loader.dependencies - {self._recorder.layout.path}
            self._archive[key] = (record, *self._archive.get(key, ()))[:MAX_RECORDS]
        elif record is not self.records.get(key):
            self.shown.pop(key, None)
        self.records[key] = record
        self._first_to_tell = {site: first for site, first in self._first_to_tell.items() if first != key}
        self._first_to_reach |= dict.fromkeys(record.reached.difference(self._first_to_reach), key)
        for fault in self._faults(key):
            self._first_to_tell.setdefault(fault.site, key)
        return self._runner.seeds.take_in(record.observed)

    def _recalled(self, unit: Unit) -> Record | None:
        runner, known = self._runner, self._archive.get(unit.key, ())
        for record in known:
            seeds, ration, answers = record.premises
            is_same = runner.seeds.agree_with(seeds) and ration == runner.ration(unit)
            is_same = is_same and all(self._answer(unit.key, *asked) is given for asked, given in answers.items())
            if is_same and (moved := record.at(self._recorder.layout)):
                self._archive[unit.key] = (moved, *(other for other in known if other is not record))
                runner.steps_left, runner.step_limit = runner.steps_left - moved.steps, moved.step_limit
                return moved
        return None

    def _answer(self, key: str, question: Question, site: Site) -> bool:
        return site in self._first_to_reach if question == "reached" else self._first_to_tell.get(site, key) != key

    def _faults(self, key: str) -> list[Fault]:
        faults = self.records[key].faults
        return [each for each in faults if not each.is_for_callers or self._first_to_reach.get(each.site, key) == key]

    def report(self) -> Report:
        module, records = self._runner.outline.module, self.records.values()
        diagnostics: dict[object, Diagnostic] = dict(enumerate(self._about_operations()))
        diagnostics |= {(remark.span, remark.message): remark for record in records for remark in record.remarks}
        for limit in module.source.limits:
            span = Span(module.path, limit.line, limit.column, limit.line, limit.column)
            diagnostics[span, limit.message] = Diagnostic(span, "limit-reached", "information", limit.message)
        shapes = (hint.label.axes or () for record in records for hint in record.hints)
        if not self._runner.imports_arrays and all({"?", "..."}.issuperset(axes) for axes in shapes):
            diagnostics = {key: found for key, found in diagnostics.items() if found.code != "limit-reached"}
        missing = {remark.span: remark for record in records for remark in record.missing if remark.span}
        return Report(
            tuple(in_order(hint for record in records for hint in record.hints)),
            tuple(sorted(diagnostics.values(), key=lambda d: (d.span, d.code, d.message))),
            tuple(sorted((r.signature for r in records if r.signature), key=lambda signature: signature.span)),
            tuple(
                Remark(e.message, Span(module.path, e.line, e.column, e.line, e.column)) for e in module.source.errors
            ),
            tuple(missing[span] for span in sorted(missing)),
        )

    def _about_operations(self) -> list[Diagnostic]:
        """One for each place, though many views may reach it, and none that repeats another on its line."""
        best: dict[tuple[int, int], tuple[tuple[bool, ...], Diagnostic]] = {}
        for _, diagnostic, merit, _ in (fault for key in self.records for fault in self._faults(key)):
            if diagnostic is not None:
                place = (diagnostic.span.line, diagnostic.span.column)
                if place not in best or merit > best[place][0]:
                    best[place] = merit, diagnostic
        found = [diagnostic for _, (_, diagnostic) in sorted(best.items(), key=lambda item: item[0], reverse=True)]
        return list({(d.span.line, d.code, d.message.partition("\n")[0]): d for d in found}.values())
