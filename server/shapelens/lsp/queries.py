"""The requests that ask about a document."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from shape_engine.results import Hint
from shapelens.lsp.actions import code_actions
from shapelens.lsp.buffers import Buffer
from shapelens.lsp.client import Client
from shapelens.lsp.hints import document_of, explained, inlay_hints
from shapelens.lsp.hover import HoverWriter
from shapelens.lsp.reporter import Reporter
from shapelens.lsp.session import Outdated, Session, Snapshot
from shapelens.lsp.settings import HintSettings
from shapelens.lsp.typist import Typist
from shapelens.source import Cell, Source

T = TypeVar("T")
log = logging.getLogger(__name__)


class AskAgain(JsonRpcException):
    """The reply to a request about text that has since changed."""


class Queries:
    def __init__(self, session: Session, reporter: Reporter, client: Client, typist: Typist) -> None:
        self.hint_settings = HintSettings()
        self._session = session
        self._reporter = reporter
        self._client = client
        self._typist = typist

    async def hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        uri, start, end = params.text_document.uri, params.range.start, params.range.end
        buffer = self._session.owner(uri)
        cell = buffer.cell(uri) if buffer else None
        if buffer is None or cell is None or not self.hint_settings.enabled:
            return []
        source, locator = buffer.source, self._session.locator(buffer)
        first, last = (locator.place(cell, position)[0] for position in (start, end))
        if end.character == 0 and start.line < end.line < len(cell.lines):
            last -= 1
        if not self._client.refreshes_hints:  # It would keep held hints for good, so it keeps its own for a while.
            await self._typist.pause()
        lines = range(first, last + 1)
        await self._update_hints(buffer, source, lines)
        shown = self._reporter.shown(buffer).hints
        hints = (hint for line in lines for hint in shown.get(line, ()))
        return inlay_hints(source, locator, cell, hints, self.hint_settings)

    async def _update_hints(self, buffer: Buffer, source: Source, lines: range) -> None:
        """While a line is being typed, the others keep the hints that they have."""
        if buffer.source is not source or buffer.closed:
            raise _changed()
        shown, typist = self._reporter.shown(buffer), self._typist

        def wanted() -> list[int]:
            typed = typist.lines_in(buffer)
            return [line for line in lines if not typist.is_typing or line in typed or line not in shown.hints]

        def work(snapshot: Snapshot) -> list[Hint]:
            return snapshot.workspace.hints(source.path, asked[0], asked[-1], snapshot.cancel)

        asked: list[int] = []
        found: Sequence[Hint] = ()
        while not self._reporter.delivered(buffer) and not set(asked).issuperset(wanted()):
            asked = wanted()
            found = await self._run(buffer, source, buffer.query_lane, work) or ()
        # A quick answer may differ from the full report, and one that came in the meantime will not come again.
        if report := self._reporter.delivered(buffer):
            found = report.hints
        elif self._client.refreshes_hints:
            found = shown.with_real_sizes(found)
        if typist.is_typing:
            shown.show_typed_hints(wanted(), found)
        else:
            shown.show_hints(lines, found)

    async def explain_hint(self, hint: types.InlayHint) -> types.InlayHint:
        uri, markdown = document_of(hint), self._client.renders_markdown
        work = partial(explained, hint=hint, markdown=markdown)
        return (uri and await self._ask(uri, hint.position, work)) or hint

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        markdown = self._client.renders_markdown

        def work(snapshot: Snapshot, cell: Cell) -> types.Hover | None:
            line, column = snapshot.locator.place(cell, params.position)
            hover = snapshot.workspace.hover(snapshot.source.path, line, column, snapshot.cancel, runs=False)
            if hover is None:
                return None
            contents = HoverWriter(snapshot.source, snapshot.locator, markdown).write(hover)
            return types.Hover(contents, snapshot.locator.range(cell, hover.span))

        return await self._ask(params.text_document.uri, params.position, work)

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri = params.text_document.uri
        buffer = self._session.owner(uri)
        cell = buffer.cell(uri) if buffer else None
        if buffer is None or cell is None:
            return []
        self._typist.cursor_at(buffer, cell.first_line + params.range.start.line)  # Editors ask as the cursor moves.
        if self._typist.is_typing and params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            return []
        work = partial(code_actions, cell=cell, params=params)
        return await self._run(buffer, buffer.source, buffer.fix_lane, work) or []

    async def diagnostics(self, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
        uri = params.text_document.uri
        buffer = self._session.owner(uri)
        try:
            return types.RelatedFullDocumentDiagnosticReport(await self._reporter.pull(buffer, uri) if buffer else [])
        except Outdated:
            # With this code an editor keeps the squiggles that it has until it gets the next answer.
            code = types.LSPErrorCodes.ServerCancelled.value
            raise AskAgain("the document changed", code, {"retriggerRequest": True}) from None

    async def _ask(self, uri: str, position: types.Position, work: Callable[[Snapshot, Cell], T]) -> T | None:
        buffer = self._session.owner(uri)
        cell = buffer.cell(uri) if buffer else None
        if buffer is None or cell is None:
            return None
        source = buffer.source
        await self._session.await_programs(buffer, source, cell.first_line + position.line)
        return await self._run(buffer, source, buffer.query_lane, lambda snapshot: work(snapshot, cell))

    async def _run(self, buffer: Buffer, source: Source, lane: asyncio.Lock, work: Callable[[Snapshot], T]) -> T | None:
        try:
            return await self._session.run(buffer, source, lane, work)
        except Outdated:
            raise _changed() from None
        except Exception:  # An error reply would open a dialog on every keystroke.
            log.exception("could not answer a request about %s", buffer.uri)
            return None


def _changed() -> AskAgain:
    return AskAgain("the document changed", types.LSPErrorCodes.ContentModified.value)
