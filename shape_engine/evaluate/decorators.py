"""Running decorators. One that cannot be found or followed keeps the meaning of what it decorates."""

from __future__ import annotations

import ast

from shape_engine.evaluate import steps
from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds
from shape_engine.objects import natives
from shape_engine.sources.documenting import only_documents
from shape_engine.sources.queries import called_names, decorator_names, named_parameters
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Bound, ClassValue, External, Function, Instance, Opaque, Value, alternatives


def apply(frame: Frame, node: ast.expr, value: Value) -> Value:
    run, callee_node = frame.run, node.func if isinstance(node, ast.Call) else node
    callee = frame.evaluate(callee_node)
    function = callee.function if isinstance(callee, Bound) else callee
    if isinstance(function, Opaque) or (isinstance(function, External) and not _is_native(frame, function)):
        return value
    is_imported = isinstance(function, (Function, ClassValue)) and function.scope.module is not frame.module
    if not is_imported:
        return _or_else(frame.call(frame.evaluate(node), (value,), {}), value)
    assert isinstance(function, (Function, ClassValue))
    if not _matters_to_view(frame, callee, function) and frame.guess(Guess.DECORATORS):
        return value
    if function is callee and only_documents(function.scope.module, function.node):
        return value
    too_long: set[ast.AST] = run.loader.memo.setdefault((apply, run.policy.knows_history), set())
    results = [value]

    def decorate() -> None:
        results.append(frame.call(frame.evaluate(node), (value,), {}))

    run.registering += frame.module is not run.main
    try:
        if function.node in too_long or not steps.out_of_turn(frame, decorate, budgets.STEPS_PER_DECORATOR):
            too_long.add(function.node)
    except PathEnds:
        pass
    finally:
        run.registering -= frame.module is not run.main
    return _or_else(results[-1], value)


def _is_native(frame: Frame, decorator: External) -> bool:
    return decorator.name in natives.FUNCTIONS


def _or_else(result: Value, original: Value) -> Value:
    """Of several results, the decorated object is the one to keep: the others are wrappers that may be left off."""
    options = list(alternatives(result))
    is_known = not any(option is None or isinstance(option, (Opaque, External)) for option in options)
    return result if is_known and (len(options) == 1 or all(o is not original for o in options)) else original


def _matters_to_view(frame: Frame, callee: Value, function: Function | ClassValue) -> bool:
    """A view runs a decorator from another file if it fills an object that is at hand, or changes what is called."""
    if isinstance(callee, Bound):
        return isinstance(next(iter(callee.args), None), Instance) and frame.run.registering > 0
    return isinstance(function, Function) and (
        remembered(function.node, _has_bare_wrapper) or remembered(function.node, _renames_keywords)
    )


def _renames_keywords(node: ast.FunctionDef | ast.Lambda) -> bool:
    """Whether a wrapper deletes a keyword and sets another, so that calls do not fit the decorated function."""
    rests = {inner.kwarg.arg for inner in ast.walk(node) if isinstance(inner, ast.arguments) and inner.kwarg}
    entries = (inner for inner in ast.walk(node) if isinstance(inner, ast.Subscript))
    uses = {type(entry.ctx) for entry in entries if isinstance(entry.value, ast.Name) and entry.value.id in rests}
    return {ast.Del, ast.Store} <= uses


def _has_bare_wrapper(node: ast.FunctionDef | ast.Lambda) -> bool:
    """Whether an inner function calls the decorated one, and does not declare by `wraps` that it stands for it."""
    functions = [inner for inner in ast.walk(node) if isinstance(inner, ast.FunctionDef | ast.Lambda)]
    if any(isinstance(inner, ast.FunctionDef) and "wraps" in decorator_names(inner) for inner in functions):
        return False
    return any(
        inner is not outer and not called_names(inner).isdisjoint(p.arg for p in named_parameters(outer)[:1])
        for outer in functions
        for inner in ast.walk(outer)
        if isinstance(inner, ast.FunctionDef | ast.Lambda)
    )
