"""Diagnostics as the editor takes them."""

from __future__ import annotations

from lsprotocol import types

from shape_engine.results import Diagnostic
from shapelens.lsp.positions import Locator
from shapelens.source import Source

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "information": types.DiagnosticSeverity.Information,
}


def to_lsp(source: Source, locator: Locator, diagnostic: Diagnostic) -> types.Diagnostic:
    lines, related = [diagnostic.message], []
    for remark in diagnostic.related:
        message = source.reword(remark.message)
        if location := locator.location(remark.span):
            related.append(types.DiagnosticRelatedInformation(location, message))
        else:
            lines.append(message)
    return types.Diagnostic(
        range=locator.range(source.cell_at(diagnostic.span.line), diagnostic.span),
        message="\n".join(lines),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source="shapelens",
        related_information=related or None,
    )
