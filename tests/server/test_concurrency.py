"""What happens while an analysis is under way. A plugin's rule holds it there for as long as the test needs."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server.editor import PUSHING, until
from tests.server.plugin import install_plugin

SLOW = "import probe, torch\nx = probe.wait(torch.zeros({}))\n"


@pytest.fixture
def gate(tmp_path_factory):
    return tmp_path_factory.mktemp("plugin")


async def test_a_slow_file_does_not_block_another(editor, gate):
    await editor.start(PUSHING, env=install_plugin(gate))
    slow = editor.open("slow.py", SLOW.format(1))
    await until((gate / "reached").exists)
    quick = editor.open("quick.py", "import torch\ny = torch.zeros(2)\ny.sum(3)\n")
    assert await editor.labels(quick) == [": Tensor[2]"]
    await until(lambda: editor.diagnostics.get(quick))
    assert slow not in editor.diagnostics
    (gate / "released").touch()
    assert await editor.labels(slow) == [": Tensor[1]"]


async def test_no_answer_describes_old_text(editor, gate):
    await editor.start(env=install_plugin(gate))
    uri = editor.open("slow.py", SLOW.format(1))
    hints = editor.hints(uri)
    pulled = editor.ask(
        types.TEXT_DOCUMENT_DIAGNOSTIC, types.DocumentDiagnosticParams(types.TextDocumentIdentifier(uri))
    )
    await until((gate / "reached").exists)
    editor.edit(uri, SLOW.format(2))
    await editor.hover("untitled:proves-that-the-edit-arrived", 0, 0)
    (gate / "released").touch()
    for reply, code in ((hints, types.LSPErrorCodes.ContentModified), (pulled, types.LSPErrorCodes.ServerCancelled)):
        with pytest.raises(JsonRpcException) as refusal:
            await reply
        assert refusal.value.code == code
    assert await editor.labels(uri) == [": Tensor[2]"]


async def test_no_answer_describes_an_old_import(editor, gate):
    await editor.start(env=install_plugin(gate))
    library = editor.open("library.py", "SIZE = 1\n")
    uri = editor.open("slow.py", "from library import SIZE\n" + SLOW.format("SIZE + 1"))
    reply = editor.hints(uri)
    await until((gate / "reached").exists)
    editor.edit(library, "SIZE = 6\n")
    await editor.hover("untitled:proves-that-the-edit-arrived", 0, 0)
    (gate / "released").touch()
    assert "".join(part.value for part in (await reply)[0].label) == ": Tensor[7]"


async def test_a_request_can_be_cancelled(editor, gate):
    await editor.start(env=install_plugin(gate))
    uri = editor.open("slow.py", SLOW.format(1))
    reply = editor.hints(uri, request_id="doomed")
    await until((gate / "reached").exists)
    editor.cancel_request(types.CancelParams("doomed"))
    with pytest.raises(JsonRpcException) as refusal:
        await reply
    assert refusal.value.code == types.LSPErrorCodes.RequestCancelled


async def test_a_plugin_that_fails_to_load_is_named(editor, gate):
    await editor.start(env=install_plugin(gate, "raise RuntimeError('no licence')"))
    [message] = await until(lambda: editor.messages)
    assert "probe" in message.message and "no licence" in message.message


async def test_a_slow_report_shows_its_progress_until_it_ends(editor, gate):
    await editor.start(PUSHING | {"window": {"workDoneProgress": True}}, env=install_plugin(gate))
    editor.open("slow.py", SLOW.format(1))
    [steps] = await until(lambda: [steps for steps in editor.progress_reports.values() if steps])
    assert [step.kind for step in steps] == ["begin"] and "slow.py" in steps[0].message
    (gate / "released").touch()
    await until(lambda: steps[-1].kind == "end")
