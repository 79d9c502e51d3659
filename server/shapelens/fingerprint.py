"""What a cached result owes to the program that made it. None of that program is imported to tell."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec

from shape_engine.sources.stamps import stamp, stamp_of_data

_PACKAGES = ("shapelens", "shape_engine", "operator_specs")
_LIBRARIES = ("libcst-", "sympy-", "pyyaml-")
_RULE_GROUP = b"shapelens.rules"


def program_fingerprint() -> str:
    """Changes with Python, with the libraries that results rest on, with the installed rule packages, and with any
    file of shapelens: a version number would miss an edit in an editable install."""
    return stamp_of_data(ascii([sys.version, *_own_files(), *_distributions()]).encode())


def _own_files() -> Iterator[tuple[str, str]]:
    for package in _PACKAGES:
        spec = find_spec(package)
        for root in (spec and spec.submodule_search_locations) or ():
            for folder, folders, names in os.walk(root):
                folders[:] = sorted(name for name in folders if name != "__pycache__")
                paths = (os.path.join(folder, name) for name in sorted(names))
                yield from ((path, stamp(path)) for path in paths)


def _distributions() -> Iterator[tuple[str, bytes]]:
    """`importlib.metadata` takes longer to import than this takes to run."""
    for folder in dict.fromkeys(map(os.path.abspath, sys.path)):
        if os.path.isfile(folder):
            yield stamp(folder), b""
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if name.lower().endswith((".dist-info", ".egg-info")):
                    points = _entry_points(os.path.join(folder, name))
                    if _RULE_GROUP in points or name.lower().startswith(_LIBRARIES):
                        yield name, points


def _entry_points(metadata: str) -> bytes:
    with suppress(OSError), open(os.path.join(metadata, "entry_points.txt"), "rb") as file:
        return file.read()
    return b""


def plugin_packages() -> set[str]:
    """The top-level packages that rules are loaded from."""
    from importlib.metadata import entry_points

    return {
        entry.value.partition(":")[0].partition(".")[0].strip() for entry in entry_points(group=_RULE_GROUP.decode())
    }


def loaded_files(packages: set[str]) -> list[str]:
    """The files of these packages that this process has imported."""
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] in packages]
    return [path for module in modules if isinstance(path := getattr(module, "__file__", None), str)]
