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
_BLOCKS_THAT_CANNOT_WAIT = 1_500_000
_QUICK_TO_COLLECT = 40_000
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
    """What a keystroke leaves is collected before the next. What a long analysis leaves waits for a real pause."""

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
        if gc.get_count()[0] < _QUICK_TO_COLLECT:
            gc.collect(0)
        gc.freeze()  # No collection in the middle of a keystroke looks at these again.
        blocks = sys.getallocatedblocks()
        if blocks > self._live_blocks + _BLOCKS_THAT_CANNOT_WAIT:
            self._collect_all()
        elif blocks > self._live_blocks * _GROWTH_WORTH_COLLECTING:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_S, self._collect_all)

    def _collect_all(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._live_blocks = sys.getallocatedblocks()
