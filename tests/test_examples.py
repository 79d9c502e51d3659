"""The example models' hints, against a real run."""

from pathlib import Path

import pytest

from tests.support.engine import report_of
from tests.support.media import import_real_packages
from tests.support.real_run import RealRun

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(autouse=True)
def stand_in_data(monkeypatch):
    import_real_packages()
    from torchvision import datasets

    def digits(root, download, transform):
        return datasets.FakeData(70, (1, 28, 28), transform=transform)

    monkeypatch.setattr(datasets, "MNIST", digits)
    monkeypatch.setattr("sys.argv", ["train.py"])


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_hints_are_true_and_nothing_is_reported(path):
    report, run = report_of(path.read_text(), path), RealRun(path.read_text())
    wrong, counts = run.compare(report)
    assert (run.failures, wrong, report.diagnostics) == ([], [], ())
    assert counts["whole"] >= 0.8 * sum(counts.values()) > 0


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("bugs/*.py")), ids=lambda path: path.name)
def test_bug_is_reported_where_torch_raises(path):
    report, run = report_of(path.read_text(), path), RealRun(path.read_text())
    errors = {diagnostic.span.line for diagnostic in report.diagnostics if diagnostic.severity == "error"}
    assert errors
    assert errors <= {line for lines, _ in run.failures for line in lines}


def test_the_comparison_notices_a_false_hint():
    shown = report_of("import torch\nx = torch.zeros(2, 3)\n")
    assert RealRun("import torch\nx = torch.zeros(2, 4)\n").compare(shown)[0] != []
