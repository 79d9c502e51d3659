"""Hover names the guesses behind a shape, and the manual lists them all."""

from pathlib import Path

import pytest

from shape_engine.guesses import Guess
from tests.support.engine import PATH, codes_of, opened, report_of

MODEL = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, act):
        super().__init__()
        self.conv = nn.Conv2d(3, 8, 1)
        self.act = act

    def forward(self, x):
        maps = self.conv(x)
        active = self.act(maps)
        fresh = torch.zeros(2, 3)
        return active, fresh
"""


@pytest.mark.parametrize(
    ("line", "guesses"), [(12, {Guess.USUAL_RANK}), (13, {Guess.USUAL_RANK, Guess.LAYER_NAMES}), (14, set())]
)
def test_hover_names_the_guesses_that_a_shape_rests_on(line, guesses):
    notes = " ".join(opened(MODEL).hover(PATH, line, 8).notes)
    assert {guess for guess in Guess if guess.words in notes} == guesses


def test_a_warning_names_the_guess_that_it_needs():
    (found,) = report_of(MODEL.replace("return active,", "return nn.Conv2d(4, 4, 1)(active),")).diagnostics
    assert (found.severity, Guess.LAYER_NAMES.words in found.message) == ("warning", True)


def test_the_manual_lists_every_guess():
    page = (Path(__file__).parents[2] / "docs" / "guarantees.md").read_text(encoding="utf-8")
    assert [guess for guess in Guess if f"| {guess.words} | {guess.weight.value} |" not in page] == []


def test_code_with_no_tensor_in_reach_hears_of_no_limit():
    tower = "def tower():\n    return 9 ** 9 ** 9 ** 9\n"
    assert (codes_of(report_of(tower)), codes_of(report_of("import torch\n" + tower))) == ([], ["limit-reached"])
