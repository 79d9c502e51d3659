"""From syntax nodes to positions."""

from __future__ import annotations

import ast

from shape_engine.places import Place
from shape_engine.results import Span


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


def excerpt(place: Place, limit: int = 60) -> str:
    text = " ".join(place.module.source.segment(place.node).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
