"""One run of the interpreter over one unit, in its own terms."""

from __future__ import annotations

import ast
import contextlib
import logging
from dataclasses import dataclass, field

from shape_engine.analysis.units import Outline, Unit, last_line
from shape_engine.cancel import CancelToken
from shape_engine.interpreter import budgets, definitions, functions, inputs, statements
from shape_engine.interpreter.branches import aside
from shape_engine.interpreter.inputs import Lessons
from shape_engine.interpreter.seeds import Call, Key, Seeds, TensorSeed
from shape_engine.interpreter.state import Frame, Log, PathEnds, Run
from shape_engine.places import Place
from shape_engine.rules import Registry
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.symbolic import Facts
from shape_engine.values import ABSENT, Changes, ClassValue, Function, Value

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
    effects: Changes = field(default_factory=dict)
    observed: tuple[tuple[Key, Call], ...] = ()
    blurred: set[Place | None] = field(default_factory=set)
    used_callers: bool = False
    used_documentation: bool = False
    crash: str | None = None


@dataclass(slots=True, eq=False)
class _Built:
    """A class's generic instance, which its methods share."""

    owner: ast.ClassDef
    run: Run
    instance: Value
    log: Log
    observed: dict[tuple[Key, Call], None]


class Runner:
    """Runs the units of one version of one file."""

    def __init__(self, registry: Registry, loader: Loader, outline: Outline, seeds: Seeds, cancel: CancelToken) -> None:
        self.registry = registry
        self.loader = loader
        self.outline = outline
        self.seeds = seeds
        self._cancel = cancel
        self._built: _Built | None = None
        self._step_limit = budgets.STEPS_PER_FUNCTION
        self._steps_left = budgets.STEPS_PER_FILE + budgets.STEPS_PER_LINE * len(outline.module.source.lines)

    def new_run(self) -> Run:
        return Run(self.registry, self.loader, self.outline.module, self.seeds, self._cancel)

    def forget_instance(self) -> None:
        """The next method builds its instance anew, with what is known by now of the constructor's callers."""
        self._built = None

    def view(self, unit: Unit, lessons: Lessons, trusts_callers: bool = True) -> View:
        """Never raises but to cancel: a limit or an internal error leaves what was seen until then."""
        self.seeds.observed = {}
        view = View(unit, self.outline.module, Log(), Facts())
        try:
            self._fill(view, lessons, trusts_callers)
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
        self._step_limit //= 4

    def _steps_for(self, node: ast.stmt) -> int:
        own = budgets.STEPS_PER_LINE * (last_line(node) - node.lineno + 1)
        return max(own, self._step_limit if self._steps_left >= 0 else 0)

    def _fill(self, view: View, lessons: Lessons, trusts_callers: bool) -> None:
        unit = view.unit
        built = self._instance(unit) if _takes_instance(unit) else None
        run = built.run if built else self.new_run()
        run.log, run.steps, run.trusts_callers = view.log, 0, trusts_callers
        if unit.node is not None:
            run.step_limit = self._steps_for(unit.node)
        run.fruitless, run.recalled = {}, {}
        run.facts.asked.clear()
        run.history.clear()
        run.doubts.clear()
        is_side = built is not None and not self.outline.is_on_main_path(unit, self.registry.conventions.entry_points)
        run.inner_steps = budgets.STEPS_FOR_SIDE_METHODS if is_side else budgets.STEPS_FOR_INNER_LAYERS
        run.blurred, run.used_callers, run.used_documentation = set(), False, False
        is_spare = unit.owner is None and unit.node is not None and unit.key in self.outline.spare_factories
        if is_spare and not any(isinstance(seed, TensorSeed) for _, seed in self.seeds.about(unit.key).get("", ())):
            run.call_depth = 0
        if self._steps_left < 0:
            run.call_depth = min(run.call_depth, 1)
            view.log.limits.add("the steps for one file, after which calls are not followed")
        try:
            if built is None:
                self._run_unit(view, run, ABSENT, lessons)
            else:
                view.log.reached |= built.log.reached
                view.log.requirements += built.log.requirements
                self.seeds.observed |= built.observed
                mark = len(run.journal.trail)
                with aside(run):
                    self._run_unit(view, run, built.instance, lessons)
                    view.effects = run.journal.changes(mark)
        finally:
            self._steps_left -= run.steps
            view.blurred, view.used_callers = run.blurred, run.used_callers
            view.used_documentation = run.used_documentation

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
                view.arguments = inputs.construct(frame, instance, function, lessons, watched=True)
                assert unit.owner is not None
                self._built = _Built(unit.owner, run, instance, view.log, dict(self.seeds.observed))
        else:
            view.receiver = owner if function.kind == "classmethod" else receiver
            inner, view.arguments = inputs.enter(frame, function, view.receiver, lessons, watched=True)
            with contextlib.suppress(PathEnds):
                view.result = functions.run_body(inner, function)
        self._run_closures(run, frame, view.facts)

    def _run_script(self, run: Run, module: Module) -> None:
        for statement in module.source.tree.body:
            frame, facts = Frame(run, run.scope_of(module), statement), run.facts
            frame.watched, run.steps, run.step_limit = True, 0, self._steps_for(statement)
            try:
                statements.execute(frame, statement)
            except PathEnds:
                run.facts = facts
            self._steps_left -= run.steps
            if self._steps_left < 0:
                run.call_depth = 1

    def _run_closures(self, run: Run, frame: Frame, facts: Facts) -> None:
        """Give hints to the inner functions that were never called."""
        while pending := [function for function in run.log.closures.values() if function is not None]:
            function = pending[0]
            run.log.closures[function.node], run.facts = None, facts
            with aside(run, mute=True):
                functions.run_body(inputs.enter(frame, function, ABSENT, Lessons(), watched=True)[0], function)

    def _class(self, run: Run, node: ast.ClassDef) -> ClassValue:
        return run.classes.setdefault(node, ClassValue(node, run.scope_of(self.outline.module)))

    def _instance(self, unit: Unit) -> _Built:
        assert unit.owner is not None
        if self._built is None or self._built.owner is not unit.owner:
            run = self.new_run()
            run.step_limit = self._steps_for(unit.owner)
            frame = Frame(run, run.scope_of(self.outline.module), unit.owner)
            instance = inputs.generic_instance(frame, self._class(run, unit.owner))
            self._steps_left -= run.steps
            self._built = _Built(unit.owner, run, instance, run.log, dict(self.seeds.observed))
        return self._built


def _takes_instance(unit: Unit) -> bool:
    if unit.owner is None or unit.node is None or unit.is_constructor or unit.node.name == "__new__":
        return False
    first = next(iter(unit.node.args.posonlyargs + unit.node.args.args), None)
    is_static = definitions.kind_of(unit.node) in ("staticmethod", "classmethod")
    return first is not None and not is_static and first.arg not in ("ctx", "cls")
