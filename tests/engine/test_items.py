"""What use shows about one of many unknown items says nothing about the sizes of another."""

import pytest

from tests.support.engine import report_of, shapes_of

PAIRS = [
    "it = iter(xs); a = next(it); b = next(it)",
    "it = iter(ys); a = next(it); b = next(it)",
    "a, b = ys[i], ys[j]",
    "a, b = ys.pop(), ys.pop()",
    "a, b = max(ys, key=len), min(ys, key=len)",
    "a, b = named['a'], named['b']",
    "a, b = named[i], named[j]",
    "for a, b in zip(ys, reversed(ys)):",
    "for a, b in zip(rest[:-1], rest[1:]):",
    "for k in range(i):\n        a, b = rest[k], rest[k + 1]",
]
HEAD = "import torch\ndef f(xs: list[torch.Tensor], i, j, *rest, **named):\n    ys = [x.float() for x in xs]\n    "


@pytest.mark.parametrize("pair", PAIRS)
def test_two_items_do_not_share_their_axes(pair):
    lines = ["B, T = a.shape", "same = a + 1", "other = b + 1"]
    indent = " " * (8 if pair.startswith("for") else 4)
    shapes = shapes_of(report_of(HEAD + pair + "".join(f"\n{indent}{line}" for line in lines)))
    assert shapes["same"] == "Tensor[B, T]"
    assert shapes.get("other", "Tensor[...]") == "Tensor[...]"


@pytest.mark.parametrize("items", ["xs", "rest"])
def test_nor_do_those_of_two_loops_over_one_list(items):
    loops = f"for a in {items}:\n        B, T = a.shape\n        for b in {items}:\n            other = b + 1"
    assert shapes_of(report_of(HEAD + loops))["other"] == "Tensor[?, ?]"


def test_one_index_gives_one_item():
    assert shapes_of(report_of(HEAD + "B, T = ys[i].shape\n    same = ys[i] + 1"))["same"] == "Tensor[B, T]"


def test_a_loop_may_empty_a_dict_whose_keys_are_not_known():
    lines = ["seen = {x: 1 for x in xs}", "while i():", "    seen.clear()", "after = torch.zeros(2)"]
    report = report_of(HEAD + "\n    ".join(lines))
    assert shapes_of(report)["after"] == "Tensor[2]"
    assert not report.diagnostics
