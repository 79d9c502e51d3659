"""Where a project keeps its packages, as its build settings say. `setup.py` is read and never run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shapelens.config import FILE_NAME, absolute, parse_toml
from shapelens.text import decode_data

_PACKAGE_DIR = re.compile(r"\bpackage_dir\s*=\s*(\{[^{}]*\})")


@dataclass(frozen=True)
class Layout:
    folders: tuple[Path, ...] = ()
    """Modules are looked for in these, in order."""
    packages: tuple[tuple[str, Path], ...] = ()
    """The packages whose folder has another name than they have."""

    @classmethod
    def of(cls, entries: Iterable[tuple[str, Path]]) -> Layout:
        """Each entry is a package with its folder. The empty name stands for a folder of packages."""
        folders: dict[Path, None] = {}
        packages: dict[str, Path] = {}
        for name, folder in entries:
            if name and name == folder.name:
                name, folder = "", folder.parent
            if name:
                packages.setdefault(name, folder)
            elif os.path.isdir(folder):
                folders[folder] = None
        return cls(tuple(folders), tuple(packages.items()))

    def __add__(self, other: Layout) -> Layout:
        folders = (("", folder) for folder in self.folders + other.folders)
        return Layout.of([*folders, *self.packages, *other.packages])


def layout_of(root: Path) -> Layout:
    declared = [*_in_pyproject(root), *_in_setup_cfg(root), *_in_setup_py(root)]
    return Layout.of((name, absolute(folder, root)) for name, folder in [("", "."), ("", "src"), *declared])


def build_setting(root: Path, key: str) -> object:
    """The value of a dotted key under `tool` in a folder's `pyproject.toml`, or None."""
    return _at(_tools(root), key)


def _tools(root: Path) -> object:
    with suppress(ValueError):
        if text := read_text(root / FILE_NAME):
            return parse_toml(text).get("tool")
    return None


def _at(value: object, key: str) -> object:
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def _in_pyproject(root: Path) -> Iterator[tuple[str, str]]:
    tools = _tools(root)

    def items(key: str) -> list[object]:
        value = _at(tools, key)
        return value if isinstance(value, list) else [value]

    yield from _of_strings(_at(tools, "setuptools.package-dir")).items()
    folders = [
        *items("setuptools.packages.find.where"),
        *items("pdm.build.package-dir"),
        *items("uv.build-backend.module-root"),
        *items("maturin.python-source"),
        *(_at(package, "from") for package in items("poetry.packages")),
        *(f"{package}/.." for package in items("hatch.build.targets.wheel.packages") if package),
    ]
    yield from (("", folder) for folder in folders if isinstance(folder, str))


def _in_setup_cfg(root: Path) -> Iterator[tuple[str, str]]:
    if "package_dir" in (text := read_text(root / "setup.cfg")):
        import configparser

        parser = configparser.RawConfigParser(strict=False)
        with suppress(configparser.Error):
            parser.read_string(text)
            for entry in re.split("[\n,]", parser.get("options", "package_dir")):
                name, _, folder = entry.rpartition("=")
                yield name.strip(), folder.strip()


def _in_setup_py(root: Path) -> Iterable[tuple[str, str]]:
    found = _PACKAGE_DIR.search(read_text(root / "setup.py"))
    return literal(found[1]).items() if found else ()


def literal(text: str) -> dict[str, str]:
    """The strings in a dict that is written out in Python. Empty for any other text."""
    import ast

    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return _of_strings(ast.literal_eval(text))
    return {}


def _of_strings(table: object) -> dict[str, str]:
    pairs = table.items() if isinstance(table, dict) else ()
    return {key: value for key, value in pairs if isinstance(key, str) and isinstance(value, str)}


def read_text(file: Path) -> str:
    """Empty if there is no such file."""
    with suppress(OSError):
        if file.is_file():
            return decode_data(file.read_bytes())
    return ""
