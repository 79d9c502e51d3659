"""Runs a script for real and in the engine, and compares the shapes that each gave to `show`."""

import contextlib
import re
import runpy
import sys
from textwrap import dedent
from unittest import mock

import torch

from operator_specs import load_registry
from shape_engine.results import Scenario
from shape_engine.workspace import Workspace

HEAD = "import torch\nfrom torch import nn\ndef show(*sizes): return nn.Flatten(0, 0)(torch.zeros(*sizes))\n"


def write(folder, script, files=None):
    for name, text in {"train.py": HEAD + dedent(script), **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
    return str(folder / "train.py")


def opened(folder, script, files=None):
    path, workspace = write(folder, script, files), Workspace(load_registry(), [folder])
    workspace.set_text(path, HEAD + dedent(script))
    return workspace, path


def inferred(folder, script, files=None, argv=()):
    """The different shapes that `show` is called with."""
    workspace, path = opened(folder, script, files)
    summary = workspace.summary(path, Scenario(argv=tuple(argv)))
    return summary.refusal.message if summary.refusal else [call.model.inputs[0] for call in summary.calls]


def real(folder, argv=()):
    seen, path = {}, str(folder / "train.py")
    record = mock.patch.object(torch.nn.Flatten, "forward", lambda _, x: seen.setdefault(tuple(x.shape), x))
    with record, mock.patch.object(sys, "argv", [path, *argv]), contextlib.chdir(folder):
        try:
            runpy.run_path(path, run_name="__main__")
        except SystemExit as exit:
            assert not exit.code
    return list(seen)


def agree(folder, script, files=None, argv=""):
    found, expected = inferred(folder, script, files, argv.split()), real(folder, argv.split())
    assert expected
    assert found == expected, (found, expected)


def hints(folder, script, files=None):
    workspace, path = opened(folder, script, files)
    return {hint.name: hint.label.text for hint in workspace.report(path).hints if re.match("x|y", hint.name or "")}


def diagnostics(folder, script, files=None):
    workspace, path = opened(folder, script, files)
    return workspace.report(path).diagnostics
