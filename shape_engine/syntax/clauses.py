"""Parses one logical line alone, be it a statement, a decorator or the header of a block."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from shape_engine.syntax.generics import parse_plain_generic
from shape_engine.syntax.host import parse_host

_KEYWORD = re.compile(
    r"@|(?:async[ \t]+)?(def|for|with)\b|(class|if|elif|else|while|try|except|finally)\b|(match|case)\b(?=.*:\Z)", re.S
)
_CASE_WITH_BODY = re.compile(r"case\b[ \t]*[^\s.=:,].*:", re.S)
_BEFORE = {"elif": "if 1: pass", "else": "if 1: pass", "except": "try: pass", "finally": "try: pass"}
_AFTER = {"@": "def _(): pass", "try": "finally: pass"}

# Importing libcst takes longer than many keystrokes, so a line that is only half-typed should not reach it.
_MAYBE_NEWER = re.compile(
    r"""\b(?:def|class)\s+\w+\s*\[ | \btype\s+\w+\s*[=\[] | \b(?:[fF][rR]?|[rR][fF])["'].*\{
    | \b(?:[tT][rR]?|[rR][tT])["'] | \bexcept\b.*, | \blazy\s+(?:import|from)\b | [(\[{]\s*\*.*\bfor\b""",
    re.X | re.S,
)
_SEARCHED = 20_000  # characters, since the pattern takes quadratic time at worst


@dataclass(slots=True)
class Clause:
    """`keyword` is empty for simple statements, which are the `nodes`. Otherwise `nodes` holds:

    - for `@`, the decorator's expression;
    - for `else` and `finally`, an `If` or a `Try` whose `body` is the clause's;
    - for `elif`, `except` and `case`, an `If`, an `ExceptHandler` and a `match_case`;
    - for the rest, the compound statement.

    `opens` says that the body is still to come, on the lines below.
    """

    keyword: str
    nodes: list[Any]
    opens: bool = False
    star: bool = False
    newer: int = 0
    """How many characters libcst had to parse."""


def keyword_of(code: str) -> str:
    found = _KEYWORD.match(code)
    return (found[found.lastindex or 0]) if found else ""


def parse_clause(indent: str, code: str, line: int, try_newer: bool = True) -> Clause:
    """`code` has no last comment. Raises SyntaxError or LimitExceeded."""
    keyword = keyword_of(code)
    try:
        return _parse_as(keyword, indent, code, line, try_newer)
    except SyntaxError:
        if keyword or not _CASE_WITH_BODY.match(code):
            raise
    return _parse_as("case", indent, code, line, try_newer)


def _parse_as(keyword: str, indent: str, code: str, line: int, try_newer: bool) -> Clause:
    opens = bool(keyword) and keyword != "@" and code.endswith(":")
    indent = indent.replace("\f", " ")
    before = ["match 1:" if keyword == "case" else "if 1:"] if indent else []
    if keyword in _BEFORE:
        before.append(indent + _BEFORE[keyword])
    after = [indent + (" case _: pass" if keyword == "match" else " pass")] if opens else []
    if keyword in _AFTER:
        after.append(indent + _AFTER[keyword])
    text = "\n".join([*before, indent + code, *after])
    nodes, newer = _parse_any_version(text, line - len(before), code if try_newer else "")
    if indent:
        nodes = nodes[0].cases if keyword == "case" else nodes[0].body
    if not nodes:
        raise SyntaxError("invalid syntax")
    node = nodes[0]
    star = type(node).__name__ == "TryStar"
    if keyword == "@":
        nodes = node.decorator_list
    elif keyword == "elif":
        nodes = node.orelse
    elif keyword == "except":
        nodes = node.handlers
    elif keyword == "else":
        node.body, node.orelse = node.orelse, []
    elif keyword == "finally":
        node.body, node.finalbody = node.finalbody, []
    elif keyword == "try":
        node.finalbody = []
    if keyword in ("else", "finally"):
        node.lineno = line
    if opens:
        setattr(nodes[0], "cases" if keyword == "match" else "body", [])
    return Clause(keyword, nodes, opens, star, newer)


def _parse_any_version(text: str, first_line: int, code: str) -> tuple[list[Any], int]:
    try:
        return parse_host(text, first_line), 0
    except SyntaxError:
        if (body := parse_plain_generic(text, first_line)) is not None:
            return body, 0
        if not _MAYBE_NEWER.search(code, 0, _SEARCHED):
            raise
        from shape_engine.syntax.newer import parse_newer

        if (body := parse_newer(text, first_line)) is None:
            raise
        return body, len(text)
