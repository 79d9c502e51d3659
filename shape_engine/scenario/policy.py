"""The exact policy, with limits that suit a whole program."""

from __future__ import annotations

import ast
import time
from collections.abc import Callable

from shape_engine.machine import budgets, reachability
from shape_engine.machine.policy import Policy
from shape_engine.machine.state import Arguments, Frame, Keywords, Run
from shape_engine.objects import classes
from shape_engine.places import Reason
from shape_engine.results import Scenario
from shape_engine.scenario.losses import trace_back
from shape_engine.scenario.recorder import Recorder
from shape_engine.scenario.refusal import Refused
from shape_engine.scenario.scripts import is_installed
from shape_engine.scenario.supplied import Supplier
from shape_engine.symbolic import Variadic
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    ClassValue,
    External,
    Function,
    Instance,
    Opaque,
    Tensor,
    Value,
    unknown,
)

STEPS_BETWEEN_CHECKS = 200
LONGEST_LOOP = 100_000
STEPS_PER_IDLE_LOOP = 50_000
"""For a loop of the program's own file that neither builds nor calls a model."""
STEPS_PER_COUNTED_LOOP = 5_000
"""The same in a program that runs unasked, and there also for a loop of a model that only computes with tensors."""
STEPS_PER_COMPUTING_LOOP = 150
"""For such a loop outside a model."""
STEPS_PER_TABLE = 20_000
"""For a comprehension inside a model that only computes with numbers. The length of its result stays known."""
STEPS_FOR_TABLES = 50_000
"""What all other such loops may take beyond the limit of a counted loop."""
_UNREAD = "this `exec` is not followed, so any arguments that it reads have no effect"
_EXEC = External("builtins.exec")
_TOO_LONG = "this loop passed the limit of {:,} steps, so its later turns were taken together"


class ScenarioPolicy(Policy):
    def __init__(self, recorder: Recorder, scenario: Scenario) -> None:
        self._scenario = scenario
        self._recorder = recorder
        self._built = 0
        self._has_arrays = False
        self._for_tables = STEPS_FOR_TABLES
        self._supplier = Supplier()
        self._runaways: set[object] = set()
        self._deadline = time.thread_time() + scenario.seconds
        self._earliest = time.monotonic() + scenario.seconds

    def out_of_steps(self, run: Run) -> None:
        run.step_limit = run.steps + STEPS_BETWEEN_CHECKS
        steps = self._scenario.steps
        # The processor's time takes a system call, and cannot run out before that of the clock.
        if steps is None and time.monotonic() > self._earliest and time.thread_time() > self._deadline:
            raise budgets.LimitReached(f"{self._scenario.seconds:g} seconds")
        if steps is not None and run.steps > steps:
            raise budgets.LimitReached(f"{steps:,} steps")
        if steps is not None and run.steps > budgets.STEPS_WITHOUT_ARRAYS and not self._has_arrays:
            imports = run.registry.conventions.imports_arrays
            self._has_arrays = self._recorder.operations > 0 or any(imports(module.text) for module in run.scopes)
            if not self._has_arrays:
                raise budgets.LimitReached(f"{budgets.STEPS_WITHOUT_ARRAYS:,} steps without a library of arrays")

    def longest_loop(self) -> int:
        return LONGEST_LOOP

    def pace(self, frame: Frame, is_uniform: bool) -> Callable[[], bool] | None:
        """A loop over data or epochs has had enough once a turn only repeats earlier calls of models.

        So has a long one that only computes with tensors, unless its work is being counted.
        """
        run, recorder, place = frame.run, self._recorder, frame.place
        is_unasked, start, first_call = self._scenario.steps is not None, run.steps, recorder.calls
        calls, recorded, version, operations = first_call, len(recorder.recordings), -1, recorder.operations
        activity, is_comprehension, charged = (self._built, operations), frame.scope.is_inline, STEPS_PER_COUNTED_LOOP

        def has_had_enough() -> bool:
            nonlocal calls, recorded, version, operations, charged
            repeats = recorder.calls > calls and len(recorder.recordings) == recorded
            only_computes = is_uniform and version == run.journal.version and recorder.operations > operations
            calls, recorded, version = recorder.calls, len(recorder.recordings), run.journal.version
            operations, spent = recorder.operations, run.steps - start
            if only_computes and is_unasked and calls == first_call:
                return spent > (STEPS_PER_COUNTED_LOOP if recorder.is_in_model else STEPS_PER_COMPUTING_LOOP)
            if run.constructing or recorder.is_in_model:
                if spent <= STEPS_PER_COUNTED_LOOP or activity != (self._built, operations):
                    return False
                self._for_tables -= 0 if is_comprehension else spent - charged
                charged = spent
                return spent > STEPS_PER_TABLE if is_comprehension else self._for_tables < 0
            is_idle = calls == first_call and frame.module is run.main
            if is_idle and spent > (limit := STEPS_PER_COUNTED_LOOP if is_unasked else STEPS_PER_IDLE_LOOP):
                recorder.gaps[Reason(_TOO_LONG.format(limit), place)] = None
                return True
            return repeats

        return has_had_enough

    def constructed(self, frame: Frame, instance: Instance) -> None:
        self._built += 1

    def call(self, frame: Frame, spelling: str, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        place = frame.place
        if not args and list(kwargs) == [UNKNOWN_KEYWORDS] and _is_installed_model(frame, callee):
            # Each of its many options would be tried both ways, to no purpose.
            reason = getattr(kwargs[UNKNOWN_KEYWORDS], "reason", None)
            return unknown(reason or Reason("the inputs of this model are not known", frame.place))
        result = frame.call(callee, args, kwargs)
        if type(result) is Tensor and Variadic in map(type, result.shape):
            trace_back(result, (*(callee.args if isinstance(callee, Bound) else ()), *args, *kwargs.values()), place)
        if callee == _EXEC and result is not None and self._scenario.argv and place.module is frame.run.main:
            self._recorder.gaps[Reason(_UNREAD, place)] = None
        if isinstance(result, Opaque) and result.type is None and not (_is_builtin(callee) or frame.run.importing):
            reason = result.reason or Reason("it is not known what this call does")
            self._recorder.skipped(frame, Reason(reason.text, reason.place or place), (*args, *kwargs.values()))
        return result

    def basis_of_path(self, frame: Frame) -> int:
        return 0 if reachability.is_taken_in_time(frame.run) else super().basis_of_path(frame)

    def assigned(self, frame: Frame, target: ast.Name, value: Opaque | Tensor) -> Value:
        is_open = isinstance(value, Opaque) or not all(isinstance(dim, int) for dim in value.shape)
        return self._supplier.supplied(frame, target, value) if is_open and not frame.module.is_written else value

    def rejected(self, frame: Frame, why: str) -> Value:
        if self._scenario.argv:
            raise Refused(f"the program would reject its arguments: {why}")
        return super().rejected(frame, why)

    def stand_in(self, frame: Frame, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        """This also hears of the calls that a container makes."""
        reason = getattr(callee, "reason", None) or Reason("it is not known what this call does", frame.place)
        if not frame.run.importing:
            self._recorder.skipped(frame, reason, (*args, *kwargs.values()))
        return ABSENT

    def follow(self, frame: Frame, function: Function, values: dict[str, Value], body: Callable[[], Value]) -> Value:
        """A method of a model that gets a tensor, such as `encode`, is a call of the model too."""
        if self._runs_away(frame, function):
            self._recorder.recursed(frame.place)
            return frame.unknown(f"the recursion of `{function.name}` passes the limit of {budgets.CALL_DEPTH} calls")
        if function.owner is not None and not (self._recorder.is_in_model or frame.run.constructing):
            model, *operands = values.values() or [None]
            has_tensor = isinstance(model, Instance) and any(isinstance(value, Tensor) for value in operands)
            if has_tensor and isinstance(model, Instance) and classes.is_module_class(frame, model.cls):
                return self._recorder.outermost(frame, model, function.name, operands, body)
        return body()

    def _runs_away(self, frame: Frame, function: Function) -> bool:
        """A function that has once recursed to the limit is not followed into itself again."""
        node, is_deep = function.node, frame.depth >= budgets.CALL_DEPTH - 2
        if not (is_deep or node in self._runaways):
            return False
        active = sum(other.function is not None and other.function.node is node for other in frame.chain())
        if is_deep and active >= budgets.REPEATS:
            self._runaways.add(node)
        return active > 0 and node in self._runaways


def _is_installed_model(frame: Frame, callee: Value) -> bool:
    cls = callee.cls if isinstance(callee, Instance) else None
    return isinstance(cls, ClassValue) and is_installed(cls.scope.module.path) and classes.is_module_class(frame, cls)


def _is_builtin(callee: Value) -> bool:
    """A builtin computes nothing with tensors."""
    function = callee.function if isinstance(callee, Bound) else callee
    return isinstance(function, External) and function.name.startswith(("builtins.", "shapelens.", "warnings."))
