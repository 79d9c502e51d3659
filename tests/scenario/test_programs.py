"""A program's calls of models, as the facade gives them."""

from textwrap import dedent

from tests.support.engine import PATH, opened

HEAD = "import copy\nimport torch\nfrom torch import nn\nimport torch.nn.functional as F\n"


def summary_of(source):
    return opened(HEAD + dedent(source)).summary(PATH)


def model_of(source):
    summary = summary_of(source)
    assert (summary.diagnostics, summary.gaps) == ((), ())
    (call,) = summary.calls
    return call.model


def test_a_call_has_its_layers_and_counts():
    model = model_of("""
        net = nn.Sequential(nn.Conv2d(3, 8, 3), nn.Flatten(), nn.Linear(8 * 6 * 6, 10))
        loss = nn.CrossEntropyLoss()(net(torch.randn(2, 3, 8, 8)), torch.zeros(2, dtype=torch.long))
    """)
    assert [(layer.name, layer.outputs) for layer in model.layers] == [
        ("0", ((2, 8, 6, 6),)),
        ("1", ((2, 288),)),
        ("2", ((2, 10),)),
    ]
    assert (model.parameters.known, model.parameters.lost) == (224 + 2890, None)
    assert model.flops.known == 2 * 2 * 36 * 216 + 2 * 2 * 2880


def test_a_copy_has_parameters_of_its_own_and_a_tied_one_counts_once():
    model = model_of("""
        first = nn.Linear(4, 4, bias=False)
        net = nn.Sequential(first, copy.deepcopy(first), nn.Linear(4, 4, bias=False))
        net[2].weight = first.weight
        first.weight.requires_grad = False
        net(torch.randn(1, 4))
    """)
    assert (model.parameters.known, model.trainable.known) == (32, 16)


def test_a_mismatch_is_an_error_with_the_chain_of_calls():
    summary = summary_of("""
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.head = nn.Linear(5, 2)

            def forward(self, x):
                return self.head(x)

        Net()(torch.randn(3, 4))
    """)
    (error,) = summary.diagnostics
    assert (error.code, error.severity, error.span.line) == ("size-mismatch", "error", 12)
    assert "in the layer head" in error.message
    assert [remark.span.line for remark in error.related if remark.message.startswith("called from")] == [14]
    assert summary.calls[0].model.flops.lost is not None
