"""Where the layers of a container are written."""

from __future__ import annotations

import ast

from shape_engine.places import Node, Place
from shape_engine.values import Instance, Value


class Listing:
    """The layers that are built right in the call that builds a container. One with a name may be called elsewhere."""

    def __init__(self, container: Instance) -> None:
        self._call = container.place
        self._calls = {id(value): node for node, value in container.arguments if isinstance(node, ast.Call)}

    def place_of(self, layer: Value) -> Place | None:
        call = self._call
        if call is None or not isinstance(layer, Instance):
            return None
        place = Place(call.module, self._calls[id(layer)]) if id(layer) in self._calls else layer.place
        return place if place and place.module is call.module and is_inside(place.node, call.node) else None


def is_inside(inner: Node, outer: Node) -> bool:
    start = inner.lineno, inner.col_offset
    return (outer.lineno, outer.col_offset) < start < (outer.end_lineno or 0, outer.end_col_offset or 0)
