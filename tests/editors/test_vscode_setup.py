"""Which server and which interpreter the extension takes, and which it must not."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.machine import PATIENCE_S, ROOT, calls, write_script
from tests.editors.vscode import eventually, write_json

HERE = Path(__file__).parent
HINTED = "ones: Tensor[2, 3] ="


def package(folder, vsix):
    with zipfile.ZipFile(vsix, "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"extension/{file.name}")
    return vsix


@pytest.fixture
def python_extension(vscode, tmp_path):
    vscode.install(package(HERE / "python_extension", tmp_path / "python.vsix"))
    yield
    vscode.uninstall("ms-python.python")


@pytest.fixture
def other_server(vscode, tmp_path):
    """An extension that starts ruff's language server."""
    modules, built = ROOT / "vscode-extension" / "node_modules", tmp_path / "other_server"
    shutil.copytree(HERE / "other_server", built)
    flags = ["--bundle", "--platform=node", "--external:vscode", f"--outdir={built}"]
    command = [modules / ".bin" / "esbuild", HERE / "other_server" / "extension.js", *flags]
    subprocess.run(command, env=os.environ | {"NODE_PATH": str(modules)}, check=True)
    vscode.install(package(built, tmp_path / "other.vsix"))
    yield
    vscode.uninstall("tests.other-server")


@pytest.fixture
def index():
    """The socket of a package index, which answers nothing, and the variables that send pip there alone."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_S)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        others = dict.fromkeys(["PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"], "")
        yield listener, others | {"PIP_INDEX_URL": address, "PIP_CONFIG_FILE": os.devnull, "no_proxy": "127.0.0.1"}


def environment_with_library(folder, size):
    packages = folder / "lib" / "python3.11" / "site-packages"
    packages.mkdir(parents=True)
    (packages / "library.py").write_text(f"import torch\n\ndef make():\n    return torch.zeros({size})\n")
    return str(write_script(folder / "bin" / "python", "exit 1"))


def test_a_failed_set_up_says_why_and_can_be_tried_again(launch, tmp_path, plain_python, installed_server):
    write_script(tmp_path / "python3", "exit 1")
    window = launch("heads.py", path=[tmp_path], PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path))
    try_again = window.notifications.get_by_role("button", name="Try Again")
    expect(window.notifications).to_contain_text("needs Python 3.11 or newer")

    write_script(tmp_path / "python3", calls(plain_python / "python3"))
    try_again.click()
    expect(window.notifications).to_contain_text("could not install its server")

    write_script(tmp_path / "shapelens", calls(installed_server))
    try_again.click()
    window.expect_line(HINTED)
    assert not any(window.storage.iterdir())


def test_a_first_start_without_a_network_says_what_to_do(launch, index, plain_python):
    _, variables = index
    window = launch("heads.py", path=[plain_python], PIP_RETRIES="1", PIP_DEFAULT_TIMEOUT="1", **variables)
    expect(window.notifications).to_contain_text("could not reach")
    expect(window.notifications).to_contain_text("shapelens.path")
    expect(window.status).to_have_attribute("aria-label", re.compile("not running"))
    assert not any(window.storage.iterdir())


def test_a_cancelled_set_up_stops_pip_and_leaves_nothing(launch, index, tmp_path, plain_python, installed_server):
    listener, variables = index
    window = launch("heads.py", path=[tmp_path, plain_python], PIP_DEFAULT_TIMEOUT="3600", **variables)
    with listener.accept()[0] as pip:
        window.notifications.get_by_role("button", name="Cancel").click()
        pip.settimeout(PATIENCE_S)
        while pip.recv(4096):  # It ends when pip does.
            pass
    expect(window.notifications).to_contain_text("was cancelled")
    assert not any(window.storage.iterdir())

    write_script(tmp_path / "shapelens", calls(installed_server))
    window.notifications.get_by_role("button", name="Try Again").click()
    window.expect_line(HINTED)


def test_beside_another_python_server(other_server, launch, project, installed_server):
    (project / "ruff.toml").write_text('[lint]\nselect = ["F821"]\n')
    with (project / "classifier.py").open("a") as file:
        file.write("print(undefined)\n")
    window = launch("classifier.py", path=[installed_server.parent])
    problems = window.page.locator('[id="status.problems"]')
    expect(problems).to_have_attribute("aria-label", re.compile("Errors: 2|Errors: 1, Warnings: 1"))
    window.expect_line("images: Tensor[64, 3, 32, 32] =")
    window.go_to("classifier.py", "return self.fc", "fc")
    window.quick_fix("from 400 to 576")
    window.expect_line("logits: Tensor[64, 10] =")
    expect(problems).to_have_attribute("aria-label", re.compile("^(Errors|Warnings): 1$"))


def test_the_configured_server_comes_before_an_installed_one(launch, project, tmp_path, installed_server):
    write_script(tmp_path / "shapelens", calls(installed_server))
    configured = write_script(project / "tools" / "my shapelens", calls(installed_server))
    write_json(project / ".vscode" / "settings.json", {"shapelens.path": "tools/missing"})
    window = launch("heads.py", path=[tmp_path])
    expect(window.notifications).to_contain_text("tools/missing, which is not a working shapelens program")

    window.configure({"shapelens.path": "${workspaceFolder}/tools/my shapelens"})
    window.expect_line(HINTED)
    assert f"Starting {configured} server" in window.log()
    expect(window.page.locator(".notification-toast", has_text="not a working")).to_have_count(0)
    window.run("Notifications: Show Notifications")
    expect(window.page.locator(".notifications-center")).not_to_contain_text("not a working")


def test_imports_follow_the_python_extension(python_extension, launch, project, tmp_path, installed_server):
    first, second, third = (environment_with_library(tmp_path / str(size), size) for size in (11, 22, 33))
    write_script(Path(first).with_name("shapelens"), calls(installed_server))
    write_json(project / ".vscode" / "settings.json", {"python.defaultInterpreterPath": first})
    window = launch("imports.py")
    window.expect_line("table: Tensor[11] =")
    window.configure({"python.defaultInterpreterPath": second})
    window.expect_line("table: Tensor[22] =")
    window.configure({"python.defaultInterpreterPath": second, "shapelens.python": third})
    window.expect_line("table: Tensor[33] =")


def test_nothing_of_an_untrusted_workspace_runs(launch, project, tmp_path, plain_python, installed_server):
    ran = tmp_path / "ran.txt"
    for name in ("tools/named", ".venv/bin/shapelens", ".venv/bin/python3"):
        write_script(project / name, f"echo {name} >> {shlex.quote(str(ran))}", calls(installed_server))
    for name in ("venv.py", "pip.py", "shapelens.py", "sitecustomize.py"):
        (project / name).write_text(f"print({name!r}, file=open({str(ran)!r}, 'a'))\n")
    (tmp_path / "shapelens").symlink_to(project / "tools" / "named")
    write_json(project / ".vscode" / "settings.json", {"shapelens.path": "tools/named"})

    path = [project / ".venv" / "bin", tmp_path, plain_python]
    window = launch("heads.py", path=path, trusted=False, PYTHONPATH=str(project))
    window.expect_line(HINTED)
    expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
    assert not ran.exists()

    window.run("Workspaces: Manage Workspace Trust")
    window.page.get_by_role("button", name="Trust", exact=True).click()
    eventually(lambda: ran.exists() and "tools/named" in ran.read_text())
