"""The dtype of each result is torch's, whatever the operands' dtypes are."""

from tests.proof.runner import run_proof


def test_dtypes_agree_with_torch():
    proof = run_proof("tests.proof.promotion")
    assert proof["samples"] > 5000
    assert proof["faults"] == []
    assert proof["inexact"] == []
