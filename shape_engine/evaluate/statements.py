"""Statements. A statement after which nothing runs raises `PathEnds`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from shape_engine.evaluate import assignment, conditions, definitions, imports, managers, patterns
from shape_engine.guesses import Guess
from shape_engine.machine.branches import Exits, aside, fork
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import guards, loops
from shape_engine.places import Place
from shape_engine.sources.module import target_names
from shape_engine.symbolic import Flag, negate
from shape_engine.values import Value

_CATCHES_SHAPE_ERRORS = ("Exception", "BaseException", "RuntimeError", "ValueError", "IndexError", "AssertionError")


def execute(frame: Frame, statement: ast.stmt) -> None:
    frame.run.step()
    frame.run.facts.ledger.current = 0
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
        frame.run.previewing += 1
        try:
            execute_block(frame, body)
        finally:
            frame.returns, frame.breaks, frame.continues = saved
            frame.run.previewing -= 1


def _expression(frame: Frame, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):
        frame.evaluate(node.value)


def _return(frame: Frame, node: ast.Return) -> None:
    value = None if node.value is None else frame.evaluate(node.value)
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
    test = conditions.test(frame, node.test)
    if isinstance(node.body[-1], ast.Raise) and not node.orelse:
        guards.demand(frame, node.test, negate(test))
        return
    if guards.is_switched_off(frame, node, test) and frame.guess(Guess.CHECKS_HOLD):
        test = False
    if frame.watched and (outcome := frame.run.facts.decide(test)) is not None:
        preview(frame, node.orelse if outcome else node.body)
    frame.run.tests[test] = Place(frame.module, node.test)
    fork(frame.run, test, lambda: execute_block(frame, node.body), lambda: execute_block(frame, node.orelse))


def _for(frame: Frame, node: ast.For) -> None:
    def iteration(item: Value) -> None:
        frame.assign(node.target, item)
        loops.continuable(frame, lambda: execute_block(frame, node.body))

    def loop() -> None:
        iterable = frame.evaluate(node.iter)
        frame.node = node.iter
        loops.loop_over(frame, iterable, tuple(target_names(node.target)), iteration)
        execute_block(frame, node.orelse)

    loops.breakable(frame, loop)


def _while(frame: Frame, node: ast.While) -> None:
    def turn() -> None:
        loops.continuable(frame, lambda: execute_block(frame, node.body))

    def loop() -> None:
        loops.loop_while(frame, lambda: conditions.test(frame, node.test), turn, isinstance(node.test, ast.Constant))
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


def _outer(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    frame.scope.outer_names |= frozenset(node.names)


_HANDLERS: dict[type[ast.stmt], Callable[[Frame, Any], None]] = {
    ast.Expr: _expression,
    ast.Assign: assignment.execute_assign,
    ast.AnnAssign: assignment.execute_annotated,
    ast.AugAssign: assignment.execute_augmented,
    ast.Delete: assignment.execute_delete,
    ast.Return: _return,
    ast.Break: lambda frame, _: _leave(frame.breaks),
    ast.Continue: lambda frame, _: _leave(frame.continues),
    ast.Raise: _raise,
    ast.Assert: lambda frame, node: guards.demand(frame, node.test, conditions.test(frame, node.test)),
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Try: _try,
    ast.TryStar: _try,
    ast.With: managers.execute_with,
    ast.AsyncWith: managers.execute_with,
    ast.Match: patterns.execute_match,
    ast.Import: imports.execute_import,
    ast.ImportFrom: imports.execute_import,
    ast.Global: _outer,
    ast.Nonlocal: _outer,
    ast.FunctionDef: definitions.define,
    ast.AsyncFunctionDef: definitions.define,
    ast.ClassDef: definitions.define,
}
