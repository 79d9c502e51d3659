"""No code of the user's runs: not a module, a stub, an annotation, the configuration, or the environment."""

import json
import subprocess
import sys

import pytest

from tests.server.editor import until


@pytest.fixture
def model(tmp_path):
    """A project in which everything that could run leaves a file called `ran`."""
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    site = ".venv/lib/python3.11/site-packages"
    model = (
        f"import torch, helper, installed, kernels\n{trap}\n"
        f'def f(x: "{trap}", y: "torch.Tensor[{trap}]" = {trap}):  # ({trap}, 3)\n    return x\n'
        "z = torch.zeros(helper.SIZE + installed.SIZE)\nw = kernels.same(z)\n"
    )
    files = {
        "model.py": model,
        "helper.py": f"{trap}\nSIZE = 2\n",
        "stubs/kernels.pyi": f"from torch import Tensor\n{trap}\ndef same[N](x: Tensor[N]) -> Tensor[N]: ...\n",
        "pyproject.toml": '[tool.shapelens]\nstub-paths = ["stubs"]\npython = ".venv/bin/python"\n',
        ".venv/bin/python": f"#!/bin/sh\ntouch {tmp_path / 'ran'}\n",
        f"{site}/installed.py": f"{trap}\nSIZE = 3\n",
        f"{site}/start.pth": f"import os; {trap}\nimport __editable___a_finder\n",
        f"{site}/__editable___a_finder.py": f"MAPPING = {{'a': {trap}}}\n",
        "notes.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": f"!touch ran\n{trap}"}]}),
    }
    files |= {
        f"{name}.py": trap for name in ("setup", "conftest", "server", "torch", "rich", "sympy", "json", "libcst")
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / ".venv/bin/python").chmod(0o755)
    yield model
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("show model.py", "w: Tensor[5]"), ("check --format json", "diagnostics"), ("ops --missing .", "has a rule")],
)
def test_the_command_line_runs_nothing(model, tmp_path, arguments, expected):
    command = [sys.executable, "-m", "shapelens", *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert expected in result.stdout + result.stderr
    assert result.returncode in (0, 1)


async def test_the_server_runs_nothing(model, editor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await editor.start(options={"python": str(tmp_path / ".venv/bin/python")})
    uri = editor.open("model.py", model)
    assert await editor.labels(uri, 5, 5) == [": Tensor[5]"]
    await editor.actions(uri, 2)
    await until(lambda: editor.statuses)
