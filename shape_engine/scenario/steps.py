"""What a call of a model did."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from shape_engine.places import Place
from shape_engine.scenario.tally import Tally
from shape_engine.symbolic import Size
from shape_engine.values import Choice, DictValue, Instance, ListValue, Many, Opaque, Tensor, Value

MAX_NESTING = 5
INPUT = "input"


@dataclass(slots=True, eq=False)
class Step:
    """A call of a layer, or one operation. Its counts are without those of the steps inside."""

    what: Instance | str
    """The layer, or the operator's dotted name."""
    place: Place
    inputs: list[Tensor]
    outputs: list[Tensor | None] = field(default_factory=list)
    """None stands for a value that is not known."""
    flops: Tally = field(default_factory=Tally)
    activations: Tally = field(default_factory=Tally)
    """The bytes that it is the first to keep for the backward pass."""
    all_flops: Size | None = None
    """For a layer, with those of the steps inside, if every way through it costs the same."""
    steps: list[Step] = field(default_factory=list)
    sources: list[tuple[Step, Tensor]] = field(default_factory=list)
    """The operations that gave it what it uses of the model's input. For the model, those that gave its result."""


def tensors_in(value: Value, opens_objects: bool = True, depth: int = 0) -> Iterator[Tensor | None]:
    """In order, through sequences, mappings and objects. None stands for a part that may be or hold a tensor."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, Opaque):
        if value.tensor is not None or value.type in (None, "tensor", "sequence", "dict"):
            yield value.tensor
    elif depth < MAX_NESTING and (opens_objects or not isinstance(value, Instance)):
        inside = [tensor for item in _parts(value) for tensor in tensors_in(item, opens_objects, depth + 1)]
        yield from [None] if inside and isinstance(value, Choice | Many) else inside


def _parts(value: Value) -> tuple[Value, ...]:
    if isinstance(value, tuple):
        return value
    if isinstance(value, ListValue | Many):
        return value.items
    if isinstance(value, Choice):
        return value.if_true, value.if_false
    return tuple(value.cells.values()) if isinstance(value, DictValue | Instance) else ()
