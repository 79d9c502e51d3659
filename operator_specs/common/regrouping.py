"""Matching the axes before a reshape with those after it.

The element counts are never compared as wholes. Both shapes are cut into the smallest groups of axes that hold the same
elements, so that a `-1` gets the simplest quotient and what is learned or refuted is about the few sizes that change.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from shape_engine.rules import (
    Context,
    Expr,
    Shape,
    Size,
    Variadic,
    divides,
    eq,
    exactly,
    is_traceable,
    may_be_negative,
    product,
    sizes_of,
    variadic_index,
)

CODE = "reshape-mismatch"
_MISMATCH = "{op} cannot turn {} into {}: the axes that change hold {actual} elements against {expected}"
_INDIVISIBLE = "{op} cannot turn {} into {}: over the axes that change, {} is not a multiple of {}"
_WHOLE_MISMATCH = "{op} cannot turn {} into {}: {} elements against {}"
_WHOLE_INDIVISIBLE = "{op} cannot turn {} into {}: {} elements are not a multiple of {}"
_LONGEST_RUN = 4


class Group(NamedTuple):
    """Axes of the source, and the axes of the result that hold the same elements."""

    source: range
    target: range


class Regrouping(NamedTuple):
    source: Shape
    shape: Shape
    groups: list[Group]
    inferred: int | None
    """The axis that was given as `-1`."""


def regroup(ctx: Context, source: Shape, target: Shape) -> Regrouping:
    """Check that `source` can be reshaped to `target`, and fill in its `-1`."""
    target = with_plain_holes(ctx, target)
    hole = _hole(ctx, target)
    old, new = _counts(ctx, source), _counts(ctx, target)
    shown = (source, target)
    groups: list[Group] = []
    middle = Group(range(len(old)), range(len(new)))
    if 0 not in old and 0 not in new:
        groups, middle = _peel(ctx, old, new, hole, shown)
    have, want = _cancelled([old[i] for i in middle.source], [new[j] for j in middle.target if j != hole])
    if hole is not None:
        _refuse_in_numbers(ctx, have, want, old, [*new[:hole], *new[hole + 1 :]], shown)
        target = (*target[:hole], quotient(ctx, have, want, CODE, _INDIVISIBLE, *shown), *target[hole + 1 :])
    elif not _has_open_part(shown, middle):
        counts = None if have == want else _whole_counts(have, want, old, new)
        ctx.require_equal(have, want, CODE, _WHOLE_MISMATCH if counts else _MISMATCH, *shown, *counts or ())
    return Regrouping(ctx.shape(source), ctx.shape(target), [*groups, middle], hole)


def _whole_counts(have: Size, want: Size, old: Sequence[Size], new: Sequence[Size]) -> tuple[Size, Size] | None:
    """For a message. Numbers that are left over from cancelling would mean nothing to the reader."""
    if not isinstance(exactly(have), int) or not isinstance(exactly(want), int):
        return None
    counts = product(map(exactly, old)), product(map(exactly, new))
    return counts if all(map(is_traceable, counts)) else None


def _refuse_in_numbers(
    ctx: Context, have: Size, want: Size, old: Sequence[Size], new: Sequence[Size], shown: tuple[Shape, Shape]
) -> None:
    total, part = exactly(have), exactly(want)
    is_refuted = isinstance(total, int) and isinstance(part, int) and part > 0 and total % part != 0
    if is_refuted and (counts := _whole_counts(have, want, old, new)):
        ctx.fail(CODE, _WHOLE_INDIVISIBLE, *shown, *counts)


def quotient(ctx: Context, total: Size, part: Size, code: str, message: str, *shown: object) -> Size:
    """`total // part`, which must leave no remainder. The message's last two `{}` are `total` and `part`."""
    total, part = ctx.resolve(total), ctx.resolve(part)
    if part == 1:
        return total
    ctx.require(part != 0 and divides(part, total), code, message, *shown, total, part)
    return ctx.resolve(total // part)


def with_plain_holes(ctx: Context, target: Shape) -> Shape:
    """The resolved shape. If one of its sizes is -1 only at times, the rule is run for each case."""
    for size in ctx.shape(target):
        if isinstance(size, Expr):
            for symbol in size.symbols:
                if symbol.cases and symbol.expr is size and -1 in symbol.cases[1:]:
                    ctx.choose(symbol.cases[0])
            if may_be_negative(size):
                ctx.choose(eq(size, -1))
    return ctx.shape(target)


def _hole(ctx: Context, target: Shape) -> int | None:
    holes = [index for index, dim in enumerate(target) if isinstance(dim, int) and dim < 0]
    if len(holes) > 1:
        ctx.fail("invalid-argument", "{op} can infer only one size, but is asked for {}", target)
    if holes and target[holes[0]] != -1:
        ctx.fail("invalid-argument", "{op} gets the negative size {}", target[holes[0]])
    return holes[0] if holes else None


def _counts(ctx: Context, shape: Shape) -> Sequence[Size]:
    return sizes_of(shape) or [ctx.numel((dim,)) if isinstance(dim, Variadic) else dim for dim in shape]


def _has_open_part(shapes: tuple[Shape, Shape], group: Group) -> bool:
    parts = [shape[run.start : run.stop] for shape, run in zip(shapes, group, strict=True)]
    open_parts = [None if (index := variadic_index(part)) is None else part[index] for part in parts]
    return open_parts[0] is not open_parts[1]


def _cancelled(have: list[Size], want: list[Size]) -> tuple[Size, Size]:
    """The two products, without the sizes that are in both."""
    rest = []
    for size in want:
        if size != 0 and size in have:
            have.remove(size)
        else:
            rest.append(size)
    left = [size for size in have if size != 1]
    return left[0] if len(left) == 1 else product(left), product(rest)


def _peel(
    ctx: Context, old: Sequence[Size], new: Sequence[Size], hole: int | None, shown: tuple[Shape, Shape]
) -> tuple[list[Group], Group]:
    """The groups that can be taken off either end, and what is left between them."""
    groups: list[Group] = []
    source, target = range(len(old)), range(len(new))
    for step in (1, -1):
        while source and target:
            reachable = target[::step] if hole is None else range(target[::step][0], hole, step)
            taken = _first_group(ctx, [old[i] for i in source[::step]], [new[j] for j in reachable], shown)
            if taken is None:
                break
            i, j = taken
            groups.append(Group(source[::step][:i][::step], target[::step][:j][::step]))
            source, target = source[::step][i:][::step], target[::step][j:][::step]
    return groups, Group(source, target)


def _first_group(ctx: Context, old: list[Size], new: list[Size], shown: tuple[Shape, Shape]) -> tuple[int, int] | None:
    """How many sizes from the start of each list make up the smallest group."""
    if not new:
        return None
    if exactly(old[0]) == exactly(new[0]):
        return 1, 1
    for whole, parts in ((old, new), (new, old)):
        if (count := _rounded_split(whole[0], parts)) is not None:
            taken = (1, count) if whole is old else (count, 1)
            ctx.require_equal(product(old[: taken[0]]), product(new[: taken[1]]), CODE, _MISMATCH, *shown)
            return taken
    totals = [ctx.resolve(total) for total in accumulate(new, mul)]
    for count, total in enumerate(accumulate(old, mul), 1):
        if (total := ctx.resolve(total)) in totals:
            return count, totals.index(total) + 1
    return None


def _rounded_split(whole: Size, parts: list[Size]) -> int | None:
    """The length of a run like `H, C // H` at the start of `parts`, where `whole` is `C`."""
    if isinstance(whole, int):
        return None
    for count in range(2, min(len(parts), _LONGEST_RUN) + 1):
        for index, part in enumerate(parts[:count]):
            others = product(parts[:index] + parts[index + 1 : count])
            if others != 1 and not isinstance(part, int) and whole // others is part:
                return count
    return None


def flattened_shape(ctx: Context, shape: Shape, start: int, end: int) -> Shape:
    """The shape with its axes from `start` to `end`, both included, made one."""
    run = shape[start : end + 1]
    merged = run[0] if len(run) == 1 and not isinstance(run[0], Variadic) else ctx.numel(run)
    return (*shape[:start], merged, *shape[end + 1 :])
