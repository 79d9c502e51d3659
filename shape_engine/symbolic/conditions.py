"""Tests whose outcome is not known: on sizes, or on anything else."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from shape_engine.symbolic.terms import Expr, Size, next_serial

MAX_WEIGHT = 12
"""A test that is made of more simple ones than this becomes a flag of its own."""


class Condition:
    __slots__ = ()


Truth: TypeAlias = bool | Condition


class Flag(Condition):
    """A test that is only ever equal to itself, such as `self.training` or `mask is None`."""

    __slots__ = ("default", "excludes", "is_arbitrary", "serial")

    def __init__(self, default: bool | None = None) -> None:
        self.default = default
        self.serial = next_serial()
        """When the thing that it tests came to be. What is younger than a loop may differ in each iteration."""
        self.is_arbitrary = False
        """It picks one of several values for want of knowing which, so that either side may be impossible."""
        self.excludes: list[Flag] = []
        """The flags that are false when this one is true."""


@dataclass(frozen=True, slots=True)
class Zero(Condition):
    size: Expr


@dataclass(frozen=True, slots=True)
class NonNegative(Condition):
    size: Expr


@dataclass(frozen=True, slots=True)
class Not(Condition):
    inner: Condition


class All(Condition):
    __slots__ = ("_hash", "parts", "weight")
    __match_args__ = ("parts",)

    def __init__(self, parts: tuple[Condition, ...]) -> None:
        self.parts = parts
        self.weight: int = sum(map(_weight, parts))
        self._hash = hash(parts)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, All) and self.parts == other.parts


def _weight(test: Condition) -> int:
    inner = test.inner if isinstance(test, Not) else test
    return inner.weight if isinstance(inner, All) else 1


def eq(a: Size, b: Size) -> Truth:
    difference = a - b
    if isinstance(difference, int):
        return difference == 0
    flipped = -difference
    assert isinstance(flipped, Expr)
    return Zero(difference if difference.terms[-1][1] > 0 else flipped)


def ge(a: Size, b: Size) -> Truth:
    difference = a - b
    if isinstance(difference, int):
        return difference >= 0
    if difference.terms[-1][1] > 0:
        return NonNegative(difference)
    return negate(ge(b, a + 1))


def le(a: Size, b: Size) -> Truth:
    return ge(b, a)


def gt(a: Size, b: Size) -> Truth:
    return ge(a, b + 1)


def lt(a: Size, b: Size) -> Truth:
    return ge(b, a + 1)


def divides(divisor: Size, size: Size) -> Truth:
    return eq(size, 0) if divisor == 0 else eq(size % divisor, 0)


def negate(test: Truth) -> Truth:
    if isinstance(test, bool):
        return not test
    return test.inner if isinstance(test, Not) else Not(test)


def all_of(tests: Iterable[Truth]) -> Truth:
    parts: dict[Condition, None] = {}
    for test in tests:
        if test is False:
            return False
        if isinstance(test, Condition):
            parts.update(dict.fromkeys(test.parts if isinstance(test, All) else (test,)))
    if any(isinstance(part, Not) and part.inner in parts for part in parts):
        return False
    if len(parts) <= 1:
        return next(iter(parts), True)
    whole = All(tuple(parts))
    return whole if whole.weight <= MAX_WEIGHT else Flag()


def any_of(tests: Iterable[Truth]) -> Truth:
    return negate(all_of(map(negate, tests)))


def either(test: Condition, if_true: Truth, if_false: Truth) -> Truth:
    if if_true == if_false:
        return if_true
    if isinstance(if_true, bool):
        return any_of((test, if_false)) if if_true else all_of((negate(test), if_false))
    if isinstance(if_false, bool):
        return any_of((negate(test), if_true)) if if_false else all_of((test, if_true))
    return any_of((all_of((test, if_true)), all_of((negate(test), if_false))))
