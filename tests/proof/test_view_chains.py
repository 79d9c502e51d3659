"""Chains of views against torch: their shapes, their layouts, and which `view` torch refuses."""

import math
from collections import Counter
from random import Random

import pytest
import torch

from operator_specs import load_registry
from shape_engine.sandbox import Sandbox
from shape_engine.symbolic import Variadic, product
from shape_engine.values import Tensor
from tests.proof.values import Translator
from tests.proof.verdicts import Judge, Verdict

CHAINS = 1500


def step(x: torch.Tensor, random: Random) -> tuple[str, tuple]:
    """A method of a tensor with at least one axis, and its arguments."""
    a, b = (random.randrange(-x.ndim, x.ndim) for _ in range(2))
    parts = [slice(None), slice(None), slice(1, None), slice(None, -1), slice(None, 1), slice(None, None, 2), 0, None]
    index = tuple(random.choice(parts if size > 2 else [slice(None), 0, None]) for size in x.shape)
    return random.choice([
        ("transpose", (a, b)), ("transpose", (a, b)), ("permute", tuple(random.sample(range(x.ndim), x.ndim))),
        ("movedim", (a, b)), ("__getitem__", (index,)), ("__getitem__", ((..., *index[-1:]),)), ("unsqueeze", (a,)),
        ("select", (a, 0)), ("narrow", (a, 0, 1)), ("expand", tuple(3 if size == 1 else -1 for size in x.shape)),
        ("contiguous", ()), ("flatten", (x.ndim // 2,)), ("flip", (a,)), ("__mul__", (2,)), ("clone", ()),
    ])  # fmt: skip


def merged(shape, cuts: list[int], multiply) -> list:
    return [multiply(shape[start:stop]) for start, stop in zip([0, *cuts], [*cuts, len(shape)], strict=True)]


@pytest.mark.parametrize("symbolic", [False, True])
def test_view_is_reported_only_where_torch_refuses_it(symbolic):
    random, outcomes = Random(0), Counter()
    for _ in range(CHAINS):
        sandbox = Sandbox(load_registry())
        translate = Translator(sandbox, symbolic)
        judge = Judge(sandbox.facts, translate.numbers)
        real = torch.zeros([random.choice([1, 2, 3, 4, 5]) for _ in range(random.randint(2, 4))])
        model, history = translate(real), [real.shape]
        for _ in range(random.randint(1, 4)):
            if real.ndim:
                history.append(step(real, random))
                name, args = history[-1]
                real, outcome = getattr(real, name)(*args), sandbox.call(f"torch.Tensor.{name}", model, *args)
                model = outcome.value
                assert not outcome.errors and judge.verdict(model, real) is Verdict.EXACT, history
        cuts = [cut for cut in range(1, real.ndim) if random.random() < 0.4]
        errors = sandbox.call("torch.Tensor.view", model, merged(model.shape, cuts, product)).errors
        try:
            real.view(merged(real.shape, cuts, math.prod))
        except RuntimeError:
            outcomes[bool(errors)] += 1
            assert [code for code, _ in errors] in ([], ["noncontiguous-view"])
        else:
            # A symbolic size is taken to be above 1.
            is_degenerate = any(judge.number(size) == 1 for size in model.shape if not isinstance(size, int))
            assert not errors or is_degenerate, (history, cuts)
    assert outcomes[True] > 100 and outcomes[True] > 2 * outcomes[False], outcomes


def test_what_is_said_of_an_open_shape_holds_for_any_rank():
    random, said = Random(1), 0
    for _ in range(CHAINS):
        sandbox = Sandbox(load_registry())
        real = torch.zeros([random.randint(2, 5) for _ in range(random.randint(2, 5))])
        # A tensor that is used at both ends is taken to have an axis for each.
        front = random.randint(0, real.ndim - 2)
        back = random.randint(front + 2, real.ndim)
        model = Tensor((*real.shape[:front], Variadic(), *real.shape[back:]))
        name, args = step(real, random)
        outcome = sandbox.call(f"torch.Tensor.{name}", model, *args)
        verdict = Judge(sandbox.facts, {}).verdict(outcome.value, getattr(real, name)(*args))
        assert not outcome.errors and verdict < Verdict.WRONG, (real.shape, model, name, args, outcome)
        said += verdict < Verdict.UNKNOWN
    assert said > CHAINS // 2
