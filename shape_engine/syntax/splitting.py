"""Cuts a file into pieces that parse alone: at top-level definitions, and inside a class at its members.

`def` and `class` cannot start a line inside brackets, so finding the cuts needs to know only where long strings are.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from shape_engine.syntax.lexing import LongStrings, logical_line, next_code

_DEFINITION = r"(?:(?:async[ \t]+)?def\b|class\b|@)"
_STARTS_DEFINITION = re.compile(_DEFINITION)
_STARTS_CLASS = re.compile(r"class\b")
_UNINDENTED = re.compile(r"\n(?:[ \t]*\f|[^ \t\n#)\]}])")
_SMALL_CLASS = 1_000  # characters


class Piece(NamedTuple):
    """`in_class` pieces start with members of a class. The last of a class may go on with top-level statements."""

    line: int
    text: str
    in_class: bool = False


class Splitter:
    def __init__(self, text: str, strings: LongStrings) -> None:
        self._text = text
        self._strings = strings
        self._never_closed: set[int] = set()
        self.doubtful = strings.guessed or "\f" in text
        """Whether a cut may be wrong even if the file is valid."""

    def top_level(self) -> Iterator[tuple[int, Piece]]:
        """Each piece with its offset in the text."""
        return self._pieces(0, len(self._text), 1, self._cuts(0, len(self._text), ""), in_class=False)

    def members(self, start: int, piece: Piece) -> list[Piece]:
        """A big class as its header with its first statements, then its other members. Anything else as it is."""
        text, end = self._text, start + len(piece.text)
        if len(piece.text) < _SMALL_CLASS:
            return [piece]
        header, _ = self._after_decorators(start, "")
        if not _STARTS_CLASS.match(text, header):
            return [piece]
        body = next_code(text, logical_line(text, header, self._never_closed).end + 1)
        if body is None or body[0] == body[1] or body[0] >= end:
            return [piece]
        class_end = next(self._in_code(_UNINDENTED, body[0], end), end)
        cuts = self._cuts(body[0], class_end, text[body[0] : body[1]])
        return [member for _, member in self._pieces(start, end, piece.line, cuts, in_class=True)]

    def _pieces(self, start: int, end: int, line: int, cuts: list[int], in_class: bool) -> Iterator[tuple[int, Piece]]:
        for index, cut in enumerate([*cuts, end]):
            text = self._text[start:cut]
            yield start, Piece(line, text, in_class and index > 0)
            self.doubtful |= text.endswith("\\\n")
            start, line = cut, line + text.count("\n")

    def _cuts(self, start: int, end: int, indent: str) -> list[int]:
        """The starts of the definitions after the one at `start` that have this indentation."""
        cuts = []
        taken, _ = self._after_decorators(start, indent)
        for line in self._in_code(re.compile("\n" + indent + _DEFINITION), start, end):
            if line > taken:
                taken, defines = self._after_decorators(line, indent)
                if defines:
                    cuts.append(line)
        return cuts

    def _after_decorators(self, line: int, indent: str) -> tuple[int, bool]:
        """The line of the definition that starts at `line`. If none does, as at a matmul's `@`, the last line tried."""
        text = self._text
        while text.startswith(indent + "@", line):
            decorator = logical_line(text, line, self._never_closed)
            following = next_code(text, decorator.end + 1)
            if not decorator.balanced or following is None or text[following[0] : following[1]] != indent:
                return line, False
            line = following[0]
        return line, bool(_STARTS_DEFINITION.match(text, line + len(indent)))

    def _in_code(self, pattern: re.Pattern[str], start: int, end: int) -> Iterator[int]:
        """The starts of the lines, outside strings, that `pattern` matches from the line break before them."""
        starts, ends = self._strings.starts, self._strings.ends
        for found in pattern.finditer(self._text, start, end):
            before = bisect_left(starts, found.start())
            if not before or ends[before - 1] <= found.start():
                yield found.start() + 1
