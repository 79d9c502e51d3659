"""Hints, hovers, diagnostics and quick fixes, from a real server process."""

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.server.editor import PULLING, PUSHING, span, until

MODEL = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, width=768):
        super().__init__()
        self.proj = nn.Linear(width, 2 * width)

    def forward(self, x):
        B, T, _ = x.shape
        y = self.proj(x)
        y = y.relu()
        return y.sum(1)
"""
BUG = "import torch\na = torch.zeros(3, 4)\nb = a @ torch.zeros(5, 6)\n"


async def test_hints_follow_parameters_bindings_and_returns_and_link_to_sizes(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL)
    hints = await editor.hints(uri, 9, 13)
    assert [(hint.position.line, hint.position.character) for hint in hints] == [(9, 23), (11, 9), (12, 9), (13, 23)]
    assert await editor.labels(uri, 11, 11) == [": Tensor[B, T, 2 * width]"]
    assert await editor.labels(uri, 13, 13) == ["-> Tensor[B, 2 * width]"]
    links = {part.value: part.location for part in hints[1].label if part.location}
    assert (links["width"].uri, links["width"].range.start) == (uri, types.Position(5, 23))


async def test_pointing_inside_a_hint_says_where_a_size_came_from_or_why_it_is_unknown(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL.replace("y.sum(1)", "torch.zeros(B, mystery()) * 2"))
    hints = [await editor.ask(types.INLAY_HINT_RESOLVE, hint) for hint in await editor.hints(uri, 11, 13)]
    bound, returned = ({part.value: part for part in hint.label if part.location} for hint in (hints[0], hints[-1]))
    assert list(bound) == ["B", "T", "width"]
    assert "768" in bound["width"].tooltip.value and "768" not in bound["B"].tooltip.value
    assert "768" in hints[0].label[0].tooltip.value
    assert "mystery" in returned["?"].tooltip.value
    assert returned["?"].location.range.start.line == 13
    foreign = types.InlayHint(types.Position(0, 0), "x", data=["not", "ours"])
    assert await editor.ask(types.INLAY_HINT_RESOLVE, foreign) == foreign


async def test_a_number_in_a_hint_leads_to_where_it_was_written(editor):
    await editor.start()
    text = "import torch\ndef f():\n    x = torch.zeros(5, 64)\n    y = x.T.relu()\n"
    (hint,) = await editor.hints(editor.open("numbers.py", text), 3, 3)
    number = next(part for part in (await editor.ask(types.INLAY_HINT_RESOLVE, hint)).label if part.value == "64")
    assert "torch.zeros(5, 64)" in number.tooltip.value
    assert number.location.range.start.line == 2


async def test_hover_gives_the_shape_first_and_then_where_its_sizes_come_from(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL)
    hover = await editor.hover(uri, 11, 8)
    assert hover.contents.value.startswith("```python\ny: Tensor[B, T, 2 * width]\n```")
    assert "768" in hover.contents.value
    assert hover.range == span(11, 8, 11, 9)
    assert await editor.hover(uri, 2, 0) is None
    assert await editor.hover(uri, 999, 999) is None


async def test_a_client_that_pulls_is_never_pushed_to(editor):
    await editor.start(PULLING)
    uri = editor.open("bug.py", BUG)
    await until(lambda: editor.statuses)
    [found] = await editor.pull(uri)
    assert (found.code, found.source, found.range.start.line) == ("matmul-mismatch", "shapelens", 2)
    assert found.severity == types.DiagnosticSeverity.Error
    editor.edit(uri, "4", span(2, 20, 2, 21))
    assert await editor.pull(uri) == []
    assert editor.diagnostics == {}


async def test_any_other_client_is_pushed_to_until_the_file_closes(editor):
    await editor.start(PUSHING)
    assert editor.offers.diagnostic_provider is None
    uri = editor.open("bug.py", BUG)
    assert len(await until(lambda: editor.diagnostics.get(uri))) == 1
    editor.edit(uri, "4", span(2, 20, 2, 21))
    await until(lambda: not editor.diagnostics[uri])
    editor.edit(uri, BUG)
    await until(lambda: editor.diagnostics[uri])
    editor.close(uri)
    await until(lambda: not editor.diagnostics[uri])


async def test_syntax_errors_are_left_to_the_python_server(editor):
    await editor.start()
    uri = editor.open("untitled:Untitled-1", "import torch\nx = (1 +\ndef f():\n    y = torch.zeros(2)\n")
    assert await editor.pull(uri) == []
    assert await editor.labels(uri) == [": Tensor[2]"]


async def test_status_counts_complete_shapes(editor):
    await editor.start()
    uri = editor.open("a.py", "import torch\na = torch.zeros(2)\nb = torch.zeros(*mystery())\n")
    [status] = await until(lambda: editor.statuses)
    assert (status.uri, status.known, status.total) == (uri, 1, 2)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 17), ("utf-16", 14), ("utf-32", 13)])
async def test_positions_are_in_the_negotiated_encoding(editor, encoding, column):
    await editor.start(PULLING | {"general": {"positionEncodings": [encoding]}})
    assert editor.offers.position_encoding == encoding
    uri = editor.open("é ü.py", 'import torch\r\n\f\r\ns = "🙂"; maß_ = torch.zeros(2, 3)\r\n')
    assert [hint.position for hint in await editor.hints(uri)] == [types.Position(2, column)]
    editor.edit(uri, "7", span(2, column + 15, 2, column + 16))
    assert "maß_: Tensor[7, 3]" in (await editor.hover(uri, 2, column - 1)).contents.value


@pytest.mark.parametrize("name", ["neovim@v0.11.0", "emacs@v29.1", "visual-studio-code@v1.65.2"])
async def test_real_editors_capabilities_are_accepted(editor, name):
    await editor.start(client_capabilities(name))
    uri = editor.open("bug.py", BUG)
    assert "Tensor[3, 4]" in (await editor.hover(uri, 1, 0)).contents.value


async def test_a_code_can_be_suppressed_by_a_quick_fix(editor):
    await editor.start()
    uri = editor.open("bug.py", BUG)
    assert list(await editor.actions(uri, 2, only=[types.CodeActionKind.Refactor])) == []
    [edit] = await editor.fix(uri, 2, "Ignore matmul-mismatch")
    assert edit.new_text == "  # shapelens: ignore[matmul-mismatch]"
    assert await editor.pull(uri) == []


@pytest.mark.parametrize(
    ("text", "line", "new_text"),
    [
        ("import torch\nfc = torch.nn.Linear(400, 10)\ny = fc(torch.zeros(8, 576))\n", 2, "576"),
        ("def f(x):\n    B, T, C = x.shape\n    y = x.sum(1)  # (B, T, C)\n", 2, "B, C"),
    ],
)
async def test_a_certain_fix_is_preferred_and_removes_the_problem(editor, text, line, new_text):
    await editor.start()
    uri = editor.open("a.py", text)
    assert len(await editor.pull(uri)) == 1
    best = (await editor.actions(uri, line))[0]
    assert best.is_preferred
    [edit] = await editor.fix(uri, line, best.title)
    assert new_text in edit.new_text
    assert await editor.pull(uri) == []


async def test_writing_a_signature_keeps_the_shapes_and_the_line_endings(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL.replace("\n", "\r\n"))
    edits = await editor.fix(uri, 9, "Write the inferred shapes into forward")
    assert edits[0].new_text == "\r\nfrom typing import Annotated"
    assert await editor.pull(uri) == []
    assert await editor.labels(uri, 12, 12) == [": Tensor[B, T, 2 * width]"]
    assert list(await editor.actions(uri, 10)) == []
