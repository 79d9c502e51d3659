"""Statements. A statement after which nothing runs raises `PathEnds`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from shape_engine.evaluate import assignment, conditions, definitions, generators, handlers, imports, managers, patterns
from shape_engine.guesses import Guess
from shape_engine.machine.branches import Exits, fork
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, guards, loops
from shape_engine.places import Place
from shape_engine.sources.module import target_names
from shape_engine.symbolic import negate
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Value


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


def _if(frame: Frame, node: ast.If) -> None:
    test = conditions.test(frame, node.test)
    if (
        isinstance(last := node.body[-1], ast.Raise)
        and remembered(node, _only_raises)
        and not handlers.is_awaited(frame, last)
    ):
        guards.demand(frame, node.test, negate(test))
        return
    if guards.is_switched_off(frame, node, test) and frame.guess(Guess.CHECKS_HOLD):
        test = False
    if frame.previews and (outcome := frame.run.facts.decide(test)) is not None:
        handlers.preview(frame, node.orelse if outcome else node.body)
    frame.run.tests[test] = Place(frame.module, node.test)
    fork(frame.run, test, lambda: execute_block(frame, node.body), lambda: execute_block(frame, node.orelse))


def _only_raises(node: ast.If) -> bool:
    """Whether there is no other way out of a body that ends in a `raise`."""
    exits = (ast.Return, ast.Break, ast.Continue, ast.Yield, ast.YieldFrom)
    return not node.orelse and not any(isinstance(inner, exits) for inner in ast.walk(node))


def _for(frame: Frame, node: ast.For, rest: list[ast.stmt] | None = None) -> None:
    """`rest` is what a suspended generator has left of an iteration."""

    def iteration(item: Value) -> None:
        frame.assign(node.target, item)
        loops.continuable(frame, lambda: execute_block(frame, node.body))

    def loop() -> None:
        if rest is not None:
            loops.continuable(frame, lambda: execute_block(frame, rest))
        iterable = generators.iterable_of(frame, node, node.iter, is_resumed=rest is not None)
        frame.node = node.iter
        loops.loop_over(frame, iterable, tuple(target_names(node.target)), iteration)
        generators.forget(frame, node)

    loops.breakable(frame, loop, lambda: execute_block(frame, node.orelse))


def _while(frame: Frame, node: ast.While, rest: list[ast.stmt] | None = None) -> None:
    def turn() -> None:
        loops.continuable(frame, lambda: execute_block(frame, node.body))

    def loop() -> None:
        if rest is not None:
            loops.continuable(frame, lambda: execute_block(frame, rest))
        loops.loop_while(frame, lambda: conditions.test(frame, node.test), turn, isinstance(node.test, ast.Constant))

    loops.breakable(frame, loop, lambda: execute_block(frame, node.orelse))


def _resume(frame: Frame, node: generators.Resumed) -> None:
    _HANDLERS[type(node.statement)](frame, node.statement, node.rest)


def _assert(frame: Frame, node: ast.Assert) -> None:
    test = conditions.test(frame, node.test)

    def fail() -> None:
        message = () if node.msg is None else (frame.evaluate(node.msg),)
        exceptions.throw(frame, exceptions.make(frame, "AssertionError", *message))

    if frame.run.catchers and exceptions.is_caught(frame, exceptions.make(frame, "AssertionError")):
        fork(frame.run, test, lambda: None, fail)
    else:
        guards.demand(frame, node.test, test)


def _outer(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    frame.scope.outer_names |= frozenset(node.names)


_HANDLERS: dict[type[ast.stmt], Callable[..., None]] = {
    ast.Expr: _expression,
    ast.Assign: assignment.execute_assign,
    ast.AnnAssign: assignment.execute_annotated,
    ast.AugAssign: assignment.execute_augmented,
    ast.Delete: assignment.execute_delete,
    ast.Return: _return,
    ast.Break: lambda frame, _: _leave(frame.breaks),
    ast.Continue: lambda frame, _: _leave(frame.continues),
    ast.Raise: handlers.execute_raise,
    ast.Assert: _assert,
    generators.Resumed: _resume,
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Try: handlers.execute_try,
    ast.TryStar: handlers.execute_try,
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
