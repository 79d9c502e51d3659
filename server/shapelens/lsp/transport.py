"""Carries messages between the streams and pygls, and answers those that pygls would drop without a reply."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import re
import sys
import threading
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_LENGTH = re.compile(rb"content-length: *(\d{1,9})\s*$", re.IGNORECASE)
_EDITOR_POLL_S = 1.0
log = logging.getLogger(__name__)


def leave(status: int) -> NoReturn:
    """Exit without waiting for an analysis that is still running."""
    with suppress(OSError, ValueError):
        sys.stderr.flush()
    os._exit(status)


async def leave_with(process_id: int) -> None:
    """Exit when the editor does, even if another process keeps the pipes open."""
    # On Windows the probe would kill the editor. In a container the editor is never visible.
    if os.name == "posix" and process_id > 0 and _is_running(process_id):
        while _is_running(process_id):
            await asyncio.sleep(_EDITOR_POLL_S)
        leave(1)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


class Transport:
    def __init__(self, server: LanguageServer, reader: BinaryIO, writer: BinaryIO) -> None:
        self._protocol = server.protocol
        self._reader = reader
        self._writer = writer
        self._initialized = False
        self._shut_down = False
        self._protocol.set_writer(self)

    def write(self, data: bytes) -> None:
        try:
            self._writer.write(data)
            self._writer.flush()
        except OSError:
            self.close()

    def close(self) -> NoReturn:
        leave(0 if self._shut_down else 1)

    async def run(self) -> None:
        inbox: asyncio.Queue[bytes | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), inbox), daemon=True).start()
        while (body := await inbox.get()) is not None:
            try:
                self._receive(body)
            except Exception:
                log.exception("could not handle a message")
            await asyncio.sleep(0)  # A request takes its snapshot before the next edit is applied.

    def _read(self, loop: asyncio.AbstractEventLoop, inbox: asyncio.Queue[bytes | None]) -> None:
        length = None
        with suppress(OSError, MemoryError):
            while header := self._reader.readline():
                if match := _LENGTH.search(header):
                    length = int(match[1])
                elif length is not None and not header.strip():
                    loop.call_soon_threadsafe(inbox.put_nowait, self._reader.read(length))
                    length = None
        loop.call_soon_threadsafe(inbox.put_nowait, None)

    def _receive(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError) as error:
            return self._refuse(None, types.ErrorCodes.ParseError, f"the message is not JSON: {error}")
        match message:
            case {"method": types.EXIT}:
                self.close()
            case {"jsonrpc": "2.0", "method": str(), "id": int() | str()}:
                self._request(message)
            case {"jsonrpc": "2.0", "method": str(method)} if "id" not in message:
                if self._initialized and (method == types.CANCEL_REQUEST or self._handles(method)):
                    self._dispatch(message)
            case {"result": _} | {"error": _} if "method" not in message:
                self._dispatch(message)
            case {"id": int(request_id) | str(request_id)}:
                self._refuse(request_id, types.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC 2.0 request")
            case _:
                self._refuse(None, types.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC 2.0 request")

    def _request(self, message: dict[str, Any]) -> None:
        request_id, method = message["id"], message["method"]
        if not self._initialized and method != types.INITIALIZE:
            self._refuse(request_id, types.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
        elif self._shut_down or (self._initialized and method == types.INITIALIZE):
            self._refuse(request_id, types.ErrorCodes.InvalidRequest, f"it is too late for `{method}`")
        elif not self._handles(method) or not (
            self._protocol.get_result_type(method) or method.startswith("shapelens/")
        ):
            self._refuse(request_id, types.ErrorCodes.MethodNotFound, f"there is no request `{method}`")
        elif self._dispatch(message):
            self._initialized = True
            self._shut_down = method == types.SHUTDOWN
        else:
            self._refuse(request_id, types.ErrorCodes.InvalidParams, f"the parameters of `{method}` are not valid")

    def _handles(self, method: str) -> bool:
        return method in self._protocol.fm.features or method in self._protocol.fm.builtin_features

    def _dispatch(self, message: dict[str, Any]) -> bool:
        if message.get("method") in (types.SHUTDOWN, types.INITIALIZED):  # Clients disagree on how to send nothing.
            message["params"] = {} if message["method"] == types.INITIALIZED else None
        try:
            structured = self._protocol.structure_message(message)
        except JsonRpcException:  # pygls has logged it.
            return False
        self._protocol.handle_message(structured)
        return True

    def _refuse(self, request_id: int | str | None, code: types.ErrorCodes, reason: str) -> None:
        reply = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code.value, "message": reason}}
        body = json.dumps(reply).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
