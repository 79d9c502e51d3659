"""Tests whose outcome is not known: on sizes, or on anything else."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Self, TypeAlias, cast

from shape_engine.symbolic.terms import Expr, Size, next_serial

MAX_WEIGHT = 12
"""A test that is made of more simple ones than this becomes a flag of its own."""


class Condition:
    """Conditions are interned like sizes, so that equal ones are the same object, and are cheap to look up."""

    __slots__ = ("_age", "_conjunctions", "_negation", "compares_unknowns", "weight")
    _age: int
    _conjunctions: dict[tuple[Condition, ...], All] | None
    _negation: Not | None
    weight: int
    """How many simple tests it is made of."""

    def _start(self, age: int, weight: int = 1) -> None:
        self._age, self.weight, self._conjunctions, self._negation = age, weight, None, None
        self.compares_unknowns = False
        """Some code has computed it from a value of unknown type."""

    @property
    def may_be_array(self) -> bool:
        """Whether the comparison behind it may have been one of whole arrays."""
        return any(test.compares_unknowns for test in simple_tests(self))


Truth: TypeAlias = bool | Condition


PER_ITEM = sys.maxsize
"""The `serial` of a flag whose outcome differs between the items of a list, and so within any loop over them."""


class Flag(Condition):
    """A test that is only ever equal to itself, such as `self.training` or `mask is None`."""

    __slots__ = ("basis", "default", "excludes", "family", "is_entry", "is_free", "serial")

    def __init__(self, default: bool | None = None) -> None:
        self.default = default
        self.serial = next_serial()
        """When the thing that it tests came to be. What is younger than a loop may differ in each iteration."""
        self.is_free = False
        """Whoever calls the code picks its outcome. Otherwise it stands for a test that was not understood."""
        self.is_entry = False
        """It says that a loop of unknown length runs at all."""
        self.basis = 0
        """The guesses on which it rests that both outcomes are possible."""
        self.excludes: list[Flag] = []
        """Flags that are false when this one is true."""
        self.family: Flag | None = None
        """Of the flags that name the same one here, at most one is true: `mode == "a"`, `mode == "b"`, and so on."""
        self._start(self.serial)


class _OnSize(Condition):
    __slots__ = ("size",)
    __match_args__ = ("size",)
    size: Expr

    def __new__(cls, size: Expr) -> Self:
        found = size.tests.get(cls)
        if found is None:
            found = size.tests[cls] = test = object.__new__(cls)
            test.size = size
            test._start(next_serial())
        return cast("Self", found)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.size!r})"


class Zero(_OnSize):
    __slots__ = ()


class NonNegative(_OnSize):
    __slots__ = ()


class Not(Condition):
    __slots__ = ("inner",)
    __match_args__ = ("inner",)
    inner: Condition

    def __new__(cls, inner: Condition) -> Not:
        if inner._negation is None:
            test = object.__new__(cls)
            test.inner = inner
            test._start(inner._age, inner.weight)
            inner._negation = test
        return inner._negation

    def __repr__(self) -> str:
        return f"Not({self.inner!r})"


class All(Condition):
    __slots__ = ("parts",)
    __match_args__ = ("parts",)
    parts: tuple[Condition, ...]

    def __new__(cls, parts: tuple[Condition, ...]) -> All:
        newest = max(parts, key=_AGE)  # It is the first to be freed.
        if newest._conjunctions is None:
            newest._conjunctions = {}
        found = newest._conjunctions.get(parts)
        if found is None:
            found = newest._conjunctions[parts] = object.__new__(cls)
            found.parts = parts
            found._start(newest._age, sum(map(_WEIGHT, parts)))
        return found


_AGE, _WEIGHT = attrgetter("_age"), attrgetter("weight")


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
    return test.inner if type(test) is Not else test._negation or Not(test)


def all_of(tests: Iterable[Truth]) -> Truth:
    parts: dict[Condition, None] = {}
    for test in tests:
        if test is False:
            return False
        if type(test) is All:
            parts.update(dict.fromkeys(test.parts))
        elif test is not True:
            parts[test] = None
    if len(parts) <= 1:
        return next(iter(parts), True)
    for part in parts:
        if part._negation in parts:
            return False
    return All(tuple(parts)) if sum(map(_WEIGHT, parts)) <= MAX_WEIGHT else Flag()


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


def simple_tests(test: Condition) -> Iterator[Condition]:
    """The flags and the tests on sizes that a test is made of."""
    if isinstance(test, Not):
        yield from simple_tests(test.inner)
    elif isinstance(test, All):
        for part in test.parts:
            yield from simple_tests(part)
    else:
        yield test
