"""Following tensors through one call of a model: where each comes from, and what backward needs of it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from shape_engine.machine.catalog import Conventions, Retention
from shape_engine.scenario.steps import Step
from shape_engine.scenario.tally import Tally, product_of, total
from shape_engine.symbolic import Facts
from shape_engine.values import DType, Instance, ListValue, Record, Tensor, Value

_DEFAULT = DType("float32")


def bytes_of(dtype: DType | None, floats: DType | None) -> int:
    """Of one element. `floats` takes the place of every floating-point type."""
    dtype = dtype or _DEFAULT
    bits = re.search(r"\d+", (floats if floats and "float" in dtype.name else dtype).name)
    return max(int(bits[0]) // 8, 1) if bits else 1


@dataclass(slots=True, eq=False)
class _Storage:
    tensor: Tensor
    is_counted: bool = False


@dataclass(slots=True, eq=False)
class _Flow:
    tracer: Tracer
    storage: _Storage
    source: Step | None = None
    """None if the tensor does not depend on the model's input."""
    needs_grad: bool = False


class Tracer:
    def __init__(self, conventions: Conventions, floats: DType | None) -> None:
        self._conventions = conventions
        self._floats = floats

    def enter(self, tensor: Tensor, step: Step) -> None:
        """An input of the model."""
        tensor.flow = _Flow(self, _Storage(tensor), step)

    def source_of(self, tensor: Tensor) -> Step | None:
        return self._flow(tensor).source

    def _flow(self, tensor: Tensor) -> _Flow:
        """A tensor from before the call is a constant. A parameter's memory is counted with the weights."""
        if not isinstance(tensor.flow, _Flow) or tensor.flow.tracer is not self:
            needs_grad = tensor.leaf is not None and tensor.leaf.cells.get("requires_grad") is not False
            tensor.flow = _Flow(self, _Storage(tensor, tensor.leaf is not None), None, needs_grad)
        return tensor.flow

    def _needs_grad(self, tensor: Tensor) -> bool:
        return self._flow(tensor).needs_grad

    def is_new(self, output: Tensor, inputs: Sequence[Tensor]) -> bool:
        """False for a tensor that a rule only hands on, from a container or from a call that it made."""
        return (output.flow is None and output.leaf is None) or any(output.flow is self._flow(x) for x in inputs)

    def follow(self, step: Step, name: str, operands: Sequence[Value], result: Value, facts: Facts) -> Value:
        """Fill in the step's sources and memory, and give its result with each tensor traced to the step."""
        layer = operands[0] if operands and isinstance(operands[0], Instance) else None
        weights = [value for value in layer.cells.values() if isinstance(value, Tensor)] if layer else []
        step.sources = [(source, x) for x in step.inputs if (source := self.source_of(x)) is not None]
        first, retain = next(filter(None, step.outputs)), self._conventions.retention
        kept = retain(name, operands, first, self._needs_grad) if retain else Retention()
        needs_grad = not kept.stops_gradient and any(map(self._needs_grad, (*step.inputs, *weights)))
        source, shared = step if step.sources else None, self._flow(step.inputs[0]) if step.inputs else None
        pattern, stamped = self._conventions.in_place, {}
        if shared and pattern and pattern.fullmatch(name.rpartition(".")[2]):
            shared.source, shared.needs_grad = source, needs_grad
            stamped[id(first)] = first.restated(flow=shared)
        for output in filter(None, step.outputs):
            storage = shared.storage if shared and kept.is_view else _Storage(output)
            stamped.setdefault(id(output), output.restated(flow=_Flow(self, storage, source, needs_grad)))
        if needs_grad:
            step.activations = total(self._keep(stamped.get(id(x), x), facts) for x in kept.saved)
        return _with(result, stamped)

    def _keep(self, tensor: Tensor, facts: Facts) -> Tally:
        storage = self._flow(tensor).storage
        if storage.is_counted:
            return Tally()
        storage.is_counted = True
        return product_of((*storage.tensor.shape, bytes_of(storage.tensor.dtype, self._floats)), facts)


def _with(value: Value, tensors: dict[int, Tensor]) -> Value:
    if isinstance(value, Record):
        return value.with_items(tuple(_with(item, tensors) for item in value))
    if type(value) is tuple:
        return tuple(_with(item, tensors) for item in value)
    if isinstance(value, ListValue) and any(id(item) in tensors for item in value.items):
        value.cells["items"] = _with(value.items, tensors)
    return tensors.get(id(value), value)
