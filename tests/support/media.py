"""Runs the real packages for images and sound beside shapelens."""

import functools
import importlib
import os
from textwrap import dedent
from unittest import mock

import torch

from tests.support.engine import report_of
from tests.support.real_run import RealRun


@functools.cache
def import_real_packages():
    """This works even where their compiled parts are for another build of torch. Keep the result alive."""
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
    library = torch.library.Library("torchvision", "FRAGMENT")
    # Only torchvision's detection operators and torchaudio's filters are compiled, and no test calls them.
    with mock.patch.object(torch.ops, "load_library", side_effect=OSError):
        for name in ("nms", "qnms"):
            if not hasattr(torch.ops.torchvision, name):
                library.define(f"{name}(Tensor boxes, Tensor scores, float threshold) -> Tensor")
        importlib.import_module("torchvision")
    with mock.patch("pathlib.Path.glob", return_value=[]):
        importlib.import_module("torchaudio")
    return library


def misses(folder, prelude, expressions):
    """Where shapelens differs from a real run, in `folder`, of each expression in turn.

    What raises must be reported, and any other must be shown in numbers. One that starts with `~` need only not be
    shown wrong.
    """
    head = dedent(prelude).splitlines()
    source = "\n".join([*head, *(f"x = {text.removeprefix('~')}" for text in expressions)]) + "\n"
    report, run = report_of(source, folder / "script.py"), RealRun(source)
    found = run.compare(report)[0]
    failures = {line: error for lines, error in run.failures for line in lines}
    reported = {each.span.line: each.message for each in report.diagnostics}
    labels = {hint.span.line: hint.label for hint in report.hints}
    for line, text in enumerate([*head, *expressions], 1):
        label, is_loose = labels.get(line), line <= len(head) or text.startswith("~")
        if line in reported:
            found += [] if line in failures else [f"{text} runs, but: {reported[line]}"]
        elif line in failures:
            found += [] if text.startswith("~") else [f"{text} raises {failures[line]!r}"]
        elif not is_loose and not (label and label.axes is not None and all(map(_is_number, label.axes))):
            found.append(f"{text} is shown as {label and label.text}")
    return found


def _is_number(axis):
    return axis.isdecimal() or axis == "B"


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]
