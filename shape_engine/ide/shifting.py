"""Moving hints along with the lines that an edit moved."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher

from shape_engine.results import Hint, Part, Span

MAX_COMPARED_LINES = 2000


class _Edited(Exception):
    """The span lies on a line that was edited."""


class LineShift:
    def __init__(self, path: str, old: list[str], new: list[str]) -> None:
        self._path = path
        shorter = min(len(old), len(new))
        start = next((i for i in range(shorter) if old[i] != new[i]), shorter)
        same = next((i for i in range(shorter - start) if old[~i] != new[~i]), shorter - start)
        self._runs = [(0, start, 0), (len(old) - same, len(old), len(new) - len(old))]
        """The runs of old lines that are unchanged, each with the distance that it moved."""
        before, after = old[start : len(old) - same], new[start : len(new) - same]
        if 1 < len(before) <= MAX_COMPARED_LINES and 1 < len(after) <= MAX_COMPARED_LINES:
            blocks = SequenceMatcher(None, before, after).get_matching_blocks()
            self._runs += [(start + a, start + a + size, b - a) for a, b, size in blocks if size > 2]

    def hints(self, hints: tuple[Hint, ...], only_links: bool = False) -> tuple[Hint, ...] | None:
        """None if one of them, or a place that one links to, was edited."""
        try:
            return tuple(self._hint(hint, hint.span if only_links else self._span(hint.span)) for hint in hints)
        except _Edited:
            return None

    def _hint(self, hint: Hint, span: Span) -> Hint:
        targets = [part.target and self._span(part.target) for part in hint.label.parts]
        if span is hint.span and all(new is part.target for new, part in zip(targets, hint.label.parts, strict=True)):
            return hint
        parts = tuple(Part(part.text, target) for part, target in zip(hint.label.parts, targets, strict=True))
        return replace(hint, span=span, label=replace(hint.label, parts=parts))

    def _span(self, span: Span) -> Span:
        if span.path != self._path:
            return span
        for first, last, by in self._runs:
            if first < span.line and span.end_line <= last:
                return Span(span.path, span.line + by, span.column, span.end_line + by, span.end_column) if by else span
        raise _Edited
