"""The configuration, and where imports are looked for."""

import re
from pathlib import Path

import pytest

from shapelens.config import KEYS, read_config
from shapelens.project import Projects

SITE = "lib/python3.12/site-packages"
TABLE = '# café\n[tool.shapelens]\nexclude = ["a.py"]\n'


def search_paths(root, python=""):
    project = Projects([root], python).of(str(root / "model.py"))
    assert project.problems == ()
    return [path.relative_to(root).as_posix() for path in project.paths.search]


def test_the_example_in_the_docs_is_valid_and_uses_every_key(write):
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    for folder in ("libs", "stubs"):
        write(f"{folder}/.keep")
    assert read_config(write("pyproject.toml", example)).problems == ()
    assert all(key in example for key in KEYS)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("stub_paths = []", "`tool.shapelens.stub_paths` is not a known key; did you mean `stub-paths`?"),
        ('include = "src"', "`tool.shapelens.include` must be a list of strings, not 'src'"),
        ("include = ['a\\']", "not a valid pattern"),
        ('search-paths = ["gone"]', "`tool.shapelens.search-paths` holds 'gone', which is not a folder"),
        ('severity = "off"', "`tool.shapelens.severity` must be a table"),
        ('severity.tied-axis = "off"', "did you mean `tied-axes`?"),
        ("severity.tied-axes = []", "must be one of error, warning, information, off, not []"),
        ("python = 3.11", "`tool.shapelens.python` must be a string"),
        ('python = "gone"', "`tool.shapelens.python` is 'gone', which is not a Python"),
    ],
)
def test_a_bad_value_is_named_and_the_other_keys_apply(write, tmp_path, line, problem):
    write("pyproject.toml", TABLE + line)
    project = Projects([]).of(str(tmp_path / "deep/model.py"))
    assert [problem in each for each in project.problems] == [True]
    assert project.config.exclude == ("a.py",)


def test_broken_toml_is_a_problem_only_if_it_may_be_ours(write):
    assert "line 4" in read_config(write("pyproject.toml", TABLE + "= 1\n")).problems[0]
    assert read_config(write("pyproject.toml", "[tool.other\n")) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_is_read_however_it_was_saved(write, encoding, newline):
    config = read_config(write("pyproject.toml", TABLE.replace("\n", newline).encode(encoding)))
    assert (config.exclude, config.problems) == (("a.py",), ())


def test_the_nearest_table_applies(write, tmp_path):
    outer = write("pyproject.toml", TABLE)
    write("plain/pyproject.toml", "[project]\n")
    inner = write("own/pyproject.toml", "[tool.shapelens]\n")
    files = [Projects([]).of(str(tmp_path / name / "a.py")).config.file for name in ("plain", "own")]
    assert files == [outer, inner]


def test_environments_are_tried_in_order(write, tmp_path, monkeypatch):
    for name, variable in (("conda", "CONDA_PREFIX"), ("active", "VIRTUAL_ENV"), (".venv", "UNUSED")):
        write(f"{name}/{SITE}/a.py")
        monkeypatch.setenv(variable, str(tmp_path / name))
        assert search_paths(tmp_path) == [".", f"{name}/{SITE}"]
    write("windows/Lib/site-packages/a.py")
    interpreter = write("windows/Scripts/python.exe")
    assert search_paths(tmp_path, str(interpreter)) == [".", "windows/Lib/site-packages"]
    write("pyproject.toml", '[tool.shapelens]\npython = "conda"\n')
    assert search_paths(tmp_path, str(interpreter)) == [".", f"conda/{SITE}"]


def test_src_pth_files_editable_installs_and_system_packages_are_searched(write, tmp_path):
    for folder in ("src", "libs", "linked", "checkout/package", f"system/{SITE}"):
        write(f"{folder}/a.py")
    write("pyproject.toml", '[tool.shapelens]\nsearch-paths = ["libs"]\n')
    write(".venv/pyvenv.cfg", f"home = {tmp_path / 'system/bin'}\ninclude-system-site-packages = true\n")
    write(f".venv/{SITE}/a.pth", f"# comment\n{tmp_path / 'linked'}\ngone\nimport __editable___p_finder; x()\n")
    mapping = {"package": str(tmp_path / "checkout/package")}
    write(f".venv/{SITE}/__editable___p_finder.py", f"MAPPING: dict[str, str] = {mapping}\n")
    assert search_paths(tmp_path) == ["libs", ".", "src", f".venv/{SITE}", "linked", "checkout", f"system/{SITE}"]
