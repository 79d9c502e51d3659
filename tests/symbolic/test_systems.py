"""Equalities that bind no symbol still decide later questions, and never wrongly."""

import itertools
import math
import random

import pytest

from shape_engine.symbolic import Facts, Role, Symbol, eq, evaluate, ge


def parameters(count):
    return [Symbol(name, Role.PARAMETER).expr for name in "abcdef"[:count]]


def test_one_equality_decides_its_multiples():
    a, b, c, d, e = parameters(5)
    facts = Facts()
    facts.learn_equal(a * b, c * d)
    assert facts.equal(a * b * (a + c), c * d * (a + c)) is True
    assert facts.equal(a * b, c * d + 1) is False
    assert facts.equal(a * b, c * e) is None


def test_equalities_are_combined():
    a, b, c, d, e, f = parameters(6)
    facts = Facts()
    facts.learn_equal(a * b, c * d)
    facts.learn_equal(c * d, e * f)
    assert facts.equal(a * b, e * f) is True
    assert facts.equal(a * b + c * d + 1, e * f) is False
    assert facts.decide(ge(a * b + 2, e * f)) is True
    assert facts.equal(a * c, e * f) is None


def test_a_linear_system_is_solved():
    a, b = parameters(2)
    facts = Facts()
    facts.learn_equal(2 * a + 3 * b, 23)
    facts.learn_equal(3 * a + 2 * b, 22)
    assert (facts.equal(a, 4), facts.equal(b, 4), facts.decide(ge(b, 5))) == (True, False, True)


def test_a_system_that_contradicts_itself_proves_nothing():
    a, b, c, d = parameters(4)
    facts = Facts()
    facts.learn_equal(a * b, c * d)
    facts.learn_equal(a * b, c * d + 1)
    assert facts.equal(a * c, b * d) is None


def test_only_what_both_branches_learn_outlives_them():
    a, b, c, d = parameters(4)
    start = Facts()
    one, other = start.copy(), start.copy()
    one.learn_equal(a * b, c * d)
    assert start.common(one, other).equal(a * b, c * d + 1) is None
    other.learn_equal(a * b, c * d)
    assert start.common(one, other).equal(a * b, c * d + 1) is False


@pytest.mark.parametrize("seed", range(40))
def test_an_answer_holds_for_every_small_solution(seed):
    chance, sizes = random.Random(seed), parameters(4)
    points = [dict(zip("abcd", values, strict=True)) for values in itertools.product(range(1, 6), repeat=4)]

    def at(size, point):
        return evaluate(size, lambda symbol: point[symbol.name])

    def polynomial():
        factors = [*sizes, *sizes, sizes[0] // 2]
        return sum(
            chance.choice([-3, -2, 2, 3]) * math.prod(chance.choices(factors, k=chance.randint(1, 2))) for _ in range(2)
        )

    facts, witness = Facts(), chance.choice(points)
    zeros = [size - at(size, witness) for size in (polynomial() for _ in range(chance.randint(1, 3)))]
    for zero in zeros:
        facts.assume(eq(zero, 0))
    solutions = [point for point in points if all(at(zero, point) == 0 for zero in zeros)]
    for _ in range(8):
        mixed = sum(chance.choice([-1, 1, 2, *sizes]) * zero for zero in zeros)
        size = mixed + chance.choice([0, 1, -1, sizes[1], polynomial()])
        equal, at_least = facts.decide(eq(size, 0)), facts.decide(ge(size, 0))
        for point in solutions:
            assert equal in (None, at(size, point) == 0)
            assert at_least in (None, at(size, point) >= 0)
