"""Quick fixes. Each is a few small edits, so all the formatting around them survives.

The modules that import libcst are loaded only once there is something to fix.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from shape_engine.results import Diagnostic, Signature
from shapelens.fixes.fix import Fix
from shapelens.fixes.ignore import ignore_comment
from shapelens.scan import statement_at
from shapelens.source import Source
from shapelens.suppression import UNUSED

__all__ = ["Fix", "annotations_at", "ignore_comments"]


def annotations_at(
    source: Source, signatures: Iterable[Signature], first: int, last: int, in_body: bool = False
) -> Iterator[Fix]:
    """For the functions whose header is on these lines. With `in_body`, failing that, for the one around them."""
    lines = source.lines
    above = sorted((each for each in signatures if each.span.line <= last), key=lambda each: each.span)
    headers = [(each, statement_at(lines.text, lines.offset(each.span.line, 0))) for each in above]
    here = [(each, header) for each, header in headers if first <= lines.position(header.end)[0]]
    if here or (in_body and headers):
        from shapelens.fixes.signature import last_line, signature_fixes

        around = ((each, header) for each, header in reversed(headers) if first <= last_line(source, header))
        for signature, header in here or islice(around, 1):
            yield from signature_fixes(source, signature, header)


def ignore_comments(source: Source, diagnostics: Iterable[Diagnostic]) -> Iterator[Fix]:
    for diagnostic in {(each.code, each.span.line): each for each in diagnostics if each.code != UNUSED}.values():
        yield ignore_comment(source, diagnostic)
