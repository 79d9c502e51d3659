"""`shapelens summary`, and the scenarios that `check` runs."""

import json
import os
import re
from html.parser import HTMLParser

import pytest

from tests.scenario.models import GPT, RESNET
from tests.support.real_models import HEAD

SCRIPT = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--width", type=int, default=8)
parser.add_argument("--wide", action="store_true")
parser.add_argument("--sizes", type=int, nargs="+", default=[2, 4])
parser.add_argument("data")
args = parser.parse_args()
nn.Linear(4, args.width * (2 if args.wide else 1))(torch.randn(*args.sizes))
"""
GPT_CALL = ("summary", "gpt.py:GPT", "--arg", "vocabulary=100")


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "80")
    write("gpt.py", HEAD + GPT + '\nif __name__ == "__main__":\n    GPT(7)(torch.zeros(1, 2).long())\n')
    write("resnet.py", HEAD + RESNET)
    write("script.py", HEAD + SCRIPT)


@pytest.fixture
def call(shapelens):
    def last_call(command, *arguments):
        run = shapelens(command, "--format", "json", *arguments)
        assert (run.status, run.err) == (0, "")
        (found,) = json.loads(run.out)["calls"]
        return found

    return last_call


def test_json_has_the_call_and_its_layers(call):
    found = call("summary", "gpt.py")
    assert (found["class"], found["output"], found["place"]["path"]) == ("GPT", [1, 2, 7], "gpt.py")
    assert [layer["name"] for layer in found["layers"][:4]] == ["tokens", "positions", "blocks.0", "blocks.0.norm1"]


def test_a_class_is_built_without_running_its_script(call):
    found = call(*GPT_CALL, "--arg", "width=4 * 4", "--input", "2,5:long", "--input", "targets=2,5:int64")
    assert (found["inputs"], found["output"], found["layers"][0]["output"]) == ([[2, 5], [2, 5]], [], [2, 5, 16])


def test_a_factory_and_a_built_model(write, call):
    write(
        "m.py",
        HEAD + "def make(act, n=3):\n    return nn.Sequential(nn.Linear(2, n), getattr(nn, act)())\nnet = make('Tanh')",
    )
    assert call("summary", "m.py:make", "--arg", "act=ReLU", "--input", "5,2")["layers"][1]["class"] == "ReLU"
    assert call("summary", "m.py:net", "--input", "5,2")["output"] == [5, 3]


@pytest.mark.parametrize("key", ["flops", "activations", "memory"])
def test_a_formula_gives_the_count_for_any_sizes(call, key):
    formula = call("summary", "resnet.py:ResNet", "--input", "B,3,H,W")[key]
    for sizes in ({"B": 2, "H": 64, "W": 33}, {"B": 5, "H": 47, "W": 100}):
        assert (
            eval(formula, sizes) == call("summary", "resnet.py:ResNet", "--input", "{B},3,{H},{W}".format(**sizes))[key]
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gpt.py:GPT --input 2,5:int64", "`GPT` needs `vocabulary`; add --arg vocabulary=VALUE"),
        ("gpt.py:GPT --arg vocabulary=9", "`GPT.forward` needs `ids`; add --input"),
        ("gpt.py:GPT --arg vocabulary=9 --arg dept=2", "no use for `dept`; it takes vocabulary, width, depth, dropout"),
        ("gpt.py:GPT --arg vocabulary=size(2)", "gpt.py defines no `size`"),
        ("resnet.py:ResNet --input 1 --input 2", "gets 2 inputs, but takes x"),
        ("resnet.py:Resnet", "did you mean `ResNet`?"),
        ("resnet.py:math", "does not give a model"),
        ("resnet.py:ResNet --input 8x3", "'8x3' is not an input"),
        ("resnet.py:ResNet --input 8,-3", "is not an input"),
        ("resnet.py:ResNet --input 8:flaot", "'flaot' is not one of the dtypes"),
        ("resnet.py:ResNet --arg 3", "write NAME=VALUE"),
        ("resnet.py --dtype int8", "is not one of the dtypes float32"),
        ("resnet.py --input 8,3", "name it, as in model.py:Net"),
        ("resnet.py", "found no call of a model in resnet.py"),
        ("absent.py", "absent.py: no such file"),
        ("script.py -- --widht 3", "unrecognized arguments: --widht"),
    ],
)
def test_a_bad_request_says_what_to_write(shapelens, arguments, message):
    run = shapelens("summary", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_arguments_go_to_the_script(call):
    assert call("summary", "script.py")["output"] == [2, 8]
    assert call("summary", "script.py", "--", "d", "--width=5", "--wide", "--sizes", "3", "6", "4")["output"] == [
        3,
        6,
        10,
    ]


def test_a_notebook(write, call):
    cells = ["%matplotlib inline\nimport torch", "net = torch.nn.Linear(3, 4)", "net(torch.ones(2, 3))"]
    write("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": text} for text in cells]}))
    found = call("summary", "n.ipynb")
    assert (found["parameters"], found["place"]) == (16, {"path": "n.ipynb", "cell": 3, "line": 1})


@pytest.mark.parametrize("shape", ["32,3,224,224", "batch_size,3,height,width"])
def test_text_fits_80_columns(shapelens, shape):
    run = shapelens("summary", "resnet.py:ResNet", "--input", shape, "--depth", "4")
    assert max(map(len, run.out.splitlines())) <= 80
    assert "Parameters       45,194" in run.out


def test_repeated_blocks_are_folded_down_to_a_depth(shapelens):
    deep, shallow = (shapelens(*GPT_CALL, "--input", "2,5:int64", "--depth", depth).out for depth in "21")
    assert "blocks.0..2 Block x3" in shallow
    assert (deep.count("qkv Linear"), shallow.count("qkv Linear")) == (1, 0)


def test_a_count_that_is_not_complete_says_where_it_was_lost(write, shapelens):
    write("m.py", HEAD + "import nowhere\nnet = nn.Sequential(nn.Linear(2, 3), nowhere.Fused())\nnet(torch.ones(1, 2))")
    (found,) = json.loads(shapelens("summary", "m.py", "--format", "json").out)["calls"]
    assert (found["parameters"], found["flops"], found["output"]) == (None, None, None)
    lost = found["partial"]["parameters"]
    assert (lost["at_least"], lost["place"]["line"], "nowhere" in lost["message"]) == (9, 8, True)
    assert "Parameters       >=9\n" in shapelens("summary", "m.py").out


def test_a_mismatch_is_reported_in_every_format(shapelens):
    for kind in ("text", "json", "markdown", "html"):
        run = shapelens("summary", "resnet.py:ResNet", "--input", "2,1,8,8", "--format", kind)
        assert run.status == 1
        assert "in the layer stem.0" in run.out


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.seen.append((tag, dict(attributes)))


def test_names_stay_text(write, shapelens):
    name = "</script><img src=x>|*\\x1b[31m"
    write("m.py", HEAD + f'nn.Sequential(OrderedDict([("{name}", nn.Linear(2, 2))]))(torch.ones(2))')
    text, markdown, page = (shapelens("summary", "m.py", "--format", f).out for f in ("text", "markdown", "html"))
    assert "\x1b" not in text + markdown + page
    assert "&lt;/script&gt;&lt;img src=x&gt;\\|\\*" in markdown
    assert [tag for tag, _ in Tags(page).seen if tag in ("script", "img")] == ["script", "script"]
    assert not any({"src", "href"} & attributes.keys() for _, attributes in Tags(page).seen)


def test_the_diagram_shows_a_skip_connection_inside_its_block(shapelens):
    page = shapelens("summary", "resnet.py:ResNet", "--input", "2,3,32,32", "--format", "html").out
    nodes = json.loads(re.search(r'id="summary">(.*?)</script>', page)[1])["calls"][0]["nodes"]
    grid = next(node for node in nodes.values() if node.get("kind") == "Block")["grid"]
    (skip,) = [edge for edge in grid["edges"] if edge["through"]]
    assert (skip["from"], nodes[str(skip["to"])]["name"], skip["shape"]) == ("entry", "iadd", "[2, 16, 8, 8]")
    taken = [tuple(cell[1:]) for cell in grid["cells"]] + list(map(tuple, skip["through"]))
    assert len(set(taken)) == len(taken)


def test_the_cache_never_changes_a_result(write, call, tmp_path):
    write("sizes.py", "WIDTH = 3\n")
    write("m.py", HEAD + "from sizes import WIDTH\nnn.Linear(2, WIDTH)(torch.ones(2))")
    assert call("summary", "m.py", "--no-cache")["output"] == [3]
    assert not (tmp_path / "cache").exists()
    first = call("summary", "m.py")
    (entry,) = (tmp_path / "cache").glob("shapelens/results/*/*")
    written = os.stat(entry).st_ino
    assert (call("summary", "m.py"), os.stat(entry).st_ino) == (first, written)
    entry.write_bytes(entry.read_bytes()[:-9])
    assert call("summary", "m.py") == first
    write("sizes.py", "WIDTH = 40\n")
    assert call("summary", "m.py")["output"] == [40]


def test_check_and_summary_run_a_named_scenario(write, shapelens, call):
    table = '[tool.shapelens.scenarios.{}]\nrun = "resnet.py:ResNet"\ninput = ["2,{},8,8"]\narg = ["classes=7"]\n'
    write("pyproject.toml", table.format("colour", 3))
    assert shapelens("check", "resnet.py").status == 0
    assert call("summary", "colour")["output"] == [2, 7]
    assert call("summary", "colour", "--arg", "classes=5")["output"] == [2, 5]
    write("pyproject.toml", table.format("colour", 3) + table.format("grey", 1))
    run = shapelens("check", "resnet.py")
    assert (run.status, run.out.count("in the scenario grey")) == (1, 1)
    assert shapelens("check", "gpt.py").status == 0


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("input = []", "must be a table with a key such as run"),
        ('run = "absent.py"', "'absent.py' is not a file"),
        ('run = "gpt.py"\ninputs = []', "`inputs` is not one of the keys"),
        ('run = "gpt.py:GPT"\ninput = [2, 3]', "must be a list of strings"),
        ('run = "gpt.py:GPT"\ninput = "2,3"', "the scenario s: `GPT` needs `vocabulary`"),
    ],
)
def test_a_bad_scenario_fails_the_check(write, shapelens, table, message):
    write("pyproject.toml", f"[tool.shapelens.scenarios.s]\n{table}\n")
    run = shapelens("check", "gpt.py")
    assert run.status == 2
    assert message in run.err
