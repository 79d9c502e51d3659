"""Annotations that give shapes: making values from them, and checking values against them."""

from __future__ import annotations

import ast

from shape_engine.annotations.contract import (
    Contract,
    InstanceContract,
    UnionContract,
)
from shape_engine.annotations.generics import Sizes
from shape_engine.annotations.making import make
from shape_engine.annotations.matching import Matcher
from shape_engine.annotations.reading import gives_shapes, may_give_shapes, read, stub_problem
from shape_engine.annotations.terms import Terms
from shape_engine.machine.state import Frame
from shape_engine.rules.call import RuleCall
from shape_engine.rules.signals import Failure, GiveUp, NoMatch, Undecided
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import sizes_of
from shape_engine.values import ABSENT, Function, Instance, Opaque, Scope, Tensor, Value, is_lost


def terms_of(frame: Frame, scope: Scope) -> Terms:
    """The names in the annotations of the function that `frame` runs."""
    if frame.sizes is None:
        frame.sizes = {}
    function = frame.function
    receiver = next(iter(frame.scope.cells.values()), None) if function and function.owner else None
    return Terms(frame, scope, frame.sizes, receiver, function)


def instantiate(frame: Frame, scope: Scope, contract: Contract | None, value: Opaque, sizes: Sizes | None) -> Value:
    """The input that an annotation describes, with rigid sizes. A field has the `sizes` of its object."""
    terms = terms_of(frame, scope) if sizes is None else Terms(frame, scope, sizes)
    terms.rigid, terms.place = True, value.place
    return make(terms, contract, value)


def _check(frame: Frame, terms: Terms, checks: list[tuple[str, Contract | None, Value]]) -> bool:
    """Match values against contracts, and report the first that does not fit."""
    call = RuleCall(frame, [value for _, _, value in checks])
    matcher = Matcher(terms, call)
    try:
        for what, contract, value in checks:
            matcher.match(what, contract, value)
        matcher.finish()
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
    if scope.module.is_stub and (problem := stub_problem(frame, function)):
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
    like = next((value for value in values.values() if isinstance(value, Tensor) and scope.module.is_stub), None)
    return sizes, make(terms, result, frame.unknown(f"the annotation of `{function.name}` leaves this open"), like)


def check_local(frame: Frame, annotation: ast.expr, value: Value, what: str = "the annotation") -> Value:
    """Check an annotated variable or a returned value. An unknown value takes the declared shape."""
    if not may_give_shapes(frame, frame.module):
        return value
    scope = frame.function.scope if frame.function else frame.scope
    contract = read(frame, scope, annotation)
    if not gives_shapes(contract):
        return value
    terms = terms_of(frame, scope)
    if not _check(frame, terms, [(what, contract, value)]):
        return frame.unknown("there is an error here")
    is_unknown = isinstance(value, Opaque) and value.tensor is None and value.cls is None
    return make(terms, contract, value) if isinstance(value, Opaque) and is_unknown else value


def cast_to(frame: Frame, annotation: ast.expr, value: Value) -> Value:
    """`typing.cast`. The declared shape replaces the inferred one, and nothing is checked or learned."""
    scope = frame.function.scope if frame.function else frame.scope
    contract = read(frame, scope, annotation) if may_give_shapes(frame, frame.module) else None
    if not gives_shapes(contract) or isinstance(contract, (InstanceContract, UnionContract)):
        return value
    like = value if isinstance(value, Tensor) else None
    inferred = frame.run.facts.shape(like.shape) if like else ()
    if like and all(isinstance(dim, int) for dim in inferred):
        return value  # A cast does not change what the program computes.
    made = make(terms_of(frame, scope), contract, frame.unknown("the cast leaves this open"), like)
    if not isinstance(made, Tensor) or len(made.shape) != len(inferred):
        return made
    declared, known = sizes_of(made.shape), sizes_of(inferred)
    if declared is None or known is None:
        return made
    return made.replace(shape=tuple(old if is_lost(new) else new for new, old in zip(declared, known, strict=True)))


def check_field(frame: Frame, scope: Scope, annotation: ast.expr, value: Value, name: str) -> Value:
    if may_give_shapes(frame, scope.module) and gives_shapes(contract := read(frame, scope, annotation)):
        _check(frame, Terms(frame, scope, {}), [(f"`{name}`", contract, value)])
    return value


def remember_parameters(function: Function, values: dict[str, Value]) -> None:
    """A name in an annotation that a constructor parameter also has means that size throughout the class."""
    receiver = next(iter(values.values()), None)
    if function.name == "__init__" and isinstance(receiver, Instance):
        for name, value in values.items():
            if value is not receiver:
                receiver.sizes.setdefault(name, value)
