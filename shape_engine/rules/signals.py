"""The ways in which a rule ends without a result, and what it has to say."""

from __future__ import annotations

from shape_engine.machine.findings import Message
from shape_engine.symbolic import Condition


class Failure(Exception):
    """The library would raise."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.template)
        self.message = message


class GiveUp(Exception):
    """Too little is known to give a result. The argument says what is missing."""


class DeadEnd(GiveUp):
    """The call raises for want of data, and not because of a shape. A branch that leads to it does not go on."""


class Undecided(Exception):
    """The rule must be run once for each outcome of a test."""

    def __init__(self, test: Condition) -> None:
        self.test = test


class NoMatch(Exception):
    """The arguments do not fit this overload."""
