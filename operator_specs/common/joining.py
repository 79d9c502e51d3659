"""Concatenating and stacking, for tensors and arrays alike."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from operator_specs.common.dtypes import common_device, promote_types
from operator_specs.common.views import inserted
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    DType,
    Many,
    Shape,
    Size,
    Tensor,
    Value,
    is_traceable,
    variadic_index,
)

_MISMATCH = "{op} cannot join {} with {}: {actual} against {expected}"


class Part(NamedTuple):
    """A tensor in a sequence, and how many times it is there."""

    tensor: Tensor
    times: Size = 1

    def changed(self, change: Callable[[Tensor], Tensor]) -> "Part":
        return Part(change(self.tensor), self.times)


def parts_of(ctx: Context, items: Sequence[Value], read: Callable[[Value], Tensor] | None = None) -> list[Part]:
    def walk(items: Sequence[Value], times: Size) -> Iterator[Part]:
        for item in items:
            if not isinstance(item, Many):
                yield Part(read(item) if read else ctx.convert(item, Tensor), times)
            elif item.guard is None:
                yield from walk(item.items, times * item.count)
            elif ctx.choose(item.guard):
                yield from walk(item.items, times)

    parts = list(walk(items, 1))
    if not parts:
        ctx.dead_end("the list of tensors is empty")
    return parts


def concatenated(ctx: Context, parts: Sequence[Part], dim: int) -> Tensor:
    shapes = _with_one_rank(ctx, parts)
    if () in shapes:
        ctx.fail("rank-mismatch", "{op} cannot join tensors that have no axes")
    total: Size = 0
    first, axis = ctx.axis(shapes[0], dim)
    for shape, part in zip(shapes, parts, strict=True):
        shape, index = ctx.axis(shape, dim)
        size = cast("Size", shape[index])
        if part.times != 1 and not is_traceable(size):
            total = total + ctx.fresh("the tensors that are joined may differ in size")
        else:
            total = total + size * part.times
        first, axis = ctx.axis(first, dim)
        _require_alike(ctx, first, shape, (axis, index))
    first, axis = ctx.axis(first, dim)
    return _joined(ctx, parts, (*first[:axis], ctx.resolve(total), *first[axis + 1 :]))


def stacked(ctx: Context, parts: Sequence[Part], dim: int) -> Tensor:
    first, *others = _with_one_rank(ctx, parts)
    for shape in others:
        _require_alike(ctx, ctx.shape(first), ctx.shape(shape), None)
    count = ctx.resolve(sum((part.times for part in parts), cast("Size", 0)))
    return _joined(ctx, parts, inserted(ctx, ctx.shape(first), dim, count))


def _with_one_rank(ctx: Context, parts: Sequence[Part]) -> list[Shape]:
    shapes = [ctx.shape(part.tensor) for part in parts]
    known = next((shape for shape in shapes if variadic_index(shape) is None), None)
    if known is None:
        return shapes
    for shape in shapes:
        is_open = variadic_index(shape) is not None
        if len(shape) - is_open > len(known) or (not is_open and len(shape) < len(known)):
            ctx.fail("rank-mismatch", "{op} cannot join {} with {}, since their ranks differ", known, shape)
    return [ctx.dims(shape, len(known)) for shape in shapes]


def _require_alike(ctx: Context, first: Shape, other: Shape, free: tuple[int, int] | None) -> None:
    """The shapes are equal, but for the axis that has the index `free[0]` in one and `free[1]` in the other."""
    a, b = first, other
    if free is not None:
        a, b = (*a[: free[0]], 1, *a[free[0] + 1 :]), (*b[: free[1]], 1, *b[free[1] + 1 :])
    if a == b:
        return
    if variadic_index(a) is not None or variadic_index(b) is not None:
        ctx.require_same_shape(b, a, "size-mismatch", "{op} cannot join these tensors: {actual} against {expected}")
        return
    for expected, actual in zip(ctx.dims(a), ctx.dims(b), strict=True):
        ctx.require_equal(actual, expected, "size-mismatch", _MISMATCH, first, other)


def _joined(ctx: Context, parts: Sequence[Part], shape: Shape) -> Tensor:
    tensors = [part.tensor for part in parts]
    spans = [x.bounds for x in tensors if x.bounds is not None]
    bounds = (min(s[0] for s in spans), max(s[1] for s in spans)) if len(spans) == len(tensors) else None
    # Channels-last inputs, which have four or five axes, give a channels-last result.
    is_plain = (variadic_index(shape) is None and len(shape) < 4) or any(x.layout == CONTIGUOUS for x in tensors)
    layout = CONTIGUOUS if is_plain else None
    return Tensor(shape, common_dtype(tensors), common_device(ctx, tensors), layout, bounds, kind=tensors[0].kind)


def common_dtype(tensors: Sequence[Tensor]) -> DType | None:
    dtype = tensors[0].dtype
    for x in tensors[1:]:
        dtype = dtype and x.dtype and promote_types(dtype, x.dtype)
    return dtype
