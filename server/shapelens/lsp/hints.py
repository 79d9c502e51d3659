"""Inlay hints as the editor takes them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from lsprotocol import types

from shape_engine.results import Hint, Hover, Part, Remark, Span
from shapelens.inlay import inlay, is_unknown, worth_showing
from shapelens.lsp.hover import HoverWriter
from shapelens.lsp.pointing import hover_over
from shapelens.lsp.positions import Locator
from shapelens.lsp.session import Snapshot
from shapelens.lsp.settings import HintSettings
from shapelens.source import Cell, Source


def inlay_hints(
    source: Source, locator: Locator, cell: Cell, hints: Iterable[Hint], settings: HintSettings
) -> list[types.InlayHint]:
    location = cache(locator.location)
    shown = []
    for hint in worth_showing(filter(settings.shows, hints), source.lines, settings.dtype):
        placed, span = inlay(hint, source.lines, settings.dtype, settings.max_length), hint.span
        shown.append(
            types.InlayHint(
                position=locator.position(cell, placed.line, placed.column),
                label=[types.InlayHintLabelPart(part.text, location=location(part.target)) for part in placed.parts],
                kind=types.InlayHintKind.Type,
                tooltip=hint.label.text if placed.shortened else None,
                padding_left=placed.padded or None,
                data=[cell.uri, cell.local(span.line), span.column, cell.local(span.end_line), span.end_column],
            )
        )
    return shown


def document_of(hint: types.InlayHint) -> str | None:
    match hint.data:
        case [str(uri), int(), int(), int(), int()]:
            return uri
    return None


def explained(snapshot: Snapshot, cell: Cell, hint: types.InlayHint, markdown: bool) -> types.InlayHint:
    """The hint with a tooltip on each size and each `?`, and with the place to fix as the target of a `?`."""
    assert hint.data is not None
    _, line, column, end_line, end_column = hint.data
    above = cell.first_line - 1
    span = Span(snapshot.source.path, line + above, column, end_line + above, end_column)
    hover = hover_over(snapshot.workspace, snapshot.source.lines, span, snapshot.cancel)
    if hover is None or isinstance(hint.label, str):
        return hint
    writer = HoverWriter(snapshot.source, snapshot.locator, markdown)
    targets = {part.text: part.target for part in hover.label.parts if part.target}
    for part in hint.label:
        if is_unknown(Part(part.value)) and hover.unknown:
            remarks, target = [hover.unknown], hover.unknown.span
        elif target := targets.get(part.value):
            remarks = _about(part.value, hover) or [Remark(f"{part.value} is set here", target)]
        elif part.value.isdecimal() and (remarks := _about(part.value, hover)):
            target = remarks[0].span
        else:  # VS Code takes the left half of a character for the part before, so this must answer for all.
            remarks, target = [*filter(None, [hover.unknown]), *hover.sizes], None
        part.tooltip = writer.content(map(writer.remark, remarks)) if remarks else None
        part.location = snapshot.locator.location(target)
    return hint


def _about(size: str, hover: Hover) -> list[Remark]:
    subject = re.compile(rf"`?{re.escape(size.lstrip('*'))}(?![\w.])")
    return [remark for remark in hover.sizes if subject.match(remark.message)]
