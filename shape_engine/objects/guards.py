"""Assertions, and `if ...: raise`. What they test holds from then on."""

from __future__ import annotations

import ast
import re

from shape_engine.machine.findings import Message
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Traced, Truth
from shape_engine.syntax.nodes import remembered

_ABOUT_SHAPES = re.compile(r"\.(shape|ndim|size\(|dim\()| % ")
_PLAIN = (
    ast.Compare,
    ast.cmpop,
    ast.Name,
    ast.Attribute,
    ast.Subscript,
    ast.Constant,
    ast.Load,
    ast.BinOp,
    ast.operator,
)
"""What can be evaluated again to no effect."""


def demand(frame: Frame, source: ast.expr, test: Truth) -> None:
    run = frame.run
    outcome = run.facts.decide(test)
    if outcome is None:
        run.observer.requirement(test)
        run.facts.assume(test)
    elif not outcome:
        text = " ".join(frame.module.source.segment(source).split())
        clash = _compared_axis(frame, source)
        is_about_shapes = clash is not None or _ABOUT_SHAPES.search(text) is not None
        if is_about_shapes and not run.path:
            frame.node = source
            sizes = "" if clash is None else ": {actual} against {expected}"
            frame.report(Message("size-mismatch", f"this call never gets past the check `{{}}`{sizes}", (text,), clash))
        # The code after a check that always fails still gets its hints, unless it is one branch of several.
        if run.path or not (frame.previews or is_about_shapes):
            raise PathEnds
        frame.go_on_unchecked()


def _compared_axis(frame: Frame, source: ast.expr) -> tuple[int, int] | None:
    """The two numbers of a check such as `H == self.size[0]` in a program, if one of them is the size of an axis."""
    if isinstance(source, ast.BoolOp):
        clashes = (_compared_axis(frame, part) for part in source.values)
        return next((clash for clash in clashes if clash is not None and clash[0] != clash[1]), None)
    if not (frame.run.policy.knows_history and isinstance(source, ast.Compare) and len(source.ops) == 1):
        return None
    if not all(isinstance(node, _PLAIN) for node in ast.walk(source)):
        return None
    a, b = frame.evaluate(source.left), frame.evaluate(source.comparators[0])
    is_axis = any(isinstance(size, Traced) and size.place is not None for size in (a, b))
    return (a, b) if is_axis and isinstance(a, int) and isinstance(b, int) else None


def is_switched_off(frame: Frame, node: ast.If, test: Truth) -> bool:
    """Whether this is an early return, on a test that no argument decides, from a function that only checks."""
    function = frame.function
    if isinstance(test, bool) or function is None or node.orelse or not isinstance(node.body[0], ast.Return):
        return False
    is_switch = remembered(node.test, mentioned_names).isdisjoint(frame.scope.cells)
    return is_switch and remembered(function.node, _only_checks)


def _only_checks(function: ast.AST) -> bool:
    nodes = list(ast.walk(function))
    results = (node.value for node in nodes if isinstance(node, ast.Return))
    targets = (node for node in nodes if isinstance(node, (ast.Attribute, ast.Subscript)))
    return (
        any(isinstance(node, (ast.Raise, ast.Assert)) for node in nodes)
        and all(result is None or isinstance(result, ast.Constant) for result in results)
        and all(isinstance(target.ctx, ast.Load) for target in targets)
    )
