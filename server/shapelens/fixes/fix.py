"""What every quick fix is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from shape_engine.results import Diagnostic, Span
from shapelens.source import Source
from shapelens.text import Edit


@dataclass(frozen=True, slots=True)
class Fix:
    title: str
    edits: tuple[tuple[Span, str], ...]
    """Spans that do not overlap, each with its new text, whose lines end with LF."""
    diagnostic: Diagnostic | None = None
    certain: bool = False


def spans_of(source: Source, edits: Iterable[Edit]) -> tuple[tuple[Span, str], ...]:
    """Each edit, narrowed to what it changes so that the cursor stays where it is."""
    narrowed = []
    for edit in edits:
        old = source.lines.text[edit.start : edit.end]
        before = _in_common(old, edit.text)
        after = _in_common(old[before:][::-1], edit.text[before:][::-1])
        span = source.lines.span(source.path, edit.start + before, edit.end - after)
        narrowed.append((span, edit.text[before : len(edit.text) - after]))
    return tuple(narrowed)


def _in_common(left: str, right: str) -> int:
    """The length of the start that two strings share."""
    length = min(len(left), len(right))
    return next((index for index in range(length) if left[index] != right[index]), length)
