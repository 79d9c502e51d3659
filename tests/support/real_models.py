"""One program, run by real torch and as a scenario. It leaves a module in `model` and ends by calling it."""

from textwrap import dedent

import torch
from torch.utils.flop_counter import FlopCounterMode

from tests.support.engine import PATH, opened

HEAD = """\
import copy, math
from collections import OrderedDict
import torch
from torch import nn
import torch.nn.functional as F
from torch.nn.utils import parametrizations, parametrize, prune
"""


def summary_of(source, **options):
    return opened(HEAD + dedent(source)).summary(PATH, **options)


def call_of(source, **options):
    summary = summary_of(source, **options)
    assert (summary.diagnostics, summary.gaps) == ((), ())
    return summary.calls[-1]


def exact(count):
    assert count.lost is None, count
    return count.known


def layers_in(layer):
    for inner in layer.layers:
        yield inner
        yield from layers_in(inner)


def built(source, device="meta"):
    """The model, and a function that runs the program's last line."""
    *setup, last = (HEAD + dedent(source)).strip().splitlines()
    names = {"__name__": "__main__"}
    with torch.device(device):
        exec("\n".join(setup), names)

    def call():
        with torch.device(device):
            return eval(last, names)

    return names["model"], call


def first_shape(value):
    if isinstance(value, tuple | list):
        return next((shape for item in value if (shape := first_shape(item)) is not None), None)
    return tuple(value.shape) if torch.is_tensor(value) else None


def assert_agrees(source, device="meta", counts_flops=True):
    """The summary has torch's layers, in torch's order, and its counts."""
    model, call = built(source, device)
    seen, running = [], []

    def enter(name):
        running.append([name, None])
        seen.append(running[-1])

    for name, module in model.named_modules():
        module.register_forward_pre_hook(lambda *_, name=name: enter(name), prepend=True)
        module.register_forward_hook(lambda _, __, output: running.pop().__setitem__(1, first_shape(output)))
    with FlopCounterMode(display=False) as counter:
        call()
    shown = call_of(source).model
    assert [[layer.name, layer.outputs[0]] for layer in (shown, *layers_in(shown))] == seen
    assert exact(shown.parameters) == sum(p.numel() for p in model.parameters())
    assert exact(shown.trainable) == sum(p.numel() for p in model.parameters() if p.requires_grad)
    assert not counts_flops or exact(shown.flops) == counter.get_total_flops()


_LISTINGS = ("model.named_parameters()", "model.named_modules()", "model.state_dict().items()")
_PROBE = """
class Probe(nn.ModuleDict):
    def forward(self):
        return [layer(torch.zeros(shape)) for layer, shape in zip(self.values(), self.shapes)]

found = [(f"{{i}} {{name}}", value) for i, listing in enumerate([{}]) for name, value in listing]
model = Probe({{name.replace(".", "/"): nn.Identity() for name, _ in found}})
model.shapes = [() if isinstance(value, nn.Module) else value.shape for _, value in found]
model()"""
"""Each member becomes a layer of that name, which gives a tensor of the member's shape."""


def members_shown(setup, listings=_LISTINGS):
    layers = summary_of(setup + _PROBE.format(", ".join(listings))).calls[-1].model.layers
    return [(layer.name, layer.outputs[0]) for layer in layers]


def real_members(setup, listings=_LISTINGS):
    probe, _ = built(setup + _PROBE.format(", ".join(listings)), "cpu")
    return list(zip(probe, map(tuple, probe.shapes), strict=True))
