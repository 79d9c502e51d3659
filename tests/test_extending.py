"""The examples in docs/extending.md work as shown, and a broken stub or rule costs one shape."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from shape_engine.rules import Context

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"```\w+\n# ([^\n]+)\n(.*?)```", PAGE, re.DOTALL))
CLAIM = re.compile(r"  # (shape|error): \[(.*)\]$", re.MULTILINE)


class Project:
    """The page's project, with its package installed."""

    def __init__(self, root: Path) -> None:
        self.root, self.site = root / "project", root / "site"
        for name in ("pyproject.toml", "stubs/mykernels.pyi", "use_stubs.py", "use_rules.py"):
            write(self.root / name, CLAIM.sub("", EXAMPLES[name]))
        write(self.site / "mykernels_rules.py", EXAMPLES["mykernels_rules.py"])
        ((group, entries),) = tomllib.loads(EXAMPLES["the package's pyproject.toml"])["project"]["entry-points"].items()
        lines = [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
        write(self.site / "mykernels-1.dist-info/entry_points.txt", "\n".join(lines))
        write(self.site / "mykernels-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mykernels\nVersion: 1\n")

    def run(self, *arguments: str) -> subprocess.CompletedProcess:
        command = [sys.executable, "-m", "shapelens", *arguments]
        environment = os.environ | {"PYTHONPATH": str(self.site)}
        return subprocess.run(command, cwd=self.root, env=environment, capture_output=True, text=True, check=False)

    def shapes(self, name: str) -> dict[int, str]:
        hints = json.loads(self.run("show", name, "--format", "json").stdout)["hints"]
        return {hint["line"]: ", ".join(hint["shape"]) for hint in hints if hint["complete"]}

    def diagnostics(self, name: str) -> list[dict]:
        return json.loads(self.run("check", name, "--format", "json").stdout)["diagnostics"]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def claims(name: str, kind: str) -> dict[int, str]:
    matches = enumerate(map(CLAIM.search, EXAMPLES[name].splitlines()), 1)
    return {line: match[2] for line, match in matches if match and match[1] == kind}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("name", ["use_stubs.py", "use_rules.py"])
def test_example(project, name):
    shapes, claimed = project.shapes(name), claims(name, "shape")
    assert claimed
    assert {line: shapes.get(line) for line in claimed} == claimed
    assert {found["line"]: found["code"] for found in project.diagnostics(name)} == claims(name, "error")


def assert_costs_one_shape(project, module, function):
    source = f"import torch, {module}\na = {module}.{function}(torch.ones(4), 2)\nb = torch.ones(4, 2).T\n"
    write(project.root / "broken.py", source)
    (found,) = project.diagnostics("broken.py")
    assert (found["line"], found["code"]) == (2, "broken-rule")
    assert function in found["message"]
    assert project.shapes("broken.py") == {3: "2, 4"}


def test_a_broken_stub_costs_one_shape(project):
    write(project.root / "stubs/mykernels.pyi", EXAMPLES["stubs/mykernels.pyi"].replace("N // K]", "*Xs]"))
    assert_costs_one_shape(project, "mykernels", "pool")


def test_a_rule_that_raises_costs_one_shape(project):
    write(project.site / "mykernels_rules.py", EXAMPLES["mykernels_rules.py"].replace("ctx.axis(", "ctx.misspelt("))
    assert_costs_one_shape(project, "fastops", "fold_groups")


def test_a_package_that_cannot_be_loaded_is_named(project):
    write(project.site / "mykernels_rules.py", "raise ImportError('no compiler')")
    done = project.run("check", "use_stubs.py")
    assert "mykernels" in done.stderr
    assert "no compiler" in done.stderr
    assert "annotation-mismatch" in done.stdout


def test_a_stub_is_never_run(project):
    write(project.root / "stubs/mykernels.pyi", "open('ran', 'w')\n" + EXAMPLES["stubs/mykernels.pyi"])
    assert claims("use_stubs.py", "shape").items() <= project.shapes("use_stubs.py").items()
    assert not (project.root / "ran").exists()


def test_the_reference_names_every_member_of_the_context():
    assert [name for name in dir(Context) if name[0] != "_" and not re.search(f"`{name}[(`]", PAGE)] == []
