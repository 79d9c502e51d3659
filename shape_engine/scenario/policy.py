"""The exact policy, with limits that suit a whole program."""

from __future__ import annotations

import time

from shape_engine.machine import budgets
from shape_engine.machine.policy import Policy
from shape_engine.machine.state import Arguments, Frame, Keywords, Run
from shape_engine.places import Reason
from shape_engine.values import Bound, External, Opaque, Value

SECONDS = 14
"""Of processor time, for the whole program."""
STEPS_BETWEEN_CHECKS = 500
LONGEST_LOOP = 100_000


class ScenarioPolicy(Policy):
    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._deadline = time.thread_time() + seconds

    def out_of_steps(self, run: Run) -> None:
        run.step_limit = run.steps + STEPS_BETWEEN_CHECKS
        if time.thread_time() > self._deadline:
            raise budgets.LimitReached(f"{self._seconds:g} seconds")

    def longest_loop(self) -> int:
        return LONGEST_LOOP

    def call(self, frame: Frame, spelling: str, callee: Value, args: Arguments, kwargs: Keywords) -> Value:
        place = frame.place
        result = frame.call(callee, args, kwargs)
        if isinstance(result, Opaque) and result.type is None and not _is_builtin(callee):
            reason = result.reason or Reason("it is not known what this call does")
            frame.run.observer.skipped(frame, Reason(reason.text, reason.place or place), (*args, *kwargs.values()))
        return result


def _is_builtin(callee: Value) -> bool:
    """A builtin computes nothing with tensors."""
    function = callee.function if isinstance(callee, Bound) else callee
    return isinstance(function, External) and function.name.startswith(("builtins.", "shapelens.", "warnings."))
