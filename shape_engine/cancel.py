"""Stopping an analysis from another thread."""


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
