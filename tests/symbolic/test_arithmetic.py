"""Sizes compute what plain integers do, have one normal form, and print as what they are."""

import math

import pytest
from hypothesis import assume, given

from shape_engine.ide.spelling import spell
from shape_engine.results import Part
from shape_engine.symbolic import Expr, Facts, TooComplex, algebra, exact_quotient, lone_symbol, product
from tests.symbolic.formulas import (
    any_formula,
    numbers,
    plainly,
    polynomials,
    seeded,
    symbolically,
    symbols,
    value_of,
)


def spelled(size):
    parts = spell(size, lambda part: Part(symbol.name) if (symbol := lone_symbol(part)) else None)
    return "".join(part.text for part in parts)


@seeded
@given(any_formula, numbers(-6, 9))
def test_a_size_evaluates_to_what_plain_integers_give(formula, values):
    expected = plainly(formula, values)
    assert value_of(symbolically(formula, symbols()), values) == expected


@seeded
@given(any_formula, numbers())
def test_resolving_keeps_the_value_and_is_final(formula, values):
    expected = plainly(formula, values)
    resolved = Facts().resolve(symbolically(formula, symbols()))
    assert value_of(resolved, values) == expected
    assert Facts().resolve(resolved) == resolved


@seeded
@given(any_formula, numbers(-6, 9))
def test_the_printed_size_is_python_for_the_same_number(formula, values):
    expected = plainly(formula, values)
    assert eval(spelled(symbolically(formula, symbols())), dict(values)) == expected


@seeded
@given(polynomials, polynomials, numbers(-6, 9))
def test_a_printed_product_of_sums_is_the_same_number(left, right, values):
    formula = ("*", left, right)
    assert eval(spelled(symbolically(formula, symbols())), dict(values)) == plainly(formula, values)


@seeded
@given(any_formula, any_formula, polynomials, numbers())
def test_the_laws_of_a_ring_give_one_object(first, second, third, values):
    plainly(("+", first, second), values)
    sizes = symbols()
    x, y, z = first, second, third
    laws = [
        (("+", x, y), ("+", y, x)),
        (("*", x, y), ("*", y, x)),
        (("+", ("+", x, y), z), ("+", x, ("+", y, z))),
        (("*", ("*", x, y), z), ("*", x, ("*", y, z))),
        (("*", x, ("+", y, z)), ("+", ("*", x, y), ("*", x, z))),
        (("-", ("+", x, y), y), x),
        (("min", x, y), ("min", y, x)),
        (("max", x, y), ("max", y, x)),
    ]
    for left, right in laws:
        assert symbolically(left, sizes) == symbolically(right, sizes), (left, right)


@seeded
@given(polynomials, polynomials)
def test_a_factor_divides_out_exactly(first, second):
    sizes = symbols()
    x, y = symbolically(first, sizes), symbolically(second, sizes)
    assume(y != 0)
    assert exact_quotient(x * y, y) == x
    assert x * y // y == x
    assert x * y % y == 0


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("(a + 2 - 3) // 2 + 1", "(a + 1) // 2"),
        ("((a + 1) // 2 + 1) // 2", "(a + 3) // 4"),
        ("(a - 3) // 2 + 1", "(a - 1) // 2"),
        ("3 * a * b // (3 * b)", "a"),
        ("(a * b + b) // (a * c + c)", "b // c"),
        ("(a * b + 1) // b", "(a * b + 1) // b"),
        ("(a + a % 2) // 2", "(a + 1) // 2"),
        ("a * b + a * c", "a * (b + c)"),
        ("a * b + 2 * a + 3 * b + 6", "(a + 3) * (b + 2)"),
    ],
)
def test_sizes_read_as_people_write_them(written, shown):
    assert spelled(eval(written, symbols())) == shown


@seeded
@given(polynomials, polynomials, polynomials)
def test_cancelling_keeps_the_ratio_and_removes_a_shared_factor(first, second, third):
    sizes = symbols()
    x, y, shared = (symbolically(formula, sizes) for formula in (first, second, third))
    assume(isinstance(shared, Expr) and x != 0 and y != 0)
    top, bottom = algebra.cancel(x * shared, y * shared)
    assert top * y == bottom * x
    assert exact_quotient(y, bottom) is not None


@seeded
@given(any_formula, polynomials, numbers())
def test_factors_multiply_back(first, second, values):
    plainly(first, values)
    size = symbolically(("*", first, second), symbols())
    assume(isinstance(size, Expr))
    coefficient, factors = algebra.factors(size)
    assert coefficient * product(factors) is size


@pytest.mark.parametrize(
    "grow",
    [lambda x, s: x * x, lambda x, s: x * sum(s), lambda x, s: x * math.factorial(100)],
    ids=["degree", "terms", "coefficient"],
)
def test_a_size_that_keeps_growing_is_refused(grow):
    sizes = list(symbols().values())
    size = sizes[0]
    with pytest.raises(TooComplex):
        for _ in range(50):
            size = grow(size, sizes)
