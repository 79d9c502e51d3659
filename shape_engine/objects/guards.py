"""Assertions, and `if ...: raise`. What they test holds from then on."""

from __future__ import annotations

import ast
import re

from shape_engine.machine.state import Frame, PathEnds
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Truth
from shape_engine.syntax.nodes import remembered

_ABOUT_SHAPES = re.compile(r"\.(shape|ndim|size\(|dim\()| % ")


def demand(frame: Frame, source: ast.expr, test: Truth) -> None:
    run = frame.run
    outcome = run.facts.decide(test)
    if outcome is None:
        run.observer.requirement(test)
        run.facts.assume(test)
    elif not outcome:
        text = " ".join(frame.module.source.segment(source).split())
        is_about_shapes = _ABOUT_SHAPES.search(text) is not None
        if is_about_shapes and not run.path:
            frame.node = source
            frame.fail("size-mismatch", "this call never gets past the check `{}`", text)
        # The code after a check that always fails still gets its hints, unless it is one branch of several.
        if run.path or not (frame.previews or is_about_shapes):
            raise PathEnds
        frame.go_on_unchecked()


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
