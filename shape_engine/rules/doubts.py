"""When a requirement is neither proven nor refuted: is it still worth a word?"""

from __future__ import annotations

import ast
from dataclasses import replace

from shape_engine.rules.host import Host
from shape_engine.rules.signals import Failure, Message
from shape_engine.symbolic import Condition, Expr, Facts, Role, Size, Symbol, Truth, default_of, evaluate, symbols_of
from shape_engine.symbolic.conditions import NonNegative, Not, Zero
from shape_engine.symbolic.division import split_multiples
from shape_engine.symbolic.evaluation import holds_by_default
from shape_engine.symbolic.terms import Compound, Traced, lone_symbol, ordered
from shape_engine.values import Tensor


def is_parametric(size: Size) -> bool:
    """Whether the size depends on nothing but parameters."""
    return all(map(_is_parameter, symbols_of(size)))


def is_traceable(size: Size) -> bool:
    """Whether the size follows from parameters and inputs alone, and is the same in every layer."""
    return all(
        not s.varying and (all(map(is_traceable, s.cases[1:])) if s.cases else s.role is not Role.UNKNOWN)
        for s in symbols_of(size)
    )


def may_be_negative(size: Size) -> bool:
    """Whether it depends on a parameter whose default is negative."""
    return any(symbol.low is None and symbol.cases is None for symbol in symbols_of(size))


def maker_of(size: object) -> tuple[str, str] | None:
    """The call that made a concrete axis, as spelled: `("nn", "Linear")`, `("", "model")`. None for any other axis."""
    node = size.place.node if isinstance(size, Traced) else None
    callee = node.func if isinstance(node, ast.Call) else None
    if isinstance(callee, ast.Attribute):
        return callee.value.id if isinstance(callee.value, ast.Name) else "...", callee.attr
    return ("", callee.id) if isinstance(callee, ast.Name) else None


def _is_parameter(symbol: Symbol) -> bool:
    if symbol.varying:
        return False
    return all(map(is_parametric, symbol.cases[1:])) if symbol.cases else symbol.role >= Role.PARAMETER


def about_equality(host: Host, problem: Message, a: Size, b: Size) -> None:
    difference = host.facts.simplest(host.facts.resolve(a - b))
    if isinstance(difference, int):
        return
    if all(symbol.role is Role.RIGID for symbol in difference.symbols):
        if isinstance(_without_floors(difference), Expr):
            raise Failure(problem)
    elif is_parametric(difference):
        by_default = evaluate(difference, default_of)
        if by_default:
            host.warn(_by_default(problem, difference))
        elif by_default is None and _is_coincidence(difference):
            tail = ". It works only if the two happen to be equal"
            host.warn(replace(problem, code="coincidental-size", template=problem.template + tail))
    elif _ties_axes(host, problem, difference):
        tail = ". That ties together two axes which have nothing to do with each other"
        host.warn(replace(problem, code="tied-axes", template=problem.template + tail))


def about_test(host: Host, problem: Message, test: Truth) -> None:
    inner = test.inner if isinstance(test, Not) else test
    if isinstance(test, Condition) and isinstance(inner, Zero | NonNegative) and holds_by_default(test) is False:
        host.warn(_by_default(problem, inner.size))


def is_worth_keeping(test: Truth) -> bool:
    """A bound on a size that is itself not known, such as each convolution gives, would only slow the solver."""
    inner = test.inner if isinstance(test, Not) else test
    return not isinstance(inner, NonNegative) or all(s.role is not Role.UNKNOWN for s in inner.size.symbols)


def _by_default(problem: Message, size: Expr) -> Message:
    defaults = [(s, default_of(s)) for s in ordered(size.symbols)]
    sizes = ", ".join("{} = {}" for _ in defaults)
    values = [value for symbol, default in defaults for value in (symbol.expr, default)]
    template = f"{problem.template}, so it fails with the default sizes ({sizes})"
    return Message("default-size-mismatch", template, (*problem.values, *values), problem.clash)


def _without_floors(size: Size) -> Size | None:
    """A multiple of the size if no division left a remainder. None if it has other operations."""
    while isinstance(size, Expr):
        inner = next((atom for monomial, _ in size.terms for atom in monomial if isinstance(atom, Compound)), None)
        if inner is None:
            break
        times, rest = split_multiples(size, (inner,), 1)
        if inner.op != "//" or (isinstance(times, Expr) and any(inner in monomial for monomial, _ in times.terms)):
            return None
        size = times * inner.left + rest * inner.right
    return size


def _is_coincidence(difference: Expr) -> bool:
    """Whether it says that one independent parameter is another, or a multiple of another."""
    if difference.const or len(difference.terms) != 2:
        return False
    if any(symbol.derived or symbol.cases or "[" in (symbol.name or "") for symbol in difference.symbols):
        return False
    return all(len(monomial) == 1 and isinstance(monomial[0], Symbol) for monomial, _ in difference.terms)


def _ties_axes(host: Host, problem: Message, difference: Expr) -> bool:
    """Whether the equality makes an axis of an input equal to another axis of the same operand."""
    assert problem.clash is not None
    for axis, other in (problem.clash, problem.clash[::-1]):
        symbol = lone_symbol(axis)
        if symbol is None or symbol.role is not Role.AXIS or symbol.may_be_one or symbol.position is None:
            continue
        if _is_foreign(symbol, other, problem) and any(_holds_both(host.facts, x, axis, other) for x in host.operands):
            return True
    return False


def _is_foreign(axis: Symbol, other: Size, problem: Message) -> bool:
    if isinstance(other, Expr) and is_parametric(other):
        return True
    positions = [symbol.position for symbol in symbols_of(other) if symbol.role < Role.PARAMETER]
    same_input = all(position and axis.position and position[0] == axis.position[0] for position in positions)
    return problem.code == "matmul-mismatch" and bool(positions) and same_input


def _holds_both(facts: Facts, operand: object, a: Size, b: Size) -> bool:
    if not isinstance(operand, Tensor):
        return False
    shape = facts.shape(operand.shape)
    return len(shape) >= 3 and a in shape and b in shape
