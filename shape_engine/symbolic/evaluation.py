"""The number that a size stands for, given numbers for its symbols."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from shape_engine.symbolic.conditions import All, Condition, Flag, NonNegative, Not, Zero
from shape_engine.symbolic.terms import Atom, Compound, Size, Symbol, extremum, power, product, truncate

Values = Callable[[Symbol], float | None]

_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, exponent: base**exponent if abs(exponent) <= 64 else math.inf,
    "min": min,
    "max": max,
    "int": lambda value, _: int(value),
}


def evaluate(size: Size, values: Values) -> float | None:
    """None if a symbol has no value, or the arithmetic fails."""
    if isinstance(size, int):
        return size
    total: float = size.const
    for monomial, coefficient in size.terms:
        result: float = coefficient
        for atom in monomial:
            factor = _atom_value(atom, values)
            if factor is None:
                return None
            result *= factor
        total += result
    return total


def _atom_value(atom: Atom, values: Values) -> float | None:
    if isinstance(atom, Symbol):
        return values(atom)
    assert isinstance(atom, Compound)
    left, right = evaluate(atom.left, values), evaluate(atom.right, values)
    try:
        return None if left is None or right is None else _OPERATIONS[atom.op](left, right)
    except (ArithmeticError, ValueError):
        return None


def exactly(size: Size) -> Size:
    """The size with its number in place of each symbol that has one."""
    if isinstance(size, int) or all(symbol.value is None for symbol in size.symbols):
        return size
    try:
        return size.const + sum(times * product(map(_exact_atom, monomial)) for monomial, times in size.terms)
    except ArithmeticError:
        return size


def _exact_atom(atom: Atom) -> Size:
    if isinstance(atom, Symbol):
        return atom.expr if atom.value is None else atom.value
    assert isinstance(atom, Compound)
    left, right = exactly(atom.left), exactly(atom.right)
    match atom.op:
        case "//":
            return left // right
        case "%":
            return left % right
        case "**":
            return power(left, right)
        case "int":
            return truncate(left)
    return extremum(atom.op, left, right)


def default_of(symbol: Symbol) -> float | None:
    """The symbol's value when every parameter is left at its default."""
    if symbol.cases is None:
        return symbol.default if symbol.value is None else symbol.value
    test, if_true, if_false = symbol.cases
    outcome = holds_by_default(test)
    return None if outcome is None else evaluate(if_true if outcome else if_false, default_of)


def holds_by_default(test: Condition) -> bool | None:
    match test:
        case Flag():
            return test.default
        case Zero(size) | NonNegative(size):
            value = evaluate(size, default_of)
            return None if value is None else value == 0 if isinstance(test, Zero) else value >= 0
        case Not(inner):
            outcome = holds_by_default(inner)
            return None if outcome is None else not outcome
        case All(parts):
            outcomes = [holds_by_default(part) for part in parts]
            return False if False in outcomes else None if None in outcomes else True
    return None
