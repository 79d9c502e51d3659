"""A scenario that builds one model of a file, and calls it."""

from __future__ import annotations

import ast
import builtins
import difflib
import os

from shape_engine import syntax
from shape_engine.machine.state import Frame, Keywords, Run
from shape_engine.objects import attributes, classes
from shape_engine.places import Place
from shape_engine.results import Input, Scenario
from shape_engine.scenario.refusal import Refused
from shape_engine.sources.module import Definition, Module
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Expr, Role, Symbol
from shape_engine.values import (
    ABSENT,
    CONTIGUOUS,
    Bound,
    ClassValue,
    DType,
    External,
    Function,
    Instance,
    Opaque,
    Scope,
    Tensor,
    Value,
)


def driver_for(path: str) -> Module:
    """The program that imports the file, which is then not `__main__`."""
    return Module(os.path.join(os.path.dirname(path), "<command line>"), syntax.parse(""))


def run_target(run: Run, module: Module, scenario: Scenario) -> None:
    assert scenario.target is not None
    name, *path = scenario.target.split(".")
    definitions = {node.name: node for node in module.source.tree.body if isinstance(node, Definition)}
    bindings = module.index.bindings.get(name)
    node = definitions.get(name) or (bindings[-1].statement if bindings else ast.parse("pass").body[0])
    frame = Frame(run, Scope(module, run.scope_of(module)), node)
    model = run.evaluator.global_of(frame, module, name)
    if model is ABSENT:
        near = difflib.get_close_matches(name, definitions, n=1)
        advice = f"; did you mean `{near[0]}`?" if near else f"; it has {', '.join(definitions)}" * bool(definitions)
        raise Refused(f"{os.path.basename(module.path)} defines no `{name}`{advice}")
    for attribute in path:
        model = attributes.get(frame, model, attribute)
    if not _is_model(frame, model):
        arguments = {key: _argument(frame, module, text) for key, text in scenario.arguments}
        _check(scenario.target, _constructor(frame, model), 0, arguments, are_inputs=False)
        model = frame.call(model, (), arguments)
    elif scenario.arguments:
        raise Refused(f"`{scenario.target}` is already built, and takes no arguments")
    if not _is_model(frame, model):
        if run.observer.findings:
            return
        why = f": {model.reason.text}" if isinstance(model, Opaque) and model.reason else ""
        raise Refused(f"`{scenario.target}` does not give a model{why}")
    frame.node = node
    _call(frame, model, scenario)


def _is_model(frame: Frame, value: Value) -> bool:
    return isinstance(value, Instance) and classes.is_module_class(frame, value.cls)


def _constructor(frame: Frame, target: Value) -> Value:
    if not isinstance(target, ClassValue):
        return target
    return classes.bound_member(frame, Instance(target), target, "__init__")


def _call(frame: Frame, model: Value, scenario: Scenario) -> None:
    sizes: dict[str, Expr] = {}
    tensors = [(given.name, _tensor(frame, given, sizes)) for given in scenario.inputs]
    args, kwargs = [x for name, x in tensors if name is None], {name: x for name, x in tensors if name is not None}
    entry = frame.run.registry.conventions.entry_points[0]
    forward = attributes.get(frame, model, entry)
    if not tensors and not (isinstance(forward, Bound) and isinstance(forward.function, Function)):
        raise Refused(f"`{scenario.target}` needs an input", input="input")
    _check(f"{scenario.target}.{entry}", forward, len(args), dict(kwargs), are_inputs=True)
    frame.call(model, args, dict(kwargs))


def _tensor(frame: Frame, given: Input, sizes: dict[str, Expr]) -> Tensor:
    """An input has no device, so that it is wherever the model is."""
    shape = [sizes.setdefault(s, Symbol(s, Role.AXIS).expr) if isinstance(s, str) else s for s in given.shape]
    return Tensor(tuple(shape), DType(given.dtype), None, CONTIGUOUS)


def _argument(frame: Frame, module: Module, text: str) -> Value:
    """An expression in the names of the file. Anything else is a string."""
    source = syntax.parse(text.strip())
    body = source.tree.body
    if source.errors or len(body) != 1 or not isinstance(body[0], ast.Expr):
        return text
    run, own = frame.run, Module("<argument>", source)
    scope, node = Scope(own, None), body[0].value
    for name in sorted(mentioned_names(node)):
        value = run.evaluator.global_of(frame, module, name)
        if value is not ABSENT or name in run.registry.libraries:
            scope.cells[name] = External(name) if value is ABSENT else value
        elif not any(isinstance(inner, ast.Call | ast.List | ast.Tuple | ast.Dict) for inner in ast.walk(node)):
            return {"true": True, "false": False}.get(text, text)
        elif not hasattr(builtins, name):
            raise Refused(f"{os.path.basename(module.path)} defines no `{name}`, which `{text}` uses")
    return Frame(run, scope, node, frame).evaluate(node)


def required_by(frame: Frame, cls: ClassValue, method: str) -> list[Place]:
    """The parameters of a method that have no default."""
    callee = classes.bound_member(frame, Instance(cls), cls, method)
    if isinstance(callee, Bound) and isinstance(function := callee.function, Function):
        return [Place(function.scope.module, node) for node in _required(function.node.args, len(callee.args))]
    return []


def _required(signature: ast.arguments, given: int) -> list[ast.arg]:
    ordered = (signature.posonlyargs + signature.args)[given : -len(signature.defaults) or None]
    named = (each for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if default is None)
    return [*ordered, *named]


def _check(title: str, callee: Value, positional: int, keywords: Keywords, are_inputs: bool) -> None:
    """Refuse a call that Python would refuse, and say what it lacks."""
    bound = len(callee.args) if isinstance(callee, Bound) else 0
    function = callee.function if isinstance(callee, Bound) else callee
    if not isinstance(function, Function) or (isinstance(callee, Bound) and callee.kwargs):
        return
    signature = function.node.args
    ordered = [parameter.arg for parameter in signature.posonlyargs + signature.args]
    named = [parameter.arg for parameter in signature.kwonlyargs]
    free, takes = [*ordered[bound + positional :], *named], ", ".join([*ordered[bound:], *named]) or "nothing"
    if bound + positional > len(ordered) and signature.vararg is None:
        raise Refused(f"`{title}` gets {positional} inputs, but takes {takes}")
    for name in keywords:
        if name not in free and (signature.kwarg is None or name in ordered):
            raise Refused(f"`{title}` has no use for `{name}`; it takes {takes}")
    for name in (each.arg for each in _required(signature, bound + positional)):
        if name not in keywords:
            raise Refused(f"`{title}` needs `{name}`", *((None, name) if are_inputs else (name, None)))
