"""Analysing one unit, and making a record of that."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from shape_engine.diagnose import verdicts
from shape_engine.guesses import EVERY_GUESS
from shape_engine.ide.presentation import Presentation
from shape_engine.ide.records import Body, Fault, Premises, Reads, Record, Site, text_of
from shape_engine.ide.shifting import Layout
from shape_engine.ide.wording import home_of
from shape_engine.infer.inputs import Lessons
from shape_engine.infer.log import Log
from shape_engine.infer.passes import converged
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View, takes_instance
from shape_engine.machine.findings import Finding
from shape_engine.places import Node, Place, span_of
from shape_engine.results import Remark
from shape_engine.sources.module import Module
from shape_engine.symbolic import Expr, Facts
from shape_engine.values import Instance

_LOG = logging.getLogger(__name__)
_FOR_CALLERS_TO_JUDGE = ("coincidental-size", "default-size-mismatch")

Question = Literal["reached", "told"]
Oracle = Callable[[Question, Site], bool]
"""Says whether an earlier unit ran an operation, or has a finding for it."""


def missing_rules(view: View) -> tuple[Remark, ...]:
    return tuple(Remark(name, span_of(p)) for p, name in view.log.missing.items() if p.module.path == view.module.path)


class Recorder:
    def __init__(self, runner: Runner, layout: Layout) -> None:
        self.runner = runner
        self.layout = layout
        self._main = runner.outline.module

    def record(self, unit: Unit, oracle: Oracle) -> tuple[Record, Presentation]:
        runner = self.runner
        self._build_receiver(unit)
        premises, steps, runner.views = Premises({}, runner.ration(unit), {}), runner.steps_left, []

        def ask(question: Question, place: Place) -> bool:
            site = self._site(place.node, place.module)
            return premises.answers.setdefault((question, site), oracle(question, site))

        view = verdicts.analyse(runner, unit, partial(ask, "reached"), partial(ask, "told"))
        for each in runner.views:
            premises.seeds.update(each.consulted)
        make = partial(self._record, view, premises, steps - runner.steps_left)
        try:
            return make(shown := Presentation(view, runner.registry)), shown
        except Exception as error:
            _LOG.exception("Internal error in showing %s of %s", unit.key, self._main.path)
            blank = View(unit, self._main, Log(), Facts(), crash=f"{type(error).__name__}: {error}")
            return make(shown := Presentation(blank, runner.registry)), shown

    def _build_receiver(self, unit: Unit) -> None:
        """A method goes on from its constructor's own view, even where that has a record and was not run."""
        runner = self.runner
        constructor = runner.outline.constructor_of(unit) if takes_instance(unit) else None
        if constructor is not None and not runner.has_instance(unit.owner):
            budget = runner.step_limit, runner.steps_left
            converged(runner, constructor, Lessons(), EVERY_GUESS)
            runner.step_limit, runner.steps_left = budget

    def _record(self, view: View, premises: Premises, steps: int, shown: Presentation) -> Record:
        log, body = view.log, view.unit.node.body if view.unit.node else ()
        reached = log.reached | view.construction.reached if view.construction else log.reached
        contained = frozenset(text_of(self._main, statement) for statement in log.contained)
        return Record(
            self.layout,
            shown.hints,
            shown.signature,
            tuple(shown.remarks),
            missing_rules(shown.view),
            tuple(self._fault(shown, each) for each in shown.view.log.findings if self._is_shown(each)),
            view.observed,
            frozenset(map(self._site, reached, reached.values())),
            premises,
            self._reads(view),
            Body(frozenset(log.variables), contained, len(body) - log.completed),
            steps,
            self.runner.step_limit,
        )

    def _site(self, node: Node, module: Module) -> Site:
        if module is not self._main:
            return node
        return self.layout.address(node.lineno), node.col_offset, node.end_col_offset

    def _reads(self, view: View) -> Reads:
        own = [each.log for each in self.runner.views]
        built = list({each.construction for each in self.runner.views if each.construction})
        parts = view.unit.key.split(".")
        names = {part.rstrip("'") for part in parts}.union(*[log.names for log in own + built])
        if isinstance(view.receiver, Instance):  # These lend sizes their names.
            names.update(view.receiver.variables, (str(k) for k, v in view.receiver.cells.items() if type(v) is Expr))
        around = {".".join(parts[:count]) for count in range(1, len(parts))}
        lasting = self._homes(node for log in own + built for node in log.lasting) | around
        return Reads(self._ran(own) | {view.unit.key}, self._ran(built), lasting, frozenset(names))

    def _ran(self, logs: list[Log]) -> frozenset[str]:
        return self._homes(node for log in logs for node, module in log.reached.items() if module is self._main)

    def _homes(self, nodes: Iterable[Node]) -> frozenset[str]:
        return frozenset([self.layout.address(line).home for line in {node.lineno for node in nodes}])

    def _is_shown(self, finding: Finding) -> bool:
        """What merely looks odd in a library is its own business."""
        is_own = home_of(finding, self._main) == 0
        return is_own or _is_certain(finding) or finding.message.code in _FOR_CALLERS_TO_JUDGE

    def _fault(self, shown: Presentation, finding: Finding) -> Fault:
        diagnostic, (module, node) = shown.diagnostic(finding), finding.stack[0]
        # Best is a call with real sizes, and after that the function's own names.
        merit = (
            diagnostic is not None and diagnostic.severity == "error",
            finding.has_numbers,
            len(finding.stack) == 1,
        )
        is_for_callers = finding.message.code in _FOR_CALLERS_TO_JUDGE and not _is_certain(finding)
        return Fault(self._site(node, module), diagnostic, merit, is_for_callers)


def _is_certain(finding: Finding) -> bool:
    message = finding.message
    return message.is_error or message.code == "broken-rule" or (finding.is_assumed and len(finding.stack) > 1)
