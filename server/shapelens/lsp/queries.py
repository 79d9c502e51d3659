"""The requests that ask about a document."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from shape_engine.results import Hint
from shapelens.lsp.client import Client
from shapelens.lsp.hints import inlay_hints
from shapelens.lsp.hover import HoverWriter
from shapelens.lsp.reporter import Reporter
from shapelens.lsp.session import Outdated, Session, Snapshot
from shapelens.lsp.settings import HintSettings
from shapelens.source import Cell

T = TypeVar("T")
log = logging.getLogger(__name__)


class AskAgain(JsonRpcException):
    """The reply to a request about text that has since changed."""


class Queries:
    def __init__(self, session: Session, reporter: Reporter, client: Client) -> None:
        self.hint_settings = HintSettings()
        self._session = session
        self._reporter = reporter
        self._client = client

    async def hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        uri, settings = params.text_document.uri, self.hint_settings

        def work(snapshot: Snapshot, cell: Cell) -> tuple[Cell, int, int, list[Hint], list[types.InlayHint]]:
            first, _ = snapshot.locator.place(cell, params.range.start)
            last, _ = snapshot.locator.place(cell, params.range.end)
            if params.range.end.character == 0 and params.range.start.line < params.range.end.line < len(cell.lines):
                last -= 1
            found = snapshot.workspace.hints(snapshot.source.path, first, last, snapshot.cancel)
            hints = [hint for hint in found if first <= hint.span.end_line <= last]
            return cell, first, last, hints, inlay_hints(snapshot, cell, hints, settings)

        answer = await self._ask(uri, work) if settings.enabled else None
        if answer is None:
            return []
        self._reporter.served_hints(uri, *answer[:4])
        return answer[4]

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        markdown = self._client.renders_markdown

        def work(snapshot: Snapshot, cell: Cell) -> types.Hover | None:
            line, column = snapshot.locator.place(cell, params.position)
            hover = snapshot.workspace.hover(snapshot.source.path, line, column, snapshot.cancel)
            if hover is None:
                return None
            contents = HoverWriter(snapshot.source, snapshot.locator, markdown).write(hover)
            return types.Hover(contents, snapshot.locator.range(cell, hover.span))

        return await self._ask(params.text_document.uri, work)

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        def work(snapshot: Snapshot, cell: Cell) -> list[types.CodeAction]:
            from shapelens.lsp.actions import code_actions

            return code_actions(snapshot, cell, params.range)

        if params.context.only and types.CodeActionKind.QuickFix not in params.context.only:
            return []
        return await self._ask(params.text_document.uri, work, needs_report=True) or []

    async def diagnostics(self, params: types.DocumentDiagnosticParams) -> types.RelatedFullDocumentDiagnosticReport:
        uri = params.text_document.uri
        buffer = self._session.owner(uri)
        try:
            return types.RelatedFullDocumentDiagnosticReport(await self._reporter.pull(buffer, uri) if buffer else [])
        except Outdated:
            # With this code an editor keeps the squiggles that it has until it gets the next answer.
            code = types.LSPErrorCodes.ServerCancelled.value
            raise AskAgain("the document changed", code, {"retriggerRequest": True}) from None

    async def _ask(self, uri: str, work: Callable[[Snapshot, Cell], T], needs_report: bool = False) -> T | None:
        buffer = self._session.owner(uri)
        cell = next((cell for cell in buffer.source.cells if cell.uri == uri), None) if buffer else None
        if buffer is None or cell is None:
            return None
        lane = buffer.report_lane if needs_report else buffer.query_lane
        try:
            return await self._session.run(buffer, buffer.source, lane, lambda snapshot: work(snapshot, cell))
        except Outdated:
            raise AskAgain("the document changed", types.LSPErrorCodes.ContentModified.value) from None
        except Exception:  # An error reply would open a dialog on every keystroke.
            log.exception("could not answer a request about %s", uri)
            return None
