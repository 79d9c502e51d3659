"""Code actions as the editor takes them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from lsprotocol import types

from shape_engine.results import Diagnostic
from shapelens.fixes import Fix, annotations_at, ignore_comments
from shapelens.lsp.diagnostics import to_lsp
from shapelens.lsp.pointing import hover_over
from shapelens.lsp.session import Snapshot
from shapelens.source import Cell

QUICK_FIX, REWRITE = types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite
_MAX_REPAIRED = 4
"""Of the problems in one selection."""


def code_actions(snapshot: Snapshot, cell: Cell, params: types.CodeActionParams) -> list[types.CodeAction]:
    source, report, context = snapshot.source, snapshot.report(), params.context
    first, last = (snapshot.locator.place(cell, position)[0] for position in (params.range.start, params.range.end))
    wanted = [kind for kind in (QUICK_FIX, REWRITE) if any(map(kind.value.startswith, context.only or [""]))]
    findings = snapshot.findings(report) if QUICK_FIX in wanted else []
    here = [each for each in findings if each.span.line <= last and first <= each.span.end_line]
    fixes = [(fix, QUICK_FIX) for fix in _repairs(snapshot, here, findings)]
    if wanted:
        # Offered in a whole body only on request, or every line would have a light bulb.
        in_body = REWRITE in wanted and context.trigger_kind == types.CodeActionTriggerKind.Invoked
        annotations = annotations_at(source, report.signatures, first, last, in_body)
        harmless = (fix for fix in annotations if snapshot.trials.outcome(source.path, fix.edits, snapshot.cancel))
        fixes += [(fix, wanted[0]) for fix in harmless]
    fixes += [(fix, QUICK_FIX) for fix in ignore_comments(source, here)]
    return [action for fix, kind in fixes if (action := _action(snapshot, fix, kind))]


def _repairs(snapshot: Snapshot, here: list[Diagnostic], others: list[Diagnostic]) -> Iterator[Fix]:
    offered = set()
    for diagnostic in here[:_MAX_REPAIRED]:
        from shapelens.fixes.problem import Problem  # imports libcst
        from shapelens.fixes.repairs import repairs

        hover = partial(hover_over, snapshot.workspace, cancel=snapshot.cancel)
        for fix in repairs(
            Problem(diagnostic, others, snapshot.locator.sources, hover), snapshot.trials, snapshot.cancel
        ):
            if fix.edits not in offered:
                offered.add(fix.edits)
                yield fix


def _action(snapshot: Snapshot, fix: Fix, kind: types.CodeActionKind) -> types.CodeAction | None:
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
        kind=kind,
        diagnostics=[to_lsp(snapshot.source, snapshot.locator, fix.diagnostic)] if fix.diagnostic else None,
        is_preferred=fix.preferred or None,
        edit=types.WorkspaceEdit(changes=dict(changes)),
    )
