"""`shapelens check`."""

import json
import os
import re
from pathlib import Path

import pytest

CLEAN = "import torch\nx = torch.zeros(3, 4)\n"
BUG = CLEAN + "é = x @ torch.zeros(5, 6)\n"
STALE = "def f(x):\n    B, T, C = x.shape\n    y = x.sum(1)  # (B, T, C)\n"


def diagnostics(run):
    return json.loads(run.out)["diagnostics"]


def notebook(*cells):
    kinds = ("markdown" if cell.startswith("# ") else "code" for cell in cells)
    return json.dumps(
        {"cells": [{"cell_type": k, "source": c.splitlines(True)} for k, c in zip(kinds, cells, strict=True)]}
    )


def test_clean_code_passes(shapelens, write):
    write("a.py", CLEAN)
    run = shapelens("check")
    assert (run.status, run.out, run.err) == (0, "✓ No problems in 1 file.\n", "")


def test_a_problem_is_shown_in_its_source(shapelens, write):
    write("a.py", BUG)
    run = shapelens("check", "a.py")
    assert run.status == 1
    assert run.out.startswith("error[matmul-mismatch]: ")
    assert "┌─ a.py:3:5\n   │\n 3 │ é = x @ torch.zeros(5, 6)\n   │     ^^^^^^^^^^^^^^^^^^^^^\n" in run.out
    assert "Found 1 error in 1 file." in run.out


def test_json_counts_from_one(shapelens, write):
    write("a.py", BUG)
    [found] = diagnostics(shapelens("check", "--format", "json", "a.py", ".", "./a.py"))
    assert found.pop("message")
    place = {"path": "a.py", "line": 3, "column": 5, "end_line": 3, "end_column": 26}
    assert found == place | {"severity": "error", "code": "matmul-mismatch"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.py", None, "gone.py: no such file"),
        ("binary.py", b"\0\1\2", "binary.py: it holds NUL bytes"),
        ("latin.py", b"s = '\xe9'\n", "latin.py: line 1 is not valid utf-8"),
        ("typo.py", "x = 1\ndef f(:\n", "typo.py:2:"),
        ("cut.ipynb", '{"cells": [', "cut.ipynb: it is not a notebook"),
        ("odd.ipynb", '{"cells": [3]}', "odd.ipynb: cell 1 lacks"),
    ],
)
def test_what_cannot_be_checked_is_named_and_the_rest_is_checked(shapelens, write, name, content, cause):
    write("bug.py", BUG)
    if content:
        write(name, content)
    run = shapelens("check", "--format", "json", name, "bug.py")
    assert run.status == 2
    assert cause in run.err
    assert [found["path"] for found in diagnostics(run)] == ["bug.py"]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + BUG.encode(),
        BUG.replace("\n", "\r\n").encode(),
        BUG.replace("\n", "\r").encode(),
        BUG.rstrip().encode(),
        BUG.replace("4)", "4)  # \f").encode(),
        BUG.replace("import torch\nx", "# coding: latin-1\nimport torch; x").encode("latin-1"),
    ],
)
def test_files_as_people_save_them_give_the_same_result(shapelens, write, data):
    write("é ü/a b.py", data)
    [found] = diagnostics(shapelens("check", "--format", "json"))
    assert (Path(found["path"]), found["line"], found["column"]) == (Path("é ü/a b.py"), 3, 5)


def test_information_is_shown_but_never_fails_a_run(shapelens, write):
    write("a.py", STALE)
    run = shapelens("check")
    assert (run.status, run.out.startswith("information[stale-shape-comment]")) == (0, True)
    assert diagnostics(shapelens("check", "--format", "json")) == []


@pytest.mark.parametrize("output", ["json", "github", "sarif"])
def test_a_limit_is_always_said(shapelens, write, output):
    write("a.py", "x = " + "(" * 20_000 + "1" + ")" * 20_000 + "\nimport torch\n")
    run = shapelens("check", "--format", output)
    assert run.status == 0
    assert "a.py:1:1" in run.err and "limit" in run.err


def test_folders_are_walked_once_without_environments_or_loops(shapelens, write, tmp_path):
    for name in ("b.py", "pkg/a.py", ".hidden/a.py", "env/a.py", "node_modules/a.py", "notes.txt"):
        write(name, BUG)
    write("env/pyvenv.cfg")
    os.symlink(tmp_path, "pkg/loop")
    os.symlink("b.py", "alias.py")
    os.symlink("self.py", "self.py")
    run = shapelens("check", "--format", "json")
    assert [found["path"] for found in diagnostics(run)] == ["b.py", os.path.join("pkg", "a.py")]
    assert "self.py: too many levels" in run.err


def test_an_empty_folder_is_not_passed_in_silence(shapelens):
    assert "no Python file" in shapelens("check").err


def test_the_configuration_selects_files_and_severities(shapelens, write):
    for name in ("src/a.py", "src/vendor/a.py", "tools/a.py"):
        write(name, BUG)
    settings = 'include = ["src"]\nexclude = ["vendor"]\nseverity.matmul-mismatch = "warning"\n'
    write("pyproject.toml", f"[tool.shapelens]\n{settings}")
    [found] = diagnostics(shapelens("check", "--format", "json"))
    assert (Path(found["path"]), found["severity"]) == (Path("src/a.py"), "warning")
    assert shapelens("check", "tools/a.py").status == 1
    assert shapelens("check", "--force-exclude", "tools/a.py").status == 0


def test_a_bad_configuration_fails_the_run_but_loses_no_finding(shapelens, write):
    write("a.py", BUG)
    write("pyproject.toml", "[tool.shapelens]\nexcludes = []\n")
    run = shapelens("check")
    assert run.status == 2
    assert "`tool.shapelens.excludes` is not a known key; did you mean `exclude`?" in run.err
    assert "matmul-mismatch" in run.out


def test_unused_ignores_are_reported_on_request(shapelens, write):
    write("a.py", BUG.rstrip() + "  # shapelens: ignore[matmul-mismatch, tied-axes]\n")
    assert shapelens("check").status == 0
    [found] = diagnostics(shapelens("check", "--format", "json", "--report-unused-ignores"))
    assert (found["code"], "tied-axes" in found["message"]) == ("unused-suppression", True)


def test_a_failure_in_an_imported_file_is_given_at_the_call(shapelens, write):
    write("library.py", "import torch\ndef project(x):\n    return x @ torch.zeros(5, 6)\n")
    write("a.py", CLEAN + "from library import project\nproject(x)\n")
    run = shapelens("check", "a.py")
    assert "a.py:4:1" in run.out and "3 │     return x @ torch.zeros(5, 6)" in run.out


def test_a_failure_that_needs_no_caller_is_given_once(shapelens, write):
    write("library.py", "import torch\ndef make():\n    return torch.zeros(3, 4) @ torch.zeros(5, 6)\n")
    write("a.py", "from library import make\nmake()\n")
    assert [found["path"] for found in diagnostics(shapelens("check", "--format", "json"))] == ["library.py"]


def test_a_notebook_is_reported_by_cell_and_line(shapelens, write):
    write("n.ipynb", notebook("# Title", "%matplotlib inline\n" + CLEAN, "!ls\nx @ torch.zeros(5, 6)"))
    [found] = diagnostics(shapelens("check", "--format", "json"))
    assert (found["cell"], found["line"], found["column"]) == (3, 2, 1)
    assert "n.ipynb:cell 3:2:1" in shapelens("check").out


@pytest.mark.parametrize(("include", "status", "level"), [(["scr"], 2, "error"), (["src", "scr"], 0, "warning")])
def test_an_include_that_matches_nothing_is_named(shapelens, write, include, status, level):
    write("src/a.py", CLEAN)
    write("pyproject.toml", f"[tool.shapelens]\ninclude = {include}\n")
    run = shapelens("check")
    assert run.status == status
    assert re.search(f"{level}: .*`tool.shapelens.include` holds 'scr', which matches no Python file", run.err)


def test_an_include_is_judged_by_the_whole_project(shapelens, write):
    for name in ("src/a.py", "notebooks/a.py", "tools/a.py"):
        write(name, CLEAN)
    write("pyproject.toml", '[tool.shapelens]\ninclude = ["src", "notebooks", "!src/old"]\n')
    for arguments in (["src"], ["--force-exclude", "tools/a.py"]):
        run = shapelens("check", *arguments)
        assert (run.status, run.err) == (0, "")


def test_verbose_names_the_configuration_and_the_environment(shapelens, write, tmp_path):
    write("a.py", CLEAN)
    write("envs/train/Lib/site-packages/a.py")
    config = write("pyproject.toml", '[tool.shapelens]\npython = "envs/train"\n')
    run = shapelens("check", "--verbose")
    assert run.out == shapelens("check").out
    assert f"configuration: {config}\n" in run.err
    assert f"environment: {tmp_path / 'envs/train'} (named by `tool.shapelens.python`)\n" in run.err


@pytest.mark.parametrize("in_a_job", [False, True])
def test_paths_for_a_code_host_start_at_the_root_of_the_repository(shapelens, write, tmp_path, monkeypatch, in_a_job):
    for name, text in {".git/HEAD": "", "ml/a.py": BUG, "other/b.py": BUG}.items():
        write(name, text)
    if in_a_job:
        write("ml/.git", "gitdir: ../.git/modules/ml")
        monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir("ml")
    github, sarif, plain = (
        shapelens("check", "--format", name, ".", "../other") for name in ("github", "sarif", "json")
    )
    assert re.findall("file=([^,]*)", github.out) == ["ml/a.py", "other/b.py"]
    assert set(re.findall('"uri": "(.*)"', sarif.out)) == {"ml/a.py", "other/b.py"}
    assert diagnostics(plain)[0]["path"] == "a.py"


@pytest.mark.parametrize("output", ["text", "github"])
@pytest.mark.parametrize("separator", [r"\n", r"\n  ", r"\r", r"\n  \x1c", r"\u2028"])
def test_a_string_in_the_code_starts_no_line_and_controls_no_terminal(shapelens, write, output, separator):
    text = f"i{separator}::error::\\x1b[2J"
    write("a.py", CLEAN + f"torch.einsum('{text}', x)\nimport einops\neinops.rearrange(x, '{text}')\n")
    run = shapelens("check", "--format", output)
    assert run.status == 1
    assert "\x1b" not in run.out
    assert not [line for line in run.out.splitlines() if line.strip().startswith("::error::")]
