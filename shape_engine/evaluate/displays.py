"""Tuples, lists, sets and dicts, written out or as comprehensions."""

from __future__ import annotations

import ast

from shape_engine.evaluate import conditions, generators
from shape_engine.machine.branches import aside, fork
from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, iteration, iterators, lists, loops
from shape_engine.sources.module import target_names
from shape_engine.syntax.nodes import remembered
from shape_engine.values import DictValue, ListValue, Scope, Value

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def spread(frame: Frame, elements: list[ast.expr]) -> tuple[Value, ...]:
    items: list[Value] = []
    for element in elements:
        if isinstance(element, ast.Starred):
            items += iteration.items_of(frame, frame.evaluate(element.value))
        else:
            items.append(frame.evaluate(element))
    return iteration.bounded(frame, tuple(items))


def evaluate_list(frame: Frame, node: ast.List | ast.Set) -> Value:
    items = spread(frame, node.elts)
    return lists.make_set(frame, items) if isinstance(node, ast.Set) else ListValue(items)


def evaluate_dict(frame: Frame, node: ast.Dict) -> Value:
    result = DictValue()
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            dicts.update(frame, result, frame.evaluate(value))
        else:
            dicts.put(frame, result, frame.evaluate(key), frame.evaluate(value))
    return result


def evaluate_comprehension(frame: Frame, node: Comprehension) -> Value:
    result = DictValue() if isinstance(node, ast.DictComp) else ListValue()

    def produce() -> None:
        if isinstance(node, ast.DictComp):
            assert isinstance(result, DictValue)
            dicts.put(frame, result, frame.evaluate(node.key), frame.evaluate(node.value))
        else:
            assert isinstance(result, ListValue)
            lists.extend(frame, result, (frame.evaluate(node.elt),))

    def from_clause(index: int) -> None:
        if index == len(node.generators):
            return produce()
        clause = node.generators[index]

        def body(item: Value) -> None:
            frame.assign(clause.target, item)
            test = conditions.test(frame, remembered(clause, _filter)) if clause.ifs else True
            fork(frame.run, test, lambda: from_clause(index + 1), lambda: None)

        iterable = frame.evaluate(clause.iter)
        frame.node = clause.iter
        loops.loop_over(frame, iterable, tuple(target_names(clause.target)), body)

    outer = frame.scope
    frame.scope = Scope(frame.module, outer)
    frame.scope.is_inline = True
    try:
        from_clause(0)
    finally:
        frame.scope = outer
    return (
        lists.make_set(frame, result.items) if isinstance(result, ListValue) and type(node) is ast.SetComp else result
    )


def _filter(clause: ast.comprehension) -> ast.expr:
    return (
        clause.ifs[0] if len(clause.ifs) == 1 else ast.copy_location(ast.BoolOp(ast.And(), clause.ifs), clause.ifs[0])
    )


def evaluate_generator(frame: Frame, node: ast.GeneratorExp) -> Value:
    inner = Frame(frame.run, Scope(frame.module, frame.scope), node, frame.caller)
    inner.function, inner.watched, inner.sizes = frame.function, frame.watched, frame.sizes
    inner.scope.is_inline, inner.path_depth = True, frame.path_depth
    loop = remembered(node, _as_loop)
    source = iterators.iterator_of(frame, frame.evaluate(node.generators[0].iter))
    generator = generators.make(inner, [generators.Resumed(loop, [])])
    generator.cells[loop] = source
    root = frame.function.node if frame.function else frame.module.source.tree
    if frame.previews and node not in remembered(root, _read_at_once):
        with aside(frame.run):
            iteration.items_of(frame, generator)
    return generator


def _read_at_once(root: ast.AST) -> frozenset[ast.AST]:
    """The generator expressions that are written where they are read. Any other needs a run of its own for hints."""
    found: list[ast.AST] = []
    for node in ast.walk(root):
        if isinstance(node, ast.Call):
            found += node.args
        elif isinstance(node, (ast.For, ast.comprehension)):
            found.append(node.iter)
        elif isinstance(node, ast.Starred) or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)):
            found.append(node.value)
    return frozenset(node for node in found if isinstance(node, ast.GeneratorExp))


def _as_loop(node: ast.GeneratorExp) -> ast.stmt:
    body: ast.stmt = ast.copy_location(ast.Expr(ast.copy_location(ast.Yield(node.elt), node)), node)
    for clause in reversed(node.generators):
        if clause.ifs:
            body = ast.copy_location(ast.If(_filter(clause), [body], []), node)
        body = ast.copy_location(ast.For(clause.target, clause.iter, [body], []), node)
    return body
