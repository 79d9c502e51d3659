"""Random formulas, each of which can be worked out with plain integers or with the solver's sizes."""

import operator
import random

from hypothesis import HealthCheck, reject, settings
from hypothesis import strategies as st

from shape_engine.symbolic import Role, Symbol, TooComplex, evaluate
from shape_engine.symbolic.terms import extremum

NAMES = "abc"
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
seeded = settings(max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)


def _formula(chance, operations, leaves):
    if leaves == 1:
        return chance.choice([*NAMES * 3, -3, -1, 0, 1, 2, 2, 3, 4])
    op, left = chance.choice(operations), chance.randrange(1, leaves)
    if op == "**":
        return op, _formula(chance, operations, left), chance.choice([0, 2, 3, "a", ("+", "b", 1), ("-", "c", 1)])
    return op, _formula(chance, operations, left), _formula(chance, operations, leaves - left)


def formulas(*operations, leaves=7):
    """A formula is a name, an integer, or `(operation, left, right)`. Growing it from one seed keeps examples cheap."""
    chances = st.integers(0, 2**32).map(random.Random)
    return chances.map(lambda chance: _formula(chance, operations, chance.randint(1, leaves)))


any_formula = formulas(*ARITHMETIC, "min", "max")
polynomials = formulas("+", "-", "*", leaves=5)
roles = st.tuples(*[st.sampled_from([Role.UNKNOWN, Role.AXIS, Role.PARAMETER])] * len(NAMES))


def numbers(low=1, high=9):
    return st.fixed_dictionaries(dict.fromkeys(NAMES, st.integers(low, high)))


def symbols(roles=(Role.AXIS, Role.AXIS, Role.AXIS)):
    return {name: Symbol(name, role).expr for name, role in zip(NAMES, roles, strict=True)}


def plainly(formula, values, on_quotient=lambda dividend, divisor: None):
    """By Python's own arithmetic. An example in which that fails, or leaves the small integers, is dropped."""
    if not isinstance(formula, tuple):
        return values.get(formula, formula)
    op, left, right = formula[0], *(plainly(part, values, on_quotient) for part in formula[1:])
    if (op in ("//", "%") and right == 0) or (op == "**" and not (0 <= right <= 12 and abs(left) < 10**6)):
        reject()
    if op == "//":
        on_quotient(left, right)
    return {**ARITHMETIC, "min": min, "max": max}[op](left, right)


def symbolically(formula, sizes):
    if not isinstance(formula, tuple):
        return sizes.get(formula, formula)
    op, left, right = formula[0], symbolically(formula[1], sizes), symbolically(formula[2], sizes)
    try:
        return ARITHMETIC[op](left, right) if op in ARITHMETIC else extremum(op, left, right)
    except TooComplex:
        reject()


def value_of(size, values):
    return evaluate(size, lambda symbol: values[symbol.name])
