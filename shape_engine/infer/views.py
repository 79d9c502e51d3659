"""One run of the interpreter over one unit, in its own terms."""

from __future__ import annotations

import ast
import contextlib
import functools
import logging
from dataclasses import dataclass, field
from typing import NamedTuple

from shape_engine.cancel import CancelToken
from shape_engine.evaluate import definitions, functions, statements
from shape_engine.evaluate.python import PYTHON
from shape_engine.guesses import EVERY_GUESS
from shape_engine.infer import checkpoints, inputs
from shape_engine.infer.inputs import Lessons
from shape_engine.infer.log import Log
from shape_engine.infer.policy import ViewPolicy
from shape_engine.infer.seeds import Call, Key, Known, Seeds
from shape_engine.infer.summaries import Summaries
from shape_engine.infer.units import Outline, Unit
from shape_engine.machine import budgets
from shape_engine.machine.branches import aside
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.rules import Registry
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line
from shape_engine.symbolic import Facts
from shape_engine.values import ABSENT, ClassValue, Function, Value

_LOG = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class View:
    """What a run saw."""

    unit: Unit
    module: Module
    log: Log
    facts: Facts
    """What holds for every call that runs to the end."""
    receiver: Value = ABSENT
    arguments: dict[str, Value] = field(default_factory=dict)
    result: Value = None
    observed: tuple[tuple[Key, Call], ...] = ()
    guesses: int = 0
    """All that the run made."""
    has_echoes: bool = False
    """It met faults in its callees that other views report."""
    construction: Log | None = None
    """That of the run which built the receiver."""
    consulted: Known = field(default_factory=dict)
    crash: str | None = None


@dataclass(slots=True, eq=False)
class _Built:
    """A class's generic instance, which its methods share."""

    owner: ast.ClassDef
    run: Run
    summaries: Summaries
    instance: Value
    log: Log
    observed: dict[tuple[Key, Call], None]
    consulted: Known
    guesses: int


class Ration(NamedTuple):
    """All that the units before it, and the rest of the file, decide about a unit's budget."""

    step_limit: int
    is_overdrawn: bool
    is_minor: bool
    """It is a method that no entry point names, or a factory that adds nothing to the others."""
    follows_plain_calls: bool
    """Those that get no tensor."""


class Runner:
    """Runs the units of one version of one file."""

    def __init__(self, registry: Registry, loader: Loader, outline: Outline, seeds: Seeds, cancel: CancelToken) -> None:
        self.registry = registry
        self.loader = loader
        self.outline = outline
        self.seeds = seeds
        self._cancel = cancel
        self._built: dict[int, _Built] = {}
        """The latest class's instance, for each set of guesses that it was built under."""
        self.views: list[View] = []
        """Those that were made since this was last emptied."""
        source = outline.module.source
        self.imports_arrays = registry.conventions.imports_arrays(source.text)
        per_line = budgets.STEPS_PER_LINE if self.imports_arrays else budgets.STEPS_PER_PLAIN_LINE
        self.step_limit = budgets.STEPS_PER_FUNCTION
        self.steps_left = budgets.STEPS_PER_FUNCTION + per_line * len(source.lines)

    def new_run(self, log: Log, trusted: int) -> Run:
        policy = ViewPolicy(log, self.seeds)
        policy.follows_builders = self._follows_plain_calls
        run = Run(PYTHON, policy, log, self.registry, self.loader, self.outline.module, self._cancel)
        run.facts.ledger.trusted = trusted
        return run

    def ration(self, unit: Unit) -> Ration:
        if takes_instance(unit):
            is_minor = not self.outline.is_on_main_path(unit, self.registry.conventions.entry_points)
        else:
            is_minor = unit.owner is None and unit.node is not None and unit.key in self.outline.spare_factories
        return Ration(self.step_limit, self.steps_left < 0, is_minor, self._follows_plain_calls)

    @property
    def _follows_plain_calls(self) -> bool:
        return self.imports_arrays or self.steps_left >= 0

    def has_instance(self, owner: ast.ClassDef | None, trusted: int = EVERY_GUESS) -> bool:
        """Whether one is at hand that was built with what is known by now of the constructor's callers."""
        built = self._built.get(trusted)
        return built is not None and built.owner is owner and self.seeds.agree_with(built.consulted)

    def view(self, unit: Unit, lessons: Lessons, trusted: int) -> View:
        """Never raises but to cancel: a limit or an internal error leaves what was seen until then."""
        view = View(unit, self.outline.module, Log(), Facts())
        self.seeds.observed, self.seeds.consulted = {}, view.consulted
        self.views.append(view)
        try:
            self._fill(view, lessons, trusted)
        except budgets.LimitReached as limit:
            self._note(view.log, limit)
        except (RecursionError, MemoryError):
            view.log.limits.add("the depth of the stack")
        except Exception as error:
            _LOG.exception("Internal error in %s of %s", unit.key, self.outline.module.path)
            view.crash = f"{type(error).__name__}: {error}"
        view.observed = tuple(self.seeds.observed)
        return view

    def _note(self, log: Log, limit: budgets.LimitReached) -> None:
        log.limits.add(str(limit))
        self.step_limit //= 4

    def _steps_for(self, node: ast.stmt) -> int:
        own = budgets.STEPS_PER_LINE * (last_line(node) - node.lineno + 1)
        return max(own, self.step_limit if self.steps_left >= 0 else 0)

    def _fill(self, view: View, lessons: Lessons, trusted: int) -> None:
        unit = view.unit
        built = self._instance(unit, trusted) if takes_instance(unit) else None
        run = built.run if built else self.new_run(view.log, trusted)
        run.policy = policy = ViewPolicy(view.log, self.seeds, built.summaries if built else None)
        run.observer, run.steps, run.facts.ledger.made = view.log, 0, built.guesses if built else 0
        if unit.node is not None:
            run.step_limit = self._steps_for(unit.node)
        run.facts.asked.clear()
        run.history.clear()
        run.clashes.clear()
        is_minor = self.ration(unit).is_minor
        if built is not None and is_minor:
            policy.layer_steps //= 3
        policy.follows_builders = (built is not None or not is_minor) and self._follows_plain_calls
        policy.is_rationed = self.steps_left < 0 or self.step_limit < budgets.STEPS_PER_FUNCTION
        if self.steps_left < 0:
            policy.layer_steps = 0
        try:
            if built is None:
                self._run_unit(view, run, ABSENT, lessons)
            else:
                view.construction = built.log
                view.consulted |= built.consulted
                view.log.requirements += built.log.requirements
                self.seeds.observed |= built.observed
                with aside(run):
                    self._run_unit(view, run, built.instance, lessons)
        finally:
            self.steps_left -= run.steps
            view.guesses = run.facts.ledger.made
            if built is not None:
                built.log.lasting |= view.log.lasting

    def _run_unit(self, view: View, run: Run, receiver: Value, lessons: Lessons) -> None:
        unit, module = view.unit, view.module
        view.facts = run.facts
        scope = run.scope_of(module)
        if unit.node is None:
            self._run_script(run, module)
            return
        frame = Frame(run, scope, unit.node)
        owner = self._class(run, unit.owner) if unit.owner else None
        function = Function(unit.node, scope, owner, definitions.kind_of(unit.node))
        if unit.is_constructor and owner is not None:
            view.receiver = instance = inputs.blank_instance(owner)
            with contextlib.suppress(PathEnds):
                view.arguments = inputs.construct(frame, self.seeds, instance, function, lessons, view.log)
                self._keep(owner.node, run, instance, view.log)
        else:
            view.receiver = owner if function.kind == "classmethod" else receiver
            inner, view.arguments = inputs.enter(frame, self.seeds, function, view.receiver, lessons, watched=True)
            with contextlib.suppress(PathEnds):
                view.result = functions.run_body(inner, function, functools.partial(checkpoints.execute_body, view.log))
        self._run_closures(view.log, frame, view.facts)

    def _run_script(self, run: Run, module: Module) -> None:
        for statement in module.source.tree.body:
            frame, facts = Frame(run, run.scope_of(module), statement), run.facts
            frame.watched, run.steps, run.step_limit = True, 0, self._steps_for(statement)
            try:
                statements.execute(frame, statement)
            except PathEnds:
                run.facts = facts
            self.steps_left -= run.steps

    def _run_closures(self, log: Log, frame: Frame, facts: Facts) -> None:
        """Give hints to the inner functions that were never called."""
        run = frame.run
        while pending := [function for function in log.closures.values() if function is not None]:
            function = pending[0]
            log.closures[function.node], run.facts = None, facts
            with aside(run, mute=True):
                functions.run_body(
                    inputs.enter(frame, self.seeds, function, ABSENT, Lessons(), watched=True)[0], function
                )

    def _class(self, run: Run, node: ast.ClassDef) -> ClassValue:
        return run.classes.setdefault(node, ClassValue(node, run.scope_of(self.outline.module)))

    def _instance(self, unit: Unit, trusted: int) -> _Built:
        assert unit.owner is not None
        if not self.has_instance(unit.owner, trusted):
            run = self.new_run(log := Log(), trusted)
            run.step_limit = self._steps_for(unit.owner)
            frame = Frame(run, run.scope_of(self.outline.module), unit.owner)
            instance = inputs.generic_instance(frame, self.seeds, self._class(run, unit.owner))
            self.steps_left -= run.steps
            self._keep(unit.owner, run, instance, log)
        return self._built[trusted]

    def _keep(self, owner: ast.ClassDef, run: Run, instance: Value, log: Log) -> None:
        ledger, observed, consulted = run.facts.ledger, dict(self.seeds.observed), dict(self.seeds.consulted)
        self._built[ledger.trusted] = _Built(owner, run, Summaries(), instance, log, observed, consulted, ledger.made)


def takes_instance(unit: Unit) -> bool:
    if unit.owner is None or unit.node is None or unit.is_constructor or unit.node.name == "__new__":
        return False
    first = next(iter(unit.node.args.posonlyargs + unit.node.args.args), None)
    is_static = definitions.kind_of(unit.node) in ("staticmethod", "classmethod")
    return first is not None and not is_static and first.arg not in ("ctx", "cls")
