"""The code lens and the panel, in real VS Code."""

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import UNCLUTTERED, eventually


@pytest.fixture(scope="module")
def window(vscode, make_project, installed_server):
    with vscode.open(make_project(), "resnet.py", path=[installed_server.parent]) as window:
        window.configure(UNCLUTTERED | {"editor.fontSize": 12, "editor.lineHeight": 19})
        window.expect_line("-> Tensor[8, width, 14, 14]")
        yield window


def lens(window, text):
    return window.page.locator(".codelens-decoration a:visible", has_text=text)


def panel(window):
    return window.page.frame_locator("iframe.webview").frame_locator("#active-frame")


def test_the_panel_follows_edits_and_jumps_to_the_code(window):
    """`make screenshot` copies the picture into the docs."""
    expect(lens(window, "3,706 parameters in resnet.py")).to_be_visible()
    window.run("View: Toggle Primary Side Bar Visibility")
    lens(window, "Summary").click()
    page = panel(window)
    expect(page.locator("h1")).to_have_text("Net: [8, 3, 32, 32] -> [8, 10]")
    window.run("Increase Editor Width")
    window.page.mouse.move(0, 0)
    window.photograph("panel")

    page.locator("text", has_text="stem").click()
    expect(page.locator("g.closed")).to_have_count(1)
    page.locator("g.weighted", has_text="conv").click()
    expect(window.page.locator(".active-line-number")).to_have_text("8")

    window.line("import torch").first.click()
    window.go_to("resnet.py", "width, 10)", "10")
    window.page.keyboard.type("2")
    expect(page.locator("h1")).to_have_text("Net: [8, 3, 32, 32] -> [8, 210]")
    expect(lens(window, "7,106 parameters")).to_be_visible()
    expect(page.locator("g.closed")).to_have_count(1)
    window.page.keyboard.press("Backspace")
    window.page.keyboard.press("Control+Home")
    expect(page.locator("h1")).to_have_text("Net: [8, 3, 32, 32] -> [8, 10]")
    expect(lens(window, "3,706 parameters")).to_be_visible()


def test_a_lens_takes_an_input_and_a_command_shows_its_numbers(window):
    box = window.page.locator(".quick-input-box input")
    # A lens that is being replaced takes no click.
    eventually(lambda: box.is_visible() or lens(window, "2,320 parameters").click())
    window.pick("An input for Block")
    expect(box).to_have_value("B,width,H,W --arg width=")
    box.press("Enter")
    expect(window.page.locator(".quick-input-message")).to_contain_text("`width` has no value")
    box.fill("2,4,7,9 --arg width=4")
    box.press("Enter")
    expect(lens(window, "148 parameters")).to_be_visible()
    window.run("shapelens: Switch Between Names and Numbers")
    window.pick("numbers")
    window.expect_line("def forward(self, x: Tensor[2, 4, 7, 9]):")
