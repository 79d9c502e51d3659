"""`raise` and `try`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from typing import NoReturn

from shape_engine.evaluate import names
from shape_engine.machine import budgets
from shape_engine.machine.branches import Exits, aside, each_case, fork
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import exceptions, types
from shape_engine.symbolic import Truth, any_of
from shape_engine.values import ClassValue, External, Instance, Opaque, Value

_ACCIDENTS = ("KeyboardInterrupt", "MemoryError")
"""A program is followed as it runs when none of these befalls it."""
_CATCHES_SHAPE_ERRORS = ("Exception", "BaseException", "RuntimeError", "ValueError", "IndexError", "AssertionError")
_ANYTHING = (External("builtins.Exception"), External("builtins.BaseException"))


def preview(frame: Frame, body: list[ast.stmt]) -> None:
    """Give hints to code that this run does not reach."""
    saved = frame.returns, frame.breaks, frame.continues, frame.yields, frame.has_raised
    with aside(frame.run, mute=True):
        frame.returns, frame.breaks, frame.continues = (Exits(frame.run) for _ in range(3))
        frame.yields = frame.yields and (lambda node, value: None)
        frame.run.previewing += 1
        try:
            frame.execute(body)
        finally:
            frame.returns, frame.breaks, frame.continues, frame.yields, frame.has_raised = saved
            frame.run.previewing -= 1


def is_awaited(frame: Frame, node: ast.Raise) -> bool:
    """Whether a handler may stop what the statement raises."""
    if not frame.run.catchers:
        return False
    named = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    cls = names.read(frame, named.id) if isinstance(named, ast.Name) else None
    return exceptions.is_caught(frame, Instance(cls) if isinstance(cls, (ClassValue, External)) else _lost(frame))


def _lost(frame: Frame) -> Opaque:
    return frame.unknown("this exception is not known")


def execute_raise(frame: Frame, node: ast.Raise) -> NoReturn:
    if not is_awaited(frame, node):
        raise PathEnds

    def made(value: Value) -> Value:
        return frame.call(value, (), {}) if isinstance(value, (ClassValue, External)) else value

    exception = (frame.run.handling or _lost(frame)) if node.exc is None else made(frame.evaluate(node.exc))
    if node.cause is not None and isinstance(exception, Instance):
        frame.run.journal.write(exception, "__cause__", made(frame.evaluate(node.cause)))
    exceptions.throw(frame, exception)


def matches(frame: Frame, exception: Value, wanted: Value) -> Truth:
    if isinstance(wanted, tuple):
        return any_of([matches(frame, exception, option) for option in wanted])
    return (isinstance(exception, Opaque) and wanted in _ANYTHING) or types.is_instance(frame, exception, wanted)


def execute_try(frame: Frame, node: ast.Try) -> None:
    if node.finalbody:
        with_cleanup(frame, lambda: _attempt(frame, node), lambda _: frame.execute(node.finalbody))
    else:
        _attempt(frame, node)


def _attempt(frame: Frame, node: ast.Try) -> None:
    run, scope = frame.run, frame.scope
    if not node.handlers:
        frame.execute(node.body)
        return
    if frame.previews:
        for handler in node.handlers:
            preview(frame, handler.body)
    absorbing = [handler for handler in node.handlers if not isinstance(handler.body[-1], ast.Raise)]
    if run.policy.knows_history:
        absorbing = [h for h in absorbing if h.type is None or not ast.unparse(h.type).endswith(_ACCIDENTS)]
    is_expected = any(
        handler.type is None or any(name in ast.unparse(handler.type) for name in _CATCHES_SHAPE_ERRORS)
        for handler in absorbing
    )

    @cache
    def wanted(handler: ast.ExceptHandler) -> Value:
        if run.policy.knows_history and handler.type and ast.unparse(handler.type).endswith("OutOfMemoryError"):
            return ()
        with run.catching():
            return (
                _ANYTHING[1] if handler.type is None else Frame(run, scope, handler.type, frame).evaluate(handler.type)
            )

    def body() -> None:
        run.muted += is_expected
        try:
            frame.execute(node.body)
        finally:
            run.muted -= is_expected

    def enter(handler: ast.ExceptHandler, exception: Value) -> None:
        if handler.name:
            names.write(frame, handler.name, exception)
        outer, run.handling = run.handling, exception
        try:
            frame.execute(handler.body)
        finally:
            run.handling = outer

    def handle(exception: Value, index: int = 0) -> None:
        if index == len(node.handlers):
            exceptions.throw(frame, exception)
        handler = node.handlers[index]
        test = matches(frame, exception, wanted(handler))
        fork(run, test, lambda: enter(handler, exception), lambda: handle(exception, index + 1))

    exceptions.guarded(
        frame,
        body,
        lambda exception: any_of([matches(frame, exception, wanted(handler)) for handler in node.handlers]),
        lambda raised: each_case(run, raised, handle),
        lambda: frame.execute(node.orelse),
        doubts=budgets.DOUBTS if absorbing else 0,
        has_fallback=is_expected and any(_assigns(handler.body) for handler in node.handlers),
    )


def _assigns(body: list[ast.stmt]) -> bool:
    values = [s.value for s in body if isinstance(s, (ast.Assign, ast.Return))]
    return any(value is not None and not isinstance(value, ast.Constant) for value in values)


def with_cleanup(
    frame: Frame,
    body: Callable[[], object],
    cleanup: Callable[[Value], Truth | None],
    takes: Callable[[Value], Truth] = lambda exception: False,
    doubts: int = 0,
) -> None:
    """Run `cleanup` however `body` is left. It gets the exception or None, and says whether that stops here."""
    run = frame.run
    outer, catchers = (frame.returns, frame.breaks, frame.continues), run.catchers

    def clean(exception: Value) -> Truth:
        inner = frame.returns, frame.breaks, frame.continues
        frame.returns, frame.breaks, frame.continues = outer
        try:
            with run.catching(catchers):
                return cleanup(exception) or False
        finally:
            frame.returns, frame.breaks, frame.continues = inner

    def handle(exception: Value) -> None:
        fork(run, clean(exception), lambda: None, lambda: exceptions.throw(frame, exception))

    frame.returns, frame.breaks, frame.continues = (exits and _Detour(exits, clean) for exits in outer)
    try:
        exceptions.guarded(
            frame, body, takes, lambda raised: each_case(run, raised, handle), lambda: clean(None), doubts
        )
    finally:
        frame.returns, frame.breaks, frame.continues = outer


class _Detour(Exits):
    """A `return`, `break` or `continue` that has to clean up on its way."""

    def __init__(self, outer: Exits, clean: Callable[[Value], object]) -> None:
        self._outer, self._clean = outer, clean

    def leave(self, value: Value = None) -> NoReturn:
        self._clean(None)
        self._outer.leave(value)
