"""A scenario that cannot be run as it was asked for."""

from __future__ import annotations

from shape_engine.results import Refusal


class Refused(BaseException):
    """Not an `Exception`, so that no guard around a rule swallows it."""

    def __init__(self, message: str, argument: str | None = None, input: str | None = None) -> None:
        self.refusal = Refusal(message, argument, input)
