"""The hints and hovers of layers."""

import pytest
import torch

from tests.support.engine import PATH, opened

SCRIPT = """\
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, width), nn.ReLU())

    def forward(self, x):
        return self.body(x)

"""


def notes(workspace, line, column):
    return list(workspace.hover(PATH, line, column).calls)


def test_a_layer_and_a_container_give_their_input_output_and_parameters():
    workspace = opened(SCRIPT + "Net(8)(torch.randn(2, 4))")
    assert notes(workspace, 7, 14) == ["In this script, `body` takes `[2, 4]` to `[2, 8]`, with 40 parameters."]
    assert notes(workspace, 10, 21) == notes(workspace, 7, 14)
    assert notes(workspace, 7, 59) == ["In this script, `body.1` takes `[2, 8]` to `[2, 8]`, with 0 parameters."]


def test_they_follow_an_edit():
    workspace = opened(SCRIPT)
    assert notes(workspace, 7, 14) == ["In `forward`, it takes `[..., 4]` to `[..., width]`."]
    workspace.set_text(PATH, SCRIPT + "Net(3)(torch.randn(5, 4))")
    assert notes(workspace, 7, 14) == ["In this script, `body` takes `[5, 4]` to `[5, 3]`, with 15 parameters."]


CONVOLUTIONS = """\
from collections import OrderedDict
from torch import nn

def block(a, b):
    return nn.Sequential(nn.Conv2d(a, b, 1), nn.ReLU())

class Net(nn.Module):
    def __init__(self, width=8):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(3, width, 3),
            nn.ReLU(),
            block(width, 5),
            nn.Sequential(OrderedDict(pool=nn.MaxPool2d(2))),
        )
        self.head = nn.Linear(5, 2)

    def forward(self, x):
        return self.head(self.body(x).mean((2, 3)))

"""
POOLED = "[B, 5, (H - 2) // 2, (W - 2) // 2]"


def outputs(hints):
    return [(h.span.line, h.label.text.removeprefix("Tensor"), h.unchanged) for h in hints if h.kind == "layer"]


def test_each_layer_of_a_sequential_has_its_output_as_a_hint():
    expected = [
        (11, "[B, width, H - 2, W - 2]", False),
        (12, "[B, width, H - 2, W - 2]", True),
        (13, "[B, 5, H - 2, W - 2]", False),
        (14, POOLED, False),
        (14, POOLED, False),
    ]
    assert outputs(opened(CONVOLUTIONS).hints(PATH, 11, 14)) == expected
    assert outputs(opened(CONVOLUTIONS).report(PATH).hints) == expected


def test_a_script_gives_them_the_sizes_that_torch_does():
    scope = {}
    exec(CONVOLUTIONS, scope)
    x, real = torch.zeros(2, 3, 12, 16), []
    for layer in scope["Net"]().body:
        real.append(str(list((x := layer(x)).shape)))
    workspace = opened(CONVOLUTIONS + "import torch\nNet()(torch.zeros(2, 3, 12, 16))")
    workspace.show_sizes("numbers")
    shown = {line: text for line, text, _ in outputs(workspace.report(PATH).hints)}
    assert [shown[line] for line in range(11, 15)] == real


@pytest.mark.parametrize(
    ("old", "new"),
    [("(3, width, 3)", "(3, width, 5)"), ("(3, width, 3)", "(3,  width, 3)"), ("body(x)", "body(x[:, :, ::2])")],
)
def test_they_follow_an_edit_anywhere_in_the_class(old, new):
    workspace, edited = opened(CONVOLUTIONS), CONVOLUTIONS.replace(old, new)
    workspace.report(PATH)
    workspace.set_text(PATH, edited)
    assert workspace.hints(PATH, 11, 14) == opened(edited).hints(PATH, 11, 14)
    assert workspace.report(PATH).hints == opened(edited).report(PATH).hints


def test_a_layer_has_no_hint_if_two_methods_disagree():
    other = "    def half(self, x):\n        return self.body(x[:, :, ::2])\n"
    assert outputs(opened(CONVOLUTIONS + other).report(PATH).hints) == []


def test_with_no_script_hover_has_the_names_and_the_default_count():
    workspace = opened(CONVOLUTIONS)
    assert notes(workspace, 16, 14) == [
        "In `forward`, it takes `[B, 5]` to `[B, 2]`.",
        "By default it has 12 parameters.",
    ]
    assert notes(workspace, 11, 16) == [
        "In `forward`, it takes `[B, 3, H, W]` to `[B, width, H - 2, W - 2]`.",
        "By default it has 224 parameters.",
    ]
    assert [(model.name, model.parameters.known) for model in workspace.models(PATH)] == [("Net", 281)]
