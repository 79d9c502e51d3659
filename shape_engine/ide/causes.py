"""Where a tensor got the shape that a later line cannot take."""

from __future__ import annotations

import ast

from shape_engine.ide.labels import tensor_of
from shape_engine.infer.log import Log, Sighting
from shape_engine.symbolic import Facts
from shape_engine.values import Value


def shaped_at(log: Log, facts: Facts, operand: Value) -> Sighting | None:
    """The assignment that made the operand's shape. One that only passed it on is skipped."""
    tensor, sightings = tensor_of(operand), log.sightings
    if tensor is None:
        return None
    shape, found = facts.shape(tensor.shape), None
    for index in reversed(range(len(sightings))):
        sighting = sightings[index]
        seen = tensor_of(sighting.value) if sighting.kind == "binding" else None
        # A rule gets a copy of a tensor whose sizes have since been resolved.
        if seen is None or not (sighting.value is operand or (found is None and seen.shape == tensor.shape)):
            continue
        found = sighting
        read = (s.value for s in _expressions_before(sightings, index) if isinstance(s.node, ast.Name))
        operand = next((v for v in read if (x := tensor_of(v)) and facts.shape(x.shape) == shape), None)
        if operand is None:
            break
    return found


def _expressions_before(sightings: list[Sighting], index: int) -> list[Sighting]:
    """Those of the assignment whose target was seen at `index`."""
    start, line = index, sightings[index].node.lineno
    while start > 0 and sightings[start - 1].node.lineno >= line:
        start -= 1
    return [sighting for sighting in sightings[start:index] if sighting.kind == "expression"]
