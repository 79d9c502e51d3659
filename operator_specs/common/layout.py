"""How results lie in memory. A layout is stated only where it is certain, since `view` reports errors from it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import cast

from operator_specs.common.marks import ComputedOn, Mark, Reduced, Typical
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    Layout,
    Shape,
    Size,
    Tensor,
    Value,
    Variadic,
    is_traceable,
    lt,
    may_be_one,
    variadic_index,
)

SKEWED = "skewed"
"""The mark of a tensor whose next reshape moves axes on purpose.

It is a padded matrix that was read with its sides swapped, or copies that are to be interleaved.
"""
_KEPT = (Mark.EXACT, Mark.WIDE, SKEWED)
_OF_AXES = (Mark.ROWS_SCALED, Mark.OVER_BATCH)


def is_plural(size: Size) -> bool:
    """Whether the size is above 1, unless someone picks a degenerate value for a parameter or an input."""
    return size > 1 if isinstance(size, int) else is_traceable(size) and not may_be_one(size)


def make_layout(order: Sequence[int], gaps: Iterable[int] = ()) -> Layout:
    """A layout in normal form."""
    return Layout(() if all(a < b for a, b in pairwise(order)) else tuple(order), frozenset(gaps))


def order_of(layout: Layout, rank: int) -> Sequence[int]:
    return layout.order or range(rank)


def dense_layout(x: Tensor) -> Layout | None:
    """The layout of a copy that keeps the order of the axes, as `clone`, `to` and unary operators make."""
    layout = x.layout
    if layout is None or not layout.gaps:
        return layout
    return None if layout.order else CONTIGUOUS


def elementwise_layout(operands: Iterable[Value], shape: Shape) -> Layout | None:
    """The layout of an elementwise result of this shape: that of the first operand that has a say in it."""
    tensors = [x for x in operands if isinstance(x, Tensor) and not _is_line(x.shape)]
    if all(x.layout is not None and not x.layout.order for x in tensors):
        return CONTIGUOUS
    first = tensors[0]
    return first.layout if first.layout is not None and not first.layout.gaps and first.shape == shape else None


def _is_line(shape: Shape) -> bool:
    return sum(2 if isinstance(dim, Variadic) else dim != 1 for dim in shape) <= 1


def rearranged_layout(x: Tensor, sources: Sequence[int | None]) -> Layout | None:
    """The layout of a view whose axis `i` is axis `sources[i]` of `x`, or a new one of size 1 for None.

    An axis that is left out has size 1, or one of its elements is selected.
    """
    layout, shape = x.layout, x.shape
    if layout is None:
        return None
    kept = [axis for axis in sources if axis is not None]
    if layout == CONTIGUOUS and kept == [axis for axis in range(len(shape)) if axis in kept or shape[axis] != 1]:
        return CONTIGUOUS
    if variadic_index(shape) is not None:
        return None
    order: list[int] = []
    gaps: set[int] = set()
    for axis in order_of(layout, len(shape)):
        if axis in kept:
            order.append(sources.index(axis))
        elif shape[axis] != 1 and (layout.gaps or not is_plural(cast("Size", shape[axis]))):
            return None
        if order and (axis in layout.gaps or (axis not in kept and shape[axis] != 1)):
            gaps.add(order[-1])
    for axis, source in enumerate(sources):
        if source is None:
            order.insert(order.index(axis - 1) + 1 if axis else 0, axis)
    return make_layout(order, gaps)


def narrowed_layout(ctx: Context, layout: Layout | None, shape: Shape, axis: int, length: Size) -> Layout | None:
    """The layout after an axis of `shape` is cut to a run of its elements."""
    size = cast("Size", shape[axis])
    if layout is None or length == size or (axis == 0 and layout == CONTIGUOUS):
        return layout
    if variadic_index(shape) is not None or not (is_plural(size) if length == 1 else ctx.decide(lt(length, size))):
        return None
    if axis in layout.gaps:  # It may have been expanded, and then its gaps may close.
        return None
    order = order_of(layout, len(shape))
    position = order.index(axis)
    return Layout(layout.order, layout.gaps | {order[position - 1]}) if position else layout


def expanded_layout(layout: Layout | None, rank: int, axes: Sequence[int]) -> Layout | None:
    """The layout after some axes of size 1 are expanded, which gives them a stride of 0."""
    if not axes:
        return layout
    if layout != CONTIGUOUS or len(axes) > 1 or rank == 1:
        return None
    return Layout((), frozenset(axis for axis in (axes[0] - 1, axes[0]) if axis >= 0))


def can_merge(layout: Layout, shape: Shape, outer: int, inner: int) -> bool:
    """Whether two axes with only axes of size 1 between them can be viewed as one."""
    order = order_of(layout, len(shape))
    start, end = order.index(outer), order.index(inner)
    between = order[start + 1 : end]
    return start < end and all(shape[axis] == 1 for axis in between) and layout.gaps.isdisjoint(order[start:end])


def view_of(x: Tensor, shape: Shape, layout: Layout | None = None) -> Tensor:
    """A tensor that holds all the elements of `x`, and no others."""
    marks = x.marks and frozenset(m for m in x.marks if not isinstance(m, Reduced) and m not in _OF_AXES)
    return Tensor(shape, x.dtype, x.device, layout, x.bounds, marks, x.kind)


def part_of(x: Tensor, shape: Shape, layout: Layout | None = None) -> Tensor:
    """A tensor that holds some of the elements of `x`."""
    marks = x.marks and frozenset(m for m in x.marks if isinstance(m, (ComputedOn, Typical)) or m in _KEPT)
    return Tensor(shape, x.dtype, x.device, layout, x.bounds, marks, x.kind)
