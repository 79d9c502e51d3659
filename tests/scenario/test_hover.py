"""Hover on a layer of a script gives its real sizes."""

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
    return [note for note in workspace.hover(PATH, line, column).notes if note.startswith("In this script")]


def test_a_layer_and_a_container_give_their_input_output_and_parameters():
    workspace = opened(SCRIPT + "Net(8)(torch.randn(2, 4))")
    assert notes(workspace, 7, 14) == ["In this script, `body` takes `[2, 4]` to `[2, 8]`, with 40 parameters."]
    assert notes(workspace, 10, 21) == notes(workspace, 7, 14)
    assert notes(workspace, 7, 59) == ["In this script, `body.1` takes `[2, 8]` to `[2, 8]`, with 0 parameters."]


def test_they_follow_an_edit_and_need_a_call():
    workspace = opened(SCRIPT)
    assert notes(workspace, 7, 14) == []
    workspace.set_text(PATH, SCRIPT + "Net(3)(torch.randn(5, 4))")
    assert notes(workspace, 7, 14) == ["In this script, `body` takes `[5, 4]` to `[5, 3]`, with 15 parameters."]
