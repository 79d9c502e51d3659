"""Who hears what a run yields."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from shape_engine.machine.findings import Finding
from shape_engine.places import Node, Place, Reason
from shape_engine.symbolic import Shape, Truth
from shape_engine.values import Function, Instance, Value

if TYPE_CHECKING:
    from shape_engine.machine.state import Frame
    from shape_engine.sources.module import Module


class Observer:
    """Keeps the findings and the limits that were reached, and ignores the rest."""

    follows_data = False
    """Whether it wants to hear of each call of an object and of each operation."""

    times: Shape = ()
    """The factors of how many calls the present one stands for."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.limits: set[str] = set()
        self.names: set[str] = set()
        """The attributes and the main module's globals that were looked for. `A.__dict__` is all of an `A`'s."""

    def watches(self, frame: Frame, function: Function) -> bool:
        """Whether the values in this call of `function` are wanted."""
        return False

    def value(self, frame: Frame, node: Node, value: Value, kind: str, before: Value) -> None:
        """In a watched frame: an `expression`, a `binding` that held `before`, a `parameter` or a `return`."""

    def once(self, frame: Frame, owner: Instance, name: str, compute: Callable[[], Value]) -> Value:
        """What a rule computes from an object. It may be kept for as long as nothing that it read has changed."""
        return compute()

    def mark(self) -> int:
        """The present moment, for `retract`."""
        return 0

    def retract(self, mark: int) -> None:
        """What was heard since then came from a pass over a loop that another pass replaces."""

    def defined(self, frame: Frame, function: Function) -> None:
        """A `def` was run."""

    def reach(self, frame: Frame, module: Module, node: Node) -> None:
        """An operator was run, or a function was called."""

    def through(self, frame: Frame, callee: Instance, operands: Sequence[Value], call: Callable[[], Value]) -> Value:
        """The result of calling an object, which `call` does."""
        return call()

    def operated(
        self, frame: Frame, name: str, operands: Sequence[Value], result: Value, costs: Sequence[Shape]
    ) -> Value:
        """The result of a rule. Each of `costs` holds the factors of a number of floating-point operations."""
        return result

    def skipped(self, frame: Frame, reason: Reason, operands: Sequence[Value]) -> None:
        """An operation was not followed."""

    def unending(self, place: Place, turns: int) -> None:
        """A `while` loop showed no end within the limits on the turns that are followed one by one."""

    def recursed(self, place: Place) -> None:
        """A recursive call was not followed."""

    def chained(self, frame: Frame, layer: Value, result: Value) -> None:
        """One of a chain of layers gave its result."""

    def listed(self, frame: Frame, place: Place, layer: Value, before: Value, result: Value) -> None:
        """A layer that is written at this place, in the call that builds its container, gave its result."""

    def requirement(self, test: Truth) -> None:
        """The code goes on only if this holds."""

    def note(self, frame: Frame, text: str) -> None:
        """A rule has a remark on the present operation."""

    def missing_rule(self, place: Place, name: str) -> None:
        """An operator of a library has no rule."""

    def annotation(self, place: Place, problem: str | None) -> None:
        """An annotation gives shapes, or is malformed."""

    def blur(self, place: Place | None) -> None:
        """Too little was known about the value that was made here."""
