"""`def` and `class`, and their decorators."""

from __future__ import annotations

import ast

from shape_engine.interpreter import calls, declarations, expressions, names
from shape_engine.interpreter.state import Frame
from shape_engine.sources.module import Definition
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ClassValue, Function, Instance, Scope, Value

_KINDS = {
    "property": "property",
    "cached_property": "property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "contextmanager": "contextmanager",
}


def decorator_names(node: Definition) -> list[str]:
    """The last name of each decorator: `dataclass` for `@dataclasses.dataclass(frozen=True)`."""
    callees = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    return [c.attr if isinstance(c, ast.Attribute) else c.id if isinstance(c, ast.Name) else "" for c in callees]


def kind_of(node: Definition) -> str:
    return next((_KINDS[name] for name in decorator_names(node) if name in _KINDS), "plain")


def define(frame: Frame, node: Definition) -> None:
    names.write(frame, node.name, evaluate_definition(frame, node, frame.scope))


def evaluate_definition(frame: Frame, node: Definition, scope: Scope, owner: ClassValue | None = None) -> Value:
    run = frame.run
    value: Value
    if isinstance(node, ast.ClassDef):
        is_global = scope.parent is None or (scope.parent.parent is None and not scope.cells and not frame.function)
        value = run.classes.setdefault(node, ClassValue(node, scope)) if is_global else ClassValue(node, scope)
    else:
        value = Function(node, scope, owner, kind_of(node))
        if frame.function is not None or (frame.watched and any(isinstance(d, ast.Name) for d in node.args.defaults)):
            value.defaults = declarations.defaults(frame, value)
        if frame.watched and frame.function is not None:
            run.log.closures.setdefault(node, value)
    for decorator in reversed(node.decorator_list):
        if _is_local(frame, decorator) and not (isinstance(value, Function) and value.kind != "plain"):
            value = _decorate(frame, scope, decorator, value)
    return value


def managers_around(frame: Frame, function: Function) -> list[Instance]:
    """The library's context managers that decorate a function and change what its operators do."""
    node, wanted = function.node, frame.run.registry.conventions.managing_decorators
    if isinstance(node, ast.Lambda):
        return []
    pairs = zip(node.decorator_list, remembered(node, decorator_names), strict=True)
    found = [expressions.evaluate(Frame(frame.run, function.scope, d, frame), d) for d, name in pairs if name in wanted]
    return [manager for manager in found if isinstance(manager, Instance)]


def _is_local(frame: Frame, decorator: ast.expr) -> bool:
    """Only a decorator that this module defines is run. Any other is taken to keep the meaning of what it decorates."""
    callee = decorator.func if isinstance(decorator, ast.Call) else decorator
    bindings = frame.module.index.bindings.get(callee.id) if isinstance(callee, ast.Name) else None
    return bool(bindings and isinstance(bindings[-1].statement, ast.FunctionDef))


def _decorate(frame: Frame, scope: Scope, decorator: ast.expr, value: Value) -> Value:
    inner = Frame(frame.run, scope, decorator, frame)
    result = calls.call(inner, expressions.evaluate(inner, decorator), (value,), {})
    return result if isinstance(result, (Function, ClassValue, Instance)) else value
