"""Which files are programs, as their syntax tells."""

from __future__ import annotations

import ast
import os
import re
import sys

from shape_engine.sources.module import Definition, Module, statements

_MAIN_GUARD = re.compile(r"^if\W+(?:__name__\W+__main__|__main__\W+__name__)", re.MULTILINE)
_TRAINS = re.compile(r"\.(?:backward|fit|parse_args)\(")
_USES_MODELS = re.compile(
    r"def forward\b|\.(?:backward|fit|train|eval|randn?|randint)\(|Loader\(|no_grad|inference_mode"
)
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from +([\w.]+) +import\b|import +([\w., ]+))", re.MULTILINE)
USUAL_NAMES = ("train", "main", "run", "finetune")
"""How the names of scripts start, the most telling first."""
_SITE_FOLDERS = frozenset(("site-packages", "dist-packages"))


def is_installed(path: str) -> bool:
    return not _SITE_FOLDERS.isdisjoint(path.split(os.sep))


def has_main_guard(text: str) -> bool:
    return "__main__" in text and _MAIN_GUARD.search(text) is not None


def trains(text: str) -> bool:
    return _TRAINS.search(text) is not None


def _imports_only_standard(module: Module) -> bool:
    """Such a file makes no tensor of its own."""
    roots = (name.strip() for line in _IMPORT.findall(module.text) for name in "".join(line).split(","))
    return all(re.split(r"[. ]", root)[0] in sys.stdlib_module_names for root in roots)


def is_program(module: Module, is_packaged: bool) -> bool:
    """A module of a package calls functions as it is imported, or may be a tool, so it must show more than that."""
    if module.is_stub or module.is_package:
        return False
    if module.path.endswith(".ipynb"):
        return True
    if _imports_only_standard(module) and "import_module" not in module.text:
        return False
    if has_main_guard(module.text):
        is_usual = os.path.basename(module.path).startswith(USUAL_NAMES)
        return not is_packaged or is_usual or _USES_MODELS.search(module.text) is not None
    work = (statement for statement in statements(module.source.tree.body) if not isinstance(statement, Definition))
    if is_packaged:
        lines = module.source.lines
        return trains(module.text) and any(trains(lines[s.lineno - 1]) for s in work)
    return any(isinstance(node, ast.Call) for statement in work for node in ast.walk(statement))
