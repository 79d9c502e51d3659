"""Gives libcst the statements that were typed since the last version of a buffer.

The host's parser has by then checked the piece that holds them and nested its blocks. It stays the judge of what is an
error, since libcst accepts some things that Python does not.
"""

from __future__ import annotations

import ast
import importlib
import operator
import threading
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import compress, count, pairwise
from typing import Any

from shape_engine.syntax.limits import LimitExceeded
from shape_engine.syntax.nodes import Problem, code_points

_CHARACTERS_PER_EDIT = 2_000
"""libcst takes some 30 ms for this many. The rest of a long paste keeps the host's nodes, which are the same."""
_BLOCKS = ("body", "orelse", "finalbody")

_loader = threading.Thread(target=importlib.import_module, args=["shape_engine.syntax.newer"], daemon=True)
_loader_lock = threading.Lock()


def warm_up() -> None:
    """Start to load libcst in the background. An edit that comes before that is done does not wait for it."""
    with _loader_lock:
        if _loader.ident is None:
            _loader.start()


class Edit:
    """How the lines of a buffer differ from those of its last version."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        shortest = min(len(old), len(new))
        head = next(compress(count(), map(operator.ne, old, new)), shortest)
        tail = min(next(compress(count(), map(operator.ne, reversed(old), reversed(new))), shortest), shortest - head)
        start = max(head - 1, 0)
        before, after = old[start : len(old) - tail + 1], new[start : len(new) - tail + 1]
        lines, pairs = set(before), set(pairwise(before))
        self._lines = new
        self._typed = [number for number, line in enumerate(after, start + 1) if line not in lines]
        self._seams = [number for number, pair in enumerate(pairwise(after), start + 1) if pair not in pairs]
        """The lines that have another below them than they had."""
        self._allowance = 0 if _loader.is_alive() else _CHARACTERS_PER_EDIT

    def read(self, body: list[ast.stmt], problems: Iterable[Problem]) -> None:
        """Put libcst's nodes in place of those that were typed. Nothing else may hold `body` yet."""
        faulty = sorted(problem.line for problem in problems)
        blocks = [body]
        for block in blocks:
            for index, statement in enumerate(block):
                first, last = _first_line(statement), statement.end_lineno or 0
                if self._allowance <= 0 or not self._touches(first, last):
                    continue
                inner = _blocks(statement)
                if inner and not any(self._touches(*lines) for lines in _clause_lines(statement)):
                    below = _first_line(inner[0][0])
                    if not _has_clauses(statement) and not _any_within(faulty, first, below):
                        self._read_header(statement, first, inner[0][0])
                    blocks += inner
                elif not _any_within(faulty, first, last) and (found := self._read_statement(statement)) is not None:
                    block[index] = found
                else:
                    blocks += inner

    def _touches(self, first: int, last: int) -> bool:
        return _any_within(self._typed, first, last) or _any_within(self._seams, first, last - 1)

    def _read_statement(self, statement: Any) -> ast.stmt | None:
        text = self._text(statement.lineno, statement.end_lineno, statement.end_col_offset)
        if not _has_clauses(statement):  # It may follow a `;` or a `:`.
            text = " " * statement.col_offset + text[code_points(text, statement.col_offset) :]
        return self._parse(text, statement.lineno)

    def _read_header(self, statement: ast.stmt, first: int, inner: ast.stmt) -> None:
        below = _first_line(inner)
        is_inline = bool(self._text(inner.lineno, inner.lineno, inner.col_offset).strip())
        if not self._touches(first, below if is_inline else below - 1):
            return
        text = self._text(first, below, inner.col_offset) + "pass"
        if isinstance(statement, ast.If) and text.lstrip().startswith("elif"):
            text = text.replace("elif", "if  ", 1)
        found = self._parse(text, first)
        if found is not None and type(found) is type(statement):
            vars(statement).update({name: getattr(found, name) for name in found._fields if name not in _BLOCKS})

    def _text(self, first: int, last: int, end: int) -> str:
        final = self._lines[last - 1]
        return "\n".join([*self._lines[first - 1 : last - 1], final[: code_points(final, end)]])

    def _parse(self, text: str, line: int) -> ast.stmt | None:
        """None if the statement is over the bounds that keep libcst safe and quick, or if libcst rejects it."""
        if len(text) > self._allowance:
            return None
        self._allowance -= len(text)
        from shape_engine.syntax.newer import parse_newer

        is_indented = text[:1].isspace()
        try:
            body: Any = parse_newer("if 1:\n" + text, line - 1) if is_indented else parse_newer(text, line)
        except LimitExceeded:
            return None
        body = body[0].body if body and is_indented else body
        return body[0] if body and len(body) == 1 else None


def _any_within(numbers: list[int], first: int, last: int) -> bool:
    index = bisect_left(numbers, first)
    return index < len(numbers) and numbers[index] <= last


def _first_line(statement: ast.stmt) -> int:
    decorators = getattr(statement, "decorator_list", None)
    return int(decorators[0].lineno) if decorators else statement.lineno


def _has_clauses(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Try | ast.TryStar | ast.Match)


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return [block for holder in (statement, *clauses) for name in _BLOCKS if (block := getattr(holder, name, None))]


def _clause_lines(statement: Any) -> list[tuple[int, int]]:
    """The first and last lines of the headers that can only be parsed with the whole of their statement."""
    if isinstance(statement, ast.Match):
        ends: list[Any] = [(statement, statement.subject)]
        ends += [(case.pattern, case.guard or case.pattern) for case in statement.cases]
    else:
        ends = [(handler, handler.type) for handler in getattr(statement, "handlers", ()) if handler.type]
    return [(first.lineno, last.end_lineno or 0) for first, last in ends]
