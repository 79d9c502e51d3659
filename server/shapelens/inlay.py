"""Where a hint goes in its line and how it reads, in an editor and in the terminal alike."""

from __future__ import annotations

import re
from dataclasses import dataclass

from shape_engine.results import Hint, Part
from shapelens.text import Lines

_BARE_ANNOTATION = re.compile(r"\s*:\s*(?:\w+\.)*(Tensor|ndarray)\b(?![\[.])")


@dataclass(frozen=True, slots=True)
class Inlay:
    line: int
    column: int
    parts: tuple[Part, ...]
    padded: bool
    """A space belongs before it."""
    shortened: bool


def inlay(hint: Hint, lines: Lines, dtype: bool = False, max_length: int = 0) -> Inlay:
    line, column = hint.span.end_line, hint.span.end_column
    text = hint.label.text
    lead, start = "-> " if hint.kind == "return" else ": ", 0
    annotation = _BARE_ANNOTATION.match(lines.line(line), column) if hint.kind != "return" else None
    if annotation and text.startswith(annotation[1] + "["):
        # Complete the annotation, to give `x: torch.Tensor[B, T]` and not `x: Tensor[B, T]: torch.Tensor`.
        lead, start, column = "", len(annotation[1]), annotation.end()
    shortened = 0 < max_length < len(text)
    stop, ending = _cut(text, max_length) if shortened else (len(text), "")
    if dtype and hint.label.dtype:
        ending += f" {hint.label.dtype}"
    parts = [Part(lead), *_slice(hint.label.parts, start, stop), Part(ending)]
    return Inlay(line, column, _merged(parts), hint.kind == "return", shortened)


def _cut(text: str, max_length: int) -> tuple[int, str]:
    """Cuts between axes, because a part of a size would read as another size."""
    stop, open_brackets = 0, ""
    ending = "…"
    for index, character in enumerate(text):
        if character in "[(":
            open_brackets = {"[": "]", "(": ")"}[character] + open_brackets
        elif character in "])":
            open_brackets = open_brackets[1:]
        starts_item = character == "[" or (text[index - 1 : index + 1] == ", " and not open_brackets.startswith(")]"))
        if starts_item:
            if stop and index + 2 + len(open_brackets) > max_length:
                break
            stop, ending = index + 1, "…" + open_brackets
    return stop, ending


def _slice(parts: tuple[Part, ...], start: int, stop: int) -> list[Part]:
    kept, offset = [], 0
    for part in parts:
        kept.append(Part(part.text[max(start - offset, 0) : max(stop - offset, 0)], part.target))
        offset += len(part.text)
    return kept


def _merged(parts: list[Part]) -> tuple[Part, ...]:
    merged: list[Part] = []
    for part in parts:
        if merged and part.target is None and merged[-1].target is None:
            merged[-1] = Part(merged[-1].text + part.text)
        elif part.text:
            merged.append(part)
    return tuple(merged)
