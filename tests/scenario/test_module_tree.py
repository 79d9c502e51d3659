"""The tree of modules, against real torch."""

import pytest

from tests.support.real_models import assert_agrees, members_shown, real_members

NET = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(4))
        self.plain = torch.ones(5)
        self.register_buffer("mean", torch.zeros(4))
        self.register_buffer("cache", torch.zeros(6), persistent=False)
        self.table = nn.Buffer(torch.zeros(7))
        self.body = nn.Sequential(OrderedDict(fc=nn.Linear(4, 8), norm=nn.BatchNorm1d(8), act=nn.ReLU()))
        self.blocks = nn.ModuleList(nn.Linear(8, 8) for _ in range(2))
        self.heads = nn.ModuleDict({"a": nn.Linear(8, 3)})
        self.ignored = [nn.Linear(9, 9)]

    def forward(self, x):
        x = self.body(x * self.scale)
        for block in self.blocks:
            x = block(x)
        return self.heads["a"](x)

model = Net()
"""
CHANGES = """
pass
model.heads["a"] = nn.Linear(8, 11)
model.heads.a = nn.Linear(8, 11)
model.heads.update({"b": nn.Linear(2, 2)}); del model.heads["b"]
model.blocks[1].weight = model.blocks[0].weight
model.blocks[1] = model.blocks[0]
model.blocks[1] = copy.deepcopy(model.blocks[0])
model.blocks.insert(0, nn.ReLU()); del model.blocks[1]
del model.blocks[:1]
del model.mean; del model.table
del model.body.norm
del model.body[1]
model.body[2] = nn.GELU()
model.body.act = nn.GELU()
model.body.append(nn.Linear(8, 8)); model.body.add_module("last", nn.Tanh())
model.body = model.body[:2]
model.body = nn.Sequential(*list(model.body.children())[:-1])
model.body._modules["norm"] = nn.LayerNorm(8)
model.blocks._modules["1"] = nn.Linear(8, 8, bias=False)
model._parameters["extra"] = nn.Parameter(torch.ones(3)); del model._buffers["mean"]
model.set_submodule("body.fc", nn.Linear(4, 8, bias=False))
model.get_submodule("blocks.1").bias = None
model.body.requires_grad_(False); model.scale.requires_grad_(False)
model.get_parameter("body.fc.weight").requires_grad = False
[p.requires_grad_(False) for name, p in model.named_parameters() if name.endswith("bias")]
model.apply(lambda m: setattr(m, "bias", None) if isinstance(m, nn.Linear) else None)
model.scale.data = torch.zeros(1, 4); model.body.fc.weight.data.normal_(); model.body.fc.bias.data.mul_(2)
model.mean = torch.ones(9); model.plain = model.scale.detach(); model.other = model.scale.clone()
model.scale = nn.init.zeros_(nn.Parameter(torch.ones(4)))
model.extra = nn.ParameterList([torch.ones(2), nn.Parameter(torch.ones(3))]); model.extra.append(torch.ones(4))
model.extra = nn.ParameterDict({"a": torch.ones(2)}); model.extra["b"] = torch.ones(3)
model.extra = nn.Embedding.from_pretrained(torch.ones(3, 2))
model.extra = nn.AdaptiveLogSoftmaxWithLoss(32, 20, [4, 10])
model.extra = nn.CrossEntropyLoss(torch.ones(3))
model.extra = nn.Parameter(torch.ones(3)).float().contiguous().to("cpu"); model.other = model.extra.double()
model.late = None; model.early = nn.ReLU(); model.late = nn.Linear(2, 2)
model.blocks = nn.Sequential(model.blocks[0], nn.ReLU()) * 2
model.body.fc.bias = None if isinstance(model.plain, nn.Parameter) else model.body.norm.bias
model.double().float().eval()
model.heads["a"].register_forward_hook(lambda module, args, output: output[:, :2])
model.heads["a"].register_forward_hook(lambda module, args, output: output[:, :2]).remove()
model.heads["a"].register_forward_pre_hook(lambda module, args: args[0][None])
model.body.register_forward_hook(lambda module, args, kwargs, output: None, with_kwargs=True)
nn.utils.weight_norm(model.body.fc)
nn.utils.remove_weight_norm(nn.utils.weight_norm(model.body.fc))
nn.utils.spectral_norm(model.body.fc)
prune.identity(model.body.fc, "weight")
parametrizations.weight_norm(model.body.fc, dim=1)
parametrizations.spectral_norm(model.body.fc)
parametrize.register_parametrization(model.body.fc, "weight", nn.Linear(4, 4))
parametrize.remove_parametrizations(parametrizations.weight_norm(model.body.fc), "weight")
""".strip().splitlines()
CALL = "\nmodel(torch.randn(2, 4))"
LISTINGS = (
    "model.named_parameters()",
    "model.named_parameters(recurse=False)",
    "model.named_parameters('top', remove_duplicate=False)",
    "model.named_buffers()",
    "model.state_dict().items()",
    "model.named_modules()",
    "model.named_children()",
    "model._modules.items()",
    "model.body._modules.items()",
)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("change", CHANGES)
def test_a_summary_follows_a_change(change):
    assert_agrees(NET + change + CALL, "cpu")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("change", CHANGES)
def test_the_members_are_listed_as_torch_lists_them(change):
    assert members_shown(NET + change, LISTINGS) == real_members(NET + change, LISTINGS)


def test_a_model_trains_until_it_is_told_not_to():
    source = """
        class Net(nn.Linear):
            def forward(self, x):
                return x[:1] if self.training else x

            def train(self, mode=True):
                return super().train(mode or self.stays)

        model = nn.Sequential(Net(2, 2), nn.Identity())
        model[0].stays = {}
        {}
        model(torch.randn(3, 2))"""
    for stays, change in ((False, "pass"), (False, "model.eval()"), (True, "model.eval()")):
        assert_agrees(source.format(stays, change))


@pytest.mark.parametrize(
    ("layer", "inputs"),
    [
        ("nn.TransformerEncoderLayer(8, 2, 16)", "x"),
        ("nn.TransformerDecoderLayer(8, 2, 16, norm_first=True, activation=nn.GELU())", "x, x[:2]"),
        ("nn.Transformer(8, 2, 2, 3, 16, batch_first=True)", "x, x[:, :2]"),
        ("nn.MultiheadAttention(8, 2, kdim=4, vdim=2, add_bias_kv=True)", "x, x[:2, :, :4], x[:2, :, :2]"),
        ("nn.LSTM(8, 6, 3, bidirectional=True, proj_size=4)", "x"),
        ("nn.GRU(8, 6, 2, batch_first=True)", "x"),
        ("nn.RNN(8, 6, bias=False)", "x"),
        ("nn.LSTMCell(8, 6)", "x[0]"),
        ("nn.Sequential(nn.LazyConv1d(4, 3), nn.LazyBatchNorm1d(), nn.LazyLinear(2))", "x"),
    ],
)
def test_a_composite_layer_has_the_parts_of_torchs(layer, inputs):
    assert_agrees(f"x = torch.randn(5, 3, 8)\nmodel = {layer}\nmodel({inputs})")
