"""How long the diagnostics of a file take after one line is added to it."""

from __future__ import annotations

import ast
import gc
import time
from collections.abc import Iterator
from pathlib import Path

from operator_specs import load_registry
from shape_engine.workspace import Workspace

EDITS = {
    "an attribute is set in forward": ("forward", "probe = self.probe = torch.zeros(7, 3)"),
    "an attribute is set in __init__": ("__init__", "probe = self.probe = torch.zeros(7, 3)"),
    "an input is read in forward": ("forward", "probe = {first}[None]"),
    "a parameter is kept in __init__": ("__init__", "self.probe = [{first}]"),
}


def _with_line(text: str, method: str, statement: str) -> tuple[str, int]:
    """The text with a statement at the top of the longest such method, and its line."""
    methods = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef) and node.name == method]
    longest = max((node for node in methods if node.args.args[1:]), key=lambda node: node.end_lineno - node.lineno)
    first, lines = longest.body[ast.get_docstring(longest) is not None], text.split("\n")
    lines.insert(first.lineno - 1, " " * first.col_offset + statement.format(first=longest.args.args[1].arg))
    return "\n".join(lines), first.lineno


def _opened(path: Path, text: str) -> Workspace:
    workspace = Workspace(load_registry())
    workspace.set_text(str(path), text)
    return workspace


def measure(path: Path) -> Iterator[tuple[str, float, bool]]:
    """Each edit with the seconds from its hints to its diagnostics, and whether those are a fresh start's."""
    original = path.read_text()
    workspace = _opened(path, original)
    for name, edit in EDITS.items():
        workspace.set_text(str(path), original)
        workspace.report(str(path))
        text, line = _with_line(original, *edit)
        workspace.set_text(str(path), text)
        workspace.hints(str(path), line, line)
        gc.collect()
        start = time.process_time()
        found = workspace.report(str(path)).diagnostics
        seconds = time.process_time() - start
        yield name, seconds, found == _opened(path, text).report(str(path)).diagnostics
