"""The range of inputs that requirements accept is the one that trying every size finds."""

import random

import pytest
import torch

from operator_specs import load_registry
from shape_engine.symbolic import Role, Symbol, eq, evaluate, ge, le, negate
from shape_engine.symbolic.conditions import Not, Zero
from shape_engine.symbolic.ranges import Range, input_ranges
from shape_engine.workspace import Workspace

TRIED = range(1, 400)


def holds(test, number):
    if isinstance(test, bool):
        return test
    if isinstance(test, Not):
        return not holds(test.inner, number)
    value = evaluate(test.size, lambda _: number)
    return value == 0 if isinstance(test, Zero) else value >= 0


def convolved(size, chance):
    for _ in range(chance.randint(1, 3)):
        size = (size + 2 * chance.randint(0, 2) - chance.randint(1, 5)) // chance.randint(1, 3) + 1
    return size


@pytest.mark.parametrize("seed", range(6))
def test_ranges_and_the_remaining_tests_accept_the_same_sizes(seed):
    chance, found = random.Random(seed), 0
    for _ in range(25):
        axis, witness, tests = Symbol("H", Role.AXIS).expr, chance.randint(5, 60), []
        for _ in range(chance.randint(1, 3)):
            a, b = convolved(axis, chance), convolved(axis, chance)
            size = chance.choice([a, a, a * b, a - b, a * a - 9 * b, a % 3, a * b * (a - 7)])
            value = evaluate(size, lambda _, witness=witness: witness)
            tests.append(chance.choice([eq(size, value), ge(size, value), le(size, value), negate(eq(size, 0))]))
        ranges, others = input_ranges(tests, lambda size: size)
        found += len(ranges)
        for number in TRIED if False not in tests else ():
            is_within = all(low <= number <= (high or number) for _, low, high in ranges)
            expected = all(holds(test, number) for test in tests)
            assert (is_within and all(holds(test, number) for test in others)) == expected, (tests, number)
    assert found > 10


def test_a_product_of_two_axes_is_kept_and_solved_for_a_square():
    height, width = Symbol("H", Role.AXIS), Symbol("W", Role.AXIS)
    rows, columns = height.expr // 4 - 3, width.expr // 4 - 3
    area = eq(rows * columns, 1)
    ranges, others = input_ranges([area, ge(rows, 1), ge(columns, 1)], lambda size: size)
    assert ranges == [Range((height,), 16, None), Range((width,), 16, None), Range((height, width), 16, 19)]
    assert others == [area]


MODEL = """\
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv{n}d(1, 4, 3), nn.Conv{n}d(4, 4, 3), nn.MaxPool{n}d(2))
        self.head = nn.Linear(4 * 12**{n}, 10)
    def forward(self, x):
        {names} = x.shape
        return self.head(self.features(x).flatten(1))
"""


@pytest.mark.parametrize(
    ("rank", "names", "needs"), [(1, "B, C, H", "28 <= H <= 29"), (2, "B, C, H, W", "28 <= H <= 29 if H == W")]
)
def test_hover_names_the_sizes_that_torch_accepts(rank, names, needs):
    text, workspace, scope = MODEL.format(n=rank, names=names), Workspace(load_registry()), {}
    workspace.set_text("net.py", text)
    assert needs in workspace.hover("net.py", 7, 9).requirements
    exec(text, scope)

    def runs(size):
        try:
            scope["Net"]()(torch.zeros(2, 1, *[size] * rank))
        except RuntimeError:
            return False
        return True

    assert list(filter(runs, range(1, 40))) == [28, 29]
