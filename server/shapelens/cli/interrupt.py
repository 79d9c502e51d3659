"""Ctrl-C ends the process at once. An exception could be swallowed, or be raised again while it is handled."""

import os
import signal
import sys

INTERRUPTED = 130


def leave_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job goes on ignoring it.
        signal.signal(signal.SIGINT, _leave)


def _leave(*_: object) -> None:
    """Nothing needs cleaning up: workers follow their parent, and the cache is never half written."""
    try:
        if sys.stderr.isatty():
            os.write(2, b"\n")
    finally:
        os._exit(INTERRUPTED)
