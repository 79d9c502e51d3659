"""shapelens as a user gets it: installed outside the checkout, without torch."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODEL = "import torch\nfrom server import WIDTH\n\nx = torch.zeros(2, WIDTH)\ny = x @ torch.zeros(4, 5)\n"
USERS_SERVER = "WIDTH = 3\nopen(__file__ + '.ran', 'w').close()\n"
CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}


def pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", *arguments], env=CLEAN_ENVIRONMENT, check=True)


def built_wheel(folder):
    pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    return wheel


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(
    scope="module",
    params=[pytest.param(source, marks=pytest.mark.xdist_group(source.__name__)) for source in (built_wheel, git_url)],
)
def scripts(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    source = request.param(folder)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip(folder / "venv" / "bin" / "python", "install", source)
    return folder / "venv" / "bin"


@pytest.fixture(params=["plain", "on PYTHONPATH"])
def shapelens(request, scripts, tmp_path):
    """Starts the installed program in a project that has a `server.py` of its own."""
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "server.py").write_text(USERS_SERVER)
    env = CLEAN_ENVIRONMENT | ({"PYTHONPATH": str(tmp_path)} if request.param == "on PYTHONPATH" else {})

    def start(*arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen([scripts / "shapelens", *arguments], cwd=tmp_path, env=env, **pipes)

    yield start
    assert not (tmp_path / "server.py.ran").exists()


def finish(process):
    output, _ = process.communicate()
    return process.returncode, output.decode()


def test_it_stands_alone_without_torch(scripts, tmp_path):
    code = "import importlib.util as u, shapelens.typing as t; print(u.find_spec('torch'), u.find_spec('server'), t)"
    output = subprocess.check_output([scripts / "python", "-I", "-c", code], cwd=tmp_path, text=True)
    assert output.startswith("None None ")
    assert str(scripts.parent) in output


def test_data_files_are_installed(scripts):
    [installed] = scripts.parent.glob("lib/*/site-packages")
    assert (installed / "shapelens/summary/diagram.js").exists()
    for name in ("shapelens/explanations.md", "shapelens/py.typed", "operator_specs/stubs/functions.pyi"):
        assert (installed / name).exists()


def test_show(shapelens):
    status, output = finish(shapelens("show", "model.py"))
    assert status == 0
    assert "x: Tensor[2, 3] = torch.zeros(2, WIDTH)" in output


def test_check(shapelens):
    status, output = finish(shapelens("check", "--format", "json", "."))
    assert status == 1
    assert [(each["line"], each["code"]) for each in json.loads(output)["diagnostics"]] == [(5, "matmul-mismatch")]


def test_server(shapelens, tmp_path):
    def send(method, params=None, **request):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **request}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def ask(method, params=None):
        send(method, params, id=method)
        while True:
            headers = dict(line.split(b":") for line in iter(lambda: server.stdout.readline().strip(), b""))
            message = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
            if message.get("id") == method:
                return message["result"]

    document = {"uri": (tmp_path / "model.py").as_uri()}
    line = {"start": {"line": 3, "character": 0}, "end": {"line": 4, "character": 0}}
    with shapelens("server") as server:
        ask("initialize", {"processId": None, "rootUri": tmp_path.as_uri(), "capabilities": {}})
        send("initialized", {})
        send("textDocument/didOpen", {"textDocument": document | {"languageId": "python", "version": 1, "text": MODEL}})
        [hint] = ask("textDocument/inlayHint", {"textDocument": document, "range": line})
        assert "".join(part["value"] for part in hint["label"]) == ": Tensor[2, 3]"
        ask("shutdown")
        send("exit")
    assert server.returncode == 0
