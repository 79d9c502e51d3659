"""The rules for `torch.nn` agree with PyTorch on PyTorch's own samples of its modules."""

from tests.proof.runner import run_proof


def test_rules_agree_with_torch_on_module_db():
    proof = run_proof("tests.proof.module_db")
    assert proof["operators"] > 100
    assert proof["faults"] == []
    assert proof["exact"] >= 0.95 * proof["operators"], proof["inexact"]
    assert proof["exact_symbolic"] >= 0.95 * proof["operators"], proof["inexact_symbolic"]
    assert proof["reported"] >= 0.90 * proof["rejected"]
