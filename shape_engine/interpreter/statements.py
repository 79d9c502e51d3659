"""Statements. A statement after which nothing runs raises `PathEnds`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

from shape_engine.interpreter import (
    assignment,
    attributes,
    calls,
    comparisons,
    definitions,
    expressions,
    guards,
    loops,
    names,
    patterns,
    relevance,
)
from shape_engine.interpreter.branches import Exits, aside, fork
from shape_engine.interpreter.state import Frame, PathEnds
from shape_engine.places import Place
from shape_engine.sources.module import target_names
from shape_engine.symbolic import Flag, negate
from shape_engine.values import ABSENT, Instance, Value

_CATCHES_SHAPE_ERRORS = ("Exception", "BaseException", "RuntimeError", "ValueError", "IndexError", "AssertionError")


def execute(frame: Frame, statement: ast.stmt) -> None:
    frame.run.step()
    handler = _HANDLERS.get(type(statement))
    if handler is not None:
        frame.node = statement
        handler(frame, statement)


def execute_block(frame: Frame, body: list[ast.stmt]) -> None:
    for statement in body:
        execute(frame, statement)


def preview(frame: Frame, body: list[ast.stmt]) -> None:
    """Give hints to code that this run does not reach."""
    saved = frame.returns, frame.breaks, frame.continues
    with aside(frame.run, mute=True):
        frame.returns, frame.breaks, frame.continues = (Exits(frame.run) for _ in saved)
        seen = len(frame.run.log.sightings)
        try:
            execute_block(frame, body)
        finally:
            frame.returns, frame.breaks, frame.continues = saved
            for sighting in frame.run.log.sightings[seen:]:
                sighting.is_reached = False


def _expression(frame: Frame, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant) and not relevance.is_logging(node.value):
        frame.is_discarded = node.value
        expressions.evaluate(frame, node.value)


def _return(frame: Frame, node: ast.Return) -> None:
    value = None if node.value is None else expressions.evaluate(frame, node.value)
    if frame.watched and node.value is not None:
        value = assignment.checked_return(frame, node.value, value)
        frame.see(node.value, value, "return")
    _leave(frame.returns, value)


def _leave(exits: Exits | None, value: Value = None) -> None:
    if exits is not None:
        exits.leave(value)


def _raise(frame: Frame, node: ast.Raise) -> None:
    raise PathEnds


def _if(frame: Frame, node: ast.If) -> None:
    test = comparisons.test(frame, node.test)
    if isinstance(node.body[-1], ast.Raise) and not node.orelse:
        guards.demand(frame, node.test, negate(test))
        return
    if frame.watched and (outcome := frame.run.facts.decide(test)) is not None:
        preview(frame, node.orelse if outcome else node.body)
    frame.run.tests[test] = Place(frame.module, node.test)
    fork(frame.run, test, lambda: execute_block(frame, node.body), lambda: execute_block(frame, node.orelse))


def _for(frame: Frame, node: ast.For) -> None:
    def iteration(item: Value) -> None:
        assignment.assign(frame, node.target, item)
        loops.continuable(frame, lambda: execute_block(frame, node.body))

    def loop() -> None:
        iterable = expressions.evaluate(frame, node.iter)
        frame.node = node.iter
        loops.loop_over(frame, iterable, tuple(target_names(node.target)), iteration)
        execute_block(frame, node.orelse)

    loops.breakable(frame, loop)


def _while(frame: Frame, node: ast.While) -> None:
    def loop() -> None:
        loops.loop_while(frame, node.test, lambda: loops.continuable(frame, lambda: execute_block(frame, node.body)))
        execute_block(frame, node.orelse)

    loops.breakable(frame, loop)


def _try(frame: Frame, node: ast.Try) -> None:
    """The body is taken to succeed, unless it certainly raises."""
    run = frame.run
    if frame.watched:
        for handler in node.handlers:
            preview(frame, handler.body)
    is_expected = any(
        handler.type is None or any(name in ast.unparse(handler.type) for name in _CATCHES_SHAPE_ERRORS)
        for handler in node.handlers
        if not isinstance(handler.body[-1], ast.Raise)
    )

    def attempt() -> None:
        run.muted += is_expected
        try:
            execute_block(frame, node.body)
        finally:
            run.muted -= is_expected
        execute_block(frame, node.orelse)

    has_fallback = is_expected and any(_assigns(handler.body) for handler in node.handlers)
    if has_fallback or (node.handlers and isinstance(node.body[-1], ast.Raise)):
        fork(run, Flag(), attempt, lambda: execute_block(frame, node.handlers[0].body))
    else:
        attempt()
    execute_block(frame, node.finalbody)


def _assigns(body: list[ast.stmt]) -> bool:
    values = [s.value for s in body if isinstance(s, (ast.Assign, ast.Return))]
    return any(value is not None and not isinstance(value, ast.Constant) for value in values)


def _with(frame: Frame, node: ast.With) -> None:
    managers: list[Instance] = []
    expects_error = False
    for item in node.items:
        manager = expressions.evaluate(frame, item.context_expr)
        if isinstance(manager, Instance) and attributes.find(frame, manager, "__exit__") is not ABSENT:
            managers.append(manager)
            entered = calls.call_method(frame, manager, "__enter__")
        else:
            entered = frame.unknown("this context manager is not understood")
            spelled = frame.module.source.segment(item.context_expr).partition("(")[0].lower()
            expects_error |= "raises" in spelled or "suppress" in spelled
        if item.optional_vars is not None:
            assignment.assign(frame, item.optional_vars, entered)
    frame.run.muted += expects_error
    returns = frame.returns
    if managers and returns is not None:
        frame.returns = _Leaving(frame, returns, managers)
    try:
        execute_block(frame, node.body)
    finally:
        frame.returns = returns
        frame.run.muted -= expects_error
    exit_all(frame, managers)


def exit_all(frame: Frame, managers: Sequence[Instance]) -> None:
    for manager in reversed(managers):
        calls.call_method(frame, manager, "__exit__", None, None, None)


class _Leaving(Exits):
    """A `return` inside a `with` leaves its context managers first."""

    def __init__(self, frame: Frame, outer: Exits, managers: list[Instance]) -> None:
        self._frame, self._outer, self._managers = frame, outer, managers

    def leave(self, value: Value = None) -> None:
        exit_all(self._frame, self._managers)
        self._outer.leave(value)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> None:
    if frame.scope.parent is None:
        return  # Left until the name is read.
    for alias in node.names:
        value = names.imported(frame, frame.module, node, alias)
        names.write(frame, alias.asname or alias.name.partition(".")[0], value)


def _outer(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    frame.scope.outer_names |= frozenset(node.names)


_HANDLERS: dict[type[ast.stmt], Callable[[Frame, Any], None]] = {
    ast.Expr: _expression,
    ast.Assign: lambda frame, node: assignment.execute_assign(frame, node),
    ast.AnnAssign: lambda frame, node: assignment.execute_annotated(frame, node),
    ast.AugAssign: lambda frame, node: assignment.execute_augmented(frame, node),
    ast.Delete: lambda frame, node: assignment.execute_delete(frame, node),
    ast.Return: _return,
    ast.Break: lambda frame, _: _leave(frame.breaks),
    ast.Continue: lambda frame, _: _leave(frame.continues),
    ast.Raise: _raise,
    ast.Assert: lambda frame, node: guards.demand(frame, node.test, comparisons.test(frame, node.test)),
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Match: lambda frame, node: patterns.execute_match(frame, node),
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Global: _outer,
    ast.Nonlocal: _outer,
    ast.FunctionDef: lambda frame, node: definitions.define(frame, node),
    ast.AsyncFunctionDef: lambda frame, node: definitions.define(frame, node),
    ast.ClassDef: lambda frame, node: definitions.define(frame, node),
}
