"""Reshaping, reordering, adding and removing axes, for tensors and arrays alike."""

from collections.abc import Sequence

from operator_specs.common.layout import SKEWED, part_of, rearranged_layout, view_of
from operator_specs.common.marks import marked
from operator_specs.common.regrouping import Regrouping, flattened_shape, regroup
from operator_specs.common.reshape_slips import forbidden_merge, is_skew, is_surely_plural, warn_of_slips
from shape_engine.rules import CONTIGUOUS, Context, Guess, Layout, Shape, Size, Tensor, Variadic, eq, variadic_index

MAX_DOUBTFUL_AXES = 3


def rearranged(x: Tensor, sources: Sequence[int | None]) -> Tensor:
    """The view whose axis `i` is axis `sources[i]` of `x`, or a new one for None."""
    shape = tuple([1 if axis is None else x.shape[axis] for axis in sources])
    return view_of(x, shape, rearranged_layout(x, sources))


def opened(ctx: Context, x: Tensor, dims: Sequence[int]) -> tuple[Tensor, tuple[int, ...]]:
    """The tensor with these axes explicit, and their indices. A scalar takes 0 and -1, and has no such axes."""
    if not x.shape and all(dim in (0, -1) for dim in dims):
        return x, ()
    shape, axes = ctx.axes(x, dims)
    return (x if shape == x.shape else x.replace(shape=shape)), axes


def distinct(ctx: Context, axes: Sequence[int]) -> None:
    if len(set(axes)) < len(axes):
        ctx.fail("invalid-argument", "{op} names an axis twice")


def reshaped(ctx: Context, x: Tensor, target: Shape, must_share: bool = False) -> Tensor:
    plan = regroup(ctx, x.shape, target)
    if must_share and x.layout is not None and x.layout != CONTIGUOUS:
        pair = forbidden_merge(ctx, x.layout, plan)
        if pair is not None:
            message = (
                "{op} cannot merge the axes of sizes {} and {} of {}, which are not adjacent in memory."
                " Use reshape, or call contiguous() first"
            )
            ctx.fail("noncontiguous-view", message, *pair, plan.source)
    result = view_of(x, plan.shape, _reshaped_layout(ctx, x, plan))
    if SKEWED in x.marks:
        return result.replace(marks=result.marks - {SKEWED})
    if is_skew(plan):
        return marked(result, SKEWED)
    if x.leaf is None:  # What a parameter's elements mean is learned, so that any order will do.
        warn_of_slips(ctx, plan)
    return result


def _reshaped_layout(ctx: Context, x: Tensor, plan: Regrouping) -> Layout | None:
    if x.layout is None or x.layout == CONTIGUOUS:
        return x.layout
    if plan.shape == plan.source:
        return x.layout
    return CONTIGUOUS if forbidden_merge(ctx, x.layout, plan) else None


def flattened_axes(ctx: Context, x: Tensor, start: int, end: int) -> Tensor:
    if not x.shape:
        opened(ctx, x, (start, end))
        return view_of(x, (1,), CONTIGUOUS)
    shape = x.shape
    if variadic_index(shape) is not None and start >= 0 > end:
        shape = ctx.around(x, start, -1 - end)
        index = variadic_index(shape)
        first, last = start, len(shape) + end
        if index is not None and first <= index <= last:
            return view_of(x, flattened_shape(ctx, shape, first, last), x.layout if x.layout == CONTIGUOUS else None)
    shape, (first, last) = ctx.axes(x, (start, end))
    if first > last:
        ctx.fail("invalid-argument", "{op} is asked to start at axis {}, after its end at axis {}", start, end)
    layout = x.layout if x.layout == CONTIGUOUS or first == last else None
    return view_of(x, flattened_shape(ctx, shape, first, last), layout)


def permuted(ctx: Context, x: Tensor, dims: Sequence[int]) -> Tensor:
    x, axes = opened(ctx, x.replace(shape=ctx.dims(x, len(dims))), dims)
    distinct(ctx, axes)
    return rearranged(x, axes)


def swapped(ctx: Context, x: Tensor, first: int, second: int) -> Tensor:
    x, axes = opened(ctx, x, (first, second))
    order = list(range(len(x.shape)))
    if axes:
        order[axes[0]], order[axes[1]] = axes[1], axes[0]
    return rearranged(x, order)


def moved(ctx: Context, x: Tensor, source: Sequence[int], destination: Sequence[int]) -> Tensor:
    if len(source) != len(destination):
        ctx.fail("invalid-argument", "{op} gets {} axes to move and {} places", len(source), len(destination))
    if variadic_index(x.shape) is not None and len(source) == 1 and {0, -1} & {*source, *destination}:
        x, (axis,) = opened(ctx, x, source)
        rest = rearranged(x, [other for other in range(len(x.shape)) if other != axis])
        return view_of(x, inserted(ctx, rest.shape, destination[0], x.shape[axis]))
    x, axes = opened(ctx, x, (*source, *destination))
    taken, places = axes[: len(source)], axes[len(source) :]
    distinct(ctx, taken)
    distinct(ctx, places)
    order = [axis for axis in range(len(x.shape)) if axis not in taken]
    for place, axis in sorted(zip(places, taken, strict=True)):
        order.insert(place, axis)
    return rearranged(x, order)


def insertion_point(ctx: Context, shape: Shape, dim: int) -> tuple[Shape, int]:
    """The shape opened far enough to put a new axis at `dim`, and the index at which it goes."""
    if variadic_index(shape) is None and not -len(shape) - 1 <= dim <= len(shape):
        ctx.fail("axis-out-of-range", "{op} cannot put a new axis at {} in {}", dim, shape)
    if dim not in (0, -1):
        shape, _ = ctx.axis(shape, dim - 1 if dim > 0 else dim + 1)
    return shape, dim if dim >= 0 else len(shape) + 1 + dim


def inserted(ctx: Context, shape: Shape, dim: int, size: Size | Variadic) -> Shape:
    shape, index = insertion_point(ctx, shape, dim)
    return (*shape[:index], size, *shape[index:])


def unsqueezed(ctx: Context, x: Tensor, dim: int) -> Tensor:
    shape, index = insertion_point(ctx, x.shape, dim)
    return rearranged(x.replace(shape=shape), [*range(index), None, *range(index, len(shape))])


def without_axes(x: Tensor, axes: Sequence[int]) -> Tensor:
    return rearranged(x, [axis for axis in range(len(x.shape)) if axis not in axes])


def selected(x: Tensor, axis: int) -> Tensor:
    """One element along an axis."""
    view = without_axes(x, (axis,))
    return part_of(x, view.shape, view.layout)


def squeezed(ctx: Context, x: Tensor) -> Tensor:
    """Without any of its axes of size 1. An axis of an input, or a parameter, is taken not to be one of them."""
    sizes = ctx.dims(x)
    symbolic = [size for size in sizes if not isinstance(size, int)]
    doubtful = [size for size in symbolic if not (is_surely_plural(size) and ctx.guess(Guess.USUAL_SIZES))]
    if len(doubtful) > MAX_DOUBTFUL_AXES:
        ctx.give_up("it is not known which axes have size 1")
    ones = [size == 1 or (size in doubtful and ctx.choose(eq(size, 1))) for size in sizes]
    return without_axes(x, [axis for axis, is_one in enumerate(ones) if is_one])


def at_least(ctx: Context, x: Tensor, rank: int) -> Tensor:
    """The result of `atleast_1d`, `atleast_2d` or `atleast_3d`."""
    if len(x.shape) - (variadic_index(x.shape) is not None) >= rank:
        return x
    have = len(ctx.dims(x))
    sources: list[int | None] = [None] * max(min(rank, 2) - have, 0)
    sources += range(have)
    return rearranged(x, sources + [None] * (rank - len(sources)))


def tiled(ctx: Context, x: Tensor, counts: Shape) -> Tensor:
    """Copies of `x` along each axis. Whichever of its shape and `counts` is shorter is padded with ones in front."""
    times = ctx.dims(counts)
    for count in times:
        if isinstance(count, int) and count < 0:
            ctx.fail("invalid-argument", "{op} gets the negative count {}", count)
    shape = x.shape
    if variadic_index(shape) is None:
        shape = (1,) * (len(times) - len(shape)) + shape
    rest, sizes = ctx.trailing(shape, len(times))
    tail = [size if count == 1 else size * count for size, count in zip(sizes, times, strict=True)]
    return marked(view_of(x, (*rest, *tail), CONTIGUOUS), SKEWED)
