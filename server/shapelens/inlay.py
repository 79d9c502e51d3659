"""Where a hint goes in its line and how it reads, in an editor and in the terminal alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from shape_engine.results import Hint, Label, Part
from shapelens.text import Lines

_BARE_ANNOTATION = re.compile(
    r"""\s*:[\s"']*(?P<optional>(?:\w+\.)*Optional\[["']?|None\s*\|\s*)?"""
    r"(?:\w+\.)*(?:[A-Z][a-z]+)??(?P<kind>Tensor|ndarray)\b(?![\[.])(?=(?P<or_none>\s*\|\s*None\b)?)"
)
_SHAPED_ANNOTATION = re.compile(
    r"""[ \t]*:[\s("']*(?:[\w.]+\[\s*|None\s*\|\s*)*?(?:\w+\.)*"""
    r"""(?:(?:Tensor|TensorType|ndarray)\[(?!\.\.\.\])|\w+\[\s*[\w.]+\s*,\s*\\?["'](?!\.\.\.["']))"""
)
_RESULTS = ("return", "layer")
_AXES = re.compile(r"\[([^][]*)\]")
_ANY_SHAPE = re.compile(r"(?:\?, )*\.\.\.(?:, \?)*")
_UNKNOWN = re.compile(r"(\?|\.\.\.)")
_POINTED_AT = re.compile(r"(\?|\.\.\.|(?:(?<=\[)|(?<=, ))\d+(?=[],]))")
_FIRST_TARGET = re.compile(r"(?:^|[;:]|\bfor\b)[\s(\[]*$")
_AFTER_TARGETS = re.compile(r"[\s,)\]]*(?:=|in\b)")
_REMEMBERED = 512
"""Most hints on the screen are the same from one keystroke to the next."""


@dataclass(frozen=True, slots=True)
class Inlay:
    line: int
    column: int
    parts: tuple[Part, ...]
    padded: bool
    """A space belongs before it."""
    shortened: bool


def worth_showing(hints: Iterable[Hint], lines: Lines, dtype: bool = False) -> list[Hint]:
    """The hints that tell the reader something, in order. Of `q, k, v` with one shape, the last stands for all."""
    telling = [hint for hint in hints if _adds_to_line(hint, lines, dtype)]
    shown: list[Hint] = []
    for run in _runs(sorted(telling, key=lambda hint: hint.span), lines):
        shown += run[-1:] if len(run) > 1 and _are_one(run, lines, dtype) else run
    return shown


def _are_one(run: list[Hint], lines: Lines, dtype: bool) -> bool:
    """Whether these are all the targets of their statement, and read the same."""
    first, last = run[0].span, run[-1].span
    text = lines.line(last.end_line)
    is_whole = _FIRST_TARGET.search(text[: first.column]) and _AFTER_TARGETS.match(text, last.end_column)
    return bool(is_whole) and len({(hint.label.text, dtype and hint.label.dtype) for hint in run}) == 1


def says_something(label: Label) -> bool:
    return not all(map(_ANY_SHAPE.fullmatch, _AXES.findall(label.text)))


def is_unknown(part: Part) -> bool:
    return bool(_UNKNOWN.fullmatch(part.text))


def _adds_to_line(hint: Hint, lines: Lines, dtype: bool) -> bool:
    end = lines.offset(hint.span.end_line, hint.span.end_column)
    if hint.kind not in _RESULTS and _SHAPED_ANNOTATION.match(lines.text, end):
        return False
    return says_something(hint.label) or bool(dtype and hint.label.dtype)


def _runs(hints: list[Hint], lines: Lines) -> Iterator[list[Hint]]:
    """Groups the bound names that only a comma separates."""
    run: list[Hint] = []
    for hint in hints:
        if run:
            before, span = run[-1].span, hint.span
            between = lines.line(span.line)[before.end_column : span.column] if before.line == span.end_line else ""
            if not (hint.kind == run[-1].kind == "binding" and between.strip() == ","):
                yield run
                run = []
        run.append(hint)
    if run:
        yield run


def inlay(hint: Hint, lines: Lines, dtype: bool = False, max_length: int = 0) -> Inlay:
    return _inlay(hint, lines.line(hint.span.end_line), dtype, max_length)


@lru_cache(_REMEMBERED)
def _inlay(hint: Hint, code: str, dtype: bool, max_length: int) -> Inlay:
    line, column = hint.span.end_line, hint.span.end_column
    text = hint.label.text
    is_result = hint.kind in _RESULTS
    lead, start = "-> " if is_result else ": ", 0
    annotation = _BARE_ANNOTATION.match(code, column) if not is_result else None
    if annotation and text.startswith(annotation["kind"] + "["):
        # Complete the annotation, to give `x: torch.Tensor[B, T]` and not `x: Tensor[B, T]: torch.Tensor`.
        lead, start, column = "", len(annotation["kind"]), annotation.end()
        text = text.removesuffix(" | None") if annotation["optional"] or annotation["or_none"] else text
    room = max_length - len(lead) + start
    shortened = max_length > 0 and room < len(text)
    stop, ending = _cut(text, room) if shortened else (len(text), "")
    if dtype and hint.label.dtype:
        ending += f" {hint.label.dtype}"
    parts = [Part(lead), *_slice(hint.label.parts, start, stop), Part(ending)]
    return Inlay(line, column, _merged(parts), is_result, shortened)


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
    """One part for each thing that can be pointed at, and one for the text between two of them."""
    merged: list[Part] = []
    for part in parts:
        if merged and part.target is None and merged[-1].target is None:
            merged[-1] = Part(merged[-1].text + part.text)
        elif part.text:
            merged.append(part)
    return tuple(Part(text, part.target) for part in merged for text in _POINTED_AT.split(part.text) if text)
