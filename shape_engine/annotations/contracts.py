"""Annotations that give shapes: making values from them, and checking values against them."""

from __future__ import annotations

import ast
import re

from shape_engine.annotations.contract import (
    Contract,
    InstanceContract,
    MalformedAnnotation,
    SequenceContract,
    SizeContract,
    TensorContract,
    TupleContract,
    UnionContract,
)
from shape_engine.annotations.matching import Terms
from shape_engine.annotations.reader import read_annotation
from shape_engine.machine.state import Frame
from shape_engine.places import Place
from shape_engine.rules import application
from shape_engine.rules.signals import Failure, GiveUp, NoMatch, Undecided
from shape_engine.sources.module import Module
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import Flag
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, Choice, Function, Instance, Opaque, Scope, Tensor, Value

_MENTIONS_SHAPES = re.compile(r"Tensor\[|Dim\[|Annotated\[|jaxtyping|torchtyping|shape_extensions|shapelens")
_WHOLE_SHAPE = re.compile(r"\b(\w+)\s*(?::\s*\"?(?:\w+\.)?|=\s*TypeVar\([^)]*)IntTuple")


def _may_give_shapes(frame: Frame, module: Module) -> bool:
    if _MENTIONS_SHAPES not in module.memo:
        module.memo[_MENTIONS_SHAPES] = _MENTIONS_SHAPES.search(module.source.text) is not None
    return module is frame.run.main or bool(module.memo[_MENTIONS_SHAPES])


def _shape_variables(module: Module) -> list[str]:
    """The type parameters in a module that stand for a whole shape."""
    if _shape_variables not in module.memo:
        lines = [line for line in module.source.lines if "IntTuple" in line] if "IntTuple" in module.source.text else []
        module.memo[_shape_variables] = [name for line in lines for name in _WHOLE_SHAPE.findall(line)]
    return list(module.memo[_shape_variables])


def read(frame: Frame, scope: Scope, annotation: ast.expr | None) -> Contract | None:
    """A malformed annotation is logged, and says nothing."""
    if annotation is None:
        return None
    memo = frame.run.loader.memo
    if annotation not in memo:
        try:
            names = frame.run.static_names(scope.module, _shape_variables(scope.module))
            memo[annotation] = read_annotation(annotation, names)
        except MalformedAnnotation as error:
            memo[annotation] = str(error)
    found: Contract | str | None = memo[annotation]
    if isinstance(found, str):
        frame.run.observer.annotation(Place(scope.module, annotation), found)
        return None
    if gives_shapes(found):
        frame.run.observer.annotation(Place(scope.module, annotation), None)
    return found


def problem_with(frame: Frame, scope: Scope, annotation: ast.expr) -> str | None:
    read(frame, scope, annotation)
    found = frame.run.loader.memo[annotation]
    return found if isinstance(found, str) else None


def gives_shapes(contract: Contract | None) -> bool:
    match contract:
        case TensorContract(shape):
            return shape is not None
        case SizeContract():
            return True
        case InstanceContract(_, arguments):
            return bool(arguments)
        case TupleContract(parts) | UnionContract(parts):
            return any(map(gives_shapes, parts))
        case SequenceContract(item):
            return gives_shapes(item)
    return False


def _annotations(node: ast.FunctionDef) -> list[ast.expr]:
    found = [node.returns, *[parameter.annotation for parameter in named_parameters(node)]]
    return [annotation for annotation in found if annotation is not None]


def has_shapes(frame: Frame, function: Function) -> bool:
    node, memo = function.node, frame.run.loader.memo
    if isinstance(node, ast.Lambda) or not _may_give_shapes(frame, function.scope.module):
        return False
    if node not in memo:
        found = remembered(node, _annotations)
        memo[node] = function.scope.module.is_stub or any(gives_shapes(read(frame, function.scope, a)) for a in found)
    return bool(memo[node])


def terms_of(frame: Frame, scope: Scope) -> Terms:
    """The names in the annotations of the function that `frame` runs."""
    if frame.sizes is None:
        frame.sizes = {}
    function = frame.function
    receiver = next(iter(frame.scope.cells.values()), None) if function and function.owner else None
    return Terms(frame, scope, frame.sizes, receiver, function)


def instantiate(frame: Frame, scope: Scope, contract: Contract | None, value: Opaque, is_optional: bool) -> Value:
    """The input that an annotation describes, with rigid sizes."""
    terms = terms_of(frame, scope) if frame.scope.parent is scope else Terms(frame, scope, value.children, None, None)
    terms.rigid, terms.place = True, value.place
    made = terms.value(contract, value)
    return Choice(Flag(default=True), None, made) if is_optional and not isinstance(made, Choice) else made


def _check(frame: Frame, terms: Terms, checks: list[tuple[str, Contract | None, Value]]) -> bool:
    """Match values against contracts, and report the first that does not fit."""
    call = application.RuleCall(frame, [value for _, _, value in checks])
    try:
        for what, contract, value in checks:
            terms.match(call, what, contract, value)
        terms.finish(call)
    except Failure as failure:
        frame.report(failure.message, call.operands)
        return False
    except (GiveUp, NoMatch, Undecided):
        pass
    return True


def apply(frame: Frame, function: Function, values: dict[str, Value]) -> tuple[dict[object, Value], Value]:
    """Check the arguments of a call. Gives the sizes that they bind, and the result if its annotation says it."""
    node, scope = function.node, function.scope
    assert not isinstance(node, ast.Lambda)
    sizes: dict[object, Value] = {}
    receiver = next(iter(values.values()), None) if function.owner else None
    terms = Terms(frame, scope, sizes, receiver, function, values)
    if scope.module.is_stub and (problem := _stub_problem(frame, function)):
        return sizes, frame.fail(
            "broken-rule", "the stub of `{}` in {} is broken: {}", function.name, scope.module.path, problem
        )
    checks = [(f"`{p.arg}`", read(frame, scope, p.annotation), values[p.arg]) for p in named_parameters(node)]
    is_fine = _check(frame, terms, checks)
    result = read(frame, scope, node.returns)
    if function.name == "__init__":
        terms.keep_on_instance()
    if not is_fine and function.name != "__init__":
        return sizes, frame.unknown("there is an error here")
    if not gives_shapes(result) or function.name == "__init__":
        return sizes, ABSENT
    terms.like = (
        next((value for value in values.values() if isinstance(value, Tensor)), None) if scope.module.is_stub else None
    )
    return sizes, terms.value(result, frame.unknown(f"the annotation of `{function.name}` leaves this open"))


def _stub_problem(frame: Frame, function: Function) -> str | None:
    problems = (problem_with(frame, function.scope, a) for a in remembered(function.node, _annotations))
    return next(filter(None, problems), None)


def check_local(frame: Frame, annotation: ast.expr, value: Value, what: str = "the annotation") -> Value:
    """Check an annotated variable or a returned value. An unknown value takes the declared shape."""
    if not _may_give_shapes(frame, frame.module):
        return value
    scope = frame.function.scope if frame.function else frame.scope
    contract = read(frame, scope, annotation)
    if not gives_shapes(contract):
        return value
    terms = terms_of(frame, scope)
    if not _check(frame, terms, [(what, contract, value)]):
        return frame.unknown("there is an error here")
    return terms.value(contract, value) if isinstance(value, Opaque) and value.tensor is None else value


def check_field(frame: Frame, scope: Scope, annotation: ast.expr, value: Value, name: str) -> Value:
    if _may_give_shapes(frame, scope.module) and gives_shapes(contract := read(frame, scope, annotation)):
        _check(frame, Terms(frame, scope, {}, None, None), [(f"`{name}`", contract, value)])
    return value


def remember_parameters(function: Function, values: dict[str, Value]) -> None:
    """A name in an annotation that a constructor parameter also has means that size throughout the class."""
    receiver = next(iter(values.values()), None)
    if function.name == "__init__" and isinstance(receiver, Instance):
        for name, value in values.items():
            if value is not receiver:
                receiver.sizes.setdefault(name, value)
