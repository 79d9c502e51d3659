"""Lines of text, split where both Python and LSP split them: at LF, CRLF and CR, and never at a form feed."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from shape_engine.results import Span

NEWLINE = re.compile(r"\r\n?|\n")

Place = tuple[int, int]
"""A line and a column."""


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `text` in place of the characters from offset `start` to offset `end`."""

    start: int
    end: int
    text: str


class Lines:
    """An index over immutable text. Lines count from 1, columns from 0, and places past an end stop at that end."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        text = self.text
        if "\r" in text:
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        return list(accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0))

    @cached_property
    def newline(self) -> str:
        """The line ending that the text uses."""
        match = NEWLINE.search(self.text)
        return match[0] if match else "\n"

    def __len__(self) -> int:
        return len(self._starts)

    def line(self, number: int) -> str:
        """A line without its ending."""
        starts = self._starts
        if not 1 <= number <= len(starts):
            return ""
        end = starts[number] if number < len(starts) else None
        return self.text[starts[number - 1] : end].rstrip("\r\n")

    def offset(self, line: int, column: int) -> int:
        if line > len(self):
            return len(self.text)
        return self._starts[max(line, 1) - 1] + min(column, len(self.line(line)))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1]

    def span(self, path: str, start: int, end: int) -> Span:
        return Span(path, *self.position(start), *self.position(end))

    def apply(self, edit: Edit) -> Lines:
        return Lines(self.text[: edit.start] + edit.text + self.text[edit.end :])


def difference(old: str, new: str) -> Edit:
    """The smallest single edit that turns one text into the other."""
    shorter, a, b = min(len(old), len(new)), len(old), len(new)
    before = _agreement(shorter, lambda start, end: old[start:end] == new[start:end])
    after = _agreement(shorter - before, lambda start, end: old[a - end : a - start] == new[b - end : b - start])
    return Edit(before, a - after, new[before : b - after])


def _agreement(most: int, agree: Callable[[int, int], bool]) -> int:
    """The length of the longest start on which two texts agree. It halves what is in doubt, and compares only that."""
    least = 0
    while least < most:
        middle = (least + most + 1) // 2
        least, most = (middle, most) if agree(least, middle) else (least, middle - 1)
    return least


@dataclass(frozen=True, slots=True)
class Shift:
    """How an edit moves the places of a file: what stood from `start` to `old_end` now ends at `new_end`."""

    path: str
    start: Place
    old_end: Place
    new_end: Place

    def place(self, place: Place) -> Place:
        """A place in the text that was replaced goes to its start."""
        if place < self.old_end:
            return min(place, self.start)
        line, column = place
        if line == self.old_end[0]:
            column += self.new_end[1] - self.old_end[1]
        return line + self.new_end[0] - self.old_end[0], column

    def span(self, span: Span) -> Span:
        """Text that is put in at either end of a span stays outside it."""
        end = (span.end_line, span.end_column)
        if span.path != self.path or end <= self.start:
            return span
        return Span(span.path, *self.place((span.line, span.column)), *self.place(end))


def decode_data(data: bytes) -> str:
    """The text of a data file as an editor may have saved it: UTF-8 or UTF-16, with a BOM or not, or Windows-1252."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")
