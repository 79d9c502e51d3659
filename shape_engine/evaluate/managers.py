"""Context managers."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NoReturn

from shape_engine.machine.branches import Exits
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes
from shape_engine.values import ABSENT, Instance, Value


def execute_with(frame: Frame, node: ast.With) -> None:
    managers: list[Instance] = []
    expects_error = False
    for item in node.items:
        manager = frame.evaluate(item.context_expr)
        if isinstance(manager, Instance) and attributes.find(frame, manager, "__exit__") is not ABSENT:
            managers.append(manager)
            entered = frame.call_method(manager, "__enter__")
        else:
            entered = frame.unknown("this context manager is not understood")
            spelled = frame.module.source.segment(item.context_expr).partition("(")[0].lower()
            expects_error |= "raises" in spelled or "suppress" in spelled
        if item.optional_vars is not None:
            frame.assign(item.optional_vars, entered)
    frame.run.muted += expects_error
    returns = frame.returns
    if managers and returns is not None:
        frame.returns = _Leaving(frame, returns, managers)
    try:
        frame.execute(node.body)
    finally:
        frame.returns = returns
        frame.run.muted -= expects_error
    exit_all(frame, managers)


def exit_all(frame: Frame, managers: Sequence[Instance]) -> None:
    for manager in reversed(managers):
        frame.call_method(manager, "__exit__", None, None, None)


class _Leaving(Exits):
    """A `return` inside a `with` leaves its context managers first."""

    def __init__(self, frame: Frame, outer: Exits, managers: list[Instance]) -> None:
        self._frame, self._outer, self._managers = frame, outer, managers

    def leave(self, value: Value = None) -> NoReturn:
        exit_all(self._frame, self._managers)
        self._outer.leave(value)
