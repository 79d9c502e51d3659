"""Tests and comparisons."""

from __future__ import annotations

import ast

from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import comparisons
from shape_engine.symbolic import Flag, TooComplex, Truth, all_of, negate
from shape_engine.values import Tensor, Value


def test(frame: Frame, node: ast.expr, start: int = 0) -> Truth:
    """The truth of an expression whose value is not needed."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return negate(test(frame, node.operand))
    if not isinstance(node, ast.BoolOp):
        is_comparison = isinstance(node, ast.Compare)
        value = evaluate_compare(frame, node, True) if isinstance(node, ast.Compare) else frame.evaluate(node)
        if is_comparison and frame.watched:
            frame.see(node, value)
        if isinstance(value, Tensor) and any(isinstance(dim, int) and dim > 1 for dim in value.shape):
            frame.node = node
            frame.fail("invalid-argument", "a tensor of the shape {} is neither true nor false", value)
        return comparisons.truth(frame, value)
    first, is_and = test(frame, node.values[start]), isinstance(node.op, ast.And)
    if start == len(node.values) - 1:
        return first
    branches = (lambda: test(frame, node, start + 1), lambda: not is_and)
    return comparisons.truth(frame, fork(frame.run, first, *(branches if is_and else branches[::-1])))


def evaluate_compare(frame: Frame, node: ast.Compare, is_tested: bool = False) -> Value:
    left = frame.evaluate(node.left)
    results: list[Truth] = []
    for op, comparator in zip(node.ops, node.comparators, strict=True):
        right = frame.evaluate(comparator)
        frame.node = node
        try:
            result = comparisons.compare(frame, type(op), left, right, is_tested or len(node.ops) > 1)
        except TooComplex:
            result = Flag()
        if len(node.ops) == 1 or result is False:
            return result
        results.append(comparisons.truth(frame, result))
        left = right
    return all_of(results)
