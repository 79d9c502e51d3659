"""Running one step of a module's top level, once, when something needs it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable

from shape_engine.evaluate import conditions, origins
from shape_engine.machine import budgets
from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.sources.module import Definition, Module
from shape_engine.sources.steps import Guard, Import, Step, top_level
from shape_engine.symbolic import Facts, Flag, Truth, all_of, any_of, negate
from shape_engine.values import ABSENT, Scope, Store, Value

MAX_NESTING = 12
END = 1 << 30
"""The position after the last step."""


class StepScope(Scope):
    """Takes what a step binds. The code in it reads the globals as they are at that step."""

    __slots__ = ("position",)

    def __init__(self, parent: Scope, position: int) -> None:
        super().__init__(parent.module, parent)
        self.position = position


class Outcome:
    __slots__ = ("bound", "is_lost", "raised", "truth")

    def __init__(self) -> None:
        self.bound: dict[object, Value] = {}
        self.raised = False
        self.is_lost = False
        """It took too long."""
        self.truth: Truth | None = None


class Progress:
    """How far one run has got with one module."""

    def __init__(self, module: Module) -> None:
        self.top = top_level(module)
        self.outcomes: dict[Step, Outcome] = {}
        self.position = END
        """That of the step which is running."""
        self.nesting = 0
        """How many steps are waiting for another."""
        self.attempts: dict[tuple[Step, Step], Truth] = {}
        """Whether none of the steps between these two raises."""
        self.versions: dict[tuple[str, int, bool], Value] = {}
        self.is_script = False
        """The run executes this top level itself."""


def progress_of(run: Run, module: Module) -> Progress:
    found: Progress | None = run.modules.get(module)
    if found is None:
        found = run.modules[module] = Progress(module)
    return found


def out_of_turn(frame: Frame, action: Callable[[], object], steps: int | None = None) -> bool:
    """Do something as if nothing were known yet, and no branch were open. False if it took more than `steps`."""
    run, journal = frame.run, frame.run.journal
    saved = run.generic, run.facts, run.constructing, run.path, run.pending_exits, run.muted, run.fixed_points
    horizon, mark = journal.horizon, len(journal.trail)
    ledger, facts = run.facts.ledger, Facts()
    facts.ledger.trusted = ledger.trusted
    run.generic, run.facts, run.constructing, run.path = not run.policy.knows_history, facts, 0, []
    journal.horizon, run.fixed_points = -1, 0
    run.muted += 1
    run.importing += 1
    try:
        with run.uncounted(), run.catching():
            run.allowance = None if steps is None else run.steps + steps
            action()
    except budgets.Abandoned:
        return False
    finally:
        run.generic, run.facts, run.constructing, run.path, run.pending_exits, run.muted, run.fixed_points = saved
        journal.horizon = horizon
        run.importing -= 1
        ledger.made |= facts.ledger.made
        del journal.trail[mark:]
    return True


def run_step(frame: Frame, module: Module, step: Step, only_if: Truth = True) -> Outcome:
    """What a step that is still running has bound is not there yet."""
    run, progress = frame.run, progress_of(frame.run, module)
    if step in progress.outcomes:
        return progress.outcomes[step]
    if progress.nesting == MAX_NESTING:
        _catch_up(frame, module, step)
    outcome = progress.outcomes[step] = Outcome()
    node, scope = step.statement, StepScope(run.scope_of(module), step.position)
    scope.outer_names = module.rebound_globals if run.policy.knows_history else frozenset()
    inner = Frame(run, scope, node, frame)
    inner.depth //= 2

    def execute() -> None:
        try:
            if isinstance(node, ast.If):
                outcome.truth = conditions.test(inner, node.test)
            else:
                _carry_over(inner, step)
                fork(run, only_if, lambda: inner.execute([node]), lambda: None)
        except PathEnds:
            outcome.raised = True

    too_long: set[Step] = run.loader.memo.setdefault((run_step, run.policy.steps_at_top), set())
    outer, progress.position = progress.position, step.position
    is_effect = not isinstance(node, ast.Assign | ast.AnnAssign | ast.If)
    run.registering += is_effect
    progress.nesting += 1
    resolving, run.resolving = run.resolving, set()
    try:
        outcome.is_lost = step in too_long or not out_of_turn(frame, execute, run.policy.steps_at_top)
    except BaseException:
        del progress.outcomes[step]
        raise
    finally:
        progress.position, run.resolving = outer, resolving
        run.registering -= is_effect
        progress.nesting -= 1
    if outcome.is_lost:
        too_long.add(step)
    outcome.bound, scope.cells = scope.cells, {}
    for value in outcome.bound.values():
        if isinstance(value, Store):
            value.born = 0  # It is older than any branch that is open now.
    return outcome


def _catch_up(frame: Frame, module: Module, step: Step) -> None:
    """In a long chain of steps, each of which needs the one before, start from the first, so that they do not nest."""
    progress = progress_of(frame.run, module)
    earlier = progress.top.steps[: step.position]
    progress.nesting += 1
    try:
        take_effect(frame, module, (s for s in earlier if s.names and not isinstance(s.statement, Definition | Import)))
    finally:
        progress.nesting -= 1


def _carry_over(frame: Frame, step: Step) -> None:
    """A loop may leave a name as it was, or join that with what it binds."""
    for name in () if isinstance(step.statement, Definition | ast.Assign | ast.AnnAssign) else step.names:
        binders = top_level(frame.module).binders.get(name, [step])
        if binders[0] is not step and name not in frame.scope.outer_names:
            value = frame.run.evaluator.global_of(frame, frame.module, name)
            frame.scope.cells.update({} if value is ABSENT else {name: value})


def take_effect(frame: Frame, module: Module, steps: Iterable[Step]) -> bool:
    """Run those of the steps that are reached. False if one of them was lost."""
    outcomes, is_whole = progress_of(frame.run, module).outcomes, True
    for step in steps:
        if step in outcomes:
            is_whole &= not outcomes[step].is_lost
        elif (test := reached(frame, module, step)) is not False:
            is_whole &= not run_step(frame, module, step, test).is_lost
    return is_whole


def reached(frame: Frame, module: Module, step: Step) -> Truth:
    tests: list[Truth] = []
    for guard in step.guards:
        test = _passes(frame, module, guard)
        tests.append(test if guard.holds else negate(test))
        if tests[-1] is False:
            return False
    return all_of(tests)


def _passes(frame: Frame, module: Module, guard: Guard) -> Truth:
    if guard.is_test:
        outcome = run_step(frame, module, guard.steps[0])
        if outcome.truth is None:
            outcome.truth = Flag()
        return outcome.truth
    known = progress_of(frame.run, module).attempts
    if (last := guard.steps[-1], first := guard.steps[0]) not in known:
        known[last, first] = _none_raises(frame, module, guard)
    return known[last, first]


def _none_raises(frame: Frame, module: Module, guard: Guard) -> Truth:
    failures: list[Truth] = []
    depth = len(guard.steps[0].guards)
    for step in guard.steps:
        inner = Step(step.position, step.statement, tuple(g for g in step.guards[depth:] if g.is_test), ())
        if (test := reached(frame, module, inner)) is not False and _raises(frame, module, step):
            failures.append(test)
            if test is True:
                break
    return negate(any_of(failures))


def _raises(frame: Frame, module: Module, step: Step) -> bool:
    node = step.statement
    if isinstance(node, Import):
        return origins.missing_module(frame.run, module, node) is not None
    if isinstance(node, ast.Raise | Definition):
        return isinstance(node, ast.Raise)
    return run_step(frame, module, step).raised
