"""Raw bytes to and from a real server process."""

import json
import re
import subprocess
import sys

import pytest

from tests.server.editor import PATIENCE_S, SERVER
from tests.server.plugin import install_plugin


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, message):
        """Fails on any output that is not a message."""
        self.send(message)
        while "method" in (received := self.receive()):
            pass
        return received

    def receive(self):
        length = re.fullmatch(rb"Content-Length: (\d+)\r\n", self.process.stdout.readline())
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(int(length[1])))

    def initialize(self, process_id=None):
        reply = self.ask({"id": 0, "method": "initialize", "params": {"processId": process_id, "capabilities": {}}})
        self.send({"method": "initialized"})
        return reply


@pytest.fixture
def wire(tmp_path):
    env = install_plugin(tmp_path)
    with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        yield Wire(process)
        process.kill()


def test_each_malformed_request_gets_an_error_and_the_server_stays_up(wire):
    assert wire.ask({"id": 1, "method": "shutdown"})["error"]["code"] == -32002
    assert wire.initialize()["result"]["serverInfo"]["name"] == "shapelens"
    negative = {"textDocument": {"uri": "a:b"}, "position": {"line": -1, "character": 0}}
    for message, request_id, code in [
        (b"{not json", None, -32700),
        (b"\xff\xfe\x00", None, -32700),
        (b"", None, -32700),
        (b"[" * 100_000, None, -32700),
        (b"[]", None, -32600),
        (b'{"id": 2, "method": "shutdown"}', 2, -32600),
        ({"id": 3, "method": 7}, 3, -32600),
        ({"id": 4, "method": "initialize", "params": {"capabilities": {}}}, 4, -32600),
        ({"id": 5, "method": "no/such"}, 5, -32601),
        ({"id": 6, "method": "textDocument/didOpen", "params": {}}, 6, -32601),
        ({"id": "seven", "method": "textDocument/hover"}, "seven", -32602),
        ({"id": 8, "method": "textDocument/hover", "params": negative}, 8, -32602),
    ]:
        wire.send({"method": "textDocument/didChange", "params": 3})
        reply = wire.ask(message)
        assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    assert wire.ask({"id": 9, "method": "shutdown"}) == {"jsonrpc": "2.0", "id": 9, "result": None}
    assert wire.ask({"id": 10, "method": "shutdown"})["error"]["code"] == -32600
    wire.send({"method": "exit"})
    assert wire.process.wait(PATIENCE_S) == 0


def test_nothing_but_the_protocol_reaches_stdout(wire):
    wire.initialize()
    text = "import probe, torch\nx = probe.shout(torch.zeros(2))  # \ud800\n"
    document = {"uri": "untitled:a", "languageId": "python", "version": 1, "text": text}
    wire.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    params = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 1, "character": 0}}
    hover = wire.ask({"id": 1, "method": "textDocument/hover", "params": params})["result"]["contents"]
    assert (hover["kind"], hover["value"].splitlines()[0]) == ("plaintext", "x: Tensor[2]")


def test_the_server_exits_when_its_input_ends(wire):
    wire.initialize()
    wire.process.stdin.close()
    assert wire.process.wait(PATIENCE_S) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="there the server relies on its input ending")
def test_the_server_exits_when_its_editor_does(wire):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        wire.initialize(editor.pid)
        wire.ask({"id": 1, "method": "no/such"})
        editor.communicate(b"\n")
    assert wire.process.wait(PATIENCE_S) == 1
