"""Which fixes a problem gets, and in which order. Real torch runs the program after each."""

import pytest
from lsprotocol import types

from operator_specs import load_registry
from shapelens.lsp.actions import code_actions
from shapelens.lsp.buffers import Buffer
from shapelens.lsp.session import Session
from shapelens.project import Projects
from shapelens.text import Edit, Lines
from tests.server.editor import span

HEADER = "import numpy as np\nimport torch\nimport torch.nn.functional as F\nfrom torch import nn\n"
NET = """\
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 16, 3)
        self.fc = nn.Linear({}, 10)

    def forward(self, x):
        x = self.conv(x)
        {}
        return self.fc(x)
"""
RUN = "Net()(torch.zeros(4, 3, 8, 8))\n"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.session = Session(load_registry())
        self.session.configure(Projects([folder]))

    def open(self, name, text):
        uri = (self.folder / name).as_uri()
        buffer = Buffer(uri, [types.TextDocumentItem(uri, "python", 1, HEADER + text)])
        self.session.update(buffer)
        return buffer

    async def run(self, buffer, work):
        return await self.session.run(buffer, buffer.source, buffer.fix_lane, work)

    async def actions(self, buffer, line=None, only=None, trigger=None):
        """Those on the line of the first problem, without the one that ignores it."""
        problems = await self.run(buffer, lambda snapshot: snapshot.findings(snapshot.report()))
        where = span(problems[0].span.line - 1 if line is None else line, 0)
        context = types.CodeActionContext([], only, trigger)
        params = types.CodeActionParams(types.TextDocumentIdentifier(buffer.uri), where, context)
        actions = await self.run(buffer, lambda snapshot: code_actions(snapshot, buffer.source.cells[0], params))
        return [action for action in actions if not action.title.startswith("Ignore")]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def applied(text, edits):
    lines = Lines(text)
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (lines.offset(at.line + 1, at.character) for at in (edit.range.start, edit.range.end))
        lines = lines.apply(Edit(start, end, edit.new_text))
    return lines.text


async def check(project, program, expected, preferred):
    """`expected` is a piece of the text after the first fix. Every fix must give a program that runs."""
    buffer = project.open("a.py", program)
    actions = await project.actions(buffer)
    results = [applied(HEADER + program, action.edit.changes[buffer.uri]) for action in actions]
    assert expected in results[0], [action.title for action in actions]
    assert [bool(action.is_preferred) for action in actions] == [preferred] + [False] * (len(actions) - 1)
    for result in results:
        exec(result, {})


@pytest.mark.parametrize(
    ("size", "step", "expected", "preferred"),
    [
        (400, "x = x.flatten(1)", "Linear(576, 10)", True),
        (576, "pass", "self.fc(x.flatten(1))", True),
        (400, "pass", "Linear(576, 10)", False),
        (576, "x = x.flatten()", "x = x.flatten(1)\n", True),
        (576, "x = torch.flatten(x).relu()", "torch.flatten(x, 1).relu()", True),
        (576, "x = x.flatten(start_dim=0)", "x.flatten(start_dim=1)", True),
        (400, "x = x.flatten()", "Linear(576, 10)", True),
        (576, "x = x.view(-1, 400)", "x.view(-1, 576)", True),
        (576, "x = x.reshape(-1, 288)", "x.reshape(-1, 576)", True),
        ("16 * 5 * 5", "x = x.view(-1, 16 * 5 * 5)", "x.view(-1, 576)", True),
        (400, "x = x.view(x.size(0), 400)", "x.view(x.size(0), 576)", True),
        ("FEATURES", "x = x.view(-1, FEATURES)", "FEATURES = 576", True),
    ],
)
async def test_between_a_convolution_and_a_linear_layer(project, size, step, expected, preferred):
    await check(project, "FEATURES = 400\n" + NET.format(size, step) + RUN, expected, preferred)


@pytest.mark.parametrize(
    ("program", "expected", "preferred"),
    [
        ("q = k = torch.zeros(2, 4, 7, 8)\ns = q @ k", "q @ k.transpose(-2, -1)", True),
        ("a = torch.zeros(3, 4)\ns = torch.mm(a, a * 2)", "torch.mm(a, (a * 2).T)", True),
        ("a = torch.zeros(3, 4)\ns = a @ (a + 1)", "a @ (a + 1).T", True),
        ("a, b = torch.zeros(3, 4), torch.zeros(4, 5)\ns = a @ b.t()", "s = a @ b\n", True),
        ("a = np.zeros((2, 3, 4))\ns = a @ a", "a @ a.swapaxes(-2, -1)", True),
        ("c = nn.Conv1d(64, 8, 3)\ny = c(torch.zeros(2, 9, 64))", "64).transpose(1, 2))", True),
        ("c = nn.Conv2d(3, 8, 3)\nx = torch.zeros(2, 9, 9, 3)\ny = c(x)", "c(x.permute(0, 3, 1, 2))", True),
        ("c = nn.Conv2d(1, 8, 3)\nx = torch.zeros(2, 9, 9)\ny = c(x)", "c(x.unsqueeze(1))", True),
        ("p, t = torch.zeros(8, 1), torch.zeros(8)\nloss = F.mse_loss(p, t)", "(p.squeeze(-1), t)", False),
        ("p, t = torch.zeros(8, 1), torch.zeros(8)\nd = (t - p).mean()\np.add_(t[:, None])", "p.squeeze(-1)", False),
        ("x, w = torch.zeros(8, 3), torch.zeros(8)\nx *= w", "x *= w.unsqueeze(-1)", True),
        ("x, b = torch.zeros(8, 3, 5, 5), torch.zeros(3)\ny = x + b", "x + b[:, None, None]", True),
        ("x = torch.zeros(8, 3)\ny = x - x.mean(1)", "x.mean(1, keepdim=True)", True),
        ("x = torch.ones(3, 3)\ns = torch.sum(x, dim=1,)\ny = x / s", "dim=1, keepdim=True,)", True),
        ("x = torch.zeros(8, 3)\ntop, _ = x.max(1, keepdim=False)\ny = x - top", "keepdim=True", True),
        ("x = np.zeros((8, 3))\ny = x - x.mean(axis=1)", "axis=1, keepdims=True", True),
        ("a, b = nn.Linear(9, 128), nn.Linear(64, 2)\ny = b(a(torch.zeros(4, 9)))", "Linear(128, 2)", False),
        ("fc = nn.Linear(10, 576)\ny = fc(torch.zeros(4, 576))\ny + torch.zeros(10)", "Linear(576, 10)", True),
        ("fc = nn.Linear(in_features=3, out_features=2)\nfc(torch.zeros(4, 5))", "in_features=5", True),
        (
            "m = nn.Sequential(\n    nn.Conv2d(3, 2, 3),\n    nn.Linear(72, 5),\n)\nm(torch.zeros(4, 3, 8, 8))",
            "    nn.Flatten(),\n    nn.Linear(72, 5)",
            True,
        ),
        (
            "from torch.nn import Linear\nm = nn.Sequential(nn.ReLU(), Linear(6, 5))\nm(torch.zeros(4, 2, 3))",
            "m = nn.Sequential(nn.ReLU(), nn.Flatten(), Linear(6, 5))",
            True,
        ),
    ],
)
async def test_the_likeliest_fix_comes_first(project, program, expected, preferred):
    await check(project, program + "\n", expected, preferred)


async def test_a_size_that_a_second_caller_needs_is_not_changed(project):
    program = NET.format(400, "x = x.flatten(1)") + RUN + RUN.replace("8, 8", "7, 7")
    assert await project.actions(project.open("a.py", program)) == []


async def test_a_layer_in_another_file_is_fixed_there_unless_an_open_file_needs_it(project, tmp_path):
    library = HEADER + NET.format(400, "x = x.flatten(1)")
    (tmp_path / "model.py").write_text(library)
    buffer = project.open("train.py", "from model import Net\n" + RUN)
    [action] = await project.actions(buffer)
    assert action.is_preferred and action.title.endswith("(model.py)")
    assert applied(library, action.edit.changes[(tmp_path / "model.py").as_uri()]) == library.replace("400", "576")
    assert (tmp_path / "model.py").read_text() == library

    other = project.open("other.py", "from model import Net\n" + RUN.replace("8, 8", "7, 7"))
    assert await project.actions(other, 0) == []
    assert await project.actions(buffer) == []


async def test_a_forgotten_flatten_in_another_file_is_added_there(project, tmp_path):
    library = HEADER + NET.format(576, "pass")
    (tmp_path / "model.py").write_text(library)
    best = (await project.actions(project.open("train.py", "from model import Net\n" + RUN)))[0]
    assert best.is_preferred
    assert "self.fc(x.flatten(1))" in applied(library, best.edit.changes[(tmp_path / "model.py").as_uri()])


async def test_an_installed_package_is_never_edited(project, tmp_path):
    site = tmp_path / ".venv/lib/python3.12/site-packages"
    site.mkdir(parents=True)
    (site / "model.py").write_text(HEADER + NET.format(400, "x = x.flatten(1)"))
    assert await project.actions(project.open("train.py", "from model import Net\n" + RUN)) == []


async def test_there_is_no_fix_away_from_a_problem(project):
    assert await project.actions(project.open("a.py", "a = torch.zeros(3, 4)\nb = a @ a\n"), 4) == []


async def test_shapes_are_written_down_from_anywhere_in_the_function_on_request(project):
    buffer = project.open("a.py", "def f(x):\n    B, T = x.shape\n    return x.T\nz = 1\n")
    invoked, automatic = types.CodeActionTriggerKind.Invoked, types.CodeActionTriggerKind.Automatic
    [action] = await project.actions(buffer, 6, ["refactor"], invoked)
    assert action.kind == "refactor.rewrite"
    written = applied(buffer.source.lines.text, action.edit.changes[buffer.uri])
    assert 'def f(x: Annotated[torch.Tensor, "B T"]) -> Annotated[torch.Tensor, "T B"]:' in written
    assert await project.actions(buffer, 6, None, automatic) == []
    assert await project.actions(buffer, 7, None, invoked) == []
