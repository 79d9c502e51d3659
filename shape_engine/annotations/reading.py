"""The contract of each annotation that a run meets, read once."""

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
from shape_engine.annotations.reader import read_annotation
from shape_engine.machine.state import Frame
from shape_engine.places import Place
from shape_engine.sources.module import Module
from shape_engine.sources.queries import named_parameters
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Function, Scope

_MENTIONS_SHAPES = re.compile(r"Tensor\[|ndarray\[|Dim\[|Annotated\[|jaxtyping|torchtyping|shape_extensions|shapelens")
_WHOLE_SHAPE = re.compile(r"\b(\w+)\s*(?::\s*\"?(?:\w+\.)?|=\s*TypeVar\([^)]*)IntTuple")


def may_give_shapes(frame: Frame, module: Module) -> bool:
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
    if isinstance(node, ast.Lambda) or not may_give_shapes(frame, function.scope.module):
        return False
    if node not in memo:
        found = remembered(node, _annotations)
        memo[node] = function.scope.module.is_stub or any(gives_shapes(read(frame, function.scope, a)) for a in found)
    return bool(memo[node])


def stub_problem(frame: Frame, function: Function) -> str | None:
    problems = (problem_with(frame, function.scope, a) for a in remembered(function.node, _annotations))
    return next(filter(None, problems), None)
