"""A new user's first window: the packaged extension, a Python, and nothing else."""

import re

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import HINT, UNCLUTTERED, eventually

PARAMETER = "def split_heads(x: Tensor[batch, length, width], heads):"
BINDING = "parts: Tensor[batch, length, heads, head_width] = x.view("
UNCHANGED = "parts: Tensor[batch, length, heads, head_width] = parts.relu()"
RETURN = "-> Tensor[batch, length, heads, head_width]"
FAULTY_CALL = ("classifier.py", "return self.fc", "fc")


@pytest.fixture(scope="module")
def first_window(vscode, make_project, plain_python):
    with vscode.open(make_project(), "heads.py", path=[plain_python]) as window:
        expect(window.notifications).to_contain_text("Setting up shapelens")
        yield window


@pytest.fixture
def window(first_window):
    yield first_window
    first_window.configure({})
    first_window.page.keyboard.press("Escape")
    first_window.run("View: Revert and Close Editor")


@pytest.fixture
def heads(window):
    window.show("heads.py")
    window.expect_line(BINDING)


def test_the_first_start_installs_the_bundled_server(window):
    window.expect_line(BINDING)
    [home] = window.storage.iterdir()
    [installed] = home.glob("lib/*/site-packages/shapelens-*.dist-info/direct_url.json")
    assert "/bundled/shapelens-" in installed.read_text()
    assert f"Starting {home}" in window.log()
    assert not (window.project / ".venv").exists()


def test_hints(window, heads):
    for text in (PARAMETER, UNCHANGED, RETURN, 'größe, ones: Tensor[2, 3] = "🙂"'):
        window.expect_line(text)
    expect(window.status).to_have_text("7/7 shapes")


def test_names_that_are_alike_share_a_hint(window, heads):
    window.expect_line("left, right: Tensor[batch, length, heads, head_width] =")


def test_pointing_inside_a_hint(window):
    window.show("layers.py")
    expect(window.status).to_have_text("4/5 shapes")
    window.expect_tooltip(window.line("y.sum(1)").locator(HINT, has_text="B"), "axis 0 of x")
    window.expect_tooltip(window.line("unknown:").locator(HINT, has_text="?"), "line 18")
    window.page.mouse.move(0, 0)
    expect(window.status).to_have_attribute("aria-label", re.compile("Imports are read from"))


def test_a_size_in_a_hint_leads_to_its_definition(window, heads):
    size = window.line(RETURN).locator(HINT, has_text="head_width")
    window.page.keyboard.down("Control")
    try:
        window.point_at(size)
        expect(size).to_have_css("text-decoration-line", "underline")
        window.page.mouse.down()
        window.page.mouse.up()
        expect(window.page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 6,")
    finally:
        window.page.keyboard.up("Control")
        window.page.mouse.move(0, 0)


def test_hover(window, heads):
    window.go_to("heads.py", "größe", "ones")
    expect(window.hover()).to_contain_text("ones: Tensor[2, 3]")
    expect(window.page.locator(".monaco-hover:visible")).to_contain_text("float16")


def test_one_diagnostic_that_an_edit_removes(window):
    window.show("classifier.py")
    window.expect_errors(1)
    expect(window.squiggles).to_have_count(1)
    window.go_to(*FAULTY_CALL)
    expect(window.hover()).to_contain_text("expects 400 features but gets 576")
    window.go_to("classifier.py", "torch.randn", "32, 32")
    for _ in "32, 32":
        window.page.keyboard.press("Delete")
    window.page.keyboard.insert_text("28, 28")
    window.expect_line("images: Tensor[64, 3, 28, 28] =")
    window.expect_line("logits: Tensor[64, 10] =")
    window.expect_errors(0)


def test_quick_fix(window):
    window.show("classifier.py")
    window.expect_errors(1)
    window.go_to(*FAULTY_CALL)
    window.quick_fix("from 400 to 576")
    window.expect_line("nn.Linear(576, 10)")
    window.expect_line("logits: Tensor[64, 10] =")
    window.expect_errors(0)


def test_settings_apply_at_once(window, heads):
    window.configure({f"shapelens.hints.{name}": False for name in ("parameters", "returns", "unchanged")})
    window.expect_line("def split_heads(x, heads):")
    window.expect_line("parts = parts.relu()")
    expect(window.line(RETURN)).to_have_count(0)
    window.expect_line(BINDING)

    window.configure({"shapelens.hints.dtype": True, "shapelens.hints.maxLength": 26})
    window.expect_line("ones: Tensor[2, 3] float16 =")
    window.expect_line("parts: Tensor[batch, length, …] = x.view(")


def test_toggling_hints(window, heads):
    window.run("shapelens: Toggle Hints")
    expect(window.hints).to_have_count(0)
    window.status.click()
    window.expect_line(BINDING)


def test_a_restart_installs_nothing_and_shows_in_the_log(window, heads):
    window.run("shapelens: Restart Server")
    eventually(lambda: window.log().count("Starting ") == 2)
    expect(window.status).to_have_text("7/7 shapes")
    window.expect_line(BINDING)
    assert window.log().count("pip install") == 1
    window.run("shapelens: Show Log")
    expect(window.page.locator(".part.panel")).to_contain_text("Starting")
    window.run("View: Toggle Panel Visibility")


def test_an_untitled_buffer(window):
    window.run("File: New Untitled Text File")
    window.page.locator(".editor-instance .view-lines").click()
    window.page.keyboard.insert_text("import torch; eye = torch.eye(5)")
    window.run("Change Language Mode")
    window.pick("Python")
    window.expect_line("eye: Tensor[5, 5] =")


def test_a_notebook_is_one_program(window):
    window.show("explore.ipynb")
    window.expect_line("x: Tensor[8, 16] =")
    window.expect_line("y: Tensor[8, 4] =")
    window.expect_line("grid: Tensor[100, 200, 300, 8, 4], pair: Tensor[400, 500, 600, 8, 4] =")
    expect(window.status).to_contain_text("shapes")
    window.expect_errors(1)
    window.line("z = y @ x").click()
    window.page.keyboard.press("End")
    window.page.keyboard.insert_text("[:4]")
    window.expect_line("z: Tensor[8, 16] =")
    window.expect_errors(0)


def test_cells_are_counted_as_they_stand_and_may_move(window):
    window.show("moves.ipynb")
    window.expect_line("y: Tensor[5] =")
    window.expect_errors(1)
    window.line("z = y +").click()
    window.page.keyboard.press("End")
    expect(window.hover()).to_contain_text("line 1 of cell 3")
    window.page.keyboard.press("Escape")
    window.run("Notebook: Move Cell Up")
    window.expect_line("y: Tensor[3] =")
    window.expect_errors(0)


def test_the_picture_in_the_readme(window):
    """`make screenshot` copies it into the docs."""
    window.configure(UNCLUTTERED | {"editor.codeLens": False})
    window.run("View: Toggle Primary Side Bar Visibility")
    window.show("transformer.py")
    window.expect_line("scores: Tensor[B, heads, T, T] =")
    window.run("View: New Editor Group Below")
    window.show("classifier.py")
    window.go_to(*FAULTY_CALL)
    window.scroll_to(15)
    window.run("View: Focus Editor Group Above")
    window.run("Decrease Editor Height")
    window.scroll_to(17)
    window.run("View: Focus Editor Group Below")
    window.expect_errors(1)
    expect(window.hover()).to_contain_text("expects 400 features but gets 576")
    expect(window.status).to_have_text("5/5 shapes")
    window.expect_line("mixed: Tensor[B, T, heads, head_dim] =")
    window.photograph("vscode")
