"""The operator library is wide, and agrees with PyTorch on PyTorch's own samples."""

from operator_specs import load_registry
from tests.proof.calls import resolve
from tests.proof.runner import run_proof


def test_at_least_1300_public_names_are_covered():
    names = [name for name in load_registry().names() if name.startswith(("torch.", "einops.", "numpy."))]
    assert sum(resolve(name) is not None for name in names) >= 1300


def test_no_name_has_rules_in_two_files():
    registry = load_registry()
    registry.need_all()
    made = {"operator_specs.common.constructors"}  # It makes rules on behalf of other files.
    files = {name: {rule.function.__module__ for rule in rules} - made for name, rules in registry.rules.items()}
    assert [name for name in files if len(files[name]) > 1 or name in registry.stubs] == []


def test_rules_agree_with_torch_on_op_db():
    proof = run_proof("tests.proof.op_db")
    assert proof["operators"] > 600
    assert proof["faults"] == []
    assert proof["exact"] >= 0.95 * proof["operators"], proof["inexact"]
    assert proof["exact_symbolic"] >= 0.95 * proof["operators"], proof["inexact_symbolic"]
    assert proof["reported"] >= 0.90 * proof["rejected"]
