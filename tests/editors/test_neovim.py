"""Real Neovim, with this repository as a plugin and the configuration that the docs give."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.editors.machine import PATIENCE_S, ROOT, calls, environment, program, write_script


@pytest.fixture(scope="module")
def run_neovim(make_project, tmp_path_factory):
    def run(plugin, path, settings="", script="neovim.lua"):
        home = tmp_path_factory.mktemp("neovim")
        packages = home / "nvim" / "site" / "pack" / "plugins" / "start"
        packages.mkdir(parents=True)
        (packages / "shapelens").symlink_to(plugin)
        (home / "init.lua").write_text(settings + documented("vim.lsp.enable("))
        script = Path(__file__).with_name(script)
        folders = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
        result = subprocess.run(
            [program("nvim"), "--headless", "-n", "-i", "NONE", "-u", home / "init.lua", "-l", script],
            cwd=make_project(),
            env=environment(path, PATIENCE_S=str(PATIENCE_S), **folders),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def documented(text):
    blocks = re.findall(r"```lua\n(.*?)```", (ROOT / "docs" / "editors.md").read_text(), re.DOTALL)
    return next(block for block in blocks if text in block)


@pytest.fixture(scope="module")
def seen(run_neovim, installed_server):
    return run_neovim(ROOT, [installed_server.parent])


def test_hints(seen):
    assert "def split_heads(x: Tensor[batch, length, width], heads):" in seen["hints"]
    assert "parts: Tensor[batch, length, heads, head_width] = parts.relu()" in seen["hints"]
    assert "return left * right -> Tensor[batch, length, heads, head_width]" in seen["hints"]
    assert 'größe, ones: Tensor[2, 3] = "🙂"' in seen["hints"]


def test_hover(seen):
    assert "ones: Tensor[2, 3]" in seen["hover"]
    assert "float16" in seen["hover"]


def test_one_diagnostic_that_an_edit_removes(seen):
    [diagnostic] = seen["diagnostics"]
    assert (diagnostic["source"], diagnostic["code"], diagnostic["lnum"]) == ("shapelens", "size-mismatch", 17)
    assert "logits: Tensor[64, 10] =" in seen["edited"]


def test_quick_fix(seen):
    original = (ROOT / "examples" / "bugs" / "classifier.py").read_text()
    assert seen["fixed"] == original.replace("400", "576").rstrip("\n")


def test_the_plugins_own_server_with_settings(run_neovim, installed_server, tmp_path):
    for folder in ("lsp", "lua", "plugin"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    write_script(tmp_path / ".venv" / "bin" / "shapelens", calls(installed_server))
    hints = run_neovim(tmp_path, [], documented("vim.lsp.config("))["hints"]
    assert "parts = parts.relu()" in hints
    assert "ones: Tensor[2, 3] float16 =" in hints


def test_beside_another_server_and_with_an_import_that_changes_on_disk(run_neovim, installed_server):
    seen = run_neovim(ROOT, [installed_server.parent], script="neovim_beside.lua")
    assert seen == {"before": "ruff", "after": "ruff shapelens"}


def test_the_summary_and_the_lens(run_neovim, installed_server):
    seen = run_neovim(ROOT, [installed_server.parent], script="neovim_summary.lua")
    assert re.search(r"^head Linear +\[8, 16\] +\[8, 10\] +170 ", seen["first"], re.MULTILINE)
    assert seen["line"].strip() == "self.head = nn.Linear(width, 10)"
    assert seen["lens"] == "2,320 parameters in resnet.py"
    assert seen["choices"] == ["resnet.py (current)", "An input for Block", "Automatic"]
