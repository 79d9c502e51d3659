"""Whatever text a pattern holds, its rule does not raise, and says nothing that the library contradicts."""

import warnings

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from operator_specs import load_registry
from shape_engine.sandbox import Sandbox
from tests.proof.calls import Call
from tests.proof.values import Translator
from tests.proof.verdicts import Judge, Verdict

X = torch.zeros(2, 4, 1)
CALLS = {
    "einops.rearrange": lambda text: (X, text),
    "einops.repeat": lambda text: (X, text),
    "einops.reduce": lambda text: (X, text, "sum"),
    "einops.einsum": lambda text: (X, text),
    "einops.pack": lambda text: ([X, X], text),
    "einops.unpack": lambda text: (X, [[1], [-1]], text),
    "einops.parse_shape": lambda text: (X, text),
    "torch.einsum": lambda text: (text, X),
}
VALID = [
    "a b c -> c (a b)",
    "a ... -> (...) a",
    "a (b 2) 1 -> b a",
    "a b () -> a 3 b",
    "a * c",
    "a _ c",
    "abc->ca",
    "...c",
]
TOKENS = [*"abcZ_()*.,-> \t\n{}012é…٣²", "...", "->", " a", " b", "{op}", "9" * 5000]


@st.composite
def damaged(draw) -> str:
    text = draw(st.sampled_from(VALID))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["", *TOKENS])) + text[at + draw(st.integers(0, 2)) :]
    return text


@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(text=damaged() | st.lists(st.sampled_from(TOKENS), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text(name, text):
    call, sandbox = Call(name, CALLS[name](text)), Sandbox(load_registry())
    outcome = call.model(sandbox, Translator(sandbox))
    try:
        with warnings.catch_warnings(action="ignore"):
            real = call.real()
    except Exception:
        return
    assert not outcome.errors
    assert Judge(sandbox.facts, {}).verdict(outcome.value, real) < Verdict.WRONG
