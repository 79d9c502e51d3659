"""Indexing, einops and NumPy agree with the libraries. These ship no samples, so the proofs bring their own."""

import pytest

from tests.proof.runner import run_proof


@pytest.mark.parametrize(("module", "operators"), [("subscripts", 13), ("einops_calls", 11), ("numpy_calls", 300)])
def test_rules_agree_with_the_library(module, operators):
    proof = run_proof(f"tests.proof.{module}")
    assert proof["operators"] >= operators
    assert proof["faults"] == []
    assert proof["exact"] >= 0.95 * proof["operators"], proof["inexact"]
    assert proof["exact_symbolic"] >= 0.95 * proof["operators"], proof["inexact_symbolic"]
    assert proof["reported"] >= 0.90 * proof["rejected"]
