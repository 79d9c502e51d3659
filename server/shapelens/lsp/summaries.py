"""The summary of a document's program, as an editor shows it."""

from __future__ import annotations

import os
from functools import partial

from shape_engine.results import Remark, Span, Summary
from shapelens.lsp.positions import Locator
from shapelens.lsp.session import Snapshot
from shapelens.summary.data import Encoder, Json
from shapelens.summary.html import page_data
from shapelens.summary.rows import remark_text
from shapelens.summary.text import Line, lines_of

_NO_CALL = "No program is known that calls a model of this file. Choose a scenario or an input, on the lens of a class."


def as_diagram(snapshot: Snapshot, depth: int) -> Json:
    calls, remarks = _summarised(snapshot)
    return page_data(calls, list(map(remark_text, remarks)), depth)


def as_lines(snapshot: Snapshot, depth: int, width: int) -> list[Json]:
    calls, remarks = _summarised(snapshot)
    lines = [Line(text, "yellow", each.get("place")) for each in remarks for text in remark_text(each).splitlines()]
    for call in calls:
        lines += [*[Line()] * bool(lines), *lines_of(call, depth, width)]
    return [
        {"text": text.rstrip(), "style": style, **({"location": place["location"]} if place else {})}
        for text, style, place in lines
    ]


def _summarised(snapshot: Snapshot) -> tuple[list[Json], list[Json]]:
    summary = snapshot.workspace.run(snapshot.source.path, snapshot.cancel) or Summary()
    remarks = [Remark(summary.refusal.message)] if summary.refusal else []
    remarks += [Remark(each.message, each.span) for each in summary.diagnostics if each.severity == "error"]
    remarks += summary.gaps
    encoder = Encoder(partial(_place, snapshot.locator))
    calls = list(map(encoder.call, summary.calls))
    return calls, list(map(encoder.remark, remarks if remarks or calls else [Remark(_NO_CALL)]))


def _place(locator: Locator, span: Span) -> Json:
    source = locator.sources.get(span.path)
    cell = source.cell_at(span.line) if source else None
    place = {"path": os.path.basename(span.path), "line": cell.local(span.line) if cell else span.line}
    return place | {"cell": cell and cell.number, "location": locator.location(span)}
