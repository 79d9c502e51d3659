"""Variables."""

from __future__ import annotations

import builtins

from shape_engine.evaluate import modules
from shape_engine.machine.state import Frame
from shape_engine.values import ABSENT, Choice, External, Scope, Value, settle


def read(frame: Frame, name: str) -> Value:
    scope: Scope | None = frame.scope
    while scope is not None:
        value = scope.cells.get(name, ABSENT)
        if value is not ABSENT:
            if scope.parent is None and name in scope.module.rebound_globals:
                value = modules.global_of(frame, scope.module, name)
            return settle(value, frame.run.facts) if type(value) is Choice else value
        scope = scope.parent
    value = modules.global_of(frame, frame.module, name)
    if value is not ABSENT:
        return value
    if name == "Ellipsis":
        return ...
    if hasattr(builtins, name) or name == "reveal_type":
        return External(f"builtins.{name}")
    return frame.unknown(f"`{name}` is not defined")


def write(frame: Frame, name: str, value: Value) -> None:
    scope = frame.scope
    if name in scope.outer_names:
        scope = scope.parent or scope
        while scope.parent is not None and name not in scope.cells:
            scope = scope.parent
        # The top level's own assignments come first, and another branch keeps what they bound.
        if scope.parent is None and (before := modules.global_of(frame, frame.module, name)) is not ABSENT:
            scope.cells.setdefault(name, before)
    frame.run.journal.write(scope, name, value)
