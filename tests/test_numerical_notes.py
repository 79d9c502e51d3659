"""Hover notes about accuracy, which are never diagnostics."""

import pytest

from tests.support.engine import PATH, opened


def notes_on(expression):
    workspace = opened(f"import torch\nx = torch.eye(4)\nresult = {expression}\n")
    assert not workspace.report(PATH).diagnostics
    return workspace.hover(PATH, 3, 1).notes


@pytest.mark.parametrize(
    ("expression", "subject"),
    [
        ("x.half() @ x.half()", "allow_fp16_reduced_precision_reduction"),
        ("torch.mm(x.bfloat16(), x.bfloat16())", "allow_bf16_reduced_precision_reduction"),
        ("torch.nn.Linear(4, 2).half()(x.half())", "allow_fp16_reduced_precision_reduction"),
        ("torch.linalg.solve(x, x)", "ill-conditioned"),
        ("torch.linalg.svdvals(x)", "ill-conditioned"),
    ],
)
def test_a_note_names_the_risk_and_the_limit_of_its_remedy(expression, subject):
    (note,) = notes_on(expression)
    assert subject in note
    assert "often helps, but not always" in note


@pytest.mark.parametrize("expression", ["x @ x", "x.half() * x.half()", "torch.linalg.inv(x.double())"])
def test_other_operations_have_none(expression):
    assert notes_on(expression) == ()
