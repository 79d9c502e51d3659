"""Every way to write a size is that size, and the shortest is the one shown."""

import random

import pytest

from operator_specs import load_registry
from shape_engine.symbolic import Expr, product
from shape_engine.symbolic.factoring import factorings
from shape_engine.workspace import Workspace
from tests.symbolic.formulas import symbols


@pytest.mark.parametrize("seed", range(4))
def test_a_factoring_multiplies_out_to_its_size(seed):
    chance, found = random.Random(seed), 0
    leaves = [*symbols().values()] * 2 + [-2, -1, 1, 3]
    for _ in range(60):
        sums = [sum(chance.choices(leaves, k=chance.randint(1, 3))) for _ in range(chance.randint(2, 3))]
        size = product(sums) + chance.choice([0, 0, *leaves])
        for each in factorings(size) if isinstance(size, Expr) else ():
            assert each.coefficient * product(each.factors) + each.rest is size
            found += 1
    assert found > 20


@pytest.mark.parametrize(
    "size",
    [
        "(a + 1) * (b + 2)",
        "(a - 3) * (b - 3) + 1",
        "(a + 3) * (b + 3) - c",
        "2 * c * (a - 1) * (b - 1)",
        "c * (a + b)",
        "a * b + 1",
    ],
)
def test_the_shortest_spelling_is_shown(size):
    workspace = Workspace(load_registry())
    workspace.set_text("a.py", f"import torch\ndef f(a: int, b: int, c: int):\n    x = torch.zeros(a, b, c, {size})\n")
    assert [hint.label.text for hint in workspace.report("a.py").hints] == [f"Tensor[a, b, c, {size}]"]
