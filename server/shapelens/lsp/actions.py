"""Quick fixes as the editor takes them."""

from __future__ import annotations

from collections import defaultdict

from lsprotocol import types

from shapelens.fixes import Fix, fixes_at
from shapelens.lsp.diagnostics import to_lsp
from shapelens.lsp.session import Snapshot
from shapelens.source import Cell


def code_actions(snapshot: Snapshot, cell: Cell, selection: types.Range) -> list[types.CodeAction]:
    report = snapshot.report()
    first, last = (snapshot.locator.place(cell, position)[0] for position in (selection.start, selection.end))
    fixes = fixes_at(snapshot.source, report.signatures, snapshot.findings(report), first, last)
    return [action for fix in fixes if (action := _action(snapshot, fix))]


def _action(snapshot: Snapshot, fix: Fix) -> types.CodeAction | None:
    changes = defaultdict(list)
    for span, text in fix.edits:
        location = snapshot.locator.location(span)
        source = snapshot.locator.sources.get(span.path)
        if location is None or source is None:
            return None
        newline = source.cell_at(span.line).lines.newline
        changes[location.uri].append(types.TextEdit(location.range, text.replace("\n", newline)))
    return types.CodeAction(
        title=fix.title,
        kind=types.CodeActionKind.QuickFix,
        diagnostics=[to_lsp(snapshot.source, snapshot.locator, fix.diagnostic)] if fix.diagnostic else None,
        is_preferred=fix.certain or None,
        edit=types.WorkspaceEdit(changes=dict(changes)),
    )
