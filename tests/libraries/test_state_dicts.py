"""Saved weights are held against the model that loads them, as torch does."""

import json
import struct

import pytest
import torch
from safetensors.torch import save_file

from tests.support.real_scripts import assert_caught, assert_followed, report_in

HEAD = """
import torch
from torch import nn
from safetensors import safe_open
from safetensors.torch import load_file, load_model, save_file

def net(classes=4, *more):
    return nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1d(5), nn.Linear(5, classes), *more)

class Old(nn.Linear):
    def _load_from_state_dict(self, state, prefix, *args):
        state[prefix + "weight"] = state.pop(prefix + "w")
        super()._load_from_state_dict(state, prefix, *args)
"""


@pytest.fixture
def folder(tmp_path):
    save_file({"weight": torch.zeros(4, 3), "bias": torch.zeros(4)}, tmp_path / "w.safetensors", {"format": "pt"})
    return tmp_path


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("net().load_state_dict(net(7).state_dict(), strict=False)", "[7, 5] for `2.weight`, which is [4, 5]"),
        ("net(4, nn.Linear(4, 2)).load_state_dict(net().state_dict())", "lack `3.weight`, `3.bias`"),
        ("net().load_state_dict(net(4, nn.Linear(4, 2)).state_dict())", "have `3.weight`, `3.bias`"),
        ("net().load_state_dict(nn.DataParallel(net()).state_dict())", "start with `module.`"),
        ("torch.save({'m': net(7).state_dict()}, 'a.pt')\nnet().load_state_dict(torch.load('a.pt')['m'])", "[7, 5]"),
        ("nn.Linear(3, 6).load_state_dict(load_file('w.safetensors'))", "[4, 3] for `weight`"),
        ("load_model(nn.Linear(2, 4), 'w.safetensors')", "[4, 3] for `weight`"),
    ],
)
def test_weights_that_do_not_fit_are_an_error(folder, lines, words):
    assert words in assert_caught(folder, HEAD + lines)


@pytest.mark.parametrize(
    "lines",
    [
        "net().load_state_dict({k: v for k, v in net(7).state_dict().items() if k[0] != '2'}, strict=False)",
        "net().load_state_dict({k: v for k, v in net().state_dict().items() if 'tracked' not in k})",
        "net().load_state_dict({k[7:]: v for k, v in nn.DataParallel(net()).state_dict().items()})",
        "net().load_state_dict({k[10:]: v for k, v in torch.compile(net()).state_dict().items()})",
        "try:\n    net().load_state_dict(net(7).state_dict())\nexcept RuntimeError:\n    pass",
        "Old(3, 4, bias=False).load_state_dict({'w': torch.zeros(4, 3)})",
        "save_file(net().state_dict(), 'w.safetensors')\nnet().load_state_dict(load_file('w.safetensors'))",
        "nn.LazyLinear(4).load_state_dict(load_file('w.safetensors'))",
    ],
)
def test_weights_that_torch_takes_are_not_reported(folder, lines):
    assert_followed(folder, HEAD + lines)


def test_a_header_gives_shapes(folder):
    lines = """
w = load_file("w.safetensors")["weight"]
with safe_open("w.safetensors", framework="pt") as file:
    b = file.get_tensor(file.keys()[0])
"""
    assert_followed(folder, HEAD + lines, w="[4, 3]", b="[4]")


def with_length(header):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff" * 64,
        with_length([]),
        with_length({"weight": 3}),
        with_length({"weight": {"dtype": "F32", "shape": [-1, "a"]}}),
        with_length({"weight": {"dtype": "F32", "shape": [4, 3]}})[:-4],
        struct.pack("<Q", 200_000) + b"[" * 200_000,
    ],
    ids=range(7),
)
def test_a_broken_file_costs_only_its_sizes(tmp_path, content):
    (tmp_path / "w.safetensors").write_bytes(content)
    lines = "m = net()\nm.load_state_dict(load_file('w.safetensors'))\ny = m(torch.zeros(2, 3))"
    report = report_in(tmp_path, HEAD + lines)
    assert (report.diagnostics, report.hints[-1].label.text) == ((), "Tensor[2, 4]")
