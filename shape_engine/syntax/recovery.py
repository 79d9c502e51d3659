"""Reads a piece that the host rejects one logical line at a time, so that a bad line costs only itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from shape_engine.syntax import limits
from shape_engine.syntax.clauses import Clause, keyword_of, parse_clause
from shape_engine.syntax.lexing import LogicalLine, line_end, logical_line, next_code, tokens
from shape_engine.syntax.nodes import Problem, utf8_length
from shape_engine.syntax.salvage import salvage

_LONG_INTEGER = re.compile(rf"(?<![\w.])\d\w{{{limits.MAX_INTEGER_DIGITS}}}")
_STARTS_BLOCK = re.compile(r"(?:async|def|class|if|elif|else|for|while|with|try|except|finally)\b")
_LINE_IN_MESSAGE = re.compile(r" \(detected at line \d+\)| on line \d+")
_LONGEST_ACCIDENT = 200
"""Brackets that pair up over more lines than this are taken to belong together."""


@dataclass(slots=True)
class Line:
    """A logical line. `column` and `end_column` count UTF-8 bytes, and `width` is the indentation as Python sees it."""

    clause: Clause
    number: int
    column: int
    end_number: int
    end_column: int
    width: int
    error: Problem | None = None
    limit: Problem | None = None
    ends_in_colon: bool = False


def read_lines(text: str, first_line: int) -> Iterator[Line]:
    never_closed: set[int] = set()
    position, number = 0, first_line
    while found := next_code(text, position):
        start, code_start = found
        number += text.count("\n", position, start)
        indent = text[start:code_start]
        extent = logical_line(text, code_start, never_closed)
        code_end, end = extent.code_end, extent.end
        clause = error = limit = None
        try:
            clause = _parse(text, extent, indent, number)
        except limits.LimitExceeded as exceeded:
            limit = Problem(number, len(indent), str(exceeded))
        except SyntaxError as failure:
            error = failure
        if clause is None:
            if not (extent.balanced and (limit or _holds_together(text, extent, _width(indent)))):
                code_end, end = _extent_by_indentation(text, code_start, _width(indent))
            clause = salvage(indent, text[code_start:code_end], number)
        rows = text[start:code_end].split("\n")
        yield Line(
            clause,
            number,
            len(indent),
            number + len(rows) - 1,
            utf8_length(rows[-1]),
            _width(indent),
            _problem(error, rows, number, len(indent)) if error else None,
            limit,
            rows[-1].endswith(":"),
        )
        position = end + 1
        number += text.count("\n", start, position)


def _parse(text: str, extent: LogicalLine, indent: str, number: int) -> Clause:
    if extent.nesting > limits.MAX_TREE_DEPTH and (extent.balanced or "\n" not in text[extent.start : extent.end]):
        raise limits.LimitExceeded(limits.TREE_DEPTH)
    if not extent.balanced:
        raise SyntaxError("a bracket is not closed, or not opened")
    code = text[extent.start : extent.code_end]
    try:
        return parse_clause(indent, code, number)
    except SyntaxError:
        if _LONG_INTEGER.search(code):
            raise limits.LimitExceeded(limits.INTEGER_DIGITS) from None
        raise


def _problem(error: SyntaxError, rows: list[str], number: int, indent: int) -> Problem:
    """The host's complaint, at its place if that is in the statement, and in words that hold when lines move."""
    message = _LINE_IN_MESSAGE.sub("", error.msg)
    row = (error.lineno or 0) - number
    if 0 <= row < len(rows) and error.offset and not message.startswith("f-string"):
        return Problem(number + row, max(0, min(error.offset - 1, len(rows[row]))), message)
    return Problem(number, indent, message)


def _width(indent: str) -> int:
    return len(indent.rpartition("\f")[2].expandtabs())


def _rows(text: str, start: int) -> Iterator[tuple[int, int, int, int]]:
    """For each line of code from `start`, a long string being part of one: its width, code's start and end, and end."""
    width = 0
    while True:
        end = comment = len(text)
        for kind, at, _ in tokens(text, start):
            if kind in "#\n":
                comment, end = at, line_end(text, at)
                break
        yield width, start, start + len(text[start:comment].rstrip(" \t\f\n")), end
        if (found := next_code(text, end + 1)) is None:
            return
        width, start = _width(text[found[0] : found[1]]), found[1]


def _holds_together(text: str, extent: LogicalLine, width: int) -> bool:
    """Whether the lines between balanced brackets are laid out as one statement, and not two with a bracket each."""
    if text.count("\n", extent.start, extent.end) > _LONGEST_ACCIDENT:
        return True
    for row_width, start, _, end in _rows(text, extent.start):
        if start > extent.start and row_width <= width and text[start] not in ")]}":
            return False
        if end >= extent.end:
            break
    return True


def _extent_by_indentation(text: str, start: int, width: int) -> tuple[int, int]:
    """Where a statement whose brackets cannot be trusted ends: the end of its code, and of its last line."""
    rows = _rows(text, start)
    _, _, code_end, end = next(rows)
    header = keyword_of(text[start:code_end]) not in ("", "@")
    for row_width, row_start, row_code_end, row_end in rows:
        if text[code_end - 1] == ":":
            break
        closes = text[row_start] in ")]}"
        if not closes and (row_width <= width or text.startswith(("def ", "class "), row_start)):
            break
        if header and not closes and (text[row_code_end - 1] not in ",([{:" or _STARTS_BLOCK.match(text, row_start)):
            break
        code_end, end = row_code_end, row_end
    return code_end, end
