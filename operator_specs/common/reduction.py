"""The shape of a reduction, for tensors and arrays."""

from collections.abc import Sequence
from typing import TypeAlias

from operator_specs.common.marks import Reduced
from shape_engine.rules import CONTIGUOUS, Context, DType, Shape, Tensor, Value, Variadic

Dims: TypeAlias = int | tuple[int, ...] | None
"""The annotation of a `dim` that is one axis, several, or all."""


def reduced_axes(ctx: Context, x: Tensor | Shape, dim: int | Sequence[int] | None) -> tuple[Shape, tuple[int, ...]]:
    """The shape and the indices in it that `dim` selects. None or no axis selects all. A scalar accepts 0 and -1."""
    dims = (dim,) if isinstance(dim, int) else tuple(dim or ())
    shape = ctx.shape(x)
    if not dims or (not shape and dims in ((0,), (-1,))):
        return shape, tuple(range(len(shape)))
    shape, indices = ctx.axes(shape, dims)
    if len(set(indices)) < len(indices):
        ctx.fail("invalid-argument", "{op} names an axis of {} twice", shape)
    return shape, indices


def reduce(ctx: Context, x: Tensor, dim: Dims, keepdim: bool, dtype: DType | None, needs_items: bool = False) -> Tensor:
    """`x` reduced over `dim`. `needs_items` is for an operator such as `max`, which has no value for an empty axis."""
    shape, indices = reduced_axes(ctx, x, dim)
    if needs_items and any(shape[index] == 0 for index in indices):
        ctx.fail("invalid-argument", "{op} cannot reduce an empty axis of {}", shape)
    layout = CONTIGUOUS if x.layout == CONTIGUOUS else None
    if keepdim:
        dims = list(shape)
        for index in indices:
            dims[index] = ctx.fresh_axes("each reduced axis has size 1") if isinstance(shape[index], Variadic) else 1
        return Tensor(tuple(dims), dtype, x.device, layout, kind=x.kind)
    kept = tuple([index for index in range(len(shape)) if index not in indices])
    is_shifted = bool(kept) and kept[0] != len(indices)
    marks = frozenset([Reduced(shape, kept)] if is_shifted else [])
    return Tensor(tuple([shape[index] for index in kept]), dtype, x.device, layout, marks=marks, kind=x.kind)


def spelled(ctx: Context, dim: Dims, keepdim: bool, options: dict[str, Value]) -> tuple[Dims, bool]:
    """`dim` and `keepdim`, or the `axis` and `keepdims` that torch accepts in their place."""
    if "axis" in options:
        dim = ctx.convert(options["axis"], Dims)
    return dim, ctx.convert(options["keepdims"], bool) if "keepdims" in options else keepdim


def axis_if_known(ctx: Context, x: Tensor, dim: Value) -> tuple[Shape, tuple[int, ...]]:
    """Like `reduced_axes`, for an operator that keeps the shape: where the axis cannot be found, it selects none."""
    shape = x.shape
    if not isinstance(dim, int):
        return shape, ()
    known = shape if dim >= 0 else shape[::-1]
    if any(isinstance(size, Variadic) for size in known[: dim + 1 if dim >= 0 else -dim]):
        return shape, ()
    return reduced_axes(ctx, shape, dim)
