"""What every quick fix is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from shape_engine.results import Diagnostic, Span
from shapelens.source import Source
from shapelens.text import Edit, difference

Edits = tuple[tuple[Span, str], ...]
"""Spans that do not overlap, each with its new text, whose lines end with LF."""


@dataclass(frozen=True, slots=True)
class Fix:
    title: str
    edits: Edits
    diagnostic: Diagnostic | None = None
    preferred: bool = False


class Evidence(IntEnum):
    """How much speaks for an edit being what the author meant, given that it works. The least is the best."""

    SLIP = 0
    """It undoes a well-known slip, and the sizes fit as they are."""
    PLAUSIBLE = 1
    GUESS = 2


@dataclass(frozen=True, slots=True)
class Candidate:
    """An edit that has not been tried yet."""

    title: str
    edits: Edits
    evidence: Evidence


def spans_of(source: Source, edits: Iterable[Edit]) -> Edits:
    """Each edit, narrowed to what it changes so that the cursor stays where it is."""
    narrowed = []
    for edit in edits:
        inner = difference(source.lines.text[edit.start : edit.end], edit.text)
        narrowed.append((source.lines.span(source.path, edit.start + inner.start, edit.start + inner.end), inner.text))
    return tuple(narrowed)
