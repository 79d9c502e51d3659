"""The configuration."""

import re
from pathlib import Path

import pytest

from shapelens.config import KEYS, read_config
from shapelens.project import Projects

TABLE = '# café\n[tool.shapelens]\nexclude = ["a.py"]\n'


def test_the_example_in_the_docs_is_valid_and_uses_every_key(write):
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    for folder in ("libs", "stubs"):
        write(f"{folder}/.keep")
    write("model.py")
    assert read_config(write("pyproject.toml", example)).problems == ()
    assert all(key in example for key in KEYS)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("stub_paths = []", "`tool.shapelens.stub_paths` is not a known key; did you mean `stub-paths`?"),
        ('include = "src"', "`tool.shapelens.include` must be a list of strings, not 'src'"),
        ("include = ['!']", "not a valid pattern"),
        ('include = ["src\\tools"]', "holds 'src\\tools', which has a control character"),
        ('include = ["../lib"]', "holds '../lib', which is not a path inside"),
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


@pytest.mark.parametrize(
    "header",
    ["tool.ShapeLens", "tool.shape-lens", "tool.shaplens", "tools.shapelens", "shapelens", '"tool.shapelens"'],
)
def test_a_misspelt_table_is_named_and_applies(write, header):
    config = read_config(write("pyproject.toml", TABLE.replace("tool.shapelens", header)))
    assert [f"`[{header}]` must be spelled `[tool.shapelens]`" in each for each in config.problems] == [True]
    assert config.exclude == ("a.py",)


def test_the_tables_of_other_tools_are_not_taken_for_ours(write):
    text = "[tool.shapely]\n[tool.shapelens-rules]\n[dependency-groups]\nshapelens = []\n[tool.uv.sources.shapelens]\n"
    assert read_config(write("pyproject.toml", text)) is None


@pytest.mark.parametrize(
    "pattern", [r"src\vendor", r".\src\vendor", r"src\\vendor", "src\\vendor\\", r"src\*\a.py", None]
)
def test_a_pattern_may_be_a_windows_path_or_an_absolute_one(write, tmp_path, pattern):
    pattern = pattern or tmp_path / "src/vendor"
    config = read_config(write("pyproject.toml", f"[tool.shapelens]\nexclude = ['{pattern}']"))
    assert config.problems == ()
    assert [config.covers(tmp_path / name) for name in ("src/vendor/a.py", "src/a.py")] == [False, True]


@pytest.mark.parametrize(
    ("line", "name"), [("include\xa0= []", "NO-BREAK SPACE"), ("python = \u201ca\u201d", "QUOTATION")]
)
def test_a_character_that_only_looks_right_is_named(write, line, name):
    assert name in read_config(write("pyproject.toml", TABLE + line)).problems[0]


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
