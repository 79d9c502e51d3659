"""Turns a notebook cell into plain Python, keeping every line and column of the Python in it."""

from __future__ import annotations

import re

from shapelens.scan import skip_blank, statement_at
from shapelens.text import NEWLINE

_CELL_MAGIC = re.compile(r"(?:\s*#[^\n]*\n)*\s*%%(\w*)")
_RUNS_IN_THE_NOTEBOOK = {"time", "capture", "prun", "debug"}
_REST = r"(?:[^\n\\]|\\\n?)*+"
_WITHOUT_PERCENT = (
    r"(?:pip|conda|cd|ls|mkdir|cat|rm|cp|mv|run|load_ext|autoreload|matplotlib|env)"
    r" +(?!(?:if|in|is|and|or|not)\b)(?:[\w~]|\.\.|[-/]+[A-Za-z])"
)
_COMMAND = re.compile(rf"(?:[%!?]|{_WITHOUT_PERCENT}){_REST}|[\w.*]+\?\??[ \t]*$", re.MULTILINE)
_CAPTURE = re.compile(rf"([\w., ]++=[ \t]*)[%!]{_REST}")
_TIMED_ASSIGNMENT = re.compile(r"%time (?= *[\w., ]+=[^=])")


def to_python(cell: str) -> str:
    text = NEWLINE.sub("\n", cell)
    if (magic := _CELL_MAGIC.match(text)) and magic[1] not in _RUNS_IN_THE_NOTEBOOK:
        return "\n" * text.count("\n")
    pieces, offset = [], 0
    while (start := skip_blank(text, offset)) < len(text):
        pieces.append(text[offset:start])
        if timed := _TIMED_ASSIGNMENT.match(text, start):
            offset = statement_at(text, start).end
            pieces.append("if 1: " + text[timed.end() : offset])  # as wide as `%time `
        elif command := _COMMAND.match(text, start) or _CAPTURE.match(text, start):
            offset = command.end()
            stand_in = f"{command[1]}get_ipython()" if command.lastindex else "pass"
            pieces.append(stand_in + "\n" * command[0].count("\n"))
        else:
            offset = statement_at(text, start).end
            pieces.append(text[start:offset])
    return "".join(pieces) + text[offset:]
