"""The fix that suppresses a code."""

from __future__ import annotations

from shape_engine.results import Diagnostic
from shapelens.fixes.fix import Fix, spans_of
from shapelens.scan import comments, line_ends, statements
from shapelens.source import Source
from shapelens.suppression import DIRECTIVE
from shapelens.text import Edit


def ignore_comment(source: Source, diagnostic: Diagnostic) -> Fix:
    edit = _edit(source.lines.text, source.lines.offset(diagnostic.span.line, diagnostic.span.column), diagnostic.code)
    return Fix(f"Ignore {diagnostic.code} here", spans_of(source, [edit]), diagnostic)


def _edit(text: str, offset: int, code: str) -> Edit:
    end = len(text)
    if statement := next((each for each in statements(text) if each.end >= offset), None):
        # A line that ends in a string or a backslash takes no comment. One on the last line covers the statement.
        own_end = text.find("\n", offset)
        end = own_end if own_end in line_ends(text, statement) else statement.end
        for start, stop in comments(text, statement):
            if stop == end and (directive := DIRECTIVE.search(text, start, stop)) and directive["codes"]:
                return Edit(*directive.span("codes"), f"{directive['codes'].rstrip(', ')}, {code}")
    return Edit(len(text[:end].rstrip(" \t")), end, f"  # shapelens: ignore[{code}]")
