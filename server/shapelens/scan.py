"""Finds logical lines and comments in text that may not parse. Its lines must end with LF."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shape_engine.syntax.lexing import LogicalLine, logical_line, tokens

_BLANK = re.compile(r"[\s\ufeff]*")
_STRING_START = re.compile(r"""[rRuU]?['"]""")


def skip_blank(text: str, offset: int) -> int:
    match = _BLANK.match(text, offset)
    return match.end() if match else offset


def statement_at(text: str, start: int) -> LogicalLine:
    return logical_line(text, start, set())


def statements(text: str) -> Iterator[LogicalLine]:
    """Each logical line, and each comment that stands alone, from its first character."""
    offset = 0
    never_closed: set[int] = set()
    while (offset := skip_blank(text, offset)) < len(text):
        statement = logical_line(text, offset, never_closed)
        yield statement
        offset = statement.end


def is_comment(text: str, statement: LogicalLine) -> bool:
    return text.startswith("#", statement.start)


def is_preamble(text: str, statement: LogicalLine) -> bool:
    """Whether it is a comment or a docstring, and so may stand above a file's imports."""
    return is_comment(text, statement) or bool(_STRING_START.match(text, statement.start))


def comments(text: str, statement: LogicalLine) -> Iterator[tuple[int, int]]:
    for kind, start, end in tokens(text[statement.start : statement.end]):
        if kind == "#":
            yield statement.start + start, statement.start + end


def line_ends(text: str, statement: LogicalLine) -> Iterator[int]:
    """The line ends that can take a comment, which are those outside strings and without a backslash."""
    for kind, start, _ in tokens(text[statement.start : statement.end]):
        if kind == "\n":
            yield statement.start + start
    yield statement.end
