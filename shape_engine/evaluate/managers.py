"""Context managers."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from shape_engine.evaluate import generators, handlers
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes, comparisons, types
from shape_engine.sources.module import statements
from shape_engine.symbolic import Flag, Truth
from shape_engine.values import ABSENT, Function, Instance, Value


def execute_with(frame: Frame, node: ast.With, rest: list[ast.stmt] | None = None, index: int = 0) -> None:
    """`rest` is what a suspended generator has left of the body."""
    if index == len(node.items):
        frame.execute(node.body if rest is None else rest)
        return
    run, item = frame.run, node.items[index]
    manager = frame.evaluate(item.context_expr) if rest is None else generators.kept(frame, item)
    is_known = isinstance(manager, Instance) and attributes.find(frame, manager, "__exit__") is not ABSENT
    if rest is None:
        lost = "this context manager is not understood"
        entered = frame.call_method(manager, "__enter__") if is_known else frame.unknown(lost)
        generators.keep(frame, item, manager)
        if item.optional_vars is not None:
            frame.assign(item.optional_vars, entered)
    spelled = frame.module.source.segment(item.context_expr).partition("(")[0].lower()
    expects_error = "raises" in spelled or "suppress" in spelled

    def body() -> None:
        run.muted += expects_error
        try:
            execute_with(frame, node, rest, index + 1)
        finally:
            run.muted -= expects_error

    def leave(exception: Value) -> Truth:
        generators.forget(frame, item)
        if not is_known:
            return expects_error
        kind = None if exception is None else types.type_of(frame, exception)
        result = frame.call_method(manager, "__exit__", kind, exception, None)
        return exception is not None and takes(exception) is not False and comparisons.truth(frame, result)

    def takes(exception: Value) -> Truth:
        return _may_stop(frame, manager, exception) if isinstance(manager, Instance) and is_known else expects_error

    handlers.with_cleanup(frame, body, leave, takes, budgets.DOUBTS if expects_error else 0)


def _may_stop(frame: Frame, manager: Instance, exception: Value) -> Truth:
    if "suppressed" in manager.cells:
        return handlers.matches(frame, exception, manager.cells["suppressed"])
    method = manager.cells.get("generating") or classes.lookup(frame, manager.cls, "__exit__")
    if not isinstance(method, Function) or isinstance(method.node, ast.Lambda):
        return False
    for statement in statements(method.node.body):
        result = statement.value if isinstance(statement, ast.Return) else None
        is_falsy = result is None or (isinstance(result, ast.Constant) and not result.value)
        if getattr(statement, "handlers", None) if "generating" in manager.cells else not is_falsy:
            return Flag()
    return False


def exit_all(frame: Frame, managers: Sequence[Instance]) -> None:
    for manager in reversed(managers):
        frame.call_method(manager, "__exit__", None, None, None)
