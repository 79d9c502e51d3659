"""Stopping an analysis from another thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Cancelled(BaseException):
    """Unwinds an analysis to its caller. Not an `Exception`, so that no guard around a rule swallows it."""


class CancelToken:
    __slots__ = ("cancelled",)

    def __init__(self) -> None:
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled


@contextmanager
def acquired(lock: threading.Lock, cancel: CancelToken) -> Iterator[None]:
    while not lock.acquire(timeout=0.01):
        cancel.check()
    try:
        yield
    finally:
        lock.release()
