"""The values of small tensors decide sizes as they do in torch."""

import pytest
import torch

from tests.support.engine import PATH, opened

KNOWN = [
    "n = int(torch.linspace(0, 0.3, 7).tolist()[-1] * 100)",
    "n = len([x for x in torch.linspace(0, 0.1, 20) if x.item() > 0.05])",
    "n = len(torch.linspace(0, 1, 9).split([2, 7])[1].tolist())",
    "n = (torch.round(torch.pow(2.5, torch.log(torch.arange(5) * 1.5 + 8)) / 8) * 8).int().tolist()[3]",
    "n = len(torch.unique(torch.arange(9) // 4))",
    "n = torch.unique(torch.tensor([4, 4, 9]), return_counts=True)[1].tolist()[0]",
    "n = torch.diff(torch.tensor([0, 3, 10])).max().item()",
    "n = torch.tensor([2, 3]).prod()",
    "t = torch.tensor([5, 3]); mask = torch.arange(8) < t[:, None]; n = t.tolist()[0]",
    "n = len(torch.nn.utils.rnn.pack_padded_sequence(torch.zeros(9, 2, 1), torch.tensor([5, 3])).batch_sizes)",
    "n = 5 if (10 - torch.arange(4))[2] == 8 else 6",
    "n = int(np.linspace(0, 12, 4)[2]) + np.cumsum([1, 2, 3]).tolist()[-1]",
]
CHANGED = [
    "t = torch.arange(1, 4); t[0] = 7; n = t.tolist()[0]",
    "t = torch.arange(1, 4); u = t[:2]; u += 6; n = t.tolist()[0]",
    "t = torch.arange(1, 5); t.view(2, 2).mul_(7); n = t.tolist()[0]",
    "t = torch.arange(1, 5); t[:, None].unsqueeze(0)[0] = 9; n = t.tolist()[0]",
    "t = torch.arange(1, 4); n = torch.flip(t, [0]).tolist()[0]",
    "t = torch.arange(1, 4)\nfor _ in range(int(torch.rand(()) + 6)): t = t + 1\nn = t.tolist()[0]",
]


def outputs(line):
    source = f"import torch, numpy as np\n{line}\nout = torch.nn.Linear(2, n)(torch.zeros(2))"
    exec(source, real := {})
    return opened(source).summary(PATH).calls[-1].model.outputs[0], tuple(real["out"].shape)


@pytest.mark.parametrize("line", KNOWN)
def test_values_are_followed(line):
    shown, real = outputs(line)
    assert shown == real


@pytest.mark.parametrize("line", CHANGED)
def test_values_that_may_have_changed_are_forgotten(line):
    torch.manual_seed(0)
    shown, real = outputs(line)
    assert shown in (real, ("?",))
