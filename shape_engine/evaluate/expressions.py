"""Expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from shape_engine.evaluate import calls, conditions, displays, generators, names
from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.branches import fork
from shape_engine.machine.joins import name_size
from shape_engine.machine.state import Frame
from shape_engine.objects import (
    arguments,
    attributes,
    comparisons,
    exceptions,
    operators,
    strings,
    subscripts,
)
from shape_engine.places import Place
from shape_engine.symbolic import Role, TooComplex
from shape_engine.syntax import BROKEN
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Choice, Function, Opaque, Tensor, Value


def evaluate(frame: Frame, node: ast.expr) -> Value:
    try:
        # The most common kinds go first, and without the table.
        if type(node) is ast.Name:
            frame.node = node
            value = names.read(frame, node.id)
        elif type(node) is ast.Call:
            value = calls.evaluate_call(frame, node)
        else:
            value = _HANDLERS.get(type(node), _unsupported)(frame, node)
    except TooComplex:
        value = frame.unknown("this size is too complex")
    if frame.run.catchers and type(value) is Opaque and type(node) in _MAY_RAISE and value.role is not Role.PARAMETER:
        exceptions.may_raise(frame)
    if frame.watched and type(node) not in _UNSEEN:
        frame.see(node, value)
    return value


def _unsupported(frame: Frame, node: ast.expr) -> Value:
    frame.node = node
    return frame.unknown("this kind of expression is not understood")


def _constant(frame: Frame, node: ast.Constant) -> Value:
    value: object = node.value
    return frame.unknown("this statement has a syntax error") if value is BROKEN else value


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    callee = frame.callee
    owner = evaluate(frame, node.value)
    frame.node, frame.callee = node, callee
    return attributes.get(frame, owner, attributes.private_name(frame, node.attr) if node.attr[0] == "_" else node.attr)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    owner, index = evaluate(frame, node.value), evaluate(frame, node.slice)
    frame.node = node
    item = subscripts.get(frame, owner, index)
    if frame.run.constructing and type(index) is int and isinstance(node.value, ast.Name):
        name_size(item, f"{node.value.id}[{index}]")
    return item


def _slice(frame: Frame, node: ast.Slice) -> Value:
    lower, upper, step = [
        None if part is None else evaluate(frame, part) for part in (node.lower, node.upper, node.step)
    ]
    if (
        isinstance(lower, Tensor)
        and isinstance(upper, Tensor)
        and (width := remembered(node, _window))
        and frame.guess(Guess.USUAL_SIZES)
    ):
        total: Value = 0
        for part in width:
            total = operators.binary(frame, ast.Add, total, evaluate(frame, part))
        return slice(0, total, step)
    return slice(lower, upper, step)


def _window(node: ast.Slice) -> list[ast.expr]:
    """For `i + 1 : i + n + 1`, the terms by which the end exceeds the start."""

    def terms(part: ast.expr | None) -> list[ast.expr]:
        is_sum = isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add)
        return (
            terms(part.left) + terms(part.right) if isinstance(part, ast.BinOp) and is_sum else [part] if part else []
        )

    rest = terms(node.upper)
    for shared in map(ast.dump, terms(node.lower)):
        found = next((part for part in rest if ast.dump(part) == shared), None)
        if found is None:
            return []
        rest.remove(found)
    return rest


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    left, right = evaluate(frame, node.left), evaluate(frame, node.right)
    frame.node = node
    return operators.binary(frame, type(node.op), left, right)


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    operand = evaluate(frame, node.operand)
    frame.node = node
    return operators.unary(frame, type(node.op), operand)


def _boolean(frame: Frame, node: ast.BoolOp, start: int = 0) -> Value:
    first = evaluate(frame, node.values[start])
    if start == len(node.values) - 1:
        return first
    test, is_and = comparisons.truth(frame, first), isinstance(node.op, ast.And)
    branches = (lambda: _boolean(frame, node, start + 1), lambda: first)
    result = fork(frame.run, test, *(branches if is_and else branches[::-1]))
    if not is_and and isinstance(first, Opaque) and first.role is Role.PARAMETER and first.name:
        name_size(result, first.name)
    return result


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    test = conditions.test(frame, node.test)
    frame.run.tests[test] = Place(frame.module, node.test)
    return fork(frame.run, test, lambda: evaluate(frame, node.body), lambda: evaluate(frame, node.orelse))


def _lambda(frame: Frame, node: ast.Lambda) -> Value:
    function = Function(node, frame.scope)
    function.defaults = arguments.defaults(frame, function)
    return function


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    scope = frame.scope
    while frame.scope.is_inline and frame.scope.parent is not None:
        frame.scope = frame.scope.parent
    try:
        frame.assign(node.target, value)
    finally:
        frame.scope = scope
    return value


def _joined_string(frame: Frame, node: ast.JoinedStr) -> Value:
    parts = [evaluate(frame, part) for part in node.values]
    texts = [part for part in parts if isinstance(part, str)]
    is_known = len(texts) == len(parts) and sum(map(len, texts)) <= budgets.STRING_LENGTH
    return "".join(texts) if is_known else strings.lost(frame)


def _formatted(frame: Frame, node: ast.FormattedValue) -> Value:
    value = evaluate(frame, node.value)
    if isinstance(value, Choice):
        return strings.lost(frame)
    if node.conversion != -1:
        value = strings.text_of(frame, value, chr(node.conversion))
    return strings.formatted(frame, value, "" if node.format_spec is None else evaluate(frame, node.format_spec))


_UNSEEN = frozenset((ast.Constant, ast.FormattedValue, ast.Yield))
_MAY_RAISE = (ast.Call, ast.Subscript, ast.Attribute, ast.BinOp)
_HANDLERS: dict[type[ast.expr], Callable[[Frame, Any], Value]] = {
    ast.Constant: _constant,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: conditions.evaluate_compare,
    ast.IfExp: _conditional,
    ast.Lambda: _lambda,
    ast.NamedExpr: _named,
    ast.JoinedStr: _joined_string,
    ast.Await: lambda frame, node: evaluate(frame, node.value),
    ast.FormattedValue: _formatted,
    ast.GeneratorExp: displays.evaluate_generator,
    ast.Yield: generators.evaluate_yield,
    ast.YieldFrom: generators.evaluate_yield,
    ast.Tuple: lambda frame, node: displays.spread(frame, node.elts),
    ast.List: displays.evaluate_list,
    ast.Set: displays.evaluate_list,
    ast.Dict: displays.evaluate_dict,
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp),
        displays.evaluate_comprehension,
    ),
}
