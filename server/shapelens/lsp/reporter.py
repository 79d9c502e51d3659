"""Runs full reports, and brings what the editor shows up to date with them."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from lsprotocol import types

from shape_engine.results import Hint, Report
from shapelens.findings import known_shapes
from shapelens.lsp.buffers import Buffer, Notebook
from shapelens.lsp.client import Client
from shapelens.lsp.diagnostics import to_lsp
from shapelens.lsp.session import Outdated, Session, Snapshot
from shapelens.source import Cell, Source

_PAUSE_S = 0.25
_TURN_S = 1.0
_REMEMBERED_RANGES = 8
log = logging.getLogger(__name__)

_Diagnostics = defaultdict[str | None, list[types.Diagnostic]]


@dataclass(slots=True)
class _Shown:
    """What the editor was last told about one text document."""

    hints: deque[tuple[range, frozenset[object]]] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_RANGES))
    diagnostics: list[types.Diagnostic] | None = None
    pushed: bool = False
    pulled: bool = False


class Reporter:
    def __init__(self, session: Session, client: Client) -> None:
        self._session = session
        self._client = client
        self._pending: dict[Buffer, asyncio.Task[None]] = {}
        self._shown: defaultdict[str, _Shown] = defaultdict(_Shown)
        self._turn = asyncio.Lock()

    def schedule(self, buffers: Iterable[Buffer]) -> None:
        """Report on each buffer after a pause in typing."""
        for buffer in buffers:
            if earlier := self._pending.get(buffer):
                earlier.cancel()
            self._pending[buffer] = asyncio.create_task(self._in_background(buffer, buffer.source))

    def edited(self, uri: str) -> None:
        """The editor asks again for a document that it edits, so it needs no reminder."""
        self._shown[uri].hints.clear()
        self._shown[uri].diagnostics = None

    def closed(self, uris: Iterable[str], buffer: Buffer | None = None) -> None:
        if buffer and (task := self._pending.pop(buffer, None)):
            task.cancel()
        for uri in uris:
            if self._shown.pop(uri, _Shown()).pushed:
                self._client.publish(uri, None, [])

    def served_hints(self, uri: str, cell: Cell, first: int, last: int, hints: Iterable[Hint]) -> None:
        lines = range(cell.local(first), cell.local(last) + 1)
        self._shown[uri].hints.append((lines, _fingerprint(cell, lines, hints)))

    async def pull(self, buffer: Buffer, uri: str) -> list[types.Diagnostic]:
        shown = self._shown[uri]
        shown.pulled = True
        if shown.pushed:
            shown.pushed = False
            self._client.publish(uri, None, [])
        _, diagnostics = await self._report(buffer, buffer.source)
        shown.diagnostics = diagnostics[uri]
        return diagnostics[uri]

    async def _report(self, buffer: Buffer, source: Source) -> tuple[Report, _Diagnostics]:
        report, diagnostics = await self._session.run(buffer, source, buffer.report_lane, _analyse)
        self._client.status(buffer.uri, *known_shapes(report))
        return report, diagnostics

    async def _in_background(self, buffer: Buffer, source: Source) -> None:
        await asyncio.sleep(_PAUSE_S)
        if buffer.query_lane.locked():  # What is on the screen comes first, and the pause counts from its answer.
            await buffer.query_lane.acquire()
            buffer.query_lane.release()
            await asyncio.sleep(_PAUSE_S)
        # Buffers take turns so that many do not compete for the interpreter, but a slow one does not hold up the rest.
        await self._turn.acquire()
        timer = asyncio.create_task(asyncio.sleep(_TURN_S))
        timer.add_done_callback(lambda _: self._turn.release())
        try:
            self._deliver(buffer, *await self._report(buffer, source))
        except Outdated:
            pass
        except Exception:
            log.exception("could not report on %s", buffer.uri)
        finally:
            timer.cancel()

    def _deliver(self, buffer: Buffer, report: Report, diagnostics: _Diagnostics) -> None:
        stale_hints = stale_diagnostics = False
        for cell in buffer.source.cells:
            assert cell.uri is not None
            shown, current = self._shown[cell.uri], diagnostics[cell.uri]
            if any(_fingerprint(cell, lines, report.hints) != served for lines, served in shown.hints):
                stale_hints = True
                shown.hints.clear()
            # Not every editor that pulls for files does so for cells, so a cell is pushed until it is first pulled.
            if not self._client.pulls_diagnostics or (isinstance(buffer, Notebook) and not shown.pulled):
                shown.pushed = True
                self._client.publish(cell.uri, buffer.versions[cell.uri], current)
            elif shown.diagnostics not in (None, current):
                stale_diagnostics = True
        if stale_hints:
            self._client.refresh_hints()
        if stale_diagnostics:
            self._client.refresh_diagnostics()


def _analyse(snapshot: Snapshot) -> tuple[Report, _Diagnostics]:
    report = snapshot.report()
    diagnostics: _Diagnostics = defaultdict(list)
    for diagnostic in snapshot.findings(report):
        diagnostics[snapshot.source.cell_at(diagnostic.span.line).uri].append(to_lsp(snapshot, diagnostic))
    return report, diagnostics


def _fingerprint(cell: Cell, lines: range, hints: Iterable[Hint]) -> frozenset[object]:
    return frozenset(
        (line, hint.span.end_column, hint.label, hint.unchanged)
        for hint in hints
        if (line := cell.local(hint.span.end_line)) in lines
    )
