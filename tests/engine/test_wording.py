"""How requirements read, and which causes an error marks."""

import pytest

from tests.support.engine import PATH, opened, report_of


@pytest.mark.parametrize(
    ("body", "needs"),
    [
        ("return x.view(B, n, C // n)", ["C % n == 0"]),
        ("return x.view(B, n, 2, C // n // 2)", ["C % (2 * n) == 0"]),
        ("assert C % n == 0; return x.view(B, -1, C // n)", ["C % n == 0"]),
        ("assert (n + 1) % 2 == 0", ["n % 2 == 1"]),
        ("assert 3 >= n", ["n <= 3"]),
        ("assert n >= C", ["C <= n"]),
        ("assert n > C", ["C < n"]),
        ("assert n != 0", []),
        ("padded = C + (n - C % n) % n; return x.new_zeros(padded).view(padded // n, n)", []),
    ],
)
def test_requirements(body, needs):
    workspace = opened(f"import torch\ndef f(x, n: int):\n    B, C = x.shape\n    {body}\n")
    assert list(workspace.hover(PATH, 2, 4).requirements) == needs


def test_an_error_marks_the_line_that_made_the_shape():
    (error,) = report_of(
        """\
        import torch

        def f(x: torch.Tensor):
            B, T, C = x.shape
            pooled = x.mean(1)
            active = pooled.relu()
            scaled = 2 * active
            return scaled.permute(0, 2, 1)
        """
    ).diagnostics
    assert [(remark.span.line, remark.message) for remark in error.related] == [
        (5, "`pooled` gets the shape [B, C] here")
    ]


def test_a_backtick_in_the_code_does_not_end_the_quotation():
    workspace = opened("import torch\ndef f(table):\n    x = torch.zeros(table['a`b'](), 3)\n")
    assert workspace.hover(PATH, 3, 4).unknown.message == r"it is not known what `table['a\x60b']` returns"
