"""A message gives real sizes, and says where each came from."""

import pytest

from tests.options.running import diagnostics, opened
from tests.support.engine import report_of

PARSER = """\
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=8)
parser.add_argument("--heads", type=int, default=3)
args = parser.parse_args()
x = torch.zeros(5, args.width)
"""


@pytest.mark.parametrize(
    ("line", "severity", "words"),
    [
        ("nn.Linear(6, 2)(x)", "warning", "gets 8; it is built on line 10. It fails with the default of `--width`"),
        ("x.view(5, args.heads, -1)", "warning", "40 elements are not a multiple of 15. It fails with the defaults of"),
        ("nn.Linear(2 * args.width, 2)(x)", "error", "expects 16 features but gets 8"),
        ("nn.Linear(args.width + 1, 2)(x)", "error", "8, from `--width`, line 6"),
    ],
)
def test_what_fails_only_with_the_defaults_is_a_warning(tmp_path, line, severity, words):
    (found,) = diagnostics(tmp_path, PARSER + line)
    assert (found.severity, words in found.message) == (severity, True), found.message


def test_hover_gives_the_value_of_an_option(tmp_path):
    workspace, path = opened(tmp_path, PARSER + "y = torch.cat([x, x], 1)")
    workspace.report(path)
    hover = workspace.hover(path, 10, 0)
    assert hover.label.text == "Tensor[5, 2 * width]"
    assert ("width = 8, from `--width`", 6) in [(each.message, each.span and each.span.line) for each in hover.sizes]


@pytest.mark.parametrize(
    ("name", "text", "reader"),
    [
        ("c.yaml", "data:\n  width: 1\nmodel:\n  width: 6", "yaml.safe_load"),
        ("c.json", '{"data":\n {"width": 1},\n "model":\n {"width": 6}}', "json.load"),
        ("c.toml", "[data]\nwidth = 1\n[model]\nwidth = 6", "tomllib.load"),
    ],
)
def test_both_ends_are_linked_across_files(tmp_path, name, text, reader):
    script = f"""\
    import json, tomllib, yaml
    from net import Net
    cfg = {reader}(open("{name}", "rb"))
    Net(cfg["model"]["width"])(torch.zeros(5, cfg["data"]["width"]))
    """
    net = """\
    from torch import nn
    class Net(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.fc = nn.Linear(width, 2)
        def forward(self, x):
            return self.fc(x)
    """
    (found,) = diagnostics(tmp_path, script, {name: text, "net.py": net})
    assert f"1, from `data.width`, line 2 of {name}\n  6, from `model.width`, line 4 of {name}" in found.message
    places = {(each.span.path.removeprefix(f"{tmp_path}/"), each.span.line) for each in found.related}
    assert places >= {(name, 2), (name, 4), ("net.py", 5), ("net.py", 7)}


def test_a_layer_that_hydra_builds_is_blamed_on_the_program(tmp_path):
    script = """\
    from hydra.utils import instantiate
    from omegaconf import OmegaConf
    layer = instantiate(OmegaConf.load("c.yaml"))
    layer(torch.zeros(5, 4))
    """
    (found,) = diagnostics(tmp_path, script, {"c.yaml": "_target_: torch.nn.Linear\nin_features: 1\nout_features: 2"})
    assert "expects 1 feature but gets 4; it is built on line 6" in found.message
    assert all(each.span.path.startswith(str(tmp_path)) for each in found.related)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("torch.zeros(4, 6, 1).view(4, 6, 2)", "24 elements against 48"),
        ("B, C = x.shape; x.unsqueeze(-1).view(B, C, 2)", "`B * C` elements against `2 * B * C`"),
        ("torch.zeros(x.nonzero().size(0), 3) + torch.zeros(4)", "cannot broadcast [s1, 3] with [4]"),
    ],
)
def test_no_size_is_reduced_or_a_question_mark(body, words):
    (found,) = report_of(f"import torch\ndef f(x):\n    {body}").diagnostics
    assert (words in found.message, "?" in found.message) == (True, False), found.message


def test_two_batches_are_told_apart_by_their_numbers(tmp_path):
    script = """\
    loader = torch.utils.data.DataLoader(torch.zeros(10, 3), 4)
    first = next(iter(loader))
    for x in loader:
        x + first
    """
    (found,) = diagnostics(tmp_path, script)
    assert "cannot broadcast [2, 3] with [4, 3]" in found.message
