"""Asks the engine about a whole expression, where its facade takes only a place."""

from __future__ import annotations

from shape_engine.cancel import CancelToken
from shape_engine.results import Hover, Span
from shape_engine.workspace import Workspace
from shapelens.text import Lines

_MAX_TRIES = 40


def hover_over(workspace: Workspace, lines: Lines, span: Span, cancel: CancelToken) -> Hover | None:
    """A hover is about the smallest expression at a place, so this looks for a place that is in no smaller one."""
    start, end = lines.offset(span.line, span.column), lines.offset(span.end_line, span.end_column)
    offset = end - 1
    for _ in range(_MAX_TRIES):
        if offset < start:
            break
        hover = workspace.hover(span.path, *lines.position(offset), cancel, runs=False)
        if hover and hover.span == span:
            return hover
        offset = min(offset, lines.offset(hover.span.line, hover.span.column) if hover else offset) - 1
    return None
