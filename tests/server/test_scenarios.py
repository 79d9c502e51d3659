"""The code lens, the choice of a scenario, and the summary that an editor shows."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.server.editor import PULLING, until

MODEL = """\
from torch import nn

class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.fc = nn.Linear(width, width)

    def forward(self, x):
        B, C = x.shape
        return x + self.fc(x)

class Net(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.block = Block(width)
        self.head = nn.Linear(width, 2)

    def forward(self, x):
        return self.head(self.block(x))

class Plain(dict):
    pass
"""
SCRIPT = "import torch\nfrom model import Net\n\nNet({})(torch.zeros(3, {}))\n"


async def lenses(editor, uri):
    found = await editor.ask(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(types.TextDocumentIdentifier(uri)))
    return [(lens.range.start.line, lens.command.title) for lens in found]


async def test_with_no_script_a_lens_has_the_default_count_and_takes_an_input(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL)
    assert await lenses(editor, uri) == [(2, "Choose an input"), (11, "30 parameters by default")]
    offered = await editor.ask("shapelens/scenarios", {"uri": uri})
    assert (offered.models[0].name, offered.models[0].input) == ("Block", "B,width --arg width=")
    await editor.ask("shapelens/choose", {"uri": uri, "model": "Block", "input": "5,8 --arg width=8"})
    assert (await lenses(editor, uri))[:2] == [(2, "72 parameters"), (2, "Summary")]
    await editor.ask("shapelens/choose", {"uri": uri})
    assert (await lenses(editor, uri))[0] == (2, "Choose an input")


async def test_a_lens_follows_the_chosen_script_and_its_edits(editor):
    editor.root.joinpath("model.py").write_text(MODEL)
    for name, width in (("small.py", 3), ("wide.py", 10)):
        editor.root.joinpath(name).write_text(SCRIPT.format(width, width))
    refreshes = []
    editor.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: refreshes.append(params))
    await editor.start(PULLING | {"workspace": PULLING["workspace"] | {"codeLens": {"refreshSupport": True}}})
    uri = editor.open("model.py", MODEL)
    programs = (await editor.ask("shapelens/scenarios", {"uri": uri})).programs
    wide = next(program for program in programs if program.title == "wide.py")
    await editor.ask("shapelens/choose", {"uri": uri, "program": wide.title, "path": wide.path})
    expected = [(2, "110 parameters in wide.py"), (11, "132 parameters in wide.py"), (11, "Summary")]
    assert await lenses(editor, uri) == expected
    refreshes.clear()
    editor.write("wide.py", SCRIPT.format(20, 20))
    await until(lambda: refreshes)
    assert (await lenses(editor, uri))[0] == (2, "420 parameters in wide.py")


async def test_the_summary_links_each_layer_to_its_code(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL + "import torch\nNet()(torch.zeros(3, 4))")
    lines = await editor.ask("shapelens/summary", {"uri": uri, "width": 80, "depth": 1})
    assert lines[0]["text"] == "Net: [3, 4] -> [3, 2]"
    rows = [line for line in lines if line["text"].startswith(("block", "head"))]
    assert [row["location"]["range"]["start"]["line"] for row in rows] == [14, 15]


BAD_CHOICES = {
    "is not an input": {"model": "Net", "input": "3;4"},
    "`width` has no value": {"model": "Block", "input": "3,4 --arg width="},
    "`Block` needs `width`": {"model": "Block", "input": "3,4"},
    "not closed": {"model": "Net", "input": "'3,4"},
    "must be of the type str": {"model": 3},
    "no scenario 'gone.py'": {"program": "gone.py"},
    "is not open": {"uri": "file:///gone.py"},
}


async def test_a_bad_choice_is_refused_with_the_reason(editor):
    await editor.start()
    uri = editor.open("model.py", MODEL)
    for message, choice in BAD_CHOICES.items():
        with pytest.raises(JsonRpcInvalidParams, match=message):
            await editor.ask("shapelens/choose", {"uri": uri, **choice})
