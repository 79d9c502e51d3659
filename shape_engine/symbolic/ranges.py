"""The sizes of input that some requirements accept, such as those of a chain of convolutions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from shape_engine.symbolic.conditions import All, Condition, NonNegative, Not, Truth, Zero
from shape_engine.symbolic.terms import Atom, Compound, Expr, Role, Size, Symbol, TooComplex, ordered, product

_MAX_PERIOD = 512
_MAX_DEGREE = 4
_MAX_TESTS = 64

_Bounds = tuple[int, int | None]


class Range(NamedTuple):
    """With several axes, it is the range of their common size, if they have one."""

    axes: tuple[Symbol, ...]
    low: int
    high: int | None


class Remainders(NamedTuple):
    """`low <= axis % period <= high`."""

    axis: Symbol
    period: int
    low: int
    high: int


class _Claim(NamedTuple):
    test: Condition
    size: Expr
    signs: tuple[int, ...]
    """The signs that `size` may have."""


def input_ranges(tests: Iterable[Truth], resolve: Callable[[Size], Size]) -> tuple[list[Range], list[Condition]]:
    """Ranges for the axes of inputs that `tests` divide, and the simple tests that these do not replace."""
    parts = [part for test in tests for part in (test.parts if isinstance(test, All) else (test,))]
    simple = list(dict.fromkeys(part for part in parts if isinstance(part, Condition)))
    claims = [claim for test in simple if (claim := _claim(test, resolve))][:_MAX_TESTS]
    divided = {axis for claim in claims if _period(claim.size) > 1 for axis in claim.size.symbols}
    bounds: dict[Symbol, _Bounds] = dict.fromkeys(ordered(divided), (1, None))
    replaced = set()
    # A square has two roots, until a bound has ruled one out.
    for claim in sorted(claims, key=lambda claim: claim.signs == (0,)):
        axis, *others = claim.size.symbols
        if not others and axis in bounds and (found := _solve(claim, bounds[axis])):
            bounds[axis] = found
            replaced.add(claim.test)
    ranges = [Range((axis,), *found) for axis, found in bounds.items() if found != (1, None)]
    for claim in claims:
        axes = tuple(ordered(claim.size.symbols))
        if len(axes) > 1 and claim.signs == (0,) and _period(claim.size) > 1:
            lows, highs = zip(*[bounds[axis] for axis in axes], strict=True)
            found = _solve(claim, (max(lows), min(filter(None, highs), default=None)))
            if found and found[1] is not None:
                ranges.append(Range(axes, *found))
    return ranges, [test for test in simple if test not in replaced]


def input_remainders(
    tests: Sequence[Condition], resolve: Callable[[Size], Size]
) -> tuple[list[Remainders], list[Condition]]:
    """One for each axis whose tests repeat with a period, as the skips of a U-Net do. And the other tests."""
    periodic: dict[Symbol, list[tuple[Condition, int, set[int]]]] = {}
    for claim in [claim for test in tests if (claim := _claim(test, resolve))][:_MAX_TESTS]:
        axis, *others = claim.size.symbols
        if not others and (allowed := _remainders(claim)) is not None:
            periodic.setdefault(axis, []).append((claim.test, _period(claim.size), allowed))
    found = []
    replaced: set[Condition] = set()
    for axis, parts in periodic.items():
        period = math.lcm(*[own for _, own, _ in parts])
        if period <= _MAX_PERIOD:
            left = [rest for rest in range(period) if all(rest % own in allowed for _, own, allowed in parts)]
            if 0 < len(left) < period and left[-1] - left[0] < len(left):
                found.append(Remainders(axis, period, left[0], left[-1]))
                replaced.update(test for test, _, _ in parts)
    return found, [test for test in tests if test not in replaced]


def _remainders(claim: _Claim) -> set[int] | None:
    """Those for which the claim holds. None unless the remainder decides it."""
    period, steps, allowed = _period(claim.size), Symbol().expr, set()
    for offset in range(period):
        try:
            value = _at(claim.size, period * steps + offset)
        except TooComplex:
            return None
        if not isinstance(value, int):
            return None
        if (value > 0) - (value < 0) in claim.signs:
            allowed.add(offset)
    return allowed


def _claim(test: Condition, resolve: Callable[[Size], Size]) -> _Claim | None:
    inner = test.inner if isinstance(test, Not) else test
    if not isinstance(inner, Zero | NonNegative) or isinstance(size := resolve(inner.size), int):
        return None
    if any(symbol.role is not Role.AXIS for symbol in size.symbols) or not 0 < _period(size) <= _MAX_PERIOD:
        return None
    holds = (0,) if isinstance(inner, Zero) else (0, 1)
    return _Claim(test, size, tuple(sign for sign in (-1, 0, 1) if (sign in holds) == (inner is test)))


def _period(size: Size) -> int:
    """A step of the axes along which the size is a polynomial. Zero if there is none."""
    return 1 if isinstance(size, int) else math.lcm(*[_atom_period(a) for monomial, _ in size.terms for a in monomial])


def _atom_period(atom: Atom) -> int:
    if not isinstance(atom, Compound):
        return 1
    return _period(atom.left) * abs(atom.right) if atom.op in ("//", "%") and isinstance(atom.right, int) else 0


def _at(size: Size, value: Size) -> Size:
    """With `value` for every symbol."""
    if isinstance(size, int):
        return size
    return size.const + sum(c * product(_atom_at(atom, value) for atom in monomial) for monomial, c in size.terms)


def _atom_at(atom: Atom, value: Size) -> Size:
    if not isinstance(atom, Compound):
        return value
    return _at(atom.left, value) // atom.right if atom.op == "//" else _at(atom.left, value) % atom.right


def _solve(claim: _Claim, within: _Bounds) -> _Bounds | None:
    """The sizes `within` some bounds for which the claim holds. None unless they are one unbroken range."""
    period, steps = _period(claim.size), Symbol().expr
    runs: list[_Bounds] = []
    for offset in range(period):
        try:
            along = _at(claim.size, period * steps + offset)
        except TooComplex:
            return None
        const, terms = (along, ()) if isinstance(along, int) else (along.const, along.terms)
        by_degree = {0: const} | {len(monomial): coefficient for monomial, coefficient in terms}
        if max(by_degree) > _MAX_DEGREE:
            return None
        coefficients = tuple(by_degree.get(degree, 0) for degree in range(max(by_degree), -1, -1))
        first, last = -((offset - within[0]) // period), None if within[1] is None else (within[1] - offset) // period
        for low, high in _stretches(coefficients, first, last):
            value = sum(coefficient * low**degree for degree, coefficient in by_degree.items())
            if (value > 0) - (value < 0) in claim.signs:
                runs.append((period * low + offset, None if high is None else period * high + offset))
    return _unbroken(runs, period)


def _stretches(coefficients: tuple[int, ...], first: int, last: int | None) -> Iterator[_Bounds]:
    """Cuts the integers from `first` to `last` into stretches, in each of which a polynomial has one sign."""
    cuts = sorted({first, *[cut for root in _root_floors(coefficients) for cut in (root, root + 1) if cut > first]})
    cuts = [cut for cut in cuts if last is None or cut <= last]
    return zip(cuts, [*[cut - 1 for cut in cuts[1:]], last], strict=False)


@lru_cache(maxsize=1024)
def _root_floors(coefficients: tuple[int, ...]) -> tuple[int, ...]:
    if len(coefficients) <= 2:
        return (-coefficients[1] // coefficients[0],) if len(coefficients) == 2 else ()
    from shape_engine.symbolic.algebra import near_roots

    return near_roots(coefficients)


def _unbroken(runs: list[_Bounds], step: int) -> _Bounds | None:
    """The range that some runs fill, if they do. Each holds every `step`th number, and no two overlap."""
    endless = [low for low, high in runs if high is None]
    if not runs or len(endless) not in (0, step):
        return None
    first, last = min(low for low, _ in runs), max(low if high is None else high for low, high in runs)
    filled = sum(((last if high is None else high) - low) // step + 1 for low, high in runs)
    return (first, None if endless else last) if filled == last - first + 1 else None
