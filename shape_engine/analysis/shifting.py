"""Moving hints along with the lines that an edit moved."""

from __future__ import annotations

from dataclasses import replace

from shape_engine.results import Hint, Part, Span


class _Edited(Exception):
    """The span lies on a line that was edited."""


class LineShift:
    def __init__(self, path: str, old: list[str], new: list[str]) -> None:
        self._path = path
        shorter = min(len(old), len(new))
        self._same_until = next((i for i in range(shorter) if old[i] != new[i]), shorter)
        same_at_end = next((i for i in range(shorter - self._same_until) if old[~i] != new[~i]), None)
        self._same_after = len(old) - (shorter - self._same_until if same_at_end is None else same_at_end)
        self._by = len(new) - len(old)

    def hints(self, hints: tuple[Hint, ...]) -> tuple[Hint, ...] | None:
        """None if one of them, or a place that one links to, was edited."""
        try:
            return tuple(map(self._hint, hints))
        except _Edited:
            return None

    def _hint(self, hint: Hint) -> Hint:
        span = self._span(hint.span)
        targets = [part.target and self._span(part.target) for part in hint.label.parts]
        if span is hint.span and all(new is part.target for new, part in zip(targets, hint.label.parts, strict=True)):
            return hint
        parts = tuple(Part(part.text, target) for part, target in zip(hint.label.parts, targets, strict=True))
        return replace(hint, span=span, label=replace(hint.label, parts=parts))

    def _span(self, span: Span) -> Span:
        if span.path != self._path or span.end_line <= self._same_until:
            return span
        if span.line <= self._same_after:
            raise _Edited
        return Span(span.path, span.line + self._by, span.column, span.end_line + self._by, span.end_column) if self._by else span
