"""Each library's rules are loaded on demand, and stay within its own packages."""

import subprocess
import sys

import pytest

from operator_specs import libraries, load_registry, specs_in
from shape_engine.rules import Context, Library, Registry, Tensor
from shape_engine.workspace import Workspace

OPTIONAL = {folder.__name__: (folder, library) for folder, library in libraries().items() if not library.is_core}


@pytest.mark.parametrize("name", OPTIONAL)
def test_no_result_depends_on_what_else_has_been_imported(name):
    folder, library = OPTIONAL[name]
    specs, roots = specs_in(folder), {each.partition(".")[0] for each in library.names}
    names = [*specs.rules, *specs.classes, *specs.constants, *specs.aliases, *specs.stubs, *specs.written]
    names += [name for targets in specs.replacements.values() for name in targets]
    assert names
    assert [name for name in names if name.partition(".")[0] not in roots and not name.startswith("_")] == []
    assert roots.isdisjoint(["torch", "numpy"])


def test_the_registry_starts_without_the_optional_rules():
    program = "import sys, operator_specs; operator_specs.load_registry(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.rpartition(".")[0] in OPTIONAL] == []


def kit_rules():
    specs = Registry()

    @specs.rule("kit.data.blank")
    def blank(ctx: Context) -> Tensor:
        return Tensor((7,))

    return specs


def hints_with_kit(root, text):
    registry = Registry()
    registry.include(load_registry())
    registry.conventions = load_registry().conventions
    registry.add_library(Library("kit.data"), kit_rules)
    path, workspace = str(root / "project" / "main.py"), Workspace(registry, [str(root / "site-packages")])
    workspace.set_text(path, text)
    return [hint.label.text for hint in workspace.report(path).hints]


def write_kit(folder):
    (folder / "kit").mkdir(parents=True)
    (folder / "kit" / "__init__.py").write_text("from . import data, models\n")
    (folder / "kit" / "data.py").write_text("import torch\ndef blank(): return torch.zeros(1)\n")
    (folder / "kit" / "models.py").write_text("import torch\ndef weights(): return torch.zeros(2)\n")


USES = [
    "import kit\nx = kit.data.blank()\ny = kit.models.weights()\n",
    "from kit import data, models\nx = data.blank()\ny = models.weights()\n",
    "import kit.data as d, kit.models as m\nx = d.blank()\ny = m.weights()\n",
    "from kit.data import *\nfrom kit.models import weights\nx = blank()\ny = weights()\n",
]


@pytest.mark.parametrize("text", USES)
def test_rules_stand_for_a_part_of_a_package_and_the_rest_is_read(tmp_path, text):
    write_kit(tmp_path / "site-packages")
    assert hints_with_kit(tmp_path, text) == ["Tensor[7]", "Tensor[2]"]


@pytest.mark.parametrize("text", USES)
def test_the_package_need_not_be_installed(tmp_path, text):
    assert hints_with_kit(tmp_path, text) == ["Tensor[7]"]


@pytest.mark.parametrize("text", USES)
def test_a_module_of_the_project_comes_first(tmp_path, text):
    write_kit(tmp_path / "project")
    assert hints_with_kit(tmp_path, text) == ["Tensor[1]", "Tensor[2]"]
