"""Real VS Code, served by code-server and driven through a browser."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.editors.machine import PATIENCE_S, ROOT, environment, program

VSIX = ROOT / "dist" / "shapelens.vsix"
PICTURES = ROOT / "build" / "editors"
SIZE = {"width": 1000, "height": 740}
HINT = 'span[class*="dyn-rule-"]'
SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.fontFamily": "'JetBrains Mono', 'DejaVu Sans Mono', monospace",
    "editor.fontSize": 14,
    "editor.hover.above": False,
    "editor.lineHeight": 22,
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "window.commandCenter": False,
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
UNCLUTTERED = {
    "editor.renderLineHighlight": "none",
    "editor.scrollbar.horizontal": "hidden",
    "editor.scrollbar.vertical": "hidden",
    "workbench.activityBar.location": "hidden",
}

expect.set_options(timeout=PATIENCE_S * 1000)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def eventually(attempt):
    """Repeats `attempt` until it gives something true."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := attempt()):
        assert time.monotonic() < deadline, "the editor never got there"
        time.sleep(0.2)
    return result


class Installation:
    def __init__(self, home, browser):
        assert VSIX.exists(), "run `make vsix` first"
        self._home, self._browser = home, browser
        self._program = Path(program("code-server"))
        # Only what code-server itself needs, so that each test decides which Python and which shapelens there is.
        self._tools = home / "tools"
        self._tools.mkdir()
        for name in ("node", "sh", "bash", "dirname", "readlink", "uname"):
            found = shutil.which(name, path=self._program.parent) or program(name)
            (self._tools / name).symlink_to(found)
        self.install(VSIX)

    def _command(self, data, *arguments):
        folders = ["--user-data-dir", data, "--extensions-dir", self._home / "extensions"]
        return [self._program, "--config", self._home / "config.yaml", *folders, *arguments]

    def _environment(self, path=(), **variables):
        # With VSCODE_CLI set, VS Code does not take its environment from the user's shell.
        return environment([*path, self._tools], VSCODE_CLI="1", EXTENSIONS_GALLERY="{}", **variables)

    def _manage(self, *arguments):
        command = self._command(self._home / "installer", *arguments)
        subprocess.run(command, env=self._environment(), stdin=subprocess.DEVNULL, check=True, timeout=PATIENCE_S)

    def install(self, vsix):
        self._manage("--install-extension", vsix)

    def uninstall(self, name):
        self._manage("--uninstall-extension", name)

    @contextmanager
    def open(self, project, file, path=(), trusted=True, **variables):
        """A window of a user who has never run the extension, with only the folders of `path` on PATH."""
        data = Path(tempfile.mkdtemp(dir=self._home))
        write_json(data / "User" / "settings.json", SETTINGS)
        flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
        flags += ["--disable-proxy", *(["--disable-workspace-trust"] if trusted else [])]
        log = data / "code-server.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                self._command(data, *flags),
                env=self._environment(path, **variables),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            host = eventually(lambda: re.search(r"listening on http://(127\.0\.0\.1:\d+)", log.read_text()))[1]
            payload = json.dumps([["openFile", f"vscode-remote://{host}{project / file}"]])
            with self._browser.new_context(viewport=SIZE, device_scale_factor=1.5) as context:
                context.set_default_timeout(PATIENCE_S * 1000)
                page = context.new_page()
                page.goto(f"http://{host}/?{urlencode({'folder': project, 'payload': payload})}")
                yield Window(page, project, data)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


class Window:
    def __init__(self, page, project, data):
        self.page, self.project, self._data = page, project, data
        self.storage = data / "User" / "globalStorage" / "shapelens.shapelens"
        self.hints = page.locator(f".view-line {HINT}:visible")
        self.squiggles = page.locator(".view-overlays .squiggly-error")
        self.notifications = page.locator(".notifications-toasts")
        self.status = page.locator('[id="shapelens.shapelens.status"]')

    def log(self):
        return "".join(file.read_text() for file in self._data.glob("logs/**/shapelens.log"))

    def line(self, text):
        """The line that reads so, hints and all."""
        return self.page.locator(".view-line:visible", has_text=text)

    def expect_line(self, text):
        expect(self.line(text).first).to_be_visible()

    def expect_errors(self, count):
        """Counts in the status bar, where two reports of one problem do not hide each other as squiggles do."""
        label = f"Errors: {count}" if count else "No Problems"
        expect(self.page.locator('[id="status.problems"]')).to_have_attribute("aria-label", label)

    def pick(self, text, row=None):
        self.page.locator(".quick-input-box input").fill(text)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=row or text).first.click()

    def _choose(self, text, row):
        self.page.keyboard.press("F1")
        self.pick(text, row)

    def run(self, command):
        self._choose(f">{command}", command)

    def show(self, file):
        self._choose(str(self.project / file), file)
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(file)

    def go_to(self, file, line_text, text):
        """Puts the cursor where `text` starts, on the line that holds `line_text`."""
        lines = (self.project / file).read_text().splitlines()
        number = next(number for number, line in enumerate(lines) if line_text in line)
        self._choose(f":{number + 1}:{lines[number].index(text) + 1}", f"line {number + 1}")

    def scroll_to(self, line):
        for key in ["Control+ArrowUp"] * 2 * line + ["Control+ArrowDown"] * (line - 1):
            self.page.keyboard.press(key)

    def hover(self):
        self.run("Show or Focus Hover")
        return self.page.locator(".monaco-hover:not(.hidden):visible")

    def point_at(self, element):
        box = eventually(element.bounding_box)
        self.page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2, steps=5)
        return self.page.locator(".monaco-hover:not(.hidden):visible")

    def expect_tooltip(self, element, text):
        """A hint that is replaced under the mouse shows its tooltip only when it is pointed at again."""

        def is_shown():
            self.page.mouse.move(0, 0)
            self.page.wait_for_timeout(500)
            hover = self.point_at(element)
            self.page.wait_for_timeout(1500)
            return any(text in each for each in hover.all_text_contents())

        eventually(is_shown)

    def quick_fix(self, title):
        expect(self.page.locator(".lightBulbWidget:visible, [class*='codicon-gutter-lightbulb']").first).to_be_visible()
        self.page.keyboard.press("Control+.")
        expect(self.page.locator(".action-widget .monaco-list-row.focused")).to_contain_text(title)
        self.page.keyboard.press("Enter")

    def configure(self, settings):
        write_json(self.project / ".vscode" / "settings.json", settings)

    def photograph(self, name):
        """The window below its title bar."""
        top = self.page.locator(".part.editor").bounding_box()["y"]
        clip = {"x": 0, "y": top, "width": SIZE["width"], "height": SIZE["height"] - top}
        self.page.screenshot(path=PICTURES / f"{name}.png", clip=clip, animations="disabled")
