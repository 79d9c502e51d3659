"""Places in the source, and reasons for not knowing something."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from shape_engine.results import Span

if TYPE_CHECKING:
    from shape_engine.sources.module import Module


class Place(NamedTuple):
    module: Module
    node: ast.expr | ast.stmt | ast.arg


Node: TypeAlias = ast.expr | ast.stmt | ast.arg


@dataclass(slots=True, unsafe_hash=True)
class Reason:
    """Why something is not known, and the place to fix."""

    text: str
    place: Place | None = None


def span_of(place: Place) -> Span:
    """The node's text. For a parameter, a function or a class, its name."""
    module, node = place
    source, line = module.source, node.lineno
    if not 0 < line <= len(source.lines):
        return Span(module.path, 1, 0, 1, 0)
    column = source.column(line, node.col_offset)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        keyword = "class" if isinstance(node, ast.ClassDef) else "def"
        text = source.lines[line - 1]
        column = max(text.find(node.name, text.find(keyword, column) + len(keyword)), column)
        return Span(module.path, line, column, line, column + len(node.name))
    if isinstance(node, ast.arg):
        return Span(module.path, line, column, line, column + len(node.arg))
    end_line = min(node.end_lineno or line, len(source.lines))
    return Span(module.path, line, column, end_line, source.column(end_line, node.end_col_offset or 0))


def quotable(code: str) -> str:
    """The same code, fit to stand between backticks. It can have one of its own only inside a string."""
    return code.replace("`", r"\x60")
