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
        ("%time y = f(\n  x)\n%time f(x)", "     \fy = f(\n  x)\n     \ff(x)"),
        ("%time\n%time !ls\ny = %time f(x)", "pass\npass\ny =       f(x)"),
        ('cd "My Drive"\nls *.py\ncd $HOME\ntimeit f(x)\nuv pip install x', "pass\npass\npass\npass\npass"),
        ("x[0]?\n/f 1\n,f a\nd['a'] = !ls", "pass\npass\npass\nd['a'] = get_ipython()"),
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
        "  # note\nx = 1\nif x:\n  ...",
        "run (a,\n  b)\nenv [0] = 1\nconfig : dict = {}\ncat , b = c\ntime = (",
        'def f():\n    """\n    >>> f()\n    """',
    ],
)
def test_python_that_looks_like_a_magic_is_kept(cell):
    assert to_python(cell) == cell


@pytest.mark.parametrize(
    "cell",
    [
        "  y = x.T",
        "\n\tif x.ndim:\n\t\ty = x.T\n\tz = 1",
        "  # note\n    a = 1\nb = 2\n    y = x.T",
        "    def f(a):\n        return a.T\n\n    class A:\n        def g(self):\n            y = f(x)",
        ">>> y = x.T\n>>> y.shape\ntorch.Size([3, 2])",
        "  >>> for i in range(2):\n  ...     y = x.transpose(0,\n  ...         1)\n  ...\n  >>> %who",
        "In [1]: def f(a):\n   ...:     return a.T\n   ...:\n\nIn [2]: y = f(x)",
        "%time for i in range(2): y = x.T",
        "%time for i in range(2):\n    y = x.T",
        "if x.ndim:\n    a = 1\n    %time y = x.T\n    b = 2",
        ">>> if x.ndim:\n...     %time y = x.T",
        "y = %time x.T",
        "%%time\n  y = x.T",
        "pip install it's\ncd data\ny = x.T",
    ],
)
def test_valid_ipython_is_analysed_with_every_name_in_its_place(shapelens, write, cell):
    cells = [{"cell_type": "code", "source": text} for text in ("import torch\nx = torch.zeros(2, 3)", cell, "w = x")]
    write("n.ipynb", json.dumps({"cells": cells}))
    run = shapelens("show", "--format", "json", "n.ipynb")
    assert (run.status, run.err) == (0, "")
    [hint] = [hint for hint in json.loads(run.out)["hints"] if hint["name"] == "y"]
    assert (hint["label"], hint["cell"]) == ("Tensor[3, 2]", 2)
    assert cell.split("\n")[hint["line"] - 1][hint["column"] - 1 :].startswith("y = ")


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(st.sampled_from([*"%!?()'\"\\\n\r\f #=x", "%%", "%time ", '"""', "pip ", ">>> ", "... "])).map("".join))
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


@pytest.mark.parametrize("code", ["matmul-mismach", "matmul_mismatch", "MATMUL-MISMATCH", "matmul"])
def test_a_mistyped_code_is_always_named_but_fails_no_run_by_itself(shapelens, write, code):
    for operator, status, severity in (("@", 1, "warning"), ("+", 0, "information")):
        write("a.py", f"import torch\nx = torch.zeros(2, 3)\nx {operator} x  # shapelens: ignore[{code}]\n")
        run = shapelens("check")
        assert run.status == status
        message = f"`{code}` is not a known code; did you mean `matmul-mismatch`?"
        assert f"{severity}[unused-suppression]: {message}" in run.out
