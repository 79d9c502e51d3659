"""From the paths on the command line to the files to analyse."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from shapelens.config import Config, cause_of, matcher
from shapelens.project import Projects

_SUFFIXES = (".py", ".ipynb")
_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages", "dist-packages"}
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


def display_path(path: str) -> str:
    """Relative to the current folder if it is inside it."""
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) else path


class Selection:
    """Each file once, by its absolute path, in order."""

    def __init__(self, paths: Iterable[str], projects: Projects, force_exclude: bool = False) -> None:
        self.failures: list[str] = []
        self.warnings: list[str] = []
        self._projects = projects
        self._seen: set[str] = set()
        self._problems: dict[str, None] = {}
        self._configs: dict[Path, Config] = {}
        files: list[str] = []
        for path in sorted(map(os.path.abspath, paths), key=lambda path: (os.path.isdir(path), path)):
            if os.path.isdir(path):
                # A link to a file comes after the file itself.
                found = sorted(_walk(path, self._note), key=lambda path: (os.path.islink(path), path))
                files += (path for path in found if self._is_covered(path) and self._is_new(path))
            elif (self._is_covered(path) or not force_exclude) and self._is_new(path):
                files.append(path)
        self.files = sorted(files)
        self.failures += self._problems
        for file, config in self._configs.items():
            self._check_include(file, config.include)

    def _check_include(self, file: Path, include: tuple[str, ...]) -> None:
        """Against the whole project, since a run on a part of it says nothing about a pattern."""
        wanted = [pattern for pattern in include if not pattern.startswith("!")]
        unmatched = wanted
        for path in map(Path, chain(self.files, _walk(str(file.parent)))) if wanted else ():
            if path.is_relative_to(file.parent):
                relative = path.relative_to(file.parent).as_posix()
                if not (unmatched := [pattern for pattern in unmatched if not matcher((pattern,))(relative)]):
                    return
        said = self.failures if unmatched == wanted else self.warnings
        for pattern in unmatched or include:
            said.append(f"{file}: `tool.shapelens.include` holds {pattern!r}, which matches no Python file or notebook")

    def _is_new(self, path: str) -> bool:
        real = os.path.realpath(path)
        new = real not in self._seen
        self._seen.add(real)
        return new

    def _is_covered(self, path: str) -> bool:
        project = self._projects.of(path)
        self._problems.update(dict.fromkeys(project.problems))
        if project.config.file and project.config.include:
            self._configs[project.config.file] = project.config
        return project.config.covers(Path(path))

    def _note(self, error: OSError) -> None:
        if self._is_covered(os.path.join(error.filename, "__init__.py")):
            self.failures.append(f"{display_path(error.filename)}: {cause_of(error)}")


def _walk(top: str, on_error: Callable[[OSError], None] | None = None) -> Iterator[str]:
    """Links to folders are not followed."""
    for folder, folders, names in os.walk(top, onerror=on_error):
        folders[:] = [name for name in folders if not _is_skipped(folder, name)]
        yield from (os.path.join(folder, name) for name in names if name.endswith(_SUFFIXES) and name[0] != ".")


def _is_skipped(parent: str, name: str) -> bool:
    is_environment = any(os.path.exists(os.path.join(parent, name, marker)) for marker in _ENVIRONMENT_MARKERS)
    return name.startswith(".") or name in _SKIPPED_FOLDERS or is_environment
