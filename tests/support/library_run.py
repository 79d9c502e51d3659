"""Holds what shapelens shows for a script that uses a library against a run with the real package."""

import contextlib
from textwrap import dedent

from tests.support.engine import report_of
from tests.support.real_run import RealRun


def compared(source, folder):
    """The hints of a script in `folder`, after a check that all are true and that nothing is reported."""
    source, path = dedent(source), folder / "script.py"
    report = report_of(source, path)
    with contextlib.chdir(folder):
        run = RealRun(source, file=str(path))
    assert not run.failures, run.failures
    assert not report.diagnostics, report.diagnostics
    assert not (wrong := run.compare(report)[0]), wrong
    seen = {place for call in run.calls for place, _, _ in call.tensors}
    labels = {(hint.span.line, hint.span.column): hint.label for hint in report.hints}
    return {f"{line}: {source.splitlines()[line - 1]}": labels.get((line, column)) for line, column in sorted(seen)}


def assert_exact(source, folder):
    """Every array and tensor that the script assigns has a hint, which holds its real sizes."""
    labels = compared(source, folder)
    assert labels
    vague = [line for line, label in labels.items() if not (label and all(map(str.isdecimal, label.axes)))]
    assert all(line.partition(":")[2].lstrip().startswith("def ") for line in vague), vague
