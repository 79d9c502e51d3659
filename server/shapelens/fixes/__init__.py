"""Quick fixes. Each is a few small edits, so all the formatting around them survives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shape_engine.results import Diagnostic, Signature
from shapelens.fixes.fix import Fix
from shapelens.fixes.ignore import ignore_comment
from shapelens.scan import statement_at
from shapelens.source import Source
from shapelens.suppression import UNUSED

__all__ = ["Fix", "fixes_at"]


def fixes_at(
    source: Source, signatures: Iterable[Signature], diagnostics: Iterable[Diagnostic], first: int, last: int
) -> Iterator[Fix]:
    """The fixes for a range of lines, the best first."""
    here = [each for each in diagnostics if each.span.line <= last and first <= each.span.end_line]
    for diagnostic in here:
        if fix := diagnostic.fix:
            yield Fix(source.reword(fix.title), ((fix.span, fix.text),), diagnostic, certain=True)
    lines = source.lines
    for signature in signatures:
        if signature.span.line <= last:
            header = statement_at(lines.text, lines.offset(signature.span.line, 0))
            if first <= lines.position(header.end)[0]:
                from shapelens.fixes.signature import signature_fixes  # imports libcst

                yield from signature_fixes(source, signature, header)
    for diagnostic in {(each.code, each.span.line): each for each in here if each.code != UNUSED}.values():
        yield ignore_comment(source, diagnostic)
