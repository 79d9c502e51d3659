"""Inlay hints as the editor takes them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from lsprotocol import types

from shape_engine.results import Hint
from shapelens.inlay import inlay
from shapelens.lsp.session import Snapshot
from shapelens.lsp.settings import HintSettings
from shapelens.source import Cell


def inlay_hints(snapshot: Snapshot, cell: Cell, hints: Iterable[Hint], settings: HintSettings) -> list[types.InlayHint]:
    location = cache(snapshot.locator.location)
    shown = []
    for hint in filter(settings.shows, hints):
        placed = inlay(hint, snapshot.source.lines, settings.dtype, settings.max_length)
        shown.append(
            types.InlayHint(
                position=snapshot.locator.position(cell, placed.line, placed.column),
                label=[types.InlayHintLabelPart(part.text, location=location(part.target)) for part in placed.parts],
                kind=types.InlayHintKind.Type,
                tooltip=hint.label.text if placed.shortened else None,
                padding_left=placed.padded or None,
            )
        )
    return shown
