"""Just enough lexing to tell code from strings and comments. Text here has only `\\n` for line ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_STRING_BODY = {
    **{q: re.compile(rf"(?:[^{q}\\\n]++|\\.)*+({q})?", re.S) for q in "'\""},
    **{q * 3: re.compile(rf"(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+({q * 3})?", re.S) for q in "'\""},
}
_UP_TO_LONG_STRING = re.compile(
    r"""(?:[^"'\#\\]++|\#[^\n]*+|\\.?|"(?!"")(?:[^"\\\n]++|\\.)*+"|'(?!'')(?:[^'\\\n]++|\\.)*+')*+"""
)
_TOKEN = re.compile(r"""[][(){}"'\n,]|\#[^\n]*|\\.?|[=!<>]=|=""", re.S)
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.I)
_FORMAT_TOKEN = re.compile(r"""[][(){}"'\n:#]|\\[^{}]""")
_FORMAT_REACH = 2_000
_MOST_DOUBTS = 20
"""Strings with an open brace in one statement that are searched for a later end."""

_DEFINITION_LINE = re.compile(r"\n[ \t]*+(?:(?:async +)?def \w+ *[(\[]|class \w+ *[(\[:]|@\w)")
_BEFORE_OPENING = re.compile(r"(?:[=(]|:[ \t]*(?:#[^\n]*)?\n)\s*[rRfFbB]{0,2}\Z")


def _quote_at(text: str, start: int) -> str:
    triple = text[start] * 3
    return triple if text.startswith(triple, start) else text[start]


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def string_end(text: str, start: int, nested: bool = True) -> tuple[int, bool]:
    """Where the string whose quote is at `start` ends, and whether it is closed. An open one ends with its line."""
    quote = _quote_at(text, start)
    body = _STRING_BODY[quote].match(text, start + len(quote))
    assert body is not None
    end = body.end()
    if (
        nested
        and text.count("{", start, end) != text.count("}", start, end)
        and _FORMAT_PREFIX.search(text, max(start - 2, 0), start)
        and (nested_end := _format_string_end(text, start))
    ):
        return nested_end, True
    if body[1]:
        return end, True
    return (end if len(quote) == 1 else line_end(text, start)), False


def _format_string_end(text: str, start: int) -> int | None:
    """The end of an f-string whose fields hold its own quotes or line breaks, as Python 3.12 allows."""
    open_ = [_quote_at(text, start)]  # quotes, brackets, and ":" for a format specification
    position = start + len(open_[0])
    while found := _FORMAT_TOKEN.search(text, position, start + _FORMAT_REACH):
        token, at, position = found[0], found.start(), found.end()
        inside = open_[-1]
        if inside in "([{":
            if token in "([{":
                open_.append(token)
            elif token in ")]}":
                open_.pop()
            elif token == ":" and inside == "{" and open_[-2] not in "([{":
                open_[-1] = ":"
            elif token == "#":
                position = line_end(text, at)
            elif token in "'\"":
                quote = _quote_at(text, at)
                position = at + len(quote)
                if _FORMAT_PREFIX.search(text, at - 2, at):
                    open_.append(quote)
                elif (body := _STRING_BODY[quote].match(text, position, start + _FORMAT_REACH)) and body[1]:
                    position = body.end()
                else:
                    return None
        elif token == "{":
            if inside != ":" and text.startswith("{", position):
                position += 1
            else:
                open_.append(token)
        elif inside == ":":
            if token == "}":
                open_.pop()
        elif text.startswith(inside, at):
            position = at + len(open_.pop())
            if not open_:
                return position
        elif token == "\n" and len(inside) == 1:
            return None
    return None


def tokens(text: str, position: int = 0) -> Iterator[tuple[str, int, int]]:
    """Brackets, commas, `=`, line ends, comments (`#`) and strings (`"`), each with its start and end."""
    doubts = 0
    while found := _TOKEN.search(text, position):
        start, position = found.span()
        kind = text[start]
        if kind in "'\"":
            kind, position = '"', string_end(text, start, nested=doubts < _MOST_DOUBTS)[0]
            doubts += text.count("{", start, position) != text.count("}", start, position)
        elif kind != "#" and (position - start > 1 or kind == "\\"):
            continue
        yield kind, start, position


@dataclass(frozen=True, slots=True)
class LongStrings:
    """The strings that span lines. `guessed` says that one of them was taken to lack its closing quotes."""

    starts: list[int]
    ends: list[int]
    guessed: bool


def long_strings(text: str) -> LongStrings:
    starts, ends, guessed = [], [], False
    position = 0
    while (skipped := _UP_TO_LONG_STRING.match(text, position)) and (start := skipped.end()) < len(text):
        position, closed = string_end(text, start)
        if closed and _runs_away(text, start, position):
            position, guessed = line_end(text, start), True
        elif text.find("\n", start, position) >= 0:
            starts.append(start)
            ends.append(position)
    return LongStrings(starts, ends, guessed)


def _runs_away(text: str, start: int, end: int) -> bool:
    """Whether a string swallows a definition and then stops at quotes that look as if they open another."""
    if not _DEFINITION_LINE.search(text, start, end):
        return False
    return text[end : end + 1].isalnum() or bool(_BEFORE_OPENING.search(text, max(start, end - 200), end - 3))


@dataclass(frozen=True, slots=True)
class LogicalLine:
    """`code_end` leaves out a last comment. `end` is at the line break. `nesting` is that of the deepest bracket."""

    start: int
    code_end: int
    end: int
    balanced: bool
    nesting: int


_CODE_LINE = re.compile(r"(?:[ \t\f]*+(?:#[^\n]*+)?\n)*+([ \t\f]*+)(?=[^#\n])")
_ONLY_STARTS_STATEMENTS = re.compile(
    r"[ \t\f]*+(?:def|class|return|import|raise|pass|while|try|with|assert|del|elif|except|finally|break|continue)\b"
)


def next_code(text: str, position: int) -> tuple[int, int] | None:
    """From the start of a line: the start of the next line that holds code, and the end of its indentation."""
    found = _CODE_LINE.match(text, position)
    return found.span(1) if found else None


def logical_line(text: str, start: int, never_closed: set[int]) -> LogicalLine:
    """The statement or header at `start`. `never_closed` remembers brackets, so that none is followed twice."""
    opened: list[int] = []
    nesting, balanced, comment, end = 0, True, -1, len(text)
    for kind, at, _ in tokens(text, start):
        if kind == "\n":
            if not opened or opened[0] in never_closed or _ONLY_STARTS_STATEMENTS.match(text, at + 1):
                end = at
                break
            comment = -1
        elif kind in "([{":
            opened.append(at)
            nesting = max(nesting, len(opened))
        elif kind in ")]}":
            if opened:
                opened.pop()
            else:
                balanced = False
        elif kind == "#":
            comment = at
    never_closed.update(opened)
    code_end = start + len(text[start : end if comment < 0 else comment].rstrip(" \t\f\n"))
    return LogicalLine(start, code_end, end, balanced and not opened, nesting)
