"""The analysis of a whole file: each unit in turn, callers first."""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from shape_engine.diagnose import verdicts
from shape_engine.ide.fingerprint import summary
from shape_engine.ide.presentation import Presentation, in_order
from shape_engine.ide.spans import span_of
from shape_engine.ide.wording import home_of
from shape_engine.infer.log import Log
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View
from shape_engine.machine.findings import Finding
from shape_engine.results import Diagnostic, Remark, Report, Span
from shape_engine.rules import Registry
from shape_engine.symbolic import Facts

_LOG = logging.getLogger(__name__)
MAX_ROUNDS = 2
_FOR_CALLERS_TO_JUDGE = ("coincidental-size", "default-size-mismatch")


class Result:
    """A unit's view, with what it was computed from."""

    def __init__(self, view: View, registry: Registry, premises: object) -> None:
        self.view = view
        self.premises = premises
        self._registry = registry

    @cached_property
    def shown(self) -> Presentation:
        try:
            return Presentation(self.view, self._registry)
        except Exception as error:
            _LOG.exception("Internal error in showing %s of %s", self.view.unit.key, self.view.module.path)
            self.view = View(self.view.unit, self.view.module, Log(), Facts(), crash=f"{type(error).__name__}: {error}")
            return Presentation(self.view, self._registry)

    @cached_property
    def summary(self) -> list[object]:
        return summary(self.view)


@dataclass(slots=True)
class Survey:
    runner: Runner
    reusable: dict[str, Result]
    """Results for an earlier text that did not run any code that has changed since."""
    results: dict[str, Result] = field(default_factory=dict)
    first_to_reach: dict[object, str] = field(default_factory=dict)
    first_to_tell: dict[object, str] = field(default_factory=dict)

    def run(self, only: Collection[str] | None = None) -> None:
        runner = self.runner
        order = runner.outline.in_order(runner.registry.conventions.entry_points)
        order = [unit for unit in order if only is None or unit.key in only]
        pending = order
        for _ in range(MAX_ROUNDS):
            outdated: set[str] = set()
            for unit in pending:
                outdated.discard(unit.key)
                outdated |= {key for key in self._visit(unit) if key in self.results and key != unit.key}
            rebuilt = {unit.owner for unit in order if unit.key in outdated and unit.is_constructor}
            pending = [unit for unit in order if unit.key in outdated or unit.owner in rebuilt]

    def _visit(self, unit: Unit) -> set[str]:
        """Analyse a unit, and return the units about whose callers that taught something new."""
        runner = self.runner
        constructor = unit.key.rpartition(".")[0] + ".__init__"
        premises = runner.seeds.about(unit.key), runner.seeds.about(constructor)
        result = self.reusable.get(unit.key)
        if result is None or result.premises != premises or result.view.log.findings or result.view.has_echoes:
            told = {node for node, key in self.first_to_tell.items() if key != unit.key}
            result = Result(verdicts.analyse(runner, unit, self.first_to_reach, told), runner.registry, premises)
        elif unit.is_constructor:
            runner.forget_instance()
        view = result.view
        self.results[unit.key] = result
        self.first_to_tell = {node: key for node, key in self.first_to_tell.items() if key != unit.key}
        self.first_to_reach |= dict.fromkeys(view.log.reached.difference(self.first_to_reach), unit.key)
        for finding in view.log.findings:
            if self._is_told(unit.key, finding):
                self.first_to_tell.setdefault(finding.stack[0].node, unit.key)
        return runner.seeds.take_in(view.observed)

    def report(self) -> Report:
        module = self.runner.outline.module
        diagnostics: dict[object, Diagnostic] = dict(enumerate(self._about_operations()))
        for result in self.results.values():
            diagnostics |= {(remark.span, remark.message): remark for remark in result.shown.remarks}
        for limit in module.source.limits:
            span = Span(module.path, limit.line, limit.column, limit.line, limit.column)
            diagnostics[span, limit.message] = Diagnostic(span, "limit-reached", "information", limit.message)
        shown = [result.shown for result in self.results.values()]
        if not any(s.hints for s in shown) and not self._mentions_arrays():
            diagnostics = {key: found for key, found in diagnostics.items() if found.code != "limit-reached"}
        missing = {p: name for s in shown for p, name in s.view.log.missing.items() if p.module.path == module.path}
        return Report(
            tuple(in_order(hint for s in shown for hint in s.hints)),
            tuple(sorted(diagnostics.values(), key=lambda d: (d.span, d.code, d.message))),
            tuple(sorted((s.signature for s in shown if s.signature), key=lambda signature: signature.span)),
            tuple(
                Remark(e.message, Span(module.path, e.line, e.column, e.line, e.column)) for e in module.source.errors
            ),
            tuple(Remark(name, span) for span, name in sorted({(span_of(p), name) for p, name in missing.items()})),
        )

    def _mentions_arrays(self) -> bool:
        text, packages = self.runner.outline.module.source.text, self.runner.registry.conventions.array_packages
        return any(package in text for package, kind in packages.items() if kind)

    def _about_operations(self) -> list[Diagnostic]:
        """One for each place, though many views may reach it, and none that repeats another on its line."""
        best: dict[tuple[int, int], tuple[tuple[bool, ...], Diagnostic]] = {}
        for key, result in self.results.items():
            for finding in result.view.log.findings:
                diagnostic = result.shown.diagnostic(finding) if self._is_told(key, finding) else None
                if diagnostic is not None:
                    # Best is a call with real sizes, and after that the function's own names.
                    merit = (diagnostic.severity == "error", finding.has_numbers, len(finding.stack) == 1)
                    place = (diagnostic.span.line, diagnostic.span.column)
                    if place not in best or merit > best[place][0]:
                        best[place] = merit, diagnostic
        found = [diagnostic for _, (_, diagnostic) in sorted(best.items(), key=lambda item: item[0], reverse=True)]
        return list({(d.span.line, d.code, d.message.partition("\n")[0]): d for d in found}.values())

    def _is_told(self, key: str, finding: Finding) -> bool:
        if (
            finding.message.is_error
            or finding.message.code == "broken-rule"
            or (finding.is_assumed and len(finding.stack) > 1)
        ):
            return True
        # What merely looks odd in a library is its own business.
        if home_of(finding, self.runner.outline.module) != 0 and finding.message.code not in _FOR_CALLERS_TO_JUDGE:
            return False
        # Where a caller runs the operation, its arguments say whether the sizes fit.
        is_first = self.first_to_reach.get(finding.stack[0].node, key) == key
        return is_first or finding.message.code not in _FOR_CALLERS_TO_JUDGE
