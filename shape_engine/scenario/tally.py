"""Counts that know whether they are complete."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from shape_engine.places import Reason
from shape_engine.symbolic import Expr, Facts, Role, Shape, Size, TooComplex, Variadic, exactly, symbols_of
from shape_engine.values import Journal, Store, unknown_size

_NOT_KNOWN = Reason("a size is not known")
_TOO_COMPLEX = Reason("the formula is too long")


class Tally(NamedTuple):
    known: Size = 0
    lost: Reason | None = None
    """Why there may be more."""


def total(tallies: Iterable[Tally]) -> Tally:
    known: Size = 0
    lost = None
    for tally in tallies:
        lost = lost or tally.lost
        try:
            known = known + tally.known
        except TooComplex:
            lost = lost or _TOO_COMPLEX
    return Tally(known, lost)


def product_of(factors: Shape, facts: Facts) -> Tally:
    known: Size = 1
    try:
        for factor in facts.shape(factors):
            if isinstance(factor, Variadic):
                return Tally(0, factor.reason or _NOT_KNOWN)
            for symbol in symbols_of(factor):
                if symbol.role is not Role.AXIS or symbol.name is None:
                    return Tally(0, symbol.reason or _NOT_KNOWN)
            known = known * exactly(factor)
    except TooComplex:
        return Tally(0, _TOO_COMPLEX)
    return Tally(known)


class Meter(Store):
    """A running count in the program's own state. Branches that cost the same thus join to a known count."""

    __slots__ = ()
    is_object = False

    def __init__(self) -> None:
        super().__init__({"count": 0})

    @property
    def reading(self) -> Size:
        count = self.cells["count"]
        return count if isinstance(count, int | Expr) else unknown_size(None)

    def add(self, journal: Journal, tally: Tally) -> None:
        found = total((Tally(self.reading), tally))
        journal.write(self, "count", unknown_size(None) if found.lost else found.known)

    def since(self, earlier: Size, facts: Facts) -> Size | None:
        found = total((Tally(self.reading), Tally(-earlier)))
        found = found if found.lost else product_of((found.known,), facts)
        return None if found.lost else found.known
