"""Following a call into a function's body."""

from __future__ import annotations

import ast
from collections.abc import Callable

from shape_engine.annotations import contracts, reading
from shape_engine.evaluate import definitions, managers
from shape_engine.machine import budgets
from shape_engine.machine.branches import Exits
from shape_engine.machine.state import Arguments, Frame, Keywords, PathEnds
from shape_engine.objects import binding
from shape_engine.sources.module import statements as statements_in
from shape_engine.sources.queries import named_parameters
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    Function,
    FunctionNode,
    ListValue,
    Scope,
    Value,
)


def call_function(frame: Frame, function: Function, args: Arguments, kwargs: Keywords) -> Value:
    run, node = frame.run, function.node
    if function.kind == "contextmanager":
        return frame.unknown("this context manager is not followed")
    values = binding.bind(frame, function, args, kwargs)
    if values is None:
        return frame.unknown(f"the arguments do not fit `{function.name}`")
    run.policy.called(frame, function, values)
    sizes = None
    if reading.has_shapes(frame, function):
        sizes, declared = contracts.apply(frame, function, values)
        if declared is not ABSENT:
            return declared
    if function.scope.module.is_stub:
        return frame.unknown(f"the stub of `{function.name}` declares no shape")
    if frame.depth >= budgets.CALL_DEPTH:
        run.observer.limits.add(f"a call depth of {budgets.CALL_DEPTH}")
        return frame.unknown("the calls nest too deeply to follow")
    if _recursion(frame, node):
        return frame.unknown(f"the recursion of `{function.name}` is not followed to its end")

    def body() -> Value:
        inner = enter(frame, function, values)
        inner.sizes = sizes
        if run.observer.watches(frame, function):
            inner.watched = True
            show_parameters(inner, node, values)
        return _follow(frame, inner, function)

    return run.policy.follow(frame, function, values, body)


def _recursion(frame: Frame, node: FunctionNode) -> bool:
    """Recursion is followed while it is certain. Under an undecided test it would double the work at each level."""
    active = [other for other in frame.chain() if other.function is not None and other.function.node is node]
    if len(active) < 2:
        return False
    is_undecided = len(frame.run.path) > active[0].path_depth and active[0].path_depth > active[1].path_depth
    receivers = {id(next(iter(other.scope.cells.values()), None)) for other in active}
    is_nested_layers = active[0].function is not None and active[0].function.owner and len(receivers) == len(active)
    is_nested_layers = is_nested_layers and not frame.run.constructing
    return len(active) >= budgets.REPEATS or (is_undecided and not is_nested_layers)


def _follow(frame: Frame, inner: Frame, function: Function) -> Value:
    run = frame.run
    facts, depth = run.facts.copy() if _may_only_raise(function.node) else None, len(run.path)
    try:
        return run_body(inner, function)
    except PathEnds:
        if depth and facts is None:
            raise
        run.facts = facts or run.facts
        return frame.unknown(f"`{function.name}` does not return")


def _may_only_raise(node: FunctionNode) -> bool:
    """An abstract method: the subclass that is really there does return."""
    return not isinstance(node, ast.Lambda) and len(node.body) <= 2 and isinstance(node.body[-1], ast.Raise)


def enter(frame: Frame, function: Function, values: dict[str, Value]) -> Frame:
    scope = Scope(function.scope.module, function.scope)
    scope.cells.update(values.items())
    inner = Frame(frame.run, scope, function.node, frame)
    inner.function = function
    contracts.remember_parameters(function, values)
    return inner


def show_parameters(frame: Frame, node: FunctionNode, values: dict[str, Value]) -> None:
    for parameter in named_parameters(node):
        frame.see(parameter, values[parameter.arg], "parameter")


def run_body(
    frame: Frame, function: Function, execute: Callable[[Frame, list[ast.stmt]], None] = Frame.execute
) -> Value:
    node, run = function.node, frame.run
    if isinstance(node, ast.Lambda):
        return frame.evaluate(node.body)
    run.observer.reach(node)
    if remembered(node, _is_empty):
        return None if function.name == "__init__" else frame.unknown(f"`{function.name}` has no body")
    if remembered(node, _is_generator):
        frame.yields = ListValue()
    frame.returns = Exits(run)
    around = definitions.managers_around(frame, function) if node.decorator_list else ()
    for manager in around:
        frame.call_method(manager, "__enter__")
    execute = Frame.execute if around else execute
    result = frame.returns.gather(lambda: execute(frame, node.body), frame.scope)
    managers.exit_all(frame, around)
    return frame.yields or result


def _is_empty(node: ast.FunctionDef) -> bool:
    return all(
        isinstance(s, ast.Pass) or (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)) for s in node.body
    )


def _is_generator(node: ast.FunctionDef) -> bool:
    values = (getattr(statement, "value", None) for statement in statements_in(node.body))
    return any(isinstance(value, (ast.Yield, ast.YieldFrom)) for value in values)
