"""Following a call into a function's body."""

from __future__ import annotations

import ast
from collections.abc import Callable

from shape_engine.annotations import contracts, reading
from shape_engine.evaluate import definitions, generators, managers
from shape_engine.machine import budgets
from shape_engine.machine.branches import Exits
from shape_engine.machine.state import Arguments, Frame, Keywords, Left, PathEnds
from shape_engine.objects import binding, escapes, exceptions, lists, natives
from shape_engine.sources.queries import decorator_names, mentioned_names, named_parameters
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    DictValue,
    External,
    Function,
    FunctionNode,
    Instance,
    ListValue,
    Opaque,
    Scope,
    Value,
)


def call_function(frame: Frame, function: Function, args: Arguments, kwargs: Keywords) -> Value:
    run, node = frame.run, function.node
    if (targets := run.registry.replacements.get(function.name)) and (target := targets.get(_dotted(frame, function))):
        return frame.call(natives.external(run, target), args, kwargs)
    if function.kind == "contextmanager" and not run.policy.runs_hooks_of(frame, function.scope.module):
        return frame.unknown("this context manager is not followed")
    run.observer.reach(frame, function.scope.module, node)
    values = binding.bind(frame, function, args, kwargs)
    if values is None:
        exceptions.implicit(frame, "TypeError")
        return frame.unknown(f"the arguments do not fit `{function.name}`")
    run.policy.called(frame, function, values)
    sizes = None
    if reading.has_shapes(frame, function):
        sizes, declared = contracts.apply(frame, function, values)
        if declared is not ABSENT:
            return declared
    if function.scope.module.is_stub:
        return frame.unknown(f"the stub of `{function.name}` declares no shape")
    is_finished = False

    def body() -> Value:
        nonlocal is_finished
        inner = enter(frame, function, values)
        inner.sizes = sizes
        if run.observer.watches(frame, function):
            inner.watched = True
            show_parameters(inner, node, values)
        result = _generator(inner, function) if _is_generator(function) else _follow(frame, inner, function)
        is_finished = True
        return result

    result: Value
    if frame.depth >= budgets.CALL_DEPTH:
        run.observer.limits.add(f"a call depth of {budgets.CALL_DEPTH}")
        result = frame.unknown("the calls nest too deeply to follow")
    elif _recursion(frame, node):
        run.observer.recursed(frame.place)
        result = frame.unknown(f"the recursion of `{function.name}` is not followed to its end")
    else:
        result = run.policy.follow(frame, function, values, body)
    if not is_finished and isinstance(result, Opaque):
        escapes.release(frame, (*args, *kwargs.values()))
    return result


def _dotted(frame: Frame, function: Function) -> str:
    owner = [function.owner.node.name] if function.owner else []
    return ".".join([frame.run.loader.name_of(function.scope.module), *owner, function.name])


def _generator(frame: Frame, function: Function) -> Value:
    assert not isinstance(function.node, ast.Lambda)
    generator = generators.make(frame, function.node.body)
    if function.kind == "contextmanager":
        return frame.call(External("shapelens.generator_manager"), (function, generator), {})
    return generator


def _recursion(frame: Frame, node: FunctionNode) -> bool:
    """Recursion is followed while it is certain. Under an undecided test it would double the work at each level."""
    active = [other for other in frame.chain() if other.function is not None and other.function.node is node]
    if len(active) < 2:
        return False
    is_undecided = len(frame.run.path) > active[0].path_depth and active[0].path_depth > active[1].path_depth
    receivers = {id(next(iter(other.scope.cells.values()), None)) for other in active}
    is_nested_layers = active[0].function is not None and active[0].function.owner and len(receivers) == len(active)
    is_nested_layers = is_nested_layers and not frame.run.constructing
    is_certain = frame.run.policy.knows_history and len(frame.run.path) == active[-1].path_depth
    is_certain = is_certain and len({_subjects(other) for other in active}) == len(active)
    return (len(active) >= budgets.REPEATS and not is_certain) or (is_undecided and not is_nested_layers)


def _subjects(frame: Frame) -> tuple[object, ...]:
    """The objects and numbers that a call works on. A walk through a tree has others at each level."""
    values = frame.scope.cells.values()
    return tuple(value for value in values if isinstance(value, (Instance, ListValue, DictValue, int)))


def _follow(frame: Frame, inner: Frame, function: Function) -> Value:
    run = frame.run
    is_abstract = remembered(function.node, _is_abstract)
    facts, depth = run.facts.copy() if is_abstract else None, len(run.path)
    try:
        return run_body(inner, function)
    except Left:
        raise
    except PathEnds:
        if not is_abstract:
            if depth or run.catchers:
                raise
            frame.go_on_unchecked()
        run.facts = facts or run.facts
        return frame.unknown(f"`{function.name}` does not return")


def _is_abstract(node: FunctionNode) -> bool:
    """It only raises `NotImplementedError`. The subclass that is really there does return."""
    if isinstance(node, ast.Lambda) or len(node.body) > 2 or not isinstance(last := node.body[-1], ast.Raise):
        return False
    return "NotImplementedError" in mentioned_names(last) or "abstractmethod" in decorator_names(node)


def enter(frame: Frame, function: Function, values: dict[str, Value]) -> Frame:
    scope = Scope(function.scope.module, function.scope)
    scope.cells.update(values.items())
    inner = Frame(frame.run, scope, function.node, frame)
    inner.function = scope.function = function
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
    run.observer.reach(frame, frame.module, node)
    if remembered(node, _is_empty):
        is_exact = run.policy.knows_history or function.name == "__init__"
        return None if is_exact else frame.unknown(f"`{function.name}` has no body")
    yielded = ListValue() if _is_generator(function) else None
    if yielded is not None:
        frame.yields = lambda _, item: lists.extend(frame, yielded, (item,))
    frame.returns = Exits(run)
    around = definitions.managers_around(frame, function) if node.decorator_list else ()
    for manager in around:
        frame.call_method(manager, "__enter__")
    execute = Frame.execute if around else execute
    result = frame.returns.gather(lambda: execute(frame, node.body), frame.scope)
    managers.exit_all(frame, around)
    return yielded or result


def _is_empty(node: ast.FunctionDef) -> bool:
    return all(
        isinstance(s, ast.Pass) or (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)) for s in node.body
    )


def _is_generator(function: Function) -> bool:
    module, node = function.scope.module, function.node
    if _is_generator not in module.memo:
        module.memo[_is_generator] = "yield" in module.source.text
    return module.memo[_is_generator] and not isinstance(node, ast.Lambda) and remembered(node, generators.yields)
