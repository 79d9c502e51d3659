"""Where imports are looked for: the project's own folders, and its environment."""

import os
import sys

import pytest

from shapelens.project import Projects

SITE = "lib/python3.12/site-packages"


@pytest.fixture(autouse=True)
def home(write, tmp_path, monkeypatch):
    """Nothing of this machine is found: not its `python`, its user site, or the environment of the tests."""
    for name in ("HOME", "USERPROFILE", "APPDATA", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("PYTHONUSERBASE", "PYTHONNOUSERSITE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "own"))


@pytest.fixture
def environment(write, tmp_path):
    def make(name, is_virtual=True):
        write(f"{name}/{SITE}/a.py")
        for interpreter in ("python3", "python.exe"):
            write(f"{name}/bin/{interpreter}")
        if is_virtual:
            write(f"{name}/pyvenv.cfg", "version = 3.12\n")
        return str(tmp_path / name)

    return make


def search_paths(root, python="", folder="."):
    project = Projects([root / folder], python).of(str(root / folder / "model.py"))
    assert project.problems == ()
    return [path.relative_to(root).as_posix() for path in project.paths.search]


def test_environments_are_tried_in_order(write, environment, tmp_path, monkeypatch):
    for name, variable in (("conda", "CONDA_PREFIX"), ("active", "VIRTUAL_ENV"), (".venv", "UNUSED")):
        monkeypatch.setenv(variable, environment(name))
        assert search_paths(tmp_path) == [".", f"{name}/{SITE}"]
    write("windows/Lib/site-packages/a.py")
    interpreter = write("windows/Scripts/python.exe")
    assert search_paths(tmp_path, str(interpreter)) == [".", "windows/Lib/site-packages"]
    write("pyproject.toml", '[tool.shapelens]\npython = "conda"\n')
    assert search_paths(tmp_path, str(interpreter)) == [".", f"conda/{SITE}"]


@pytest.mark.parametrize("name", [".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default", ".pixi/envs/cuda"])
def test_an_environment_in_the_project_is_found_and_named(environment, tmp_path, monkeypatch, name):
    monkeypatch.setenv("CONDA_PREFIX", environment("base"))
    prefix = environment(name)
    assert search_paths(tmp_path) == [".", f"{name}/{SITE}"]
    assert Projects([tmp_path]).of("untitled").environment.describe() == f"{prefix} (found in the project)"


def test_the_active_one_of_several_pixi_environments_is_taken(environment, tmp_path, monkeypatch):
    environment(".pixi/envs/default")
    monkeypatch.setenv("CONDA_PREFIX", environment(".pixi/envs/cuda"))
    assert search_paths(tmp_path) == [".", f".pixi/envs/cuda/{SITE}"]


def test_a_package_called_env_is_no_environment(write, environment, tmp_path, monkeypatch):
    write("env/__init__.py")
    monkeypatch.setenv("VIRTUAL_ENV", environment("active"))
    assert search_paths(tmp_path) == [".", f"active/{SITE}"]


@pytest.mark.parametrize(("marker", "text"), [("pyproject.toml", "[tool.uv.workspace]\n"), (".git/HEAD", "")])
def test_a_member_uses_the_environment_of_its_workspace(write, environment, tmp_path, marker, text):
    environment(".venv")
    write("packages/one/pyproject.toml")
    assert search_paths(tmp_path, folder="packages/one") == ["packages/one"]
    write(marker, text)
    assert search_paths(tmp_path, folder="packages/one") == ["packages/one", f".venv/{SITE}"]


@pytest.mark.parametrize(
    "site", [f".local/{SITE}", "Library/Python/3.12/lib/python/site-packages", "Python/Python312/site-packages"]
)
def test_the_user_site_serves_an_installation_and_no_virtual_environment(
    write, environment, tmp_path, monkeypatch, site
):
    write(f"home/{site}/a.py")
    write("home/.local/lib/python3.11/site-packages/a.py")
    assert search_paths(tmp_path, environment("virtual")) == [".", f"virtual/{SITE}"]
    assert search_paths(tmp_path, environment("system", is_virtual=False)) == [".", f"home/{site}", f"system/{SITE}"]
    monkeypatch.setenv("PYTHONNOUSERSITE", "1")
    assert search_paths(tmp_path, "system") == [".", f"system/{SITE}"]


def test_the_python_on_path_follows_the_environment_of_shapelens(environment, tmp_path, monkeypatch):
    own, system = environment("own"), environment("system", is_virtual=False)
    for prefix in (system, own):
        monkeypatch.setenv("PATH", f"{prefix}/bin", prepend=os.pathsep)
    assert search_paths(tmp_path) == [".", f"own/{SITE}", f"system/{SITE}"]
    described = Projects([]).of("untitled").environment.describe()
    assert described == f"{own} (where shapelens is installed), then {system} (on PATH)"


def test_the_environment_of_a_pre_commit_hook_hides_no_other(environment, tmp_path, monkeypatch):
    hook = environment("py_env-python3")
    monkeypatch.setenv("VIRTUAL_ENV", hook)
    monkeypatch.setenv("CONDA_PREFIX", environment("conda", is_virtual=False))
    monkeypatch.setenv("PATH", os.pathsep.join([f"{hook}/bin", f"{tmp_path}/active/bin", f"{tmp_path}/conda/bin"]))
    assert search_paths(tmp_path) == [".", f"conda/{SITE}", f"py_env-python3/{SITE}"]
    environment("active")
    assert search_paths(tmp_path) == [".", f"active/{SITE}", f"py_env-python3/{SITE}"]


def test_src_pth_files_editable_installs_and_system_packages_are_searched(write, tmp_path):
    for folder in ("src", "libs", "linked", "checkout/package", f"system/{SITE}"):
        write(f"{folder}/a.py")
    write("pyproject.toml", '[tool.shapelens]\nsearch-paths = ["libs"]\n')
    write(".venv/pyvenv.cfg", f"home = {tmp_path / 'system/bin'}\ninclude-system-site-packages = true\n")
    write(f".venv/{SITE}/a.pth", f"# comment\n{tmp_path / 'linked'}\ngone\nimport __editable___p_finder; x()\n")
    mapping = {"package": str(tmp_path / "checkout/package")}
    write(f".venv/{SITE}/__editable___p_finder.py", f"MAPPING: dict[str, str] = {mapping}\n")
    assert search_paths(tmp_path) == ["libs", ".", "src", f".venv/{SITE}", "linked", "checkout", f"system/{SITE}"]


@pytest.mark.parametrize(
    ("folder", "file", "text"),
    [
        ("lib", "pyproject.toml", '[tool.setuptools.package-dir]\nnets = "lib"'),
        ("lib/nets", "pyproject.toml", '[tool.setuptools]\npackage-dir = {"" = "lib"}'),
        ("lib/nets", "pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["lib"]'),
        ("lib/nets", "pyproject.toml", '[tool.poetry]\npackages = [{include = "nets", from = "lib"}]'),
        ("lib/nets", "pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["lib/nets"]'),
        ("lib", "setup.cfg", "[options]\npackage_dir =\n    nets = lib\n"),
        ("lib/nets", "setup.cfg", "[options]\npackage_dir =\n    = lib\n"),
        ("lib", "setup.py", "setup(\n    package_dir={\n        'nets': 'lib'},\n)"),
        ("lib", f".venv/{SITE}/__editable___p_finder.py", "MAPPING = {'nets': 'FOLDER'}"),
    ],
)
def test_a_package_is_found_where_the_build_settings_put_it(shapelens, write, tmp_path, folder, file, text):
    write(f".venv/{SITE}/a.pth", "import __editable___p_finder\n")
    write(file, text.replace("FOLDER", (tmp_path / folder).as_posix()))
    write(f"{folder}/__init__.py")
    write(f"{folder}/sizes.py", "WIDTH = 7\n")
    write("a.py", "import torch\nfrom nets.sizes import WIDTH\nx = torch.zeros(WIDTH)\n")
    assert "x: Tensor[7]" in shapelens("show", "a.py").out


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", "[tool.setuptools]\npackage-dir = 3\npackages = [1]\n[tool.poetry]\npackages = 2"),
        ("pyproject.toml", "tool = ["),
        ("setup.cfg", "package_dir"),
        ("setup.py", "setup(package_dir={name: f(), 1: 2})"),
    ],
)
def test_build_settings_that_make_no_sense_are_passed_over(write, tmp_path, file, text):
    write(file, text)
    assert search_paths(tmp_path) == ["."]
