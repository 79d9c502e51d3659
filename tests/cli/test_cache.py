"""`check` gives the same output with its cache as without, and does again only what a change reaches."""

import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shape_engine.workspace import Workspace
from shapelens.cache import Store
from tests.server.plugin import RULES, install_plugin

ROOT = Path(__file__).parents[2]
USER = "import torch\nfrom lib import make\nmake(torch.zeros(2, 3)) @ torch.zeros(4, 5)\n"
BUG = "import torch\ntorch.zeros(2, 3) @ torch.zeros(4, 5)\n"


def library(size):
    return f"import torch\ndef make(x):\n    return x @ torch.zeros({size}, {size})\n"


def analysed(err):
    return int(re.search(r"(\d+) analysed", err)[1])


@pytest.fixture
def rerun(shapelens):
    """How many files a run analyses. Its output must be that of a run without the cache."""

    def run(*options):
        cached, fresh = shapelens("check", "--verbose", *options), shapelens("check", "--no-cache", *options)
        assert (cached.status, cached.out, re.sub("shapelens: info: .*\n", "", cached.err)) == tuple(
            vars(fresh).values()
        )
        return analysed(cached.err)

    return run


@pytest.fixture
def project(write, rerun):
    for name, text in {"user.py": USER, "src/lib.py": library(3), "alone.py": BUG}.items():
        write(name, text)
    assert rerun() == 3


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("alone.py", BUG, 0),
        ("notes.txt", "", 0),
        ("alone.py", BUG.replace("4", "3"), 1),
        ("src/lib.py", library(7), 2),
        ("lib.py", library(7), 2),
        ("lib/__init__.py", library(7), 2),
        ("pyproject.toml", "[tool.shapelens]\nseverity.matmul-mismatch = 'off'", 3),
        ("pyproject.toml", "[tool.shapelens]\nstub-paths = ['src']", 3),
        (".venv/Lib/site-packages/other.py", "", 3),
    ],
)
def test_a_change_reruns_the_files_that_it_reaches(write, rerun, name, text, count):
    write(name, text)
    assert (rerun(), rerun()) == (count, 0)


@pytest.mark.usefixtures("project")
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(write, rerun):
    before = os.stat("src/lib.py")
    os.utime(write("src/lib.py", library(7)), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rerun() == 2


@pytest.mark.usefixtures("project")
def test_formats_share_entries_but_options_and_folders_do_not(rerun, monkeypatch):
    assert [rerun("--format", name) for name in ("json", "github", "sarif")] == [0, 0, 0]
    assert rerun("--report-unused-ignores") == 3
    monkeypatch.chdir("src")
    assert rerun("..") == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_output_is_the_same_after_any_edits(write, rerun, seed):
    libraries = [library(3), library(4), "from inner import make\n", "from inner import *\n", "def make(:\n", ""]
    stub = 'from shapelens.typing import Tensor\ndef make(x: "Tensor[2, 3]") -> "Tensor[2, 9]": ...\n'
    notebook = '{"cells": [{"cell_type": "code", "source": "from user import *\\nmake(torch.zeros(8))"}]}'
    settings = ["", "stub-paths = ['stubs']", "search-paths = ['stubs']", "severity.matmul-mismatch = 'warning'"]
    choices = {
        **dict.fromkeys(["lib.py", "lib/__init__.py", "src/lib.py", "stubs/lib.py"], libraries),
        "inner.py": libraries[:2],
        "user.py": [USER, "\n" + USER, USER.replace("5)", "5)  # shapelens: ignore"), "import lib\nlib.make(1)\n"],
        "stubs/lib.pyi": [stub, stub.replace("9", "4")],
        "n.ipynb": [notebook, "{"],
        "pyproject.toml": [f"[tool.shapelens]\n{line}" for line in settings],
    }
    generator = random.Random(seed)
    write("user.py", USER)
    counts = []
    for _ in range(30):
        name = generator.choice(list(choices))
        if Path(name).exists() and generator.random() < 0.4:
            os.remove(name)
        else:
            write(name, generator.choice(choices[name]))
        counts.append(rerun())
    assert len(set(counts)) > 2


@pytest.mark.parametrize("changed", ["user.py", "lib.py"])
def test_a_file_that_changes_during_a_run_leaves_no_false_entry(shapelens, write, rerun, monkeypatch, changed):
    write("user.py", USER)
    write("lib.py", library(3))
    report = Workspace.report
    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "report", lambda *arguments: (report(*arguments), write(changed, library(7)))[0])
        shapelens("check", "user.py")
    assert rerun("user.py") == 1


def test_where_the_cache_is_kept(shapelens, write, rerun, tmp_path, monkeypatch):
    write("a.py", BUG)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    shapelens("check", "--no-cache", "--cache-dir", "mine")
    assert os.listdir() == ["a.py"]
    assert [rerun("--cache-dir", "mine") for _ in range(2)] == [1, 0]
    assert sorted(os.listdir()) == ["a.py", "mine"]
    assert [rerun() for _ in range(2)] == [1, 0]
    assert os.listdir("xdg") == ["shapelens"]
    assert analysed(shapelens("check", "--no-cache", "--verbose").err) == 1
    assert [rerun("--cache-dir", "a.py") for _ in range(2)] == [1, 1]


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("entry", [3, {}, {"stamps": []}, {"stamps": {}, "outcome": [[[1]], None, []]}])
def test_an_entry_of_another_form_is_a_miss(rerun, monkeypatch, entry):
    monkeypatch.setattr(Store, "get", lambda store, key: entry)
    assert rerun() == 3


def check(env):
    command = [sys.executable, "-X", "importtime", "-m", "shapelens", "check", "--verbose", "a.py"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", env=env)


def test_an_edit_to_shapelens_is_seen_and_a_cached_run_loads_no_engine(write, tmp_path):
    write("a.py", BUG)
    for package in ("server/shapelens", "shape_engine", "operator_specs"):
        shutil.copytree(ROOT / package, tmp_path / ".copy" / Path(package).name)
    env = os.environ | {"PYTHONPATH": str(tmp_path / ".copy")}
    first, second = check(env), check(env)
    assert (analysed(first.stderr), analysed(second.stderr), second.stdout) == (1, 0, first.stdout)
    assert not re.search(r"\| +(operator_specs|shape_engine\.syntax|multiprocessing|importlib.metadata)", second.stderr)
    codes = tmp_path / ".copy/shape_engine/codes.py"
    codes.write_text(codes.read_text().replace('"matmul-mismatch": "error"', '"matmul-mismatch": "warning"'))
    assert check(env).stdout.startswith("warning[matmul-mismatch]")


def test_a_rule_package_that_is_installed_or_edited_is_seen(write, tmp_path):
    write("a.py", "import probe, torch\nprobe.shout(torch.zeros(2, 3)) @ torch.zeros(4, 5)\n")
    write(".plugin/.keep")
    env = os.environ | {"PYTHONPATH": str(tmp_path / ".plugin")}
    assert check(env).returncode == 0
    install_plugin(tmp_path / ".plugin")
    assert check(env).returncode == 1
    write(".plugin/probe_rules.py", RULES.replace("return input\n", "return input.with_shape(2, 4)\n"))
    assert check(env).returncode == 0
