"""Shapes whose rank is only partly known, and how use takes their variadic part apart."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from shape_engine.guesses import Guess
from shape_engine.symbolic.terms import Role, Shape, Size, Symbol, Variadic

if TYPE_CHECKING:
    from shape_engine.symbolic.learning import Learning

MAX_RANK = 64
COUNT = "count"


def variadic_index(shape: Shape) -> int | None:
    for index, dim in enumerate(shape):
        if isinstance(dim, Variadic):
            return index
    return None


def sizes_of(shape: Shape) -> tuple[Size, ...] | None:
    """The shape itself, if its rank is known."""
    return cast("tuple[Size, ...]", shape) if variadic_index(shape) is None else None


def element_count(shape: Shape) -> Size:
    """The product of the sizes. That of a variadic part is a symbol, which is solved when the part is taken apart."""
    count: Size = 1
    for dim in shape:
        if isinstance(dim, Variadic):
            if COUNT not in dim.splits:
                dim.splits[COUNT] = (Symbol("N" if dim.input else None, place=dim.place, reason=dim.reason).expr,)
            dim = cast("Size", dim.splits[COUNT][0])
        count = count * dim
    return count


def rank_of(shape: Shape) -> Size:
    """The number of axes. Assuming a value for it closes the shape."""
    index = variadic_index(shape)
    if index is None:
        return len(shape)
    axes = cast("Variadic", shape[index])
    if "rank" not in axes.splits:
        symbol = Symbol(low=0, reason=axes.reason)
        symbol.counts = axes
        axes.splits["rank"] = (symbol.expr,)
    return cast("Size", axes.splits["rank"][0]) + (len(shape) - 1)


def _axis(axes: Variadic, position: int) -> Size:
    """The symbol for one of the axes: always the same one for the same position."""
    if position not in axes.splits:
        symbol = Symbol(None, Role.AXIS if axes.input else Role.UNKNOWN, place=axes.place, reason=axes.reason)
        symbol.may_be_one = axes.loose
        if axes.input:
            symbol.position = (axes.input, position + (axes.offsets[0] if position >= 0 else -axes.offsets[1]))
        axes.splits[position] = (symbol.expr,)
    return cast("Size", axes.splits[position][0])


def _remainder(axes: Variadic, front: int, back: int) -> Variadic:
    if (front, back) not in axes.splits:
        rest = Variadic(place=axes.place, reason=axes.reason)
        rest.input, rest.offsets = axes.input, (axes.offsets[0] + front, axes.offsets[1] + back)
        rest.loose, rest.is_any = axes.loose, axes.is_any
        axes.splits[front, back] = (rest,)
    return cast("Variadic", axes.splits[front, back][0])


def _settle_cases(facts: Learning, axes: Variadic, least: int, most: int) -> bool:
    """If the axes were joined from two branches and only one of them has a fitting rank, take that one."""
    if axes.cases is None:
        return False
    rows = [facts.shape(row) for row in axes.cases[1:]]
    fitting = [row for row in rows if least <= len(row) <= most or variadic_index(row) is not None]
    if len(fitting) == 1:
        facts.bind_axes(axes, fitting[0])
    return len(fitting) == 1


def close(facts: Learning, shape: Shape, rank: int) -> tuple[Size, ...] | None:
    """Learn that the shape has this rank, and return its sizes. None if it cannot have it."""
    shape = facts.shape(shape)
    index = variadic_index(shape)
    if index is None:
        return sizes_of(shape) if len(shape) == rank else None
    missing, axes = rank - len(shape) + 1, cast("Variadic", shape[index])
    if missing < 0 or rank > MAX_RANK:
        return None
    if not _settle_cases(facts, axes, missing, missing):
        facts.bind_axes(axes, tuple(_axis(axes, position) for position in range(missing)))
    # The branch that took an input apart may have ended, but a value that holds the rest has come through it.
    while axes.origin is not None and axes.origin[0] not in facts.rows:
        axes, row = axes.origin
        facts.bind_axes(axes, row)
    return close(facts, shape, rank)


def expose(facts: Learning, shape: Shape, front: int, back: int, apart: bool = False) -> Shape | None:
    """The shape with at least `front` explicit axes before its variadic part and `back` after it.

    None if the axes asked for might be ones that are already explicit at the other end. The one exception is the first
    axis against the last: a main input that is used at both ends is taken to have at least two axes. `apart` says that
    those at the front are known not to be those at the back.
    """
    shape = facts.shape(shape)
    index = variadic_index(shape)
    if index is None:
        return shape
    before, after, axes = index, len(shape) - index - 1, cast("Variadic", shape[index])
    more_front, more_back = max(front - before, 0), max(back - after, 0)
    if not more_front and not more_back:
        return shape
    at_front, at_back = before + more_front, after + more_back
    may_overlap = at_front and at_back and not (apart and before <= front and after <= back)
    if axes.rigid or max(front, back) > MAX_RANK:
        return None
    if may_overlap and (at_front + at_back > 2 - axes.loose or not facts.ledger.guess(Guess.TWO_ENDS)):
        return None
    if not _settle_cases(facts, axes, more_front + more_back, MAX_RANK):
        row = (
            *[_axis(axes, position) for position in range(more_front)],
            _remainder(axes, more_front, more_back),
            *[_axis(axes, position) for position in range(-more_back, 0)],
        )
        cast("Variadic", row[more_front]).origin = (axes, row)
        facts.bind_axes(axes, row)
    return expose(facts, shape, front, back, apart)
