"""Each value is equal to CPython's or unknown, never different. Run with `-s` to see the counts."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from tests.python import generated
from tests.python.differential import DIFFERENT, EQUAL, POLICIES, compare

_FILES = sorted((Path(__file__).parent / "programs").glob("*.txt"))
PROGRAMS = {
    f"{path.stem}: {text.splitlines()[0]}": "#" + text
    for path in _FILES
    for text in re.split(r"^## ", path.read_text(), flags=re.MULTILINE)[1:]
}
SEEDS = 80


def tally(programs, policy):
    total, wrong = Counter(), []
    for name, (source, hidden) in programs.items():
        counts, lines = compare(source, policy, hidden)
        total += counts
        wrong += [f"{name}: {line}" for line in lines if line.startswith(DIFFERENT)]
    print(policy, dict(total))
    assert wrong == []
    return total[EQUAL] / total.total()


@pytest.mark.parametrize(("policy", "floor"), list(zip(POLICIES, (0.98, 0.9), strict=True)))
def test_picked_programs(policy, floor):
    assert tally({name: (source, None) for name, source in PROGRAMS.items()}, policy) >= floor


@pytest.mark.parametrize(("policy", "floor"), list(zip(POLICIES, (0.98, 0.9), strict=True)))
def test_generated_programs(policy, floor):
    programs = {seed: (generated.program(random.Random(seed), hides=False), None) for seed in range(SEEDS)}
    assert tally(programs, policy) >= floor


@pytest.mark.parametrize("policy", POLICIES)
def test_generated_programs_with_tests_that_cannot_be_decided(policy):
    programs = {}
    for seed in (*range(SEEDS // 2), 197, 214):
        chance = random.Random(seed)
        programs[seed] = (
            generated.program(chance, hides=True),
            {name: chance.random() < 0.5 for name in generated.HIDDEN},
        )
    assert tally(programs, policy) >= 0.2
