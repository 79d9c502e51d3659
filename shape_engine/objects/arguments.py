"""The defaults of a function's parameters."""

from __future__ import annotations

from collections.abc import Collection

from shape_engine.machine.state import Frame
from shape_engine.sources.queries import default_nodes
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Bound, ClassValue, External, Function, Opaque, Value


def defaults(frame: Frame, function: Function, wanted: Collection[str] | None = None) -> dict[str, Value]:
    if function.defaults is not None:
        return function.defaults
    inner = Frame(frame.run, function.scope, function.node, frame)
    nodes = remembered(function.node, default_nodes)
    return {name: inner.evaluate(node) for name, node in nodes.items() if wanted is None or name in wanted}


def from_unknown_keywords(frame: Frame, keywords: Opaque, name: str, default: Value) -> Value:
    if isinstance(default, (Function, ClassValue, Bound, External)):
        return default
    found = keywords.keyword(name, default)
    if isinstance(found, Opaque) and frame.run.policy.knows_history:
        found.key = name
    return found
