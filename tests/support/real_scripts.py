"""One script in a folder of its own, run with the real packages and followed by the engine."""

import contextlib
import sys
from pathlib import Path
from textwrap import dedent

from tests.support.engine import opened
from tests.support.media import import_real_packages
from tests.support.real_run import RealRun

import_real_packages()  # Lightning and transformers import torchvision.
PACKAGES = [Path(folder) for folder in sys.path if folder.endswith("-packages")]


def report_in(folder, source):
    path = folder / "train.py"
    return opened(source, path, search_paths=PACKAGES).report(str(path))


def run_in(folder, source):
    with contextlib.chdir(folder):
        return RealRun(dedent(source))


def assert_followed(folder, source, real_folder=None, **expected):
    """No hint is false, nothing is reported, and these names have these axes. Returns the report."""
    report, run = report_in(folder, source), run_in(real_folder or folder, source)
    problems = (run.failures, run.compare(report)[0], report.diagnostics)
    assert problems == ([], [], ()), problems
    shown = {hint.name: hint.label.text.removeprefix("Tensor") for hint in report.hints}
    assert {name: shown.get(name) for name in expected} == expected, shown
    return report


def assert_caught(folder, source):
    """The one error is on a line of the traceback of the first exception. Returns its message."""
    report, run = report_in(folder, source), run_in(folder, source)
    assert len(report.diagnostics) == 1, report.diagnostics
    (error,) = report.diagnostics
    assert error.span.line in run.failures[0][0], run.failures
    return error.message
