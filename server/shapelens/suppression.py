"""`# shapelens: ignore[code]` comments."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shape_engine.codes import SEVERITIES
from shape_engine.results import Diagnostic, Span
from shapelens.config import suggestion
from shapelens.scan import comments, is_comment, is_preamble, skip_blank, statement_at, statements
from shapelens.source import Source

UNUSED = "unused-suppression"
DIRECTIVE = re.compile(r"#\s*shapelens:\s*ignore(?:\s*\[(?P<codes>[^\]#]*)\]|(?![\w-]|\s*\[))")


@dataclass(frozen=True, slots=True)
class Suppression:
    span: Span
    code: str | None
    """None stands for every code."""
    lines: range

    def hides(self, diagnostic: Diagnostic) -> bool:
        span = diagnostic.span
        return self.code in (None, diagnostic.code) and (span.line in self.lines or span.end_line in self.lines)


def suppressions(source: Source) -> Iterator[Suppression]:
    text, lines = source.lines.text, source.lines
    if not DIRECTIVE.search(text):
        return
    at_top = True
    for statement in statements(text):
        at_top = at_top and is_preamble(text, statement)
        for start, end in comments(text, statement):
            for directive in DIRECTIVE.finditer(text, start, end):
                first, last = lines.position(statement.start)[0], lines.position(statement.end)[0]
                line, column = lines.position(start)
                if is_comment(text, statement) and at_top:
                    first, last = 0, sys.maxsize - 1
                elif not lines.line(line)[:column].strip():
                    first, last = _next_code(source, end)
                elif line not in (first, last):
                    first = last = line
                span = lines.span(source.path, *directive.span())
                for code in (directive["codes"] or "").replace(",", " ").split() or [None]:
                    yield Suppression(span, code, range(first, last + 1))


def _next_code(source: Source, offset: int) -> tuple[int, int]:
    text = source.lines.text
    while is_comment(text, statement := statement_at(text, skip_blank(text, offset))):
        offset = statement.end
    return source.lines.position(statement.start)[0], source.lines.position(statement.end)[0]


def suppress(source: Source, diagnostics: Sequence[Diagnostic], report_unused: bool) -> list[Diagnostic]:
    if not diagnostics and not report_unused:
        return []
    found = list(suppressions(source))
    kept = [diagnostic for diagnostic in diagnostics if not any(each.hides(diagnostic) for each in found)]
    if report_unused:
        excuses = [each for each in found if each.code == UNUSED]
        unused = (_unused(each) for each in found if each.code != UNUSED and not any(map(each.hides, diagnostics)))
        kept += [diagnostic for diagnostic in unused if not any(each.hides(diagnostic) for each in excuses)]
    return kept


def _unused(suppression: Suppression) -> Diagnostic:
    code = suppression.code
    if code is None:
        message = "this comment suppresses nothing"
    elif code in SEVERITIES:
        message = f"there is no `{code}` here to suppress"
    else:
        message = f"`{code}` is not a known code{suggestion(code, SEVERITIES)}"
    return Diagnostic(suppression.span, UNUSED, SEVERITIES[UNUSED], message)
