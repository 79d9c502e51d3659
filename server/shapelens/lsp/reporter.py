"""Runs full reports, and brings what the editor shows up to date with them once typing pauses."""

from __future__ import annotations

import asyncio
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module

from lsprotocol import types

from shape_engine.results import Diagnostic, Report
from shapelens.findings import known_shapes
from shapelens.lsp.buffers import Buffer, Change, Notebook
from shapelens.lsp.client import Client
from shapelens.lsp.diagnostics import to_lsp
from shapelens.lsp.hover import HoverWriter
from shapelens.lsp.progress import Progress
from shapelens.lsp.session import Outdated, Session, Snapshot
from shapelens.lsp.shown import Shown, lies_on
from shapelens.lsp.typist import Typist
from shapelens.source import Source

_DELAY_S = 0.25
_TURN_S = 1.0
_PROGRAM_S = 0.5
log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Told:
    """How one text document, which may be a cell, has got its diagnostics."""

    pushed: bool = False
    pulled: bool = False
    answer: list[types.Diagnostic] | None = None
    """What it last pulled, unless it will ask again by itself."""


@dataclass(slots=True)
class _Watched:
    shown: Shown = field(default_factory=Shown)
    told: defaultdict[str, _Told] = field(default_factory=lambda: defaultdict(_Told))
    pending: asyncio.Task[None] | None = None
    report: Report | None = None
    rearranged: bool = False


class Reporter:
    def __init__(self, session: Session, client: Client, typist: Typist, progress: Progress) -> None:
        self.listeners: list[Callable[[Buffer], None]] = []
        """Each is called once the editor has been brought up to date with a buffer."""
        self._session = session
        self._client = client
        self._typist = typist
        self._progress = progress
        self._watched: defaultdict[Buffer, _Watched] = defaultdict(_Watched)
        self._turn = asyncio.Lock()

    def shown(self, buffer: Buffer) -> Shown:
        return self._watched[buffer].shown

    def delivered(self, buffer: Buffer) -> Report | None:
        """The report that the editor was brought up to date with, while it holds."""
        return self._watched[buffer].report

    def schedule(self, buffers: Iterable[Buffer]) -> None:
        for buffer in buffers:
            watched = self._watched[buffer]
            if watched.pending:
                watched.pending.cancel()
            watched.report = None
            watched.pending = asyncio.create_task(self._in_background(buffer, buffer.source))

    def edited(self, buffer: Buffer, uri: str, changes: Iterable[Change]) -> None:
        watched = self._watched[buffer]
        watched.told[uri].answer = None
        for change in changes:
            watched.shown.move(change.shift, change.inserted.startswith(("\n", "\r")))

    def rearranged(self, notebook: Notebook) -> None:
        watched = self._watched[notebook]
        watched.shown, watched.rearranged = Shown(), True
        self._withdraw(watched, watched.told.keys() - {cell.uri for cell in notebook.source.cells})

    def closed(self, buffer: Buffer) -> None:
        watched = self._watched.pop(buffer, _Watched())
        if watched.pending:
            watched.pending.cancel()
        self._withdraw(watched, list(watched.told))

    def _withdraw(self, watched: _Watched, uris: Iterable[str]) -> None:
        for uri in uris:
            if watched.told.pop(uri).pushed:
                self._client.publish(uri, None, [])

    async def pull(self, buffer: Buffer, uri: str) -> list[types.Diagnostic]:
        watched, typist = self._watched[buffer], self._typist
        told, held = watched.told[uri], watched.shown.diagnostics
        told.pulled = True
        if told.pushed and self._client.pulls_diagnostics:
            told.pushed = False
            self._client.publish(uri, None, [])
        if not typist.is_typing or held is None or any(lies_on(each, typist.lines_in(buffer)) for each in held):
            await self._session.await_programs(buffer, source := buffer.source)
            _, current = await self._report(buffer, source)
            if typist.is_typing and watched.shown.diagnostics is not None:
                watched.shown.drop_solved(typist.lines_in(buffer), current)
            else:
                watched.shown.diagnostics = current
        told.answer = self._by_document(buffer, watched.shown.diagnostics or ())[uri]
        return told.answer

    async def _report(self, buffer: Buffer, source: Source) -> tuple[Report, list[Diagnostic]]:
        with self._progress.of(f"analysing {os.path.basename(buffer.path)}"):
            return await self._session.run(buffer, source, buffer.report_lane, _analyse)

    async def _in_background(self, buffer: Buffer, source: Source) -> None:
        await asyncio.sleep(_DELAY_S)
        if buffer.query_lane.locked():  # What is on the screen comes first, and the delay counts from its answer.
            await buffer.query_lane.acquire()
            buffer.query_lane.release()
            await asyncio.sleep(_DELAY_S)
        try:
            await self._run_programs(buffer, source)
            report, diagnostics = await self._report_in_turn(buffer, source)
            await self._typist.pause()
            self._deliver(buffer, report, diagnostics)
            if diagnostics and self._client.asks_for_fixes:  # An editor gives up on a fix that is slow to come.
                await asyncio.to_thread(import_module, "shapelens.fixes.repairs")
        except Outdated:
            pass
        except Exception:
            log.exception("could not report on %s", buffer.uri)

    async def _run_programs(self, buffer: Buffer, source: Source) -> None:
        """A slow program does not hold back the problems that are found without it."""
        running = self._session.prepare(buffer, source)
        await asyncio.wait([running], timeout=_PROGRAM_S)
        if not running.done():
            report, diagnostics = await self._report_in_turn(buffer, source)
            await self._typist.pause()
            shown = self.shown(buffer)
            has_news = {each.span.line for each in diagnostics} - {each.span.line for each in shown.diagnostics or ()}
            if not running.done() and (has_news or shown.diagnostics is None):
                self._deliver(buffer, replace(report, hints=tuple(shown.with_real_sizes(report.hints))), diagnostics)
            await asyncio.wait([running])

    async def _report_in_turn(self, buffer: Buffer, source: Source) -> tuple[Report, list[Diagnostic]]:
        """Buffers take turns so that many do not compete for the interpreter, but a slow one holds up no other."""
        await self._turn.acquire()
        timer = asyncio.create_task(asyncio.sleep(_TURN_S))
        timer.add_done_callback(lambda _: self._turn.release())
        try:
            return await self._report(buffer, source)
        finally:
            timer.cancel()

    def _deliver(self, buffer: Buffer, report: Report, diagnostics: list[Diagnostic]) -> None:
        watched, client = self._watched[buffer], self._client
        watched.report, watched.shown.diagnostics = report, diagnostics
        environment = self._session.projects.of(buffer.path).environment
        client.status(buffer.uri, *known_shapes(report), environment.describe(), self._blindness(buffer, report))
        if watched.shown.show_hints(watched.shown.hints, report.hints) or watched.rearranged:
            watched.rearranged = False
            client.refresh_hints()
        by_document, any_stale = self._by_document(buffer, diagnostics), False
        for cell in buffer.source.cells:
            assert cell.uri is not None
            told, current = watched.told[cell.uri], by_document[cell.uri]
            stale = told.answer not in (None, current)
            # Not every editor that pulls for files does so for cells, so a cell is pushed until it is first pulled.
            never_pulls = not client.pulls_diagnostics or (isinstance(buffer, Notebook) and not told.pulled)
            if never_pulls or told.pushed or (stale and not client.refreshes_diagnostics):
                told.pushed = True
                client.publish(cell.uri, buffer.versions[cell.uri], current)
            elif stale:
                any_stale = True
        if any_stale:
            client.refresh_diagnostics()
        for listener in self.listeners:
            listener(buffer)

    def _blindness(self, buffer: Buffer, report: Report) -> str | None:
        writer = HoverWriter(buffer.source, self._session.locator(buffer), markdown=False)
        return writer.remark(report.blind) if report.blind else None

    def _by_document(
        self, buffer: Buffer, diagnostics: Iterable[Diagnostic]
    ) -> defaultdict[str | None, list[types.Diagnostic]]:
        source, locator = buffer.source, self._session.locator(buffer)
        found = defaultdict(list)
        for diagnostic in diagnostics:
            found[source.cell_at(diagnostic.span.line).uri].append(to_lsp(source, locator, diagnostic))
        return found


def _analyse(snapshot: Snapshot) -> tuple[Report, list[Diagnostic]]:
    report = snapshot.report(runs=False)
    return report, snapshot.findings(report)
