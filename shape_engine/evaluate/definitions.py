"""`def` and `class`, and their decorators."""

from __future__ import annotations

import ast

from shape_engine.evaluate import decorators, modules, names
from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, classes, construction
from shape_engine.sources.module import Definition, class_index
from shape_engine.sources.queries import decorator_names, mentioned_names
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, ClassValue, Function, Instance, Scope, Value

_KINDS = {
    "property": "property",
    "cached_property": "cached_property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "contextmanager": "contextmanager",
}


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
        construction.announce(frame, value)
    else:
        value = Function(node, scope, owner, kind_of(node))
        if frame.function is not None or (frame.watched and any(isinstance(d, ast.Name) for d in node.args.defaults)):
            value.defaults = arguments.defaults(frame, value)
        run.observer.defined(frame, value)
    for decorator in reversed(node.decorator_list):
        if not (isinstance(value, Function) and value.kind != "plain"):
            value = decorators.apply(Frame(run, scope, decorator, frame), decorator, value)
    return value


def managers_around(frame: Frame, function: Function) -> list[Instance]:
    """The library's context managers that decorate a function and change what its operators do."""
    node, wanted = function.node, frame.run.registry.conventions.managing_decorators
    if isinstance(node, ast.Lambda):
        return []
    pairs = zip(node.decorator_list, remembered(node, decorator_names), strict=True)
    found = [Frame(frame.run, function.scope, d, frame).evaluate(d) for d, name in pairs if name in wanted]
    return [manager for manager in found if isinstance(manager, Instance)]


def class_member(frame: Frame, cls: ClassValue, name: str) -> Value:
    bound_by = [binding.statement for binding in class_index(cls.node).bindings[name]]
    getters = [s for s in bound_by if not (isinstance(s, Definition) and _is_accessor(s))]
    statement = (getters or bound_by)[-1]
    if isinstance(statement, Definition):
        inner = Frame(frame.run, cls.scope, statement, frame)
        return evaluate_definition(inner, statement, Scope(cls.scope.module, cls.scope), cls)
    scope = Scope(cls.scope.module, cls.scope)
    for other in sorted(mentioned_names(statement) - {name}):
        if (value := classes.own_member(frame, cls, other)) is not ABSENT:
            scope.cells[other] = value
    return modules.evaluate_binding(frame, scope, statement, name)


def _is_accessor(node: Definition) -> bool:
    return any(name in ("setter", "deleter") for name in decorator_names(node))
