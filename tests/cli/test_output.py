"""Each format keeps users' text as text."""

import json
from dataclasses import replace

import pytest

from shapelens.cli.excerpts import print_problems
from shapelens.cli.formats import as_github, as_sarif
from shapelens.cli.outcome import Place, Problem

PLACE = Place("a, b:é.py", None, 2, 3, 2, 9)
PROBLEM = Problem(PLACE, "warning", "tied-axes", "50% {0} [a](b)\n::error::x", (("from here", PLACE),))
IN_A_CELL = Problem(replace(PLACE, path="n.ipynb", cell=4), "information", "limit-reached", "Tensor[3]")


pytestmark = pytest.mark.usefixtures("write")


def test_github():
    assert as_github([PROBLEM, IN_A_CELL], ["bad\n\x1b.py: gone"]).splitlines() == [
        "::warning title=shapelens (tied-axes),file=a%2C b%3Aé.py,line=2,endLine=2,col=3,endColumn=9"
        "::a, b:é.py:2:3: 50%25 {0} [a](b)%0A::error::x%0Aa, b:é.py:2:3: from here",
        "::notice title=shapelens (limit-reached),file=n.ipynb::n.ipynb:cell 4:2:3: Tensor[3]",
        "::error title=shapelens::bad%0A\ufffd.py: gone",
    ]


def test_sarif():
    [run] = json.loads(as_sarif([PROBLEM, IN_A_CELL], ["gone"]))["runs"]
    first, second = run["results"]
    assert first["message"]["text"] == "50% {{0}} \\[a\\](b)\n::error::x"
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b%3A%C3%A9.py"},
        "region": {"startLine": 2, "startColumn": 3, "endLine": 2, "endColumn": 9},
    }
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == "tied-axes"
    assert (second["level"], second["message"]["text"]) == ("note", "cell 4, line 2: Tensor[3]")
    assert run["invocations"][0]["executionSuccessful"] is False


def test_text(capsys):
    place = Place("a.py", None, 9, 7, 9, 11, ("\t漢字 = f(x)  # \x1b[2J [red]",))
    built = Place("a.py", None, 2, 12, 2, 15, ("f = Linear(400, 2)",))
    related = (("400 comes from here", built), ("x is an input", None))
    print_problems([Problem(place, "error", "size-mismatch", "f [b]expects\n  x: [3]", related, "Use 3")])
    assert capsys.readouterr().out == (
        "error[size-mismatch]: f [b]expects\n"
        "    x: [3]\n"
        "    ┌─ a.py:9:7\n"
        "    │\n"
        "  9 │     漢字 = f(x)  # \ufffd[2J [red]\n"
        "    │            ^^^^\n"
        "    ·\n"
        "  2 │ f = Linear(400, 2)\n"
        "    │            ─── 400 comes from here\n"
        "    = note: x is an input\n"
        "    = fix: Use 3\n\n"
    )


def test_a_long_line_is_cropped_around_the_problem(capsys):
    place = Place("a.py", None, 1, 5001, 1, 4 + 5000, ("x" * 5000 + "BUG" + "x" * 5000,))
    print_problems([Problem(place, "error", "size-mismatch", "")])
    code, marks = capsys.readouterr().out.splitlines()[3:5]
    assert len(code) < 200
    assert code.index("BUG") == marks.index("^^^")
