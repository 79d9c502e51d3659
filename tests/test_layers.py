"""Imports run one way: the server uses the engine and the specs, and the specs use only the engine's rule API."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = {"shape_engine": ROOT, "operator_specs": ROOT, "shapelens": ROOT / "server"}
DEPENDENCIES = ("libcst", "lsprotocol", "pathspec", "pygls", "rich", "sympy")


def imported_by(path, package, for_types=True):
    """Every import, also those inside functions. `from a import b` counts as `a.b`."""
    tree = ast.parse(path.read_bytes())
    if not for_types:
        tree.body = [node for node in tree.body if getattr(getattr(node, "test", None), "id", "") != "TYPE_CHECKING"]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


@cache
def imports():
    found = set()
    for package, root in PACKAGES.items():
        for path in (root / package).rglob("*.py"):
            parts = path.relative_to(root).with_suffix("").parts
            found |= {(".".join(parts), name) for name in imported_by(path, ".".join(parts[:-1]))}
    return sorted(found)


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def loaded_by(module):
    program = f"import sys, {module}; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    return {name.partition(".")[0] for name in result.stdout.split()}


@pytest.mark.parametrize(
    ("imported", "allowed"),
    [
        ("pygls", "shapelens.lsp"),
        ("lsprotocol", "shapelens.lsp"),
        ("sympy", "shape_engine.symbolic"),
        ("shapelens", "shapelens"),
    ],
)
def test_only_one_layer_imports(imported, allowed):
    importers = {module for module, name in imports() if within(name, imported)}
    assert importers
    assert {module for module in importers if not within(module, allowed)} == set()


def test_the_engine_knows_no_operators():
    assert [pair for pair in imports() if within(pair[0], "shape_engine") and within(pair[1], "operator_specs")] == []


def test_the_specs_use_only_the_rule_api():
    used = [pair for pair in imports() if within(pair[0], "operator_specs") and within(pair[1], "shape_engine")]
    assert used
    assert [pair for pair in used if pair[1].rpartition(".")[0] != "shape_engine.rules"] == []


def test_the_analysis_imports_none_of_the_libraries_that_it_describes():
    importers = {module for module, name in imports() if within(name, "torch", "numpy", "einops")}
    importers = {module for module in importers if ".written." not in module}  # These are evaluated, never imported.
    assert importers <= {"shapelens.typing"}


def test_annotating_a_model_loads_nothing_of_the_server():
    own = [name for module, name in imports() if module in ("shapelens.typing", "shapelens.__init__")]
    assert [name for name in own if within(name, *DEPENDENCIES, "shape_engine", "operator_specs")] == []
    assert loaded_by("shapelens").isdisjoint([*DEPENDENCIES, "shape_engine", "operator_specs"])


def test_the_command_line_starts_without_the_slow_imports():
    assert loaded_by("shapelens.cli, shape_engine.workspace").isdisjoint(["pygls", "lsprotocol", "sympy", "libcst"])


ENGINE_ORDER = (
    "cancel results codes guesses syntax sources places symbolic values machine objects rules annotations stdlib "
    "evaluate infer scenario diagnose ide sandbox workspace"
)


def module_of(name):
    path = ROOT.joinpath(*name.split("."))
    return name if path.with_suffix(".py").is_file() or path.is_dir() else name.rpartition(".")[0]


def test_each_folder_of_the_engine_imports_only_those_before_it():
    def rank(name):
        return ENGINE_ORDER.split().index(name.split(".")[1])

    inside = [pair for pair in imports() if within(pair[0], "shape_engine") and within(pair[1], "shape_engine")]
    assert [(module, name) for module, name in inside if rank(name) > rank(module)] == []


def test_no_module_of_the_engine_imports_itself_by_way_of_others():
    """An import that only names a type in an annotation does not count."""
    graph = {}
    for path in (ROOT / "shape_engine").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        names = imported_by(path, ".".join(parts[:-1]), for_types=False)
        graph[".".join(parts).removesuffix(".__init__")] = {module_of(name) for name in names}
    assert len(list(TopologicalSorter(graph).static_order())) > 100
