"""Which configuration and which import paths apply to a file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shape_engine.results import Program
from shapelens.config import FILE_NAME, Config, read_config
from shapelens.environment import Environment, default_environment, named_environment
from shapelens.layout import Layout, layout_of

_ROOT_MARKERS = (FILE_NAME, "setup.py", "setup.cfg", ".git")


@dataclass(frozen=True)
class ImportPaths:
    """All that an engine workspace is built from. Files with equal paths share one."""

    search: tuple[Path, ...]
    stubs: tuple[Path, ...]
    packages: tuple[tuple[str, Path], ...] = ()
    """The packages whose folder has another name than they have."""
    programs: tuple[Program, ...] = ()


@dataclass(frozen=True)
class Project:
    config: Config
    paths: ImportPaths
    problems: tuple[str, ...]
    environment: Environment
    root: Path | None
    """The nearest folder that the file belongs to."""


class Projects:
    """Reads each configuration and environment once. Make a new one to see changes on disk."""

    def __init__(self, folders: Sequence[Path], python: str = "") -> None:
        self._folders = tuple(folders)
        self._python = python
        self._configs: dict[Path, Config] = {}
        self._by_directory: dict[Path | None, Project] = {}
        self._by_roots: dict[tuple[Path | None, ...], Project] = {}

    def of(self, path: str) -> Project:
        """A buffer that has no file belongs to the first folder."""
        directory = Path(path).parent if os.path.isabs(path) else next(iter(self._folders), None)
        if directory not in self._by_directory:
            config = self._config(directory) if directory else Config()
            roots = self._roots(directory, config) if directory else ()
            key = (config.file, *roots)
            if key not in self._by_roots:
                self._by_roots[key] = self._project(config, roots)
            self._by_directory[directory] = self._by_roots[key]
        return self._by_directory[directory]

    def _config(self, directory: Path) -> Config:
        if directory not in self._configs:
            file = directory / FILE_NAME
            config = read_config(file) if os.path.isfile(file) else None
            if config is None:
                config = Config() if directory.parent == directory else self._config(directory.parent)
            self._configs[directory] = config
        return self._configs[directory]

    def _roots(self, directory: Path, config: Config) -> tuple[Path, ...]:
        """The folders that the file belongs to, nearest first."""
        above = (directory, *directory.parents)
        marked = next((root for root in above if any(os.path.exists(root / name) for name in _ROOT_MARKERS)), None)
        configured = config.file.parent if config.file else None
        return tuple(root for root in above if root in (marked, configured, *self._folders))

    def _project(self, config: Config, roots: tuple[Path, ...]) -> Project:
        problems = list(config.problems)
        homes = roots or self._folders
        choices = [(self._python, homes[-1] if homes else Path(), "the setting `shapelens.python`")]
        if config.file:
            choices.insert(0, (config.python, config.file.parent, f"{config.file}: `tool.shapelens.python`"))
        environment = None
        for python, base, setting in choices:
            reason = f"named by {setting.rpartition(': ')[2]}"
            if python and not environment and not (environment := named_environment(python, base, reason)):
                problems.append(f"{setting} is {python!r}, which is not a Python interpreter or environment")
        environment = environment or default_environment(homes)
        local = sum(map(layout_of, dict.fromkeys((*roots, *self._folders))), Layout(config.search_paths))
        inherited = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        layout = local + Layout(tuple(Path(os.path.abspath(entry)) for entry in inherited)) + environment.packages()
        paths = ImportPaths(layout.folders, config.stub_paths, layout.packages, config.scenarios)
        return Project(config, paths, tuple(problems), environment, next(iter(roots), None))
