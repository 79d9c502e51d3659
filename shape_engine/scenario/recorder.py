"""The observer that records each outermost call of a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from shape_engine.machine.observer import Observer
from shape_engine.machine.state import Frame, Run
from shape_engine.objects import classes
from shape_engine.places import Reason
from shape_engine.scenario.census import Census
from shape_engine.scenario.steps import Step, tensors_in
from shape_engine.scenario.tally import Tally, product_of, total
from shape_engine.symbolic import Facts, Shape
from shape_engine.values import Instance, Opaque, Tensor, Value


@dataclass(slots=True, eq=False)
class Recording:
    model: Instance
    root: Step
    census: Census
    facts: Facts


class Recorder(Observer):
    follows_data = True

    def __init__(self) -> None:
        super().__init__()
        self.recordings: list[Recording] = []
        self.layer_of: dict[object, Instance] = {}
        """The innermost layer that was running at each finding."""
        self._open: list[Step] = []
        self._entry = (0, 0, 0)
        self._seen: set[object] = set()

    def through(self, frame: Frame, callee: Instance, operands: Sequence[Value], call: Callable[[], Value]) -> Value:
        run = frame.run
        if run.previewing or not classes.is_module_class(frame, callee.cls):
            return call()
        step = Step(callee, frame.place, _known_tensors(operands))
        if self._open:
            self._open[-1].steps.append(step)
        else:
            self._entry = _doubts(run)
        self._open.append(step)
        said = len(self.findings)
        try:
            result = call()
            step.outputs = list(tensors_in(result))
            return result
        except BaseException:
            step.outputs = [None]
            step.flops = total((step.flops, Tally(0, Reason("this call was not followed to its end", step.place))))
            raise
        finally:
            self._open.pop()
            for finding in self.findings[said:]:
                self.layer_of.setdefault(finding, callee)
            if not self._open:
                self._keep(frame, callee, step)

    def _keep(self, frame: Frame, model: Instance, root: Step) -> None:
        key = (model, tuple(frame.run.facts.shape(tensor.shape) for tensor in root.inputs))
        if key not in self._seen:
            self._seen.add(key)
            self.recordings.append(Recording(model, root, Census(frame, model), frame.run.facts.copy()))

    def operated(
        self, frame: Frame, name: str, operands: Sequence[Value], result: Value, costs: Sequence[Shape]
    ) -> Value:
        if self._open and costs:
            step = Step(name, frame.place, _known_tensors(operands), list(tensors_in(result)))
            step.flops = self._doubt(frame) or total(product_of(factors, frame.run.facts) for factors in costs)
            self._open[-1].steps.append(step)
        return result

    def skipped(self, frame: Frame, reason: Reason, operands: Sequence[Value]) -> None:
        if self._open and any(isinstance(value, Tensor) or _is_lost(value) for value in operands):
            self._open[-1].steps.append(Step("?", frame.place, _known_tensors(operands), [None], Tally(0, reason)))

    def _doubt(self, frame: Frame) -> Tally | None:
        """Why it is not known how often the present operation runs."""
        run = frame.run
        tests, exits, loops = (now > then for now, then in zip(_doubts(run), self._entry, strict=True))
        if loops:
            return Tally(0, Reason("this is in a loop that is not followed turn by turn", frame.place))
        if tests or exits:
            place = run.tests.get(run.path[-1]) if tests else None
            return Tally(0, Reason("it is not known which way a branch goes", place or frame.place))
        return None

    def mark(self) -> int:
        return len(self._open[-1].steps) if self._open else 0

    def retract(self, mark: int) -> None:
        if self._open:
            del self._open[-1].steps[mark:]


def _doubts(run: Run) -> tuple[int, int, int]:
    return len(run.path), run.pending_exits, run.fixed_points


def _is_lost(value: Value) -> bool:
    return isinstance(value, Opaque) and value.type in (None, "tensor")


def _known_tensors(operands: Sequence[Value]) -> list[Tensor]:
    given = tuple(value for value in operands if not isinstance(value, Instance))
    return [tensor for tensor in tensors_in(given) if tensor is not None]
