"""What is kept of a logical line that does not parse: the names that it binds, and the block that it opens."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from shape_engine.syntax.clauses import Clause, keyword_of, parse_clause
from shape_engine.syntax.lexing import tokens
from shape_engine.syntax.limits import LimitExceeded
from shape_engine.syntax.nodes import Span, broken, broken_statement, utf8_length

_REACH = 4_000  # characters searched for targets and parameters
_ATTEMPTS = 12
_NAMED = re.compile(r"(?:async\s+)?(?:def|class)\s+\w+")
_LOOP_TARGET = re.compile(r".*?\bin\b")
_RETURN = re.compile(r"return\b")
_STAND_INS = {
    "def": "def _():",
    "class": "class _:",
    "for": "for _ in 0:",
    **{keyword: f"{keyword} 0:" for keyword in ("if", "elif", "while", "with", "except", "match")},
    **{keyword: f"{keyword}:" for keyword in ("else", "try", "finally")},
}
_UNREAD_FIELD = {"if": "test", "elif": "test", "while": "test", "for": "iter", "except": "type", "match": "subject"}


def salvage(indent: str, code: str, line: int) -> Clause:
    span = _span(indent, code, line, 0)
    keyword = keyword_of(code)
    if keyword == "@":
        return Clause("@", [broken(span)])
    if keyword in _STAND_INS:
        return _header(keyword, indent, code, line)
    if _RETURN.match(code):
        return Clause("", [ast.Return(value=broken(span), **span)])
    for cut in reversed([end for kind, depth, end in _marks(code) if kind == "=" and depth == 0][:_ATTEMPTS]):
        clause = _attempt(indent, code[:cut] + "0", line)
        if clause and isinstance(statement := clause.nodes[-1], ast.Assign | ast.AnnAssign | ast.AugAssign):
            statement.value = broken(_span(indent, code, line, cut))
            statement.end_lineno, statement.end_col_offset = span["end_lineno"], span["end_col_offset"]
            return clause
    return Clause("", [broken_statement(span)])


def _header(keyword: str, indent: str, code: str, line: int) -> Clause:
    attempts = (_attempt(indent, text, line) for text in (*_repairs(keyword, code), _STAND_INS[keyword]))
    clause = next(clause for clause in attempts if clause and clause.opens)
    node: Any = clause.nodes[0]
    span = _span(indent, code, line, 0)
    if keyword in _UNREAD_FIELD:
        setattr(node, _UNREAD_FIELD[keyword], broken(span))
    elif keyword == "with":
        node.items[0].context_expr = broken(span)
    elif keyword == "class" and "(" in code and not node.bases:
        node.bases = [broken(span)]
    if keyword == "for" and not _LOOP_TARGET.match(code, 0, _REACH):
        node.target.__dict__.update(span)
    return clause


def _repairs(keyword: str, code: str) -> Iterator[str]:
    """Headers that start as `code` does, the longest first."""
    if keyword == "for" and (target := _LOOP_TARGET.match(code, 0, _REACH)):
        yield target[0] + " 0:"
    elif named := _NAMED.match(code, 0, _REACH):
        marks = list(_marks(code))
        yield from [code[:end] + ":" for kind, depth, end in marks if kind == ")" and depth == 0][:1]
        if len(code) < _REACH:
            yield code.removesuffix(":") + "):"
        commas = [end for kind, depth, end in marks if kind == "," and depth == 1]
        yield from (code[:end] + "):" for end in commas[::-1][:_ATTEMPTS] + commas[:1])
        yield named[0] + "():"


def _marks(code: str) -> Iterator[tuple[str, int, int]]:
    """Each token with the depth of brackets after it, and its end."""
    depth = 0
    for kind, _, end in tokens(code[:_REACH]):
        depth += (kind in "([{") - (kind in ")]}")
        yield kind, depth, end


def _attempt(indent: str, code: str, line: int) -> Clause | None:
    try:
        return parse_clause(indent, code, line, try_newer=False)
    except (SyntaxError, LimitExceeded):
        return None


def _span(indent: str, code: str, line: int, start: int) -> Span:
    """From `start` to the end of `code`."""
    before, whole = indent + code[:start], indent + code
    return Span(
        lineno=line + before.count("\n"),
        col_offset=utf8_length(before.rpartition("\n")[2]),
        end_lineno=line + whole.count("\n"),
        end_col_offset=utf8_length(whole.rpartition("\n")[2]),
    )
