"""Chooses the Python environment whose packages a project imports."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shapelens.config import absolute
from shapelens.layout import Layout, build_setting
from shapelens.site_folders import installed_in, version_in

_LOCAL_NAMES = (".venv", "venv", ".conda", ".pixi/envs/default", "env", ".env")
_INTERPRETERS = ("python.exe",) if os.name == "nt" else ("python3", "python")


@dataclass(frozen=True)
class Environment:
    prefix: Path
    reason: str
    """Why it is the one in use."""
    layout: Layout
    fallback: Environment | None = None
    """Supplies the packages that this one lacks."""

    def describe(self) -> str:
        """One line, such as `/home/ada/gpt/.venv (found in the project)`."""
        return f"{self.prefix} ({self.reason})" + (f", then {self.fallback.describe()}" if self.fallback else "")

    def packages(self) -> Layout:
        return self.layout + self.fallback.packages() if self.fallback else self.layout


def named_environment(python: str, base: Path, reason: str) -> Environment | None:
    """The interpreter or the environment that a setting names. None if it is neither."""
    path = absolute(python, base)
    if not os.path.exists(path) and python.isprintable():
        import shutil

        path = Path(shutil.which(python) or path)
    if os.path.isdir(path):
        return _at(path, reason)
    return _of_interpreter(path, reason) if os.path.exists(path) else None


def default_environment(roots: Sequence[Path]) -> Environment:
    """The project's own, else the active one, else that of shapelens and then the `python` on PATH."""
    own = Environment(Path(sys.prefix), "where shapelens is installed", installed_in(Path(sys.prefix)))
    active = os.environ.get("VIRTUAL_ENV", "")
    # pre-commit activates an environment of its own for each hook, which hides the user's.
    hook = _at(Path(active), "made by pre-commit") if Path(active).name.startswith("py_env") else None
    if found := next(filter(None, _candidates(roots, hook)), None):
        return replace(found, fallback=hook)
    first = hook or own
    return replace(first, fallback=_on_path(first))


def _candidates(roots: Sequence[Path], hook: Environment | None) -> Iterator[Environment | None]:
    conda = os.environ.get("CONDA_PREFIX")
    workspaces = [outer for root in roots for outer in _workspace_of(root)]
    for root in dict.fromkeys([*roots, *workspaces]):
        if conda and Path(conda).is_relative_to(root / ".pixi"):
            yield _at(Path(conda), "named by CONDA_PREFIX")
        for prefix in (*(root / name for name in _LOCAL_NAMES), *sorted(root.glob(".pixi/envs/*"))):
            yield _at(prefix, "found in the project")
    if hook is None and (active := os.environ.get("VIRTUAL_ENV")):
        yield _at(Path(active), "named by VIRTUAL_ENV")
    if hook and (hidden := _on_path(hook)) and os.path.exists(hidden.prefix / "pyvenv.cfg"):
        yield hidden
    if conda:
        yield _at(Path(conda), "named by CONDA_PREFIX")


def _workspace_of(root: Path) -> Iterator[Path]:
    """The root of the uv workspace or of the repository that a project is a part of."""
    for folder in (root, *root.parents):
        if os.path.exists(folder / ".git") or build_setting(folder, "uv.workspace") is not None:
            yield folder
            return


def _on_path(other_than: Environment) -> Environment | None:
    interpreters = (Path(folder, name) for folder in os.get_exec_path() for name in _INTERPRETERS)
    for interpreter in interpreters:
        found = interpreter.is_absolute() and os.path.isfile(interpreter) and _of_interpreter(interpreter, "on PATH")
        if found and os.path.realpath(found.prefix) != os.path.realpath(other_than.prefix):
            return found
    return None


def _of_interpreter(path: Path, reason: str) -> Environment | None:
    real = Path(os.path.realpath(path))
    for folder in (path.parent, real.parent):
        if found := _at(folder.parent if folder.name in ("bin", "Scripts") else folder, reason, version_in(real.name)):
            return found
    return None


def _at(prefix: Path, reason: str, version: str | None = None) -> Environment | None:
    layout = installed_in(prefix, version) if os.path.isdir(prefix) else Layout()
    return Environment(prefix, reason, layout) if layout.folders else None
