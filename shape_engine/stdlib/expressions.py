"""`eval`, `exec` and `ast.literal_eval`, by which a program reads its options. The text is followed, never run."""

from __future__ import annotations

import ast
import warnings

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import hosting
from shape_engine.objects.natives import builtin
from shape_engine.sources.module import Module
from shape_engine.syntax import parse
from shape_engine.values import ABSENT, Value

MAX_TEXT = 200
MAX_STATEMENTS_TEXT = 20_000
_BINDING = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def _parsed(frame: Frame, text: Value) -> ast.expr | None:
    if not isinstance(text, str) or len(text) > MAX_TEXT or not frame.run.policy.knows_history:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        return None
    parts = [ast.copy_location(part, frame.node) for part in ast.walk(node)]
    return None if any(isinstance(part, _BINDING) for part in parts) else node


@builtin("eval")
def _eval(frame: Frame, text: Value, *scopes: Value) -> Value:
    node = _parsed(frame, text)
    if node is None or scopes or frame.depth >= budgets.CALL_DEPTH:
        return frame.unknown("the text that `eval` gets is not known")
    return Frame(frame.run, frame.scope, node, frame).evaluate(node)


@builtin("exec")
def _exec(frame: Frame, text: Value, *scopes: Value) -> Value:
    """Only at a top level, whose variables it can set."""
    is_followed = frame.run.policy.knows_history and frame.scope.parent is None and frame.depth < budgets.REPEATS
    if not is_followed or scopes or not isinstance(text, str) or len(text) > MAX_STATEMENTS_TEXT:
        return frame.unknown("the text that `exec` gets is not followed")
    module = Module(frame.module.path, parse(text))
    module.is_written = True
    inner = Frame(frame.run, frame.scope, frame.node, frame)
    inner.module = module
    inner.execute(module.source.tree.body)
    return None


@builtin("ast.literal_eval")
def _literal_eval(frame: Frame, text: Value) -> Value:
    node = _parsed(frame, text)
    found = ABSENT if node is None else hosting.compute(frame, lambda: ast.literal_eval(node), (), {})
    return frame.unknown("this literal is not known") if found is ABSENT else found
