"""A program's calls of models, as the facade gives them."""

import pytest

from shape_engine.cancel import Cancelled, CancelToken
from shape_engine.results import Count, Scenario
from shape_engine.scenario import recorder
from tests.support.real_models import assert_agrees, call_of, summary_of


def test_a_call_has_its_layers_and_counts():
    model = call_of("""
        net = nn.Sequential(nn.Conv2d(3, 8, 3), nn.Flatten(), nn.Linear(8 * 6 * 6, 10))
        loss = nn.CrossEntropyLoss()(net(torch.randn(2, 3, 8, 8)), torch.zeros(2, dtype=torch.long))
    """).model
    assert [(layer.name, layer.outputs) for layer in model.layers] == [
        ("0", ((2, 8, 6, 6),)),
        ("1", ((2, 288),)),
        ("2", ((2, 10),)),
    ]
    assert (model.parameters.known, model.parameters.lost) == (224 + 2890, None)
    assert model.flops.known == 2 * 2 * 36 * 216 + 2 * 2 * 2880


def test_a_copy_has_parameters_of_its_own_and_a_tied_one_counts_once():
    model = call_of("""
        first = nn.Linear(4, 4, bias=False)
        net = nn.Sequential(first, copy.deepcopy(first), nn.Linear(4, 4, bias=False))
        net[2].weight = first.weight
        first.weight.requires_grad = False
        net(torch.randn(1, 4))
    """).model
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
    assert (error.code, error.severity, error.span.line) == ("size-mismatch", "error", 14)
    assert "in the layer head" in error.message
    assert [remark.span.line for remark in error.related if remark.message.startswith("called from")] == [16]
    assert summary.calls[0].model.flops.lost is not None


NET = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)

    def encode(self, x):
        return self.fc(x)

    def generate(self, x):
        for _ in range(500):
            x = torch.cat([x, self(x)[-1:]])
        return x

    def forward(self, x):
        {}

net, x = Net(), torch.randn(2, 4)
"""
PLAIN = NET.format("return self.fc(x)")


def test_a_method_that_runs_layers_is_a_call_unless_it_calls_the_model():
    calls = summary_of(PLAIN + "net.encode(x)\nnet.generate(x)").calls
    shown = [(call.method, call.model.kind, call.model.inputs) for call in calls]
    assert shown == [("encode", "Net", ((2, 4),)), *[(None, "Net", ((rows, 4),)) for rows in range(2, 10)]]


def test_a_training_loop_runs_until_its_shapes_repeat():
    loop = """
for epoch in range(1000):
    for step in range(1000):
        net(x).sum().backward()
    if epoch % 100 == 99:
        net(torch.randn(7, 4))
"""
    summary = summary_of(PLAIN + loop)
    assert ([call.model.inputs for call in summary.calls], summary.gaps) == ([((2, 4),), ((7, 4),)], ())


@pytest.mark.parametrize(
    "forward",
    [
        "return self.fc(x) if x.sum() > 0 else x",
        "return [self.fc(x) for _ in range(int(x.sum()))]",
        "return self.fc(x[x[:, 0] > 0])",
        "return torch.no_such_operator(self.fc(x))",
        "import absent; return absent.kernel(x)",
    ],
)
def test_flops_that_may_be_more_are_never_a_plain_number(forward):
    model = call_of(NET.format(forward) + "net(x)").model
    assert model.flops.lost.span.line == 22
    assert (model.parameters.known, model.parameters.lost) == (20, None)


def test_branches_that_cost_the_same_have_a_known_count():
    forward = """if x.sum() > 0: return self.fc(x)
        if x.sum() < 0: raise ValueError(x @ x.T)
        return x @ self.fc.weight"""
    flops = call_of(NET.format(forward) + "net(x)").model.flops
    assert (flops.known, flops.lost) == (64, None)


@pytest.mark.parametrize(
    "change",
    ["net.fc = nn.Linear(4, 4, bias=False)", "net.extra = nn.Parameter(x)", "net.fc.weight = nn.Parameter(x.T @ x)"],
)
def test_parameters_that_depend_on_data_are_never_a_plain_number(change):
    assert call_of(PLAIN + f"if x.sum() > 0:\n    {change}\nnet(x)").model.parameters.lost is not None


@pytest.mark.parametrize(
    ("program", "limit"),
    [
        (PLAIN + "while True:\n    x = net(x)", "limit on its turns"),
        (NET.format("return self(self.fc(x)) + self(x)") + "net(x)", "limit on its depth"),
        (PLAIN.replace("self.fc =", "self.a, self.b = Net(), Net(); self.fc =") + "net(x)", "limit on its depth"),
        (NET.format("while x is not None: x = self.fc(x)") + "net(x)", "limit of 2,000 layers and operations"),
        (PLAIN + "nn.Sequential(*[Net() for _ in range(10**6)])(x)", "1,000,000 layers is past the limit of 1,024"),
        (PLAIN + "net(x)\nfor i in range(999):\n    [i + j for j in range(999)]", "limit of 50,000 steps"),
    ],
)
def test_a_program_without_end_gets_a_partial_summary_and_the_limit(program, limit, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_STEPS", 2000)
    summary = summary_of(program)
    (call,) = summary.calls
    assert any(limit in remark.message for remark in (*summary.gaps, call.model.parameters.lost) if remark)


def test_a_run_that_is_out_of_time_says_so():
    summary = summary_of(PLAIN + "net(x)", scenario=Scenario(seconds=0))
    assert ("limit of 0 seconds" in summary.gaps[0].message, summary.is_repeatable) == (True, False)


def test_a_run_can_be_cancelled():
    (token := CancelToken()).cancel()
    with pytest.raises(Cancelled):
        summary_of(PLAIN + "net(x)", cancel=token)


def test_a_parameter_that_is_resized_through_a_variable_is_not_counted_at_its_old_size():
    assert call_of(PLAIN + "for p in net.parameters(): p.data = p.data[:2]\nnet(x)").model.parameters.lost is not None


def test_a_mapped_call_costs_as_much_as_all_that_it_stands_for():
    assert_agrees(NET.format("return torch.vmap(self.fc.forward)(x)") + "model = net\nnet(x)")


def test_a_constructor_that_was_cut_short_leaves_the_count_open():
    (call,) = summary_of(PLAIN.replace("self.fc =", "self.a = Net(); self.fc =") + "net(x)").calls
    assert "recursion" in call.model.parameters.lost.message


def test_a_long_table_of_numbers_keeps_its_shape_without_being_computed():
    table = "self.table = nn.Parameter(torch.tensor([[p / 9 ** (i / 500) for i in range(500)] for p in range(900)]))"
    program = PLAIN.replace("self.fc =", f"{table}; self.fc =") + "net(x)"
    (call,) = summary_of(program, scenario=Scenario(steps=50_000)).calls
    assert call.model.parameters == Count(900 * 500 + summary_of(PLAIN + "net(x)").calls[0].model.parameters.known)


def test_arguments_that_only_exec_could_read_are_said_to_be_ignored():
    program = PLAIN + "exec(open('options.py').read())\nnet(x)"
    assert summary_of(program).gaps == ()
    assert "`exec`" in summary_of(program, scenario=Scenario(argv=("--width=3",))).gaps[0].message


def test_a_model_that_can_be_published_on_the_hub_is_counted():
    mixed = "from huggingface_hub import PyTorchModelHubMixin\n" + PLAIN.replace(
        "(nn.Module)", "(nn.Module, PyTorchModelHubMixin)"
    )
    assert (
        summary_of(mixed + "net(x)").calls[0].model.parameters == summary_of(PLAIN + "net(x)").calls[0].model.parameters
    )


def test_a_layer_that_is_tried_with_a_keyword_it_lacks_is_built_without_it():
    tried = "try: act = nn.GELU(inplace=True)\nexcept TypeError: act = nn.GELU()\n"
    (call,) = summary_of(PLAIN + tried + "nn.Sequential(net, act)(x)").calls
    assert call.model.parameters == summary_of(PLAIN + "net(x)").calls[0].model.parameters
