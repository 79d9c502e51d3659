"""Facts that are true of some numbers never prove anything that is false of those numbers."""

import operator

from hypothesis import assume, given
from hypothesis import strategies as st

from shape_engine.symbolic import Facts, Role, all_of, any_of, divides, eq, ge, gt, le, lt, negate
from tests.symbolic.formulas import (
    NAMES,
    any_formula,
    formulas,
    numbers,
    plainly,
    roles,
    seeded,
    symbolically,
    symbols,
    value_of,
)

RELATIONS = {
    "==": (eq, operator.eq),
    ">=": (ge, operator.ge),
    ">": (gt, operator.gt),
    "<=": (le, operator.le),
    "<": (lt, operator.lt),
    "|": (divides, lambda divisor, size: size % divisor == 0),
}
short = formulas("+", "-", "*", "//", "%", "min", "max", leaves=4)
statements = st.tuples(st.sampled_from(list(RELATIONS)), short, short)


def read(statement, sizes, values):
    """The statement as a test on sizes, and whether it holds for the values."""
    relation, left, right = statement
    a, b = plainly(left, values), plainly(right, values)
    assume(relation != "|" or a != 0)
    build, holds = RELATIONS[relation]
    return build(symbolically(left, sizes), symbolically(right, sizes)), holds(a, b)


def assume_typical(values, *parts):
    """A typical prover takes every quotient to be positive."""
    for formula in parts:
        plainly(formula, values, lambda dividend, divisor: assume(dividend >= divisor > 0))


@seeded
@given(st.sampled_from(list(RELATIONS)), any_formula, any_formula, numbers(), roles)
def test_a_comparison_is_right_or_undecided(relation, left, right, values, roles):
    test, holds = read((relation, left, right), symbols(roles), values)
    assert Facts().decide(test) in (None, holds)


@seeded
@given(statements, numbers(-5, 5))
def test_the_choice_of_a_branch_assumes_of_parameters_only_that_divisors_are_positive(statement, values):
    for formula in statement[1:]:
        plainly(formula, values, lambda dividend, divisor: assume(divisor > 0))
    test, holds = read(statement, symbols([Role.PARAMETER] * len(NAMES)), values)
    assert Facts().decide(test) in (None, holds)


@seeded
@given(statements, numbers(1, 30), roles)
def test_a_typical_comparison_is_right_for_typical_sizes(statement, values, roles):
    sizes = symbols(roles)
    test, holds = read(statement, sizes, values)
    assume_typical(values, *statement[1:])
    assert Facts().decide(test, typical=True) in (None, holds)
    equal = Facts().equal(*(symbolically(formula, sizes) for formula in statement[1:]))
    assert equal in (None, plainly(statement[1], values) == plainly(statement[2], values))


@seeded
@given(st.lists(statements, min_size=1, max_size=3), statements, numbers(1, 6), roles)
def test_true_assumptions_lead_to_true_conclusions(premises, question, values, roles):
    sizes, facts = symbols(roles), Facts()
    known = [read(premise, sizes, values) for premise in premises]
    for test, holds in known:
        facts.assume(test, holds)
    for test, holds in known:
        assert facts.decide(test) is holds
    test, holds = read(question, sizes, values)
    assert facts.decide(test) in (None, holds)
    for formula in (*question[1:], *NAMES):
        assert value_of(facts.resolve(symbolically(formula, sizes)), values) == plainly(formula, values)


@seeded
@given(st.lists(st.tuples(short, short), min_size=1, max_size=3), short, numbers(1, 12), roles)
def test_learned_equalities_keep_every_value(pairs, question, values, roles):
    sizes, facts = symbols(roles), Facts()
    for left, right in pairs:
        assume_typical(values, left, right)
        gap = plainly(left, values) - plainly(right, values)
        a, b = symbolically(left, sizes), symbolically(right, sizes) + gap
        facts.learn_equal(a, b)
        assert facts.equal(a, b) is not False
    for formula in (question, *NAMES):
        expected = plainly(formula, values)
        assert value_of(facts.resolve(symbolically(formula, sizes)), values) == expected


@seeded
@given(st.sampled_from(["b", "c", 2, 4, ("*", "b", "c"), ("*", 2, "b")]), any_formula, numbers(1, 4), roles)
def test_learned_divisibility_keeps_every_value(divisor, question, values, roles):
    values["a"] *= plainly(divisor, values)
    sizes, facts = symbols(roles), Facts()
    facts.learn_multiple(sizes["a"], symbolically(divisor, sizes))
    assert facts.resolve(symbolically(("*", ("//", "a", divisor), divisor), sizes)) is sizes["a"]
    assert facts.resolve(symbolically(("%", "a", divisor), sizes)) == 0
    for formula in (question, ("//", question, ("//", "a", divisor)), ("//", ("+", "a", question), divisor)):
        expected = plainly(formula, values)
        assert value_of(facts.resolve(symbolically(formula, sizes)), values) == expected


@seeded
@given(st.lists(statements, min_size=2, max_size=3), statements, numbers(1, 6), roles)
def test_compound_conditions_follow_logic(premises, question, values, roles):
    sizes = symbols(roles)
    tests, truths = zip(*[read(premise, sizes, values) for premise in premises], strict=True)
    asked, holds = read(question, sizes, values)
    for test, truth in [(all_of(tests), all(truths)), (negate(any_of(tests)), not any(truths))]:
        facts = Facts()
        assert facts.decide(test) in (None, truth)
        facts.assume(test, truth)
        assert facts.decide(asked) in (None, holds)
        for part, part_holds in zip(tests, truths, strict=True):
            assert facts.decide(part) in (None, part_holds)


@seeded
@given(statements, statements, numbers(1, 6), roles)
def test_what_one_branch_learns_does_not_outlive_the_join(branch, question, values, roles):
    sizes, before = symbols(roles), Facts()
    test, _ = read(branch, sizes, values)
    asked, holds = read(question, sizes, values)
    assume(before.decide(test) is None)
    taken, other = before.copy(), before.copy()
    for facts, outcome in ((taken, True), (other, False)):
        facts.assume(test, outcome)
        facts.decide(asked)
    assert before.decide(asked) in (None, holds)
    assert before.common(taken, other).decide(asked) in (None, holds)


def test_bounds_decide_comparisons_and_extrema():
    a, b, _ = symbols().values()
    facts = Facts()
    assert facts.decide(ge(a * b, a)) is True
    assert facts.decide(gt(a // 2, a)) is False
    assert facts.decide(lt(a % b, b)) is True
    assert facts.decide(le(a, b)) is None
    facts.assume(lt(a, b))
    assert facts.decide(le(a, b)) is True
    assert (facts.minimum(a, b), facts.maximum(a, b)) == (a, b)


def test_equalities_carry_over():
    a, b, c = symbols([Role.AXIS, Role.AXIS, Role.PARAMETER]).values()
    facts = Facts()
    assert (facts.equal(a, b), facts.equal(2 * a, 2 * b + 1)) == (None, False)
    facts.learn_equal(a, 3 * c)
    facts.learn_equal(b, a + 1)
    assert facts.resolve(b) is 3 * c + 1
