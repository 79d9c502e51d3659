"""Which server and which interpreter the extension takes, and which it must not."""

import shlex
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.machine import calls, write_script
from tests.editors.vscode import eventually, write_json

HINTED = "ones: Tensor[2, 3] ="


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def launch(request, vscode, project):
    with ExitStack() as stack:

        def launch(file, **options):
            request.node.funcargs["window"] = window = stack.enter_context(vscode.open(project, file, **options))
            return window

        yield launch


@pytest.fixture
def python_extension(vscode, tmp_path):
    with zipfile.ZipFile(tmp_path / "python.vsix", "w") as vsix:
        for file in (Path(__file__).parent / "python_extension").iterdir():
            vsix.write(file, f"extension/{file.name}")
    vscode.install(tmp_path / "python.vsix")
    yield
    vscode.uninstall("ms-python.python")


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


def test_the_configured_server_comes_before_an_installed_one(launch, project, tmp_path, installed_server):
    write_script(tmp_path / "shapelens", calls(installed_server))
    configured = write_script(project / "tools" / "my shapelens", calls(installed_server))
    write_json(project / ".vscode" / "settings.json", {"shapelens.path": "tools/missing"})
    window = launch("heads.py", path=[tmp_path])
    expect(window.notifications).to_contain_text("tools/missing, which is not a working shapelens program")

    window.configure({"shapelens.path": "${workspaceFolder}/tools/my shapelens"})
    window.expect_line(HINTED)
    assert f"Starting {configured} server" in window.log()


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
