"""The ways in which a rule ends without a result, and what it has to say."""

from __future__ import annotations

from dataclasses import dataclass

from shape_engine.symbolic import Condition, Size
from shape_engine.values import Value


@dataclass(slots=True)
class Message:
    """A text whose sizes are spelled later, in the user's names.

    `template` is a format string: `{op}` is the operation as the user wrote it, and each `{}` takes one of `values`.
    """

    code: str
    template: str
    values: tuple[Value, ...] = ()
    clash: tuple[Size, Size] | None = None
    """The size that arrived and the size that was expected, which are `{actual}` and `{expected}`."""


class Failure(Exception):
    """The library would raise."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.template)
        self.message = message


class GiveUp(Exception):
    """Too little is known to give a result. The argument says what is missing."""


class Undecided(Exception):
    """The rule must be run once for each outcome of a test."""

    def __init__(self, test: Condition) -> None:
        self.test = test


class NoMatch(Exception):
    """The arguments do not fit this overload."""
