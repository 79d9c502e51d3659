"""Reshapes that the layout forbids, and reshapes that run and are almost surely not what was meant."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import mul

from operator_specs.common.layout import can_merge, is_plural
from operator_specs.common.regrouping import Regrouping
from operator_specs.conventions import CONVENTIONS
from shape_engine.rules import (
    Context,
    Expr,
    Layout,
    Size,
    Traced,
    exact_quotient,
    is_parametric,
    product,
    sizes_of,
)


def is_surely_plural(size: Size) -> bool:
    """Like `is_plural`, without what a convolution or a pooling leaves of an axis, which is often meant to be 1."""
    if isinstance(size, int) or not is_plural(size):
        return is_plural(size)
    rest: Size | None = size
    for symbol in size.symbols:
        if rest is not None and not is_parametric(symbol.expr):
            rest = exact_quotient(rest, symbol.expr)
    return rest is not None


def forbidden_merge(ctx: Context, layout: Layout, plan: Regrouping) -> tuple[Size, Size] | None:
    """Two axes that the reshape mixes although they do not lie next to each other in memory."""
    old, new = sizes_of(plan.source), sizes_of(plan.shape)
    if old is None or new is None or 0 in old:
        return None
    for group in plan.groups:
        axes = [axis for axis in group.source if old[axis] != 1]
        cuts = [ctx.resolve(cut) for cut in accumulate((new[axis] for axis in group.target), mul, initial=1)]
        for outer, inner in pairwise(axes):
            if can_merge(layout, old, outer, inner) or not (is_plural(old[outer]) and is_plural(old[inner])):
                continue
            between = _between(layout, len(old), outer, inner)
            if between and not any(is_plural(old[axis]) for axis in between):
                continue
            boundary = ctx.resolve(product(old[group.source.start : inner]))
            if all(_differs(ctx, cut, boundary) for cut in cuts):
                return old[outer], old[inner]
    return None


def _between(layout: Layout, rank: int, outer: int, inner: int) -> Sequence[int]:
    """The axes that lie between two others in memory, if that is all that keeps the two apart."""
    order = layout.order or range(rank)
    start, end = order.index(outer), order.index(inner)
    return order[start + 1 : end] if layout.gaps.isdisjoint(order[start:end]) else ()


def _differs(ctx: Context, a: Size, b: Size) -> bool:
    if isinstance(a, int) and isinstance(b, int):
        return a != b
    ratio = exact_quotient(a, b) or exact_quotient(b, a)
    return is_plural(ratio) if ratio is not None else ctx.same(a, b) is False


def warn_of_slips(ctx: Context, plan: Regrouping) -> None:
    old, new = sizes_of(plan.source), sizes_of(plan.shape)
    if old is None or new is None or 0 in old or len(old) < 2:
        return
    for group in plan.groups:
        if len(group.source) > 1 and len(group.target) > 1:
            before, after = old[group.source.start : group.source.stop], new[group.target.start : group.target.stop]
            for axis in _moved_axes(ctx, before, after, plan.inferred == group.target.start):
                message = (
                    "{op} turns {} into {}, which gives the axis of size {} a new place without moving its elements."
                    " Transpose or permute first"
                )
                ctx.warn("reshape-reorders-axes", message, old, new, axis)
                return
    if plan.inferred == 0 and _cuts_through_samples(old[1:], new[1:]):
        message = "{op} turns {} into {}: each sample has {} elements and not {}, so the -1 changes the batch size"
        ctx.warn("reshape-changes-batch", message, old, new, product(old[1:]), product(new[1:]))


def _moved_axes(ctx: Context, old: Sequence[Size], new: Sequence[Size], leads_with_hole: bool) -> Iterator[Size]:
    """The axes that are in both shapes, with different numbers of elements before them."""
    old_cuts, new_cuts = ([ctx.resolve(cut) for cut in accumulate(sizes, mul, initial=1)] for sizes in (old, new))
    for i, size in enumerate(old):
        if (isinstance(size, int) and not isinstance(size, Traced)) or not is_plural(size):
            continue
        places = [j for j, other in enumerate(new) if other is size]
        if len(places) != 1 or sum(other is size for other in old) != 1:
            continue
        (j,) = places
        if _is_coherent(old_cuts, new_cuts[j], new_cuts[j + 1]) and _is_coherent(new_cuts, *old_cuts[i : i + 2]):
            continue
        if _is_coherent(old_cuts, new_cuts[j], new_cuts[j + 1]) and not isinstance(size, int):
            continue
        shift = exact_quotient(new_cuts[j], old_cuts[i]) or exact_quotient(old_cuts[i], new_cuts[j])
        if shift is not None and (is_surely_plural if leads_with_hole else is_plural)(shift):
            yield size


def is_skew(plan: Regrouping) -> bool:
    """Whether a padded matrix is read with its sides swapped, which is how relative positions are shifted."""
    for source, target in plan.groups:
        if len(source) == len(target) == 2:
            old, new = plan.source[source.start : source.stop], plan.shape[target.start : target.stop]
            is_padded = any(isinstance(size, Expr) and size.const for size in old)
            # A concrete side that the code has computed is not the same object as the axis.
            if old == new[::-1] and (is_padded or old[0] is not new[1] or old[1] is not new[0]):
                return True
    return False


def _is_coherent(cuts: Sequence[Size], start: Size, end: Size) -> bool:
    """Whether an axis that runs from `start` to `end` is whole axes of the other shape, or a factor of one."""
    if start in cuts and end in cuts:
        return True
    return any(exact_quotient(start, low) and exact_quotient(high, end) for low, high in pairwise(cuts))


def _cuts_through_samples(sample: Sequence[Size], row: Sequence[Size]) -> bool:
    """Whether rows of one shape are neither whole samples, nor whole parts of a sample."""
    total, wanted = product(sample), product(row)
    if not row or not isinstance(total // wanted, int) or exact_quotient(wanted, total) is not None:
        return False
    rest, whole_axes = wanted, 0
    for size in reversed(sample):
        smaller = exact_quotient(rest, size)
        if rest == 1 or smaller is None:
            break
        rest, whole_axes = smaller, whole_axes + 1
    if rest == 1:
        return False
    splits_evenly = exact_quotient(sample[-1 - whole_axes], rest) is not None
    # Flattened images that share out their channels are a classifier that was built for smaller ones.
    return not splits_evenly or (len(row) == 1 and whole_axes >= 2 and wanted != rest)


def _is_batch(ctx: Context, size: Size) -> bool:
    """Whether a model, which must serve any batch, got this axis from outside. A script may squeeze as it likes."""
    in_model = any(kind == "def" and name in CONVENTIONS.entry_points for kind, name in ctx.surroundings())
    return in_model and isinstance(size, Traced) and all(kind != "class" for kind, _ in ctx.surroundings(size))


def warn_of_dropped_batch(ctx: Context, sizes: Sequence[Size]) -> None:
    """For a `squeeze()` that is there to remove other axes, and takes a batch of one along."""
    if len(sizes) > 1 and sizes[0] == 1 and 1 in sizes[1:] and _is_batch(ctx, sizes[0]):
        message = "{op} removes the batch axis of {} too, since the batch holds one sample. Name the axes to remove"
        ctx.warn("squeeze-drops-batch", message, tuple(sizes))
