"""What a program's run adds to hints, hovers and diagnostics."""

from textwrap import dedent

import pytest

from operator_specs import load_registry
from shape_engine.results import Input, Program, Scenario
from shape_engine.workspace import Workspace
from tests.support.engine import PATH, codes_of, opened, report_of, shapes_of
from tests.support.real_run import RealRun

HEAD = "import torch\nfrom torch import nn\n"
MODEL = f"""{HEAD}
class Net(nn.Module):
    def __init__(self, width=32):
        super().__init__()
        self.conv = nn.Conv2d(1, width, 3)
        self.head = nn.Linear(width * 26 * 26, 10)

    def forward(self, x):
        maps = self.conv(x)
        return self.head(maps.flatten(1))
"""
MAPS = (11, 8)
CALL = "Net()(torch.zeros(8, 1, 28, 28))\n"
DEMO = f"{MODEL}\nif __name__ == '__main__':\n    {CALL}"
TRAIN = f"{HEAD}from model import Net\n{CALL}"
NAMES = "Tensor[B, width, H - 2, W - 2]"


def checked(source):
    """The hints by name, once torch has agreed with each."""
    source = HEAD + dedent(source)
    report = report_of(source)
    assert (RealRun(source).compare(report)[0], codes_of(report)) == ([], [])
    return shapes_of(report)


@pytest.fixture
def project(tmp_path):
    def opened_model(files, programs=(), name="model.py"):
        for file, text in files.items():
            (tmp_path / file).parent.mkdir(exist_ok=True)
            (tmp_path / file).write_text(text)
        workspace, path = Workspace(load_registry(), [tmp_path], programs=programs), str(tmp_path / name)
        workspace.set_text(path, files[name])
        workspace.prepare(path, root=tmp_path)
        return workspace, path

    return opened_model


def test_a_size_is_a_number_where_all_calls_agree_and_the_code_has_no_name():
    assert checked(MODEL + CALL)["maps"] == "Tensor[8, width, 26, 26]"
    assert checked(MODEL + CALL + CALL.replace("8, 1", "5, 1"))["maps"] == "Tensor[B, width, 26, 26]"


def test_a_call_with_lost_data_leaves_the_names():
    assert shapes_of(report_of(f"{MODEL}{CALL}import camera\nNet()(camera.read())"))["maps"] == NAMES


def test_hints_never_run_a_program():
    workspace = opened(MODEL + CALL)
    assert workspace.hints(PATH, 11, 11)[0].label.text == NAMES
    assert workspace.hover(PATH, *MAPS).label.text == workspace.hints(PATH, 11, 11)[0].label.text != NAMES


@pytest.mark.parametrize(("sizes", "label"), [("names", NAMES), ("numbers", "Tensor[8, 32, 26, 26]")])
def test_the_user_may_ask_for_names_or_numbers(project, sizes, label):
    for files in ({"model.py": MODEL + CALL}, {"model.py": MODEL, "train.py": TRAIN}):
        workspace, path = project(files)
        workspace.show_sizes(sizes)
        assert shapes_of(workspace.report(path))["maps"] == label


def test_a_model_in_another_file_keeps_its_names(project):
    workspace, path = project({"model.py": MODEL, "train.py": TRAIN, "other.py": f"{HEAD}print(1)"})
    hover = workspace.hover(path, *MAPS)
    assert (hover.label.text, hover.notes[0]) == (NAMES, "`[8, 32, 26, 26]` in train.py")
    assert [program.title for program in workspace.programs(path)] == ["train.py"]


def test_a_script_is_found_through_another_module_and_followed_when_it_changes(project, tmp_path):
    files = {"model.py": MODEL, "build.py": "from model import Net", "run.py": TRAIN.replace("model", "build")}
    workspace, path = project(files)
    workspace.set_text(script := str(tmp_path / "run.py"), files["run.py"].replace("8, 1", "3, 1"))
    assert path in workspace.dependents(script)
    assert workspace.hover(path, *MAPS).notes[0] == "`[3, 32, 26, 26]` in run.py"


def test_an_edit_needs_only_a_glance_and_its_error_names_the_script(project):
    workspace, path = project({"model.py": MODEL, "train.py": TRAIN})
    workspace.set_text(path, MODEL.replace("width, 3", "width, 5"))
    assert workspace.glance(path, 11)
    assert workspace.hover(path, *MAPS, runs=False).notes[0] == "`[8, 32, 24, 24]` in train.py"
    (error,) = workspace.report(path).diagnostics
    assert (error.span.line, error.severity, error.message.endswith("when train.py runs")) == (12, "error", True)
    assert error.related[-1].span.path.endswith("train.py")


@pytest.mark.parametrize(
    ("files", "label", "note"),
    [
        ({}, "Tensor[8, width, 26, 26]", "`[8, 32, 26, 26]` in this script"),
        ({"__init__.py": ""}, NAMES, "`[8, 32, 26, 26]` in this script"),
        ({"train.py": TRAIN.replace("8, 1", "4, 1")}, NAMES, "`[4, 32, 26, 26]` in train.py"),
    ],
)
def test_a_demonstration_does_not_speak_for_other_callers(project, files, label, note):
    workspace, path = project({"model.py": DEMO} | files)
    hover = workspace.hover(path, *MAPS)
    assert (hover.label.text, hover.notes[0]) == (label, note)


def test_a_module_of_a_package_is_not_run(project):
    workspace, path = project({"model.py": f"{MODEL}default = Net()\n", "__init__.py": ""})
    assert workspace.run(path) is None


def test_a_named_scenario_and_a_choice(project, tmp_path):
    def scenario(side):
        return Program(str(tmp_path / "model.py"), Scenario("Net", inputs=(Input((2, 1, side, side)),)), f"s{side}")

    workspace, path = project({"model.py": MODEL, "train.py": TRAIN}, [scenario(28), scenario(30)])
    assert workspace.hover(path, *MAPS).notes[0] == "`[2, 32, 26, 26]` in s28"
    assert workspace.report(path).diagnostics[0].message.endswith("in the scenario s30")
    workspace.choose(path, workspace.programs(path)[-1])
    assert workspace.hover(path, *MAPS).notes[0].endswith("in train.py")


@pytest.mark.parametrize(
    ("test", "is_reported"),
    [("step > 50", True), ("step % 10 == 0", True), ("random.random() > 0.5", True), ("settings.load()", False)],
)
def test_an_error_needs_a_path_that_the_program_takes(test, is_reported):
    source = f"""{HEAD}import random, settings
def main(net, x):
    for step in range(100_000):
        if {test}:
            net(x)
main(nn.Linear(4, 2), torch.zeros(3, 5))"""
    assert codes_of(report_of(source)) == ["size-mismatch"] * is_reported


def test_a_late_turn_does_not_meet_the_state_of_the_first():
    checked("""
        def main(net, last):
            for step in range(2000):
                if step > 0:
                    net(last)
                last = torch.zeros(4)
        main(nn.Linear(4, 2), torch.zeros(0))
    """)


def test_a_repeated_call_sees_each_change_to_the_model_and_to_globals():
    source = f"""{HEAD}
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.parts = nn.ModuleList([nn.Linear(4, 2)])

    def forward(self, x):
        return self.parts[-1](x).repeat(1, times)

def width():
    return net(torch.zeros(1, 4)).size(1)

net, times = Net(), 1
widths = [width(), width()]
times = 3
widths.append(width())
net.parts.append(nn.Linear(4, 5))
y = torch.zeros(*widths, width())"""
    assert checked(source)["y"] == "Tensor[2, 2, 6, 15]"


def test_the_later_turns_of_a_long_loop_keep_their_shapes_and_their_number():
    shapes = checked("""
        def main(net, data):
            outputs = []
            for batch in data.split(10):
                outputs.append(net(batch))
            whole = torch.cat(outputs)
            for start in range(0, 200, 10):
                part = net(data[start : start + 10])
        main(nn.Linear(4, 2), torch.zeros(205, 4))
    """)
    assert (shapes["whole"], shapes["part"]) == ("Tensor[205, 2]", "Tensor[10, 2]")


def test_a_window_at_a_random_place_has_its_width():
    shapes = checked("""
        def batch(text, width):
            starts = torch.randint(len(text) - width, (4,))
            return torch.stack([text[i + 1 : i + width + 1] for i in starts])
        x = batch(torch.arange(100), 16)
    """)
    assert shapes["x"] == "Tensor[4, 16]"


BLIND = f"""{MODEL}import camera
for images, labels in camera.loader():{{}}
    scores = Net()(images)
    labels.to("cpu")
"""


def test_hover_and_the_report_name_the_call_that_lost_the_data():
    workspace = opened(BLIND.format(""))
    report = workspace.report(PATH)
    assert (report.blind.span.line, report.unhinted) == (14, 1)
    assert "`camera.loader`" in report.blind.message and "`# images: [" in report.blind.message
    assert workspace.hover(PATH, 14, 4).unknown == workspace.hover(PATH, 10, 22).unknown == report.blind


@pytest.mark.parametrize(
    "comment", ["# images: [B, 1, 28, 28]  # labels: [B]", "# images: (B, 1, 28, 28), labels: (B,)"]
)
def test_a_comment_supplies_the_shape(comment):
    report = report_of(BLIND.format(f"  {comment}"))
    assert (report.blind, report.unhinted, shapes_of(report)["maps"]) == (None, 0, "Tensor[B, width, 26, 26]")


def test_so_does_an_annotation():
    source = f"{MODEL}import camera\nimages: 'torch.Tensor[8, 1, 28, 28]' = camera.read()\nNet()(images)"
    report = report_of(source)
    assert (report.blind, shapes_of(report)["maps"]) == (None, "Tensor[8, width, 26, 26]")


def test_a_comment_proves_nothing_and_yields_to_the_code():
    (found,) = report_of(BLIND.format("  # images: [B, 3, 28, 28]")).diagnostics
    assert (found.severity, "comment" in found.message) == ("warning", True)
    assert shapes_of(report_of(f"{HEAD}x = torch.zeros(2, 3)  # shape: [4, 5]"))["x"] == "Tensor[2, 3]"


def test_a_lost_model_is_named():
    report = report_of(f"{HEAD}import zoo\nmodel = zoo.build()\nmodel.train()\ny = model(torch.ones(2))")
    assert report.blind.message.startswith("The model `model` is lost") and report.blind.span.line == 4


def test_a_loss_is_traced_back_through_the_calls_after_it():
    report = report_of(f"{HEAD}import camera\nframe = camera.read()\nx = torch.tensor([frame]).float()")
    assert (report.blind.span.line, "`camera.read`" in report.blind.message) == (4, True)


def test_a_model_is_looked_up_in_the_dict_of_a_module(project):
    script = f"{HEAD}import model\nnet = vars(model)['Net']()\ny = model.__dict__['Net']()(torch.ones(2, 1, 28, 28))"
    workspace, path = project({"model.py": MODEL, "train.py": script}, name="train.py")
    assert shapes_of(workspace.report(path))["y"] == "Tensor[2, 10]"


def test_a_run_that_reaches_its_limit_says_so_and_leaves_the_names(monkeypatch):
    monkeypatch.setattr("shape_engine.ide.runs.UNASKED_STEPS", 500)
    report = report_of(f"{MODEL}{CALL}words = [str(n) for n in range(1000)]")
    assert (codes_of(report), shapes_of(report)["maps"]) == (["limit-reached"], NAMES)


def test_a_script_that_has_one_sample_is_not_warned_of_larger_batches():
    model = f"""{HEAD}
class Mix(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.RNN(4, 4, batch_first=True)

    def forward(self, x):
        return torch.ones(1, 1, x.size(1)).bmm(self.rnn(x)[0])
"""
    call = f"{model}Mix()(torch.zeros(1, 5, 4))"
    assert (codes_of(report_of(call)), codes_of(report_of(f"{call}.sum().backward()"))) == (["tied-axes"], [])


def test_a_handler_for_want_of_memory_is_not_part_of_the_run():
    work = "import board\ndef work(rows):\n    board.log()\n    x = torch.zeros(rows)\n"
    handler = "def main():\n  try:\n    board.log()\n    work(8)\n  except torch.OutOfMemoryError:\n    work(4)\nmain()"
    workspace = opened(HEAD + work + handler)
    assert workspace.hover(PATH, 6, 14).notes[0] == "`[8]` in this script"


def test_a_script_that_imports_only_the_standard_library_is_not_run():
    script = "import os.path as p, sys\nfrom {} import a\nif __name__ == '__main__':\n    a()\n"
    assert opened(script.format("json")).programs(PATH) == []
    assert [program.path for program in opened(script.format("models")).programs(PATH)] == [PATH]
