"""The range of inputs that requirements accept is the one that trying every size finds."""

import contextlib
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
    ("rank", "names", "needs"),
    [(1, "B, C, H", "28 <= H <= 29"), (2, "B, C, H, W", "To fit, a square input must be 28 or 29 wide.")],
)
def test_hover_names_the_sizes_that_torch_accepts(rank, names, needs):
    text, workspace, scope = MODEL.format(n=rank, names=names), Workspace(load_registry()), {}
    workspace.set_text("net.py", text)
    hover = workspace.hover("net.py", 7, 9)
    assert needs in (*hover.requirements, *hover.notes)
    exec(text, scope)

    def runs(size):
        try:
            scope["Net"]()(torch.zeros(2, 1, *[size] * rank))
        except RuntimeError:
            return False
        return True

    assert list(filter(runs, range(1, 40))) == [28, 29]


def hover_and_function(body):
    text = f"import torch\nimport torch.nn.functional as F\ndef f(x):\n    B, C, H, W = x.shape\n{body}"
    workspace, scope = Workspace(load_registry()), {}
    workspace.set_text("net.py", text)
    exec(text, scope)
    return workspace.hover("net.py", 3, 4), scope["f"]


@pytest.mark.parametrize(("joined", "needs"), [(5, "H % 32 == 0"), (4, "H % 32 <= 1")])
def test_the_skips_of_a_unet_become_one_remainder(joined, needs):
    down = "".join(f"    x{n + 1} = F.max_pool2d(x{n}, 2)\n" for n in range(5))
    up = "".join(f"    y = torch.cat([F.interpolate(y, scale_factor=2), x{4 - n}], 1)\n" for n in range(joined))
    hover, function = hover_and_function(f"    x0 = x\n{down}    y = x5\n{up}    return y\n")
    assert hover.requirements == (needs, needs.replace("H", "W"))
    for height in range(32, 100):
        with contextlib.nullcontext() if eval(needs, {"H": height}) else pytest.raises(RuntimeError):
            function(torch.zeros(1, 1, height, 32))


def test_the_inputs_for_which_a_view_keeps_the_batch():
    hover, function = hover_and_function("    return F.max_pool2d(x.sum(1), 4).view(-1, 25)\n")
    assert hover.notes == ("To keep its batch size, a square input must be 20 to 23 wide.",)
    assert [function(torch.zeros(25, 1, side, side)).shape[0] for side in (19, 20, 23, 24)] == [16, 25, 25, 36]
