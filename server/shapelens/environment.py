"""Finds the folders that a Python environment imports from, by reading files and running none."""

from __future__ import annotations

import ast
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from shapelens.config import absolute
from shapelens.text import decode_data

_LAYOUTS = (
    "lib/python{}/site-packages",
    "lib64/python{}/site-packages",
    "local/lib/python{}/dist-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_EDITABLE_FINDER = re.compile(r"import (__editable___\w+_finder)\b")
_EDITABLE_MAPPING = re.compile(r"^MAPPING\b[^=\n]*= *(\{.*\})", re.MULTILINE)


def named_environment(python: str, base: Path) -> list[Path]:
    """The import folders of an interpreter or an environment that a setting names. Empty if it is neither."""
    path = absolute(python, base)
    if not os.path.exists(path) and python.isprintable() and (command := shutil.which(python)):
        path = Path(command)
    if not os.path.exists(path):
        return []
    if path.is_dir():
        return _import_folders(path)
    real = Path(os.path.realpath(path))
    version = re.fullmatch(r"python(3\.\d+t?)", real.name)
    for interpreter in (path, real):
        folder = interpreter.parent
        prefix = folder.parent if folder.name in ("bin", "Scripts") else folder
        if folders := _import_folders(prefix, version[1] if version else "3*"):
            return folders
    return []


def default_environment(roots: Iterable[Path]) -> list[Path]:
    """The import folders of the project's `.venv`, else of the active environment, else of shapelens's own."""
    local = [root / name for root in roots for name in (".venv", "venv")]
    active = [Path(value) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (value := os.environ.get(name))]
    for prefix in (*local, *active, Path(sys.prefix)):
        if folders := _import_folders(prefix):
            return folders
    return []


def _import_folders(prefix: Path, version: str = "3*") -> list[Path]:
    sites = _site_packages(prefix, version)
    lines = (line.partition("=") for line in _read(prefix / "pyvenv.cfg").splitlines())
    settings = {key.strip(): value.strip() for key, _, value in lines}
    if settings.get("include-system-site-packages", "").lower() == "true" and settings.get("home"):
        home = absolute(settings["home"], prefix)
        sites += _site_packages(home.parent if home.name == "bin" else home, version)
    return [folder for site in sites for folder in (site, *_added_by_pth_files(site)) if os.path.isdir(folder)]


def _site_packages(prefix: Path, version: str) -> list[Path]:
    found: dict[str, Path] = {}
    for layout in _LAYOUTS:
        with suppress(OSError):
            if matches := list(prefix.glob(layout.format(version))):
                newest = max(matches, key=lambda site: (len(str(site)), str(site)))
                found.setdefault(os.path.realpath(newest), newest)
    return list(found.values())


def _added_by_pth_files(site: Path) -> Iterator[Path]:
    for file in sorted(site.glob("*.pth")):
        for line in _read(file).splitlines():
            if finder := _EDITABLE_FINDER.match(line):
                yield from _editable_roots(site / f"{finder[1]}.py")
            elif line.strip() and not line.startswith(("#", "import ", "import\t")):
                yield absolute(line.rstrip(), site)


def _editable_roots(finder: Path) -> list[Path]:
    """setuptools records an editable install as a dict from each package to its folder."""
    if mapping := _EDITABLE_MAPPING.search(_read(finder)):
        with suppress(ValueError, TypeError, SyntaxError, AttributeError, RecursionError, MemoryError):
            return [Path(package).parent for package in ast.literal_eval(mapping[1]).values()]
    return []


def _read(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            return decode_data(file.read_bytes())
    return ""
