"""`# shapelens: ignore[code]` comments."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from shape_engine.codes import SEVERITIES
from shape_engine.results import Diagnostic, Severity, Span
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
    """A comment with a mistyped code is reported even without `report_unused`."""
    found = list(suppressions(source))
    kept = [diagnostic for diagnostic in diagnostics if not any(each.hides(diagnostic) for each in found)]
    idle = [each for each in found if each.code != UNUSED and not any(map(each.hides, diagnostics))]
    if report_unused:
        remarks = [_unused(each, SEVERITIES[UNUSED]) for each in idle]
    else:
        remarks = [_mistyped(each, kept) for each in idle if _is_mistyped(each.code)]
    excuses = [each for each in found if each.code == UNUSED]
    return kept + [remark for remark in remarks if not any(each.hides(remark) for each in excuses)]


def _is_mistyped(code: str | None) -> bool:
    return code is not None and code not in SEVERITIES and bool(suggestion(code, SEVERITIES))


def _mistyped(suppression: Suppression, kept: Sequence[Diagnostic]) -> Diagnostic:
    """It fails no run that would pass without it, since its code may be a plugin's or a later release's."""
    meant = replace(suppression, code=None)
    fails = any(meant.hides(diagnostic) and diagnostic.severity != "information" for diagnostic in kept)
    return _unused(suppression, SEVERITIES[UNUSED] if fails else "information")


def _unused(suppression: Suppression, severity: Severity) -> Diagnostic:
    code = suppression.code
    if code is None:
        message = "this comment suppresses nothing"
    elif code in SEVERITIES:
        message = f"there is no `{code}` here to suppress"
    else:
        message = f"`{code}` is not a known code{suggestion(code, SEVERITIES)}"
    return Diagnostic(suppression.span, UNUSED, severity, message)
