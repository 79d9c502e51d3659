"""Typing, one character at a time. Where nothing may change, the pause is endless, so that no clock matters."""

import sys

import pytest
from lsprotocol import types

from tests.server.editor import PULLING, PUSHING, span, until

MODEL = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(784, 128)
        self.second = nn.Linear(128, 10)

    def forward(self, x):
        x = self.first(x)
        y = self.second(x)
        return y.sum(1)


out = Net()(torch.zeros(8, 784))
bad = out @ torch.zeros(3, 3)
"""
BEFORE_SECOND = (11, 25)
WITHOUT_REFRESH = {"textDocument": {"inlayHint": {}, "diagnostic": {}}}


NEVER_PAUSING = (sys.executable, "-c", "from shapelens.lsp import serve, typist; typist.PAUSE_S = 3600; serve()")


class Keyboard:
    def __init__(self, editor, text, line, column, whole=False):
        self.editor, self.whole = editor, whole
        self.uri = editor.open("model.py", text)
        self.text, self.line, self.column = text, line, column

    def press(self, key):
        start = self.column - (key == "\b")
        inserted, lines = key.strip("\b"), self.text.split("\n")
        lines[self.line] = lines[self.line][:start] + inserted + lines[self.line][self.column :]
        self.text = "\n".join(lines)
        if self.whole:
            self.editor.edit(self.uri, self.text)
        else:
            self.editor.edit(self.uri, inserted, span(self.line, start, self.line, self.column))
        self.line += inserted.count("\n")
        self.column = len(inserted.rpartition("\n")[2]) + start * ("\n" not in inserted)

    async def other_lines(self):
        """Each hint and problem, under the text of its line."""
        lines = self.text.split("\n")
        problems = [(each.range.start, each.code) for each in await self.editor.pull(self.uri)]
        hints = [(h.position, "".join(part.value for part in h.label)) for h in await self.editor.hints(self.uri)]
        return [(lines[at.line], at.character, text) for at, text in hints + problems if at.line != self.line]

    async def changes(self, keys):
        count, before = 0, await self.other_lines()
        for key in keys:
            self.press(key)
            now = await self.other_lines()
            count, before = count + (now != before), now
            assert self.line not in [each.range.start.line for each in await self.editor.pull(self.uri)]
        return count


@pytest.mark.parametrize("whole", [False, True])
async def test_a_new_line_changes_nothing_on_the_others(editor, whole):
    await editor.start(command=NEVER_PAUSING)
    keyboard = Keyboard(editor, MODEL, *BEFORE_SECOND, whole)
    keyboard.press("\n        ")
    assert await keyboard.changes("x = x.view(-1, 2, 64).transpose(1, 2).flatten(1)") == 0
    assert await editor.labels(keyboard.uri, 12, 12) == [": Tensor[B, 128]"]


async def test_a_half_typed_size_is_shown_nowhere(editor):
    await editor.start(command=NEVER_PAUSING)
    assert await Keyboard(editor, MODEL, 7, 39).changes("\b\b\b128") == 0


async def test_a_line_break_inside_brackets_does_not_leave_the_statement(editor):
    await editor.start(command=NEVER_PAUSING)
    keyboard = Keyboard(editor, MODEL, 7, 39)
    assert await keyboard.changes([*"\b\b\b", "\n            ", *"128"]) == 0


async def test_the_typed_line_has_fresh_hints_and_keeps_them_while_it_is_broken(editor):
    await editor.start(command=NEVER_PAUSING)
    keyboard = Keyboard(editor, "import torch\nx = torch.zeros(2, 3)\ny = x\n", 1, 21)
    assert await keyboard.changes(".T") == 0
    assert await editor.labels(keyboard.uri) == [": Tensor[3, 2]", ": Tensor[2, 3]"]
    keyboard.press("[")
    assert await editor.labels(keyboard.uri) == [": Tensor[3, 2]", ": Tensor[2, 3]"]


@pytest.mark.parametrize("how", ["enter", "cursor", "save"])
async def test_leaving_the_line_brings_its_problems(editor, how):
    await editor.start(command=NEVER_PAUSING)
    keyboard = Keyboard(editor, MODEL, *BEFORE_SECOND)
    assert await keyboard.changes("[:, :5]") == 0
    if how == "enter":
        keyboard.press("\n        ")
    elif how == "cursor":
        await editor.actions(keyboard.uri, 2, automatic=True)
    else:
        editor.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(keyboard.uri)))
    assert "size-mismatch" in await editor.codes(keyboard.uri)


async def test_after_a_pause_the_editor_is_told_to_ask_again(editor):
    await editor.start()
    keyboard = Keyboard(editor, MODEL, 8, 39)
    await keyboard.other_lines()
    for key in "\b\b3":
        keyboard.press(key)
    await until(lambda: editor.hint_refreshes)
    fresh = editor.open("fresh.py", keyboard.text)
    await editor.codes(fresh)
    assert await editor.labels(keyboard.uri, 12, 12) == await editor.labels(fresh, 12, 12) == [": Tensor[8, 3]"]


@pytest.mark.parametrize("capabilities", [PULLING, PUSHING, WITHOUT_REFRESH], ids=["pull", "push", "no refresh"])
async def test_a_problem_arrives_without_another_keystroke(editor, capabilities):
    await editor.start(capabilities)
    keyboard = Keyboard(editor, "import torch\nx = torch.zeros(2, 3)\ny = x @ torch.zeros(3)\n", 1, 20)
    assert await editor.pull(keyboard.uri) == []
    keyboard.press("0")
    if capabilities is PUSHING or not await editor.pull(keyboard.uri):
        await until(lambda: editor.diagnostic_refresh_count or editor.diagnostics.get(keyboard.uri))
    assert await editor.codes(keyboard.uri) == ["matmul-mismatch"]


async def test_an_editor_that_cannot_refresh_gets_no_held_hints(editor):
    await editor.start(WITHOUT_REFRESH)
    keyboard = Keyboard(editor, "import torch\nx = torch.zeros(2, 3)\ny = x\n", 1, 20)
    await editor.labels(keyboard.uri)
    keyboard.press("0")
    assert await editor.labels(keyboard.uri) == [": Tensor[2, 30]", ": Tensor[2, 30]"]


async def test_a_file_holds_still_while_its_import_is_typed(editor):
    await editor.start(command=NEVER_PAUSING)
    keyboard = Keyboard(editor, "SIZE = 3\n", 0, 8)
    user = editor.open("user.py", "import torch\nfrom model import SIZE\ny = torch.zeros(SIZE) + torch.zeros(3)\n")
    before = await editor.labels(user), await editor.codes(user)
    keyboard.press("0")
    assert (await editor.labels(user), await editor.codes(user)) == before == ([": Tensor[3]"], [])


@pytest.mark.parametrize("where", [None, span(1, 0, 1, 21)], ids=["text", "line"])
async def test_a_replacement_is_not_typing(editor, where):
    await editor.start(command=NEVER_PAUSING)
    text = "import torch\nx = torch.zeros(2, 3)\ny = x @ torch.zeros(3)\n"
    uri = editor.open("a.py", text)
    assert (await editor.labels(uri), await editor.codes(uri)) == ([": Tensor[2, 3]", ": Tensor[2]"], [])
    editor.edit(uri, "x = torch.zeros(2, 30)" if where else text.replace("2, 3", "2, 30"), where)
    assert (await editor.labels(uri), await editor.codes(uri)) == ([": Tensor[2, 30]"], ["matmul-mismatch"])


async def test_the_hints_of_a_large_caller_end_up_as_from_a_fresh_start(editor):
    steps = "    x = x.relu() + 1\n" * 200
    text = (
        "import torch\ndef make(x):\n    return x\ndef use(y):\n    z = y + 1\n    return z\n"
        f"def main():\n    x = torch.zeros(2, 3)\n{steps}    return use(make(x))\n"
    )
    edited = text.replace("return x\n", "return x.sum(0) if x.dim() == 2 else x\n")
    await editor.start()
    uri = editor.open("a.py", text)
    await until(lambda: editor.statuses)
    editor.edit(uri, edited)
    labels, refreshes = await editor.labels(uri, 0, 6), len(editor.hint_refreshes)
    await until(lambda: len(editor.statuses) == 2)
    fresh = await editor.labels(editor.open("b.py", edited), 0, 6)
    assert labels == fresh or len(editor.hint_refreshes) > refreshes
    assert await editor.labels(uri, 0, 6) == fresh
