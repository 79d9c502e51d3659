"""A summary as JSON, from which every other format is written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias

from shape_engine.results import Count, Layer, ModelCall, Remark, Span

Json: TypeAlias = dict[str, Any]


class Encoder:
    def __init__(self, place: Callable[[Span], Json]) -> None:
        self._place = cache(place)

    def remark(self, remark: Remark) -> Json:
        return {"message": remark.message, **({"place": self._place(remark.span)} if remark.span else {})}

    def call(self, call: ModelCall) -> Json:
        model = call.model
        memory = {"weights": call.weights, "gradients": call.gradients, "optimizer": call.optimizer}
        memory["memory"] = _sum([*memory.values(), model.activations])
        return self._layer(model, memory) | {
            "method": call.method,
            "place": self._place(call.span),
            "layers": [self._layer(layer, {}) | {"parent": parent.id} for layer, parent in _inside(model)],
            "operations": [
                {"id": each.id, "name": each.name, "parent": each.layer, "place": self._place(each.span)}
                for each in call.operations
            ],
            "edges": [{"from": edge.source, "to": edge.target, "shape": list(edge.shape)} for edge in call.edges],
        }

    def _layer(self, layer: Layer, more: dict[str, Count]) -> Json:
        outputs = [None if shape is None else list(shape) for shape in layer.outputs]
        counts = {name: getattr(layer, name) for name in ("parameters", "trainable", "flops", "activations")} | more
        partial = {name: {"at_least": c.known, **self.remark(c.lost)} for name, c in counts.items() if c.lost}
        return {
            "id": layer.id,
            "name": layer.name,
            "class": layer.kind,
            "place": self._place(layer.span),
            "inputs": list(map(list, layer.inputs)),
            "output": outputs[0] if outputs else None,
            "outputs": outputs,
            **{name: None if count.lost else count.known for name, count in counts.items()},
            "partial": partial,
        }


def _inside(layer: Layer) -> Iterator[tuple[Layer, Layer]]:
    for inner in layer.layers:
        yield inner, layer
        yield from _inside(inner)


def _sum(counts: Sequence[Count]) -> Count:
    number = sum(count.known for count in counts if isinstance(count.known, int))
    formulas = [count.known for count in counts if isinstance(count.known, str)]
    known = " + ".join([*formulas, *[str(number)] * bool(number)]) if formulas else number
    return Count(known, next((count.lost for count in counts if count.lost), None))
