"""A summary as JSON, from which every other format is written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from shape_engine.results import Count, Layer, ModelCall, Remark
from shapelens.cli.analysis import place_of
from shapelens.source import Sources

Json: TypeAlias = dict[str, Any]


def remark_data(remark: Remark, sources: Sources) -> Json:
    return {"message": remark.message, **(place_of(remark.span, sources).as_json() if remark.span else {})}


def call_data(call: ModelCall, sources: Sources) -> Json:
    layers = [_layer(layer, sources) | {"depth": depth} for layer, depth in _inside(call.model, 1)]
    return _layer(call.model, sources) | {"layers": layers}


def _inside(layer: Layer, depth: int) -> Iterator[tuple[Layer, int]]:
    for inner in layer.layers:
        yield inner, depth
        yield from _inside(inner, depth + 1)


def _layer(layer: Layer, sources: Sources) -> Json:
    counts = {"parameters": layer.parameters, "trainable": layer.trainable, "flops": layer.flops}
    return {
        "name": layer.name,
        "class": layer.kind,
        "inputs": layer.inputs,
        "output": layer.outputs[0] if layer.outputs else None,
        "outputs": layer.outputs,
        **_counts(counts, sources),
    }


def _counts(counts: dict[str, Count], sources: Sources) -> Json:
    partial = {
        name: {"at_least": count.known, **remark_data(count.lost, sources)}
        for name, count in counts.items()
        if count.lost
    }
    exact = {name: None if count.lost else count.known for name, count in counts.items()}
    return {**exact, "partial": partial} if partial else exact
