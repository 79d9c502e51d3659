"""The language server. Only this package imports pygls and lsprotocol."""

from __future__ import annotations

import gc
import logging
import os
import sys
import threading
from typing import NoReturn

_STACK_BYTES = 64 << 20
_SWITCH_INTERVAL_S = 0.001


def serve() -> NoReturn:
    """Speak LSP on standard input and output until the editor leaves."""
    # The protocol keeps private copies of both streams, so that a stray `print` or `input` cannot corrupt it.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)

    gc.disable()  # Imports make many objects and no garbage.
    import asyncio

    from operator_specs import load_registry
    from shapelens.lsp.memory import settle
    from shapelens.lsp.server import Server
    from shapelens.lsp.transport import Transport, leave

    server = Server(load_registry())
    settle()
    threading.stack_size(_STACK_BYTES)  # The engine recurses.
    sys.setswitchinterval(_SWITCH_INTERVAL_S)  # An edit must get through while an analysis holds the interpreter.
    asyncio.run(Transport(server, reader, writer).run())
    leave(0)
