"""Tells the editor of work that takes long enough to be noticed."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from shapelens.lsp.client import Client

_NOTICEABLE_S = 1.0


class Progress:
    """Pieces of work that overlap share one indicator, which names the oldest."""

    def __init__(self, server: LanguageServer, client: Client) -> None:
        self._server = server
        self._client = client
        self._tokens = (f"shapelens-{number}" for number in count())
        self._work: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        self._asking: asyncio.Task[None] | None = None
        self._token: str | None = None

    @contextmanager
    def of(self, work: str) -> Iterator[None]:
        if not self._work and self._client.shows_progress:
            self._timer = asyncio.get_running_loop().call_later(_NOTICEABLE_S, self._ask)
        self._work.append(work)
        try:
            yield
        finally:
            self._work.remove(work)
            if self._work:
                self._send(types.WorkDoneProgressReport(message=self._work[0]))
            elif self._timer:
                self._timer.cancel()
                self._send(types.WorkDoneProgressEnd())
                self._token = None

    def _ask(self) -> None:
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._begin(next(self._tokens)))

    async def _begin(self, token: str) -> None:
        with suppress(JsonRpcException):
            await self._server.window_work_done_progress_create_async(types.WorkDoneProgressCreateParams(token))
            if self._work:
                self._token = token
                self._send(types.WorkDoneProgressBegin("shapelens", message=self._work[0]))

    def _send(self, value: object) -> None:
        if self._token:
            self._server.progress(types.ProgressParams(self._token, value))
