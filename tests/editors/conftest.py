import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.editors.machine import ROOT, program
from tests.editors.vscode import Installation, Window

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def make_project(tmp_path_factory):
    """Makes a folder with the samples and the example models."""

    def make():
        project = tmp_path_factory.mktemp("workspace") / "models"
        shutil.copytree(SAMPLES, project)
        for example in ("transformer.py", "bugs/classifier.py"):
            shutil.copy(ROOT / "examples" / example, project)
        return project

    return make


@pytest.fixture(scope="session")
def installed_server():
    return Path(sys.executable).with_name("shapelens")


@pytest.fixture(scope="session")
def plain_python(tmp_path_factory):
    """A folder for PATH with a Python that has no shapelens."""
    folder = tmp_path_factory.mktemp("python")
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    return folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium", "chromium-browser", "google-chrome"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@pytest.fixture(scope="session")
def vscode(tmp_path_factory, browser):
    """VS Code with the packaged extension."""
    return Installation(tmp_path_factory.mktemp("vscode"), browser)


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure comes with the extension's log, and leaves a picture in build/editors."""
    report = yield
    window = getattr(item, "funcargs", {}).get("window")
    if report.failed and call.when == "call" and isinstance(window, Window):
        report.sections.append(("shapelens log", window.log()))
        window.photograph(item.name)
    return report
