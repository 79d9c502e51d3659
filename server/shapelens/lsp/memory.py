"""Collects garbage between keystrokes, where nobody waits for it, and keeps the heap small."""

from __future__ import annotations

import asyncio
import gc
import sys
from contextlib import suppress

_BETWEEN_KEYS_S = 0.005
_PAUSE_S = 2.0
_OBJECTS_DURING_ANALYSIS = 200_000
_GROWTH_WORTH_COLLECTING = 1.2
_GROWTH_THAT_CANNOT_WAIT = 3.0
_M_ARENA_MAX = -8


def settle() -> None:
    """Call once the start-up's imports are done. What they made lives for ever, and need not be looked at again."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_DURING_ANALYSIS)
    gc.enable()
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # glibc would reserve a heap for each thread.


class IdleCollector:
    """Young objects are collected after every answer. A full collection is slow, so it waits for a real pause."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._live_blocks = sys.getallocatedblocks()

    def busy(self) -> None:
        if self._timer:
            self._timer.cancel()

    def idle(self) -> None:
        self.busy()
        self._timer = asyncio.get_running_loop().call_later(_BETWEEN_KEYS_S, self._collect_young)

    def _collect_young(self) -> None:
        gc.collect(1)
        growth = sys.getallocatedblocks() / max(self._live_blocks, 1)
        if growth > _GROWTH_THAT_CANNOT_WAIT:
            self._collect_all()
        elif growth > _GROWTH_WORTH_COLLECTING:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_S, self._collect_all)

    def _collect_all(self) -> None:
        gc.collect()
        self._live_blocks = sys.getallocatedblocks()
