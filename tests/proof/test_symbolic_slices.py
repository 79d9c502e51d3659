"""Slices whose bounds are symbolic, against Python's own."""

from itertools import product

import pytest

from operator_specs import load_registry
from shape_engine.sandbox import Sandbox
from shape_engine.symbolic import Role, Symbol, lone_symbol
from shape_engine.values import Tensor
from tests.proof.verdicts import Judge

SLICES = {
    ":k": lambda n, k: slice(None, k),
    "k:": lambda n, k: slice(k, None),
    "-k:": lambda n, k: slice(-k, None),
    ":-k": lambda n, k: slice(None, -k),
    "k:-k": lambda n, k: slice(k, -k),
    "k:k+1": lambda n, k: slice(k, k + 1),
    "k:3*k": lambda n, k: slice(k, 3 * k),
    "-k:-1": lambda n, k: slice(-k, -1),
    "n-k:": lambda n, k: slice(n - k, None),
    ":n-k": lambda n, k: slice(None, n - k),
    ":n//2": lambda n, k: slice(None, n // 2),
    "n//2:": lambda n, k: slice(n // 2, None),
    "1::2": lambda n, k: slice(1, None, 2),
    "k::3": lambda n, k: slice(k, None, 3),
    "::k+1": lambda n, k: slice(None, None, k + 1),
}


@pytest.mark.parametrize("default", [None, 0])
@pytest.mark.parametrize("spelling", SLICES)
def test_length_is_right_wherever_the_slice_starts_within_the_axis(spelling, default):
    """A parameter counts as positive, unless its default is 0."""
    sandbox = Sandbox(load_registry())
    n, k = sandbox.symbol("n"), Symbol("k", Role.PARAMETER, low=1 if default is None else 0)
    k.default = default
    outcome = sandbox.call("torch.Tensor.__getitem__", Tensor((n,)), SLICES[spelling](n, k.expr))
    assert not outcome.errors and not outcome.warnings
    for size, value in product(range(1, 12), range(k.low, 6)):
        if 2 * value <= size or spelling in (":k", "-k:"):
            length = Judge(sandbox.facts, {lone_symbol(n): size, k: value}).number(outcome.value.shape[0])
            assert length == len(range(size)[SLICES[spelling](size, value)]), (size, value, outcome.value)
