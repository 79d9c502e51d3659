"""`show`, `ops`, `explain` and `--version`."""

import json
import os
import re
import shlex

import pytest

MODEL = "import torch\n\ndef f(x):\n\tB, T = x.shape\n\ta, b = x.T, x.sum(0)\n\treturn a\n"
LISTING = """\
 1 │ import torch
 2 │
 3 │ def f(x: Tensor[B, T]):
 4 │     B, T = x.shape
 5 │     a: Tensor[T, B], b: Tensor[T] = x.T, x.sum(0)
 6 │     return a -> Tensor[T, B]

Complete shapes: 4 of 4.
"""


def test_show_prints_the_source_with_its_hints(shapelens, write):
    write("a.py", MODEL)
    run = shapelens("show", "a.py")
    assert (run.status, run.out, run.err) == (0, LISTING, "")


def test_colour_changes_no_text(shapelens, write, monkeypatch):
    write("a.py", MODEL)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    out = shapelens("show", "a.py").out
    assert out != LISTING
    assert re.sub(r"\x1b\[[\d;]*m", "", out) == LISTING


def test_show_as_json(shapelens, write):
    write("a.py", "import torch\nx = torch.zeros(2, 3, dtype=torch.int64, device='cpu')\n")
    [hint] = json.loads(shapelens("show", "--format", "json", "a.py").out)["hints"]
    place = {"path": "a.py", "line": 2, "column": 1, "end_line": 2, "end_column": 2}
    value = {"label": "Tensor[2, 3]", "shape": ["2", "3"], "complete": True, "dtype": "int64", "device": "cpu"}
    assert hint == place | {"kind": "binding", "name": "x"} | value


def test_show_keeps_the_hints_of_a_file_with_a_syntax_error(shapelens, write):
    write("a.py", MODEL + "def g(:\n")
    run = shapelens("show", "a.py")
    assert (run.status, "a: Tensor[T, B]" in run.out, "syntax error" in run.err) == (2, True, True)


@pytest.mark.skipif(os.name == "nt", reason="its shells quote in another way")
@pytest.mark.parametrize("name", ["a.py", "my model.py", "it's $(x);.py", "-a.py"])
def test_the_command_that_show_suggests_works_as_it_stands(shapelens, write, name):
    write(name, "import torch\ntorch.zeros(2) @ torch.zeros(3)\n")
    program, *arguments = shlex.split(shapelens("show", "--", name).out.rpartition("run: ")[2])
    assert (program, len(arguments), shapelens(*arguments).status) == ("shapelens", 2, 1)


def test_show_names_what_it_cannot_read(shapelens):
    run = shapelens("show", ".")
    assert (run.status, run.err) == (2, "shapelens: error: .: it is a folder\n")


def test_ops_filters_by_part_or_by_glob(shapelens):
    assert {"torch.matmul", "torch.nn.Linear"} <= set(shapelens("ops").out.split())
    assert "torch.nn.Conv2d" in shapelens("ops", "conv2").out.split()
    assert all(name.startswith("torch.nn.Conv") for name in shapelens("ops", "torch.nn.Conv?d").out.split())
    assert shapelens("ops", "no such thing").status == 1


def test_ops_lists_what_has_no_rule(shapelens, write):
    write("a.py", "import torch\nx = torch.zeros(2)\ny = torch.frobnicate(x)\nz = torch.frobnicate(x)\n")
    run = shapelens("ops", "--missing", ".")
    assert (run.status, run.out) == (1, "torch.frobnicate  2 calls, first at a.py:3:5\n")


def test_explain(shapelens):
    assert "scores = queries @ keys.T" in shapelens("explain", "matmul-mismatch").out
    assert "matmul-mismatch" in shapelens("explain").out
    run = shapelens("explain", "matmul-mismach")
    assert (run.status, "did you mean `matmul-mismatch`?" in run.err) == (2, True)


def test_version_and_usage(shapelens):
    assert re.fullmatch(r"shapelens \d+\.\d+\S*\n", shapelens("--version").out)
    run = shapelens()
    assert (run.status, run.err.startswith("usage: shapelens")) == (2, True)
