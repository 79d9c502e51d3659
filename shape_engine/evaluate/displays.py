"""Tuples, lists, sets and dicts, written out or as comprehensions."""

from __future__ import annotations

import ast

from shape_engine.evaluate import conditions
from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, iteration, lists, loops
from shape_engine.sources.module import target_names
from shape_engine.symbolic import all_of
from shape_engine.values import DictValue, ListValue, Scope, Value

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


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
            test = all_of([conditions.test(frame, condition) for condition in clause.ifs])
            fork(frame.run, test, lambda: from_clause(index + 1), lambda: None)

        iterable = frame.evaluate(clause.iter)
        frame.node = clause.iter
        loops.loop_over(frame, iterable, tuple(target_names(clause.target)), body)

    outer = frame.scope
    frame.scope = Scope(frame.module, outer)
    try:
        from_clause(0)
    finally:
        frame.scope = outer
    return (
        lists.make_set(frame, result.items) if isinstance(result, ListValue) and type(node) is ast.SetComp else result
    )
