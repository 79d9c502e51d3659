"""Notebook cells and ignore comments."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shape_engine.results import Diagnostic, Span
from shapelens.magics import to_python
from shapelens.source import Source, read_source
from shapelens.suppression import suppress
from shapelens.text import Lines


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\r\nx = 1", "pass\nx = 1"),
        ("if a:\n    !echo it's (\nx = 1", "if a:\n    pass\nx = 1"),
        ("!pip install \\\n  torch\nx = 1", "pass\n\nx = 1"),
        ("pip install -U torch\ncd ..\nls", "pass\npass\nls"),
        ("torch.zeros?\n??torch", "pass\npass"),
        ("files = !ls\nt = %timeit -o f()", "files = get_ipython()\nt = get_ipython()"),
        ("%time y = f(\n  x)\n%time f(x)", "if 1: y = f(\n  x)\npass"),
        ("%%time\nx = 1", "pass\nx = 1"),
        ("# note\n%%bash\nx = 1", "\n\n"),
        ("%%timeit\nx = 1", "\n"),
    ],
)
def test_magics_are_passed_over(cell, python):
    assert to_python(cell) == python


@pytest.mark.parametrize(
    "cell",
    [
        "y = (a\n  % b\n  != c)",
        's = """\n%time\n!ls\n"""',
        "y = a \\\n  % b",
        "cat = 1\nls -= 1\nrun if a else b",
        "# why?",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(cell):
    assert to_python(cell) == cell


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(st.sampled_from([*"%!?()'\"\\\n\r\f #=x", "%%", "%time ", '"""', "pip "])).map("".join))
def test_any_cell_keeps_its_number_of_lines(cell):
    assert len(Lines(to_python(cell))) == len(Lines(cell))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_lead_back_to_their_cells(write, encoding):
    cells = [("code", "é = 1\nb = 2"), ("markdown", "text"), ("code", []), ("code", ["c = 3\r\n", "d = 4"])]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}, ensure_ascii=False)
    source = read_source(str(write("n.ipynb", text.encode(encoding))))
    assert source.lines.text == "é = 1\nb = 2\n\nc = 3\nd = 4\n"
    assert source.reword("built on line 5") == "built on line 2 of cell 4"


def test_a_notebook_in_another_language_has_no_code(write):
    notebook = {
        "metadata": {"language_info": {"name": "R"}},
        "cells": [{"cell_type": "code", "source": "a <- b %*% c"}],
    }
    assert read_source(str(write("n.ipynb", json.dumps(notebook)))).cells == ()


def reported(text, unused=False):
    """What is left of one `tied-axes` on each line that holds an `@`."""
    numbers = [number for number, line in enumerate(text.splitlines(), 1) if "@" in line]
    found = [Diagnostic(Span("a", number, 0, number, 1), "tied-axes", "warning", "") for number in numbers]
    kept = suppress(Source.of_file("a", Lines(text.replace("IGNORE", "# shapelens: ignore"))), found, unused)
    return [each.message or each.span.line for each in kept]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a @ b  IGNORE[tied-axes]\na @ b", [2]),
        ("a @ b  # noqa  IGNORE [size-mismatch, tied-axes] because\r\na @ b  IGNORE", []),
        ("a @ b  IGNORE[size-mismatch]\na @ b  IGNOREd\na @ b  IGNORE[size", [1, 2, 3]),
        ("a @ 'IGNORE'\ns = '''\nIGNORE\n''' @ b", [1, 4]),
        ('#!/bin/python\n"""Doc."""\nIGNORE[tied-axes]\na @ b\na @ b', []),
        ("import a\nIGNORE[tied-axes]\n# why\nf(\n  a @ b)\na @ b", [6]),
        ("f(\n  a @ b,  IGNORE\n  a @ b,\n)", [3]),
        ("f(\n  IGNORE\n  a @ b,\n  a @ b,\n)", [4]),
        ("f(\n  a @ b,\n)  IGNORE\na @ b", [4]),
    ],
)
def test_what_an_ignore_comment_covers(text, lines):
    assert reported(text) == lines


def test_unused_and_unknown_codes_are_told_apart():
    text = "a @ b  IGNORE[tied-axes, size-mismatch, tied-axis]\na  IGNORE\nb  IGNORE[tied-axes, unused-suppression]"
    assert reported(text, unused=True) == [
        "there is no `size-mismatch` here to suppress",
        "`tied-axis` is not a known code; did you mean `tied-axes`?",
        "this comment suppresses nothing",
    ]
