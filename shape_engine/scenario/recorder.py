"""The observer that records each outermost call of a model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from shape_engine.machine import budgets
from shape_engine.machine.observer import Observer
from shape_engine.machine.state import Frame, Run
from shape_engine.objects import classes
from shape_engine.places import Place, Reason
from shape_engine.scenario.census import Census
from shape_engine.scenario.flow import Tracer
from shape_engine.scenario.steps import INPUT, Step, tensors_in
from shape_engine.scenario.tally import Meter, Tally, product_of, total
from shape_engine.symbolic import Facts, Shape
from shape_engine.values import DType, External, Instance, ListValue, Opaque, Tensor, Value

MAX_STEPS = 50_000
"""In all the calls that are kept, and the one that is running."""
CALLS_PER_PLACE = 8
"""How many calls with different shapes are kept of one model at one place."""
_IN_LOOP = f"this is in a loop of unknown length, or of more than the limit of {budgets.SEQUENCE_LENGTH:,} turns"


@dataclass(slots=True, eq=False)
class Recording:
    model: Instance
    method: str | None
    """The method that the program called, if it did not call the model itself."""
    root: Step
    entries: list[Step]
    """One for each input."""
    census: Census
    facts: Facts


@dataclass(slots=True, eq=False)
class _Call:
    """An outermost call that is running."""

    tracer: Tracer
    doubts: tuple[int, int, int]
    method: str | None
    open: list[Step] = field(default_factory=list)
    meter: Meter = field(default_factory=Meter)
    is_superseded: bool = False
    """The method turned out to call the model itself, as `generate` does."""


class Recorder(Observer):
    follows_data = True

    def __init__(self, floats: DType | None = None) -> None:
        super().__init__()
        self.recordings: list[Recording] = []
        self.calls = 0
        """How many outermost calls there have been, repeated ones too."""
        self.operations = 0
        """How many rules have given or taken a tensor."""
        self.layer_of: dict[object, Instance] = {}
        """The innermost layer that was running at each finding."""
        self.gaps: dict[Reason, None] = {}
        self._floats = floats
        self._size = 0
        self._call: _Call | None = None
        self._seen: set[object] = set()
        self._kept: Counter[object] = Counter()

    @property
    def is_in_model(self) -> bool:
        return self._call is not None and not self._call.is_superseded

    def through(self, frame: Frame, callee: Instance, operands: Sequence[Value], call: Callable[[], Value]) -> Value:
        if frame.run.previewing or not classes.is_module_class(frame, callee.cls):
            return call()
        running = self._call
        if running is not None and running.method is not None and running.open[0].what is callee:
            running.is_superseded = True
        if running is None or running.is_superseded:
            return self.outermost(frame, callee, None, operands, call)
        self._add(running, step := Step(callee, frame.place, _known_tensors(operands)))
        return self._run(frame, running, step, callee, call)

    def outermost(
        self, frame: Frame, model: Instance, method: str | None, operands: Sequence[Value], call: Callable[[], Value]
    ) -> Value:
        outer, root = self._call, Step(model, frame.place, _known_tensors(operands))
        running = self._call = _Call(Tracer(frame.run.registry.conventions, self._floats), _doubts(frame.run), method)
        entries = [Step(INPUT, root.place, [], [tensor]) for tensor in root.inputs]
        for tensor, entry in zip(root.inputs, entries, strict=True):
            running.tracer.enter(tensor, entry)
        if any(map(_is_lost, operands)):
            root.flops = root.activations = Tally(0, Reason("an input of this call is not known", root.place))
        size, kept = self._size, len(self.recordings)
        try:
            return self._run(frame, running, root, model, call)
        finally:
            self._call = outer
            root.sources = [(s, x) for x in filter(None, root.outputs) if (s := running.tracer.source_of(x))]
            if method is None or (not running.is_superseded and any(isinstance(s.what, Instance) for s in root.steps)):
                self._keep(frame, model, method, root, entries)
            self._size = self._size if len(self.recordings) > kept else size

    def _run(self, frame: Frame, running: _Call, step: Step, layer: Instance, call: Callable[[], Value]) -> Value:
        running.open.append(step)
        said, start = len(self.findings), running.meter.reading
        try:
            result = call()
            step.outputs = list({id(tensor): tensor for tensor in tensors_in(result)}.values())
            if isinstance(result, Opaque) and _is_lost(result):
                self._lose(frame, running, result.reason or Reason("this result is not known", step.place))
            step.all_flops = running.meter.since(start, frame.run.facts)
            return result
        except BaseException:
            step.outputs = [None]
            step.flops = step.activations = Tally(0, Reason("this call was not followed to its end", step.place))
            raise
        finally:
            running.open.pop()
            for finding in self.findings[said:]:
                self.layer_of.setdefault(finding, layer)

    def _keep(self, frame: Frame, model: Instance, method: str | None, root: Step, entries: list[Step]) -> None:
        """A call that repeats another is left out, and so is a later turn of a loop about which less is known."""
        self.calls += 1
        # A loop may build a layer of the library anew in each turn, as it often does a loss.
        facts, site = frame.run.facts, (model.place if isinstance(model.cls, External) else model, root.place)
        shapes = tuple(facts.shape(tensor.shape) for tensor in root.inputs)
        is_vague = not shapes or any(product_of(shape, facts).lost for shape in shapes)
        if (model, method, shapes) in self._seen or self._kept[site] >= (1 if is_vague else CALLS_PER_PLACE):
            return
        self._seen.add((model, method, shapes))
        self._kept[site] += 1
        self.recordings.append(Recording(model, method, root, entries, Census(frame, model), facts.copy()))

    def operated(
        self, frame: Frame, name: str, operands: Sequence[Value], result: Value, costs: Sequence[Shape]
    ) -> Value:
        running = self._call
        self.operations += isinstance(result, Tensor) or (bool(operands) and isinstance(operands[0], Tensor))
        if running is None or running.is_superseded or not (costs or isinstance(result, _HOLDERS)):
            return result
        step = Step(name, frame.place, _known_tensors(operands))
        step.outputs = [x for x in _known_tensors((result,)) if running.tracer.is_new(x, step.inputs)]
        if step.outputs:
            result = running.tracer.follow(step, name, operands, result, frame.run.facts)
            if self.times and not step.activations.lost:
                step.activations = product_of((step.activations.known, *self.times), frame.run.facts)
        if costs:
            step.flops = total(product_of((*factors, *self.times), frame.run.facts) for factors in costs)
            running.meter.add(frame.run.journal, step.flops)
        if (costs or step.activations != Tally()) and (doubt := self._doubt(frame, running)):
            step.flops, step.activations = Tally(0, doubt if costs else None), Tally(0, doubt)
        if step.outputs or costs:
            self._add(running, step)
        return result

    def skipped(self, frame: Frame, reason: Reason, operands: Sequence[Value]) -> None:
        if self._call and self.is_in_model and _known_tensors(operands):
            self._lose(frame, self._call, reason)

    def _lose(self, frame: Frame, running: _Call, reason: Reason) -> None:
        self._add(running, Step("?", frame.place, [], [], Tally(0, reason), Tally(0, reason)))
        running.meter.add(frame.run.journal, Tally(0, reason))

    def unending(self, place: Place, turns: int) -> None:
        limit = f"the limit on its turns ({turns:,}, or {budgets.STEPS_UNROLLED:,} steps if it has no test)"
        self.gaps[Reason(f"this loop did not end within {limit}, so the later ones were taken together", place)] = None

    def recursed(self, place: Place) -> None:
        limit = f"the limit on its depth ({budgets.CALL_DEPTH} calls, or {budgets.REPEATS} that repeat)"
        if not any(gap.place and gap.place.node.lineno == place.node.lineno and limit in gap.text for gap in self.gaps):
            self.gaps[Reason(f"this recursion was cut short, at {limit}", place)] = None

    def _add(self, running: _Call, step: Step) -> None:
        running.open[-1].steps.append(step)
        self._size += 1
        if self._size > MAX_STEPS:
            raise budgets.LimitReached(f"{MAX_STEPS:,} layers and operations")

    def _doubt(self, frame: Frame, running: _Call) -> Reason | None:
        """Why it is not known how often the present operation runs."""
        run = frame.run
        tests, exits, loops = (now > then for now, then in zip(_doubts(run), running.doubts, strict=True))
        if loops:
            return Reason(_IN_LOOP, frame.place)
        place = run.tests.get(run.path[-1]) if tests else None
        return Reason("it is not known which way a branch goes", place or frame.place) if tests or exits else None

    def mark(self) -> int:
        return len(self._call.open[-1].steps) if self._call else 0

    def retract(self, mark: int) -> None:
        if self._call:
            del self._call.open[-1].steps[mark:]


_HOLDERS = (Tensor, tuple, ListValue)


def _doubts(run: Run) -> tuple[int, int, int]:
    return len(run.path), run.pending_exits, run.fixed_points


def _is_lost(value: Value) -> bool:
    return isinstance(value, Opaque) and value.type in (None, "tensor")


def _known_tensors(values: Sequence[Value]) -> list[Tensor]:
    return [tensor for tensor in tensors_in(tuple(values), opens_objects=False) if tensor is not None]
