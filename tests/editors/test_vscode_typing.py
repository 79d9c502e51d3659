"""Typing in real VS Code. The server's pause is endless, so that a slow machine does not count as one."""

import shlex
import sys

from tests.editors.machine import calls, write_script

NEVER_PAUSING = "from shapelens.lsp import serve, typist; typist.PAUSE_S = 3600; serve()"
RECORD = """() => {
  window.seen = new Set();
  const look = () => {
    const line = [...document.querySelectorAll(".view-line")].find((each) => each.textContent.includes("second(x)"));
    const problems = document.getElementById("status.problems").ariaLabel;
    if (line) window.seen.add(`${line.textContent.replaceAll("\\u00a0", " ").trim()} | ${problems}`);
  };
  new MutationObserver(look).observe(document.body, { subtree: true, childList: true, attributes: true });
  look();
}"""


def test_a_line_changes_no_other_until_the_cursor_leaves_it(launch, tmp_path, installed_server):
    serve = f'[ "$1" = server ] && exec {shlex.join([sys.executable, "-c", NEVER_PAUSING])}'
    write_script(tmp_path / "shapelens", serve, calls(installed_server))
    window = launch("layers.py", path=[tmp_path])
    window.expect_line("y: Tensor[B, 10] =")
    window.expect_errors(0)
    window.go_to("layers.py", "self.first(x)", "x")
    window.page.keyboard.press("End")
    window.page.keyboard.press("Enter")
    window.expect_line("y: Tensor[B, 10] =")
    window.page.evaluate(RECORD)

    window.page.keyboard.type("x = x.view(B, 2, 32)", delay=200)
    window.expect_line("x: Tensor[B, 2, 32] =")
    window.page.keyboard.type(".reshape(B, 1, 64)", delay=200)
    window.expect_line("x: Tensor[B, 1, 64] =")
    assert window.page.evaluate("[...window.seen]") == ["y: Tensor[B, 10] = self.second(x) | No Problems"]

    window.page.keyboard.press("ArrowUp")
    window.expect_line("y: Tensor[B, 1, 10] =")
