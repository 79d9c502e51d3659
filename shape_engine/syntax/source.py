"""A parsed file, and the ways between its text and its tree."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

from shape_engine.syntax import limits
from shape_engine.syntax.lexing import LongStrings, long_strings, tokens
from shape_engine.syntax.nodes import Problem, code_points, utf8_length
from shape_engine.syntax.pieces import Parsed, deal_out, parse_pieces, parse_whole
from shape_engine.syntax.splitting import Splitter
from shape_engine.syntax.typed import Edit

_PUNCTUATION = re.compile(r"[-+*/%@&|^~<>=.,:;(\[{]")


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """Lines count from 1. `lines` and all positions leave out a byte order mark.

    Sources share nodes with the ones that they were parsed after, so nothing may change a node.
    """

    text: str
    lines: list[str]
    tree: ast.Module
    errors: tuple[Problem, ...]
    limits: tuple[Problem, ...]
    _code: str
    """The part of `text` that was read, with `\\n` for line ends."""
    _pieces: list[Parsed] | None = field(default=None)
    """None if the file was parsed whole."""

    def column(self, line: int, utf8_offset: int) -> int:
        """A node's `col_offset` in code points."""
        return code_points(self._line(line), utf8_offset)

    def offset(self, line: int, column: int) -> int:
        """A column in code points as a node's `col_offset`."""
        return utf8_length(self._line(line)[:column])

    def segment(self, node: ast.AST) -> str:
        """The text of a node, with `\\n` for line ends. Empty for a node that has no position."""
        at: Any = node
        if getattr(node, "end_lineno", None) is None:
            return ""
        start, end = self.column(at.lineno, at.col_offset), self.column(at.end_lineno, at.end_col_offset)
        if at.lineno == at.end_lineno:
            return self._line(at.lineno)[start:end]
        between = self.lines[at.lineno : at.end_lineno - 1]
        return "\n".join([self._line(at.lineno)[start:], *between, self._line(at.end_lineno)[:end]])

    def comment(self, line: int) -> tuple[int, str] | None:
        """The column of a line's comment, and its text from the `#`."""
        text = self._line(line)
        if "#" not in text:
            return None
        start, strings = self._line_starts[line - 1], self._long_strings
        before = bisect_left(strings.starts, start)
        skip = max(strings.ends[before - 1] - start, 0) if before else 0
        for kind, at, _ in tokens(self._code, start + skip) if skip < len(text) else ():
            if at >= start + len(text):
                break
            if kind == "#":
                return at - start, text[at - start :]
        return None

    def _line(self, line: int) -> str:
        return self.lines[line - 1] if 0 < line <= len(self.lines) else ""

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def _long_strings(self) -> LongStrings:
        return long_strings(self._code)

    def _reusable(self) -> list[Parsed]:
        if self._pieces is not None:
            return self._pieces
        return [] if self.limits else deal_out(Splitter(self._code, self._long_strings), self.lines, self.tree.body)


def parse(text: str, previous: Source | None = None) -> Source:
    """Never raises. With `previous`, an earlier version, libcst reads what was typed since. The result is the same."""
    if previous is not None and previous.text == text:
        return previous
    code = text.removeprefix("\ufeff")
    if "\r" in code:
        code = code.replace("\r\n", "\n").replace("\r", "\n")
    lines = code.split("\n")
    code, exceeded = _within_limits(code, lines)

    whole = parse_whole(code, lines) if previous is None else None
    edit = Edit(previous.lines, lines) if previous else None
    pieces = []
    if whole is None:
        splitter = Splitter(code, long_strings(code))
        pieces = parse_pieces(splitter, lines, previous._reusable() if previous else (), edit)
        if previous and splitter.doubtful:
            whole = parse_whole(code, lines, edit)
    parsed = [whole] if whole else pieces

    errors = sorted(problem for each in parsed for problem in each.errors)
    tree = ast.Module(body=[statement for each in parsed for statement in each.statements], type_ignores=[])
    if exceeded and tree.body:
        # The last statement may have been cut short, which is no fault of the file.
        errors = [error for error in errors if error.line < tree.body[-1].lineno]
    exceeded += [problem for each in parsed for problem in each.limits]
    return Source(text, lines, tree, tuple(errors), tuple(sorted(exceeded)), code, None if whole else pieces)


def parse_expression(text: str) -> ast.expr | None:
    """The one expression that `text` holds, as a quoted annotation does, if it is valid and within the limits."""
    code = "(" + text.replace("\r", "\n") + "\n,)"
    whole = parse_whole(code, code.split("\n"))
    match whole.statements if whole and not whole.limits else None:
        case [ast.Expr(ast.Tuple([only]))]:
            return only
    return None


def _within_limits(code: str, lines: list[str]) -> tuple[str, list[Problem]]:
    """As many whole lines from the start of the file as may be read."""
    if len(code) <= limits.MAX_FILE_PUNCTUATION and len(lines) <= limits.MAX_FILE_LINES:
        return code, []
    end = marks = 0
    for number, line in enumerate(lines, 1):
        if number > limits.MAX_FILE_LINES and end < len(code):
            return code[:end], [Problem(number, 0, limits.FILE_LINES)]
        if end + len(line) > limits.MAX_FILE_CHARACTERS:
            return code[:end], [Problem(number, 0, limits.FILE_CHARACTERS)]
        marks += len(_PUNCTUATION.findall(line))
        if marks > limits.MAX_FILE_PUNCTUATION:
            return code[:end], [Problem(number, 0, limits.FILE_PUNCTUATION)]
        end += len(line) + 1
    return code, []
