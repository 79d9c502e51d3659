"""Facts on long and branching paths."""

import random
import sys

import pytest

from shape_engine.symbolic import Facts, Flag, Role, Symbol, all_of, eq, negate
from shape_engine.symbolic.layers import Layered, is_within, meet, shareable, since
from shape_engine.values import Opaque


@pytest.mark.parametrize("seed", range(5))
def test_layered_maps_behave_as_dicts(seed):
    chance = random.Random(seed)
    pairs = [({}, {})]

    def grown(found, plain):
        found, plain = shareable(found).copy(), plain.copy()
        for _ in range(chance.randrange(12)):
            key = chance.randrange(3000)
            found[key] = plain[key] = plain.get(key, chance.random() < 0.5)
        return found, plain

    for _ in range(120):
        base = chance.choice(pairs[-3:])
        shared = grown(*grown(*base))
        a, b = grown(*shared), grown(*shared)
        both, others = meet(base[0], a[0], b[0])
        expected = {key: value for key, value in a[1].items() if b[1].get(key) == value}
        assert others == [item for item in a[1].items() if item[0] not in expected]
        assert is_within(base[0], a[0]) and is_within(a[0], b[0]) == (a[1].items() <= b[1].items())
        changed = grown(*a)
        for key in list(changed[1])[:: chance.randrange(50, 99)]:
            changed[0][key] = changed[1][key] = not changed[1][key]
        pairs += [changed, a, (both, expected)]
    assert isinstance(pairs[-1][0], Layered)
    for found, plain in pairs:
        start, key = chance.randrange(len(plain) + 1), chance.randrange(3000)
        assert list(since(found, start)) == list(plain.items())[start:]
        assert (list(found), found.get(key), key in found) == (list(plain), plain.get(key), key in plain)


def test_copies_of_many_facts_share_them():
    facts, copies = Facts(), []
    for _ in range(4000):
        facts.assume(Flag())
        copies.append(facts.copy().outcomes)
    layers = {id(layer): layer for each in copies[200:] for layer in (*each.frozen, each.own)}
    assert sum(map(len, layers.values())) < 20 * len(copies)


def test_a_chain_of_equalities_may_be_longer_than_the_stack():
    sizes = [Symbol(role=Role.AXIS).expr for _ in range(sys.getrecursionlimit())]
    facts = Facts()
    for step, (newer, older) in enumerate(zip(sizes[:0:-1], sizes[-2::-1], strict=True), 1):
        facts.learn_equal(newer, older + 1)
        if step < 200:
            assert facts.resolve(sizes[-1]) is older + step
    assert [facts.resolve(size) - sizes[0] for size in reversed(sizes)] == list(reversed(range(len(sizes))))


def test_equal_conditions_are_one_object():
    size, flag = Symbol().expr, Flag()
    assert all_of([eq(size, 3), negate(flag)]) is all_of([eq(3, size), negate(flag)])
    assert all_of([negate(eq(size, 3)), flag, eq(size, 3)]) is False


@pytest.mark.parametrize("seed", range(20))
def test_an_option_has_one_value_on_every_path(seed):
    chance, option = random.Random(seed), Opaque(Role.PARAMETER, "mode")
    flags = [option.is_none(), *map(option.equals, "abcd")]

    def explore(facts, possible, depth):
        """The facts after some nested branches, and the values that the option may have by then."""
        undecided = [flag for flag in flags if flag in possible and len(possible) > 1]
        for flag in flags:
            assert facts.decide(flag) in (None, *{flag is each for each in possible})
            assert (facts.decide(flag) is False) == (flag not in possible)
        if not depth or not undecided:
            return facts, possible
        flag, ends = chance.choice(undecided), []
        for outcome in (True, False):
            branch = facts.copy()
            branch.assume(flag, outcome)
            ends.append(explore(branch, {each for each in possible if (each is flag) == outcome}, depth - 1))
        chance.shuffle(ends)
        if chance.random() < 0.4:
            return ends[0]
        return explore(facts.common(ends[0][0], ends[1][0]), ends[0][1] | ends[1][1], depth - 1)

    explore(Facts(), {*flags, "anything else"}, 4)


def test_a_choice_rules_out_a_value_that_is_first_tested_later():
    option, facts = Opaque(Role.PARAMETER, "mode"), Facts()
    facts.assume(option.equals("a"))
    before = facts.watch()
    assert facts.decide(option.equals("b")) is False
    assert not Facts().covers(before, facts.asked)
