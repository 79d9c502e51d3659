"""The command line as a process: workers, signals, pipes and imports."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.server.plugin import install_plugin

COMMAND = [sys.executable, "-m", "shapelens"]
BUG = "import probe, torch\nprobe.shout(torch.zeros(3, 4)) @ torch.zeros(5, 6)\n"
on_posix = pytest.mark.skipif(os.name != "posix", reason="uses signals or a pseudo-terminal")


@pytest.fixture
def env(write, tmp_path):
    return install_plugin(tmp_path / ".plugin")


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, **options)


def test_workers_keep_the_order_and_one_that_dies_costs_one_file(write, env):
    names = [f"{letter}.py" for letter in "abdef"]
    for size, name in enumerate(names):
        write(name, BUG + "\n" * size)
    write("c.py", BUG.replace("shout", "die"))
    result = run("check", "--format", "json", "--jobs", "2", env=env)
    assert result.returncode == 2
    assert [found["path"] for found in json.loads(result.stdout)["diagnostics"]] == names
    assert "c.py: its analysis crashed" in result.stderr and "Traceback" not in result.stderr


@on_posix
@pytest.mark.parametrize("files", [1, 4])
def test_an_interrupt_ends_the_run_quietly(write, env, tmp_path, files):
    for number in range(files):
        write(f"{number}.py", BUG.replace("shout", "wait"))
    with subprocess.Popen(
        [*COMMAND, "check", "--jobs=2"], stderr=subprocess.PIPE, env=env, start_new_session=True
    ) as process:
        while process.poll() is None and not (tmp_path / ".plugin/reached").exists():
            time.sleep(0.02)
        for _ in range(2):
            os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]  # It ends once the workers are gone too.
    assert process.returncode == 130


@on_posix
@pytest.mark.parametrize("during", ["argparse", "shapelens.cli.check", "shape_engine.workspace"])
def test_an_interrupt_during_an_import_is_neither_printed_nor_swallowed(write, during):
    write("a.py", BUG)
    program = f"""
import signal, sys
class Finder:
    def find_spec(self, name, *rest):
        try:
            name == {during!r} and signal.raise_signal(signal.SIGINT)
        except BaseException:
            pass
sys.meta_path.insert(0, Finder())
from shapelens.cli import main
sys.exit(main())
"""
    result = subprocess.run([sys.executable, "-c", program, "check"], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")


@on_posix
@pytest.mark.parametrize("colour", ["", "1"])
def test_a_closed_pipe_ends_the_run_quietly(write, colour):
    write("a.py", "x = 1\n" * 100)
    reading, writing = os.pipe()
    os.close(reading)
    env = os.environ | {"FORCE_COLOR": colour}
    result = subprocess.run([*COMMAND, "show", "a.py"], stdout=writing, stderr=subprocess.PIPE, env=env)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@on_posix
def test_a_terminal_gets_a_progress_bar(write):
    write("a.py")
    write("b.py")
    screen, terminal = os.openpty()
    subprocess.run([*COMMAND, "check"], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"Checking" in os.read(screen, 65_536)
    os.close(screen)
    os.close(terminal)
    assert run("check").stderr == ""


def test_output_survives_an_ascii_terminal(write, env):
    write("é.py", BUG)
    result = run("check", env=env | {"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, " 2 | probe.shout" in result.stdout) == (1, True)


def test_output_survives_a_windows_code_page(write):
    write("é漢.py", "import torch\nx = '漢é'; torch.zeros(2) @ torch.zeros(3)\n")
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "file=é漢.py," in run("check", "--format", "github", env=env, encoding="utf-8").stdout
    code, marks = [line for line in run("check", env=env, encoding="cp1252").stdout.splitlines() if "| " in line][:2]
    assert code.endswith("x = '?é'; torch.zeros(2) @ torch.zeros(3)")
    assert code.index("torch") == marks.index("^")


def test_a_plugin_that_fails_to_load_is_named(write, tmp_path):
    result = run("ops", "matmul", env=install_plugin(tmp_path, "raise RuntimeError('no licence')"))
    assert (result.returncode, "no licence" in result.stderr) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("check --format json", {"pygls", "lsprotocol", "rich", "libcst", "torch"}),
        ("server", {"rich", "libcst", "sympy", "torch"}),
        ("--version", {"shape_engine", "rich"}),
    ],
)
def test_a_command_imports_only_what_it_needs(write, arguments, unwanted):
    write("a.py", "import torch\nx = torch.zeros(2)\n")
    result = run(*arguments.split(), input="", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "shapelens.cli" in imported
    assert not imported & unwanted
