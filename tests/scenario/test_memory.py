"""Memory, against what real torch allocates on the CPU."""

import pytest
import torch

from shape_engine.results import Scenario
from tests.scenario.models import GPT, RESNET, VIT
from tests.support.real_models import assert_agrees, built, call_of, exact

IMAGES = "\nmodel(torch.randn(4, 3, 64, 64))"
TOKENS = "\nmodel(torch.randint(100, (4, 64)), torch.randint(100, (4, 64)))"
SEQUENCES = "\nmodel(torch.randn(40, 4, 32))"
PROGRAMS = {
    "resnet": RESNET + "model = ResNet()" + IMAGES,
    "resnet, half frozen": RESNET + "model = ResNet()\nmodel.stem.requires_grad_(False)" + IMAGES,
    "vit": VIT + "model = ViT()" + IMAGES,
    "vit, evaluating": VIT + "model = ViT().eval()" + IMAGES,
    "gpt": GPT + "model = GPT(100)" + TOKENS,
    "gpt, with dropout": GPT + "model = GPT(100, dropout=0.1)" + TOKENS,
    "encoder": "model = nn.TransformerEncoderLayer(32, 4, 128)" + SEQUENCES,
    "encoder, without dropout": "model = nn.TransformerEncoderLayer(32, 4, 128, 0.0)" + SEQUENCES,
}


def saved_bytes(source):
    model, call = built(source, "cpu")
    weights = {tensor.untyped_storage().data_ptr() for tensor in model.parameters()}
    saved = {}

    def pack(tensor):
        saved[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(pack, lambda tensor: tensor):
        call()
    return sum(storage.nbytes() for address, storage in saved.items() if address not in weights)


@pytest.mark.parametrize("name", PROGRAMS)
def test_activations_are_those_that_autograd_saves(name):
    assert exact(call_of(PROGRAMS[name]).model.activations) == pytest.approx(saved_bytes(PROGRAMS[name]), rel=0.1)


@pytest.mark.parametrize("name", PROGRAMS)
def test_layers_and_counts_are_torchs(name):
    assert_agrees(PROGRAMS[name])


def test_weights_gradients_and_adams_state():
    source = PROGRAMS["resnet, half frozen"]
    model, call = built(source, "cpu")
    call().sum().backward()
    (optimizer := torch.optim.Adam(model.parameters())).step()
    shown = call_of(source)
    assert exact(shown.weights) == sum(tensor.nbytes for tensor in model.state_dict().values())
    assert exact(shown.gradients) == sum(p.grad.nbytes for p in model.parameters() if p.grad is not None)
    assert exact(shown.optimizer) == sum(s["exp_avg"].nbytes + s["exp_avg_sq"].nbytes for s in optimizer.state.values())


def test_another_dtype_changes_only_floats():
    source = GPT + "model = GPT(100){}" + TOKENS
    shown = call_of(source.format(""), scenario=Scenario(dtype="bfloat16"))
    assert exact(shown.model.activations) == pytest.approx(saved_bytes(source.format(".bfloat16()")), rel=0.1)
    assert exact(shown.weights) == 2 * exact(shown.model.parameters)
