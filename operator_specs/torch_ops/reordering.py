"""Operators that put axes, or the elements along them, in another order."""

from operator_specs.common import views
from operator_specs.common.layout import dense_layout, part_of, view_of
from operator_specs.common.names import forms, methods
from operator_specs.torch_ops.reshaping import copied, finish
from shape_engine.rules import CONTIGUOUS, Context, Guess, ListValue, Registry, Shape, Tensor, Value

specs = Registry()
Axes = int | tuple[int, ...]


def axes_argument(*given: Axes | None) -> tuple[int, ...]:
    """Axes that are given as one sequence, or one by one."""
    return tuple(axis for item in given if item is not None for axis in ((item,) if isinstance(item, int) else item))


@specs.rule(*forms("permute"), "torch.permute_copy")
def permute(ctx: Context, input: Tensor, *order: Axes, dims: Axes | None = None) -> Tensor:
    return copied(ctx, views.permuted(ctx, input, axes_argument(*order, dims)))


@specs.rule(*forms("transpose swapdims", inplace=True), "torch.transpose_copy")
def transpose(ctx: Context, input: Tensor, dim0: int, dim1: int) -> Tensor:
    return finish(ctx, copied(ctx, views.swapped(ctx, input, dim0, dim1)))


@specs.rule(*forms("swapaxes", inplace=True))
def swapaxes(ctx: Context, input: Tensor, axis0: int, axis1: int) -> Tensor:
    return finish(ctx, views.swapped(ctx, input, axis0, axis1))


@specs.rule(*forms("t", inplace=True), "torch.t_copy")
def t(ctx: Context, input: Tensor) -> Tensor:
    x = input.replace(shape=ctx.dims(input, (0, 1, 2)))
    return finish(ctx, copied(ctx, views.rearranged(x, range(len(x.shape))[::-1])))


@specs.rule("torch.Tensor.T", is_property=True)
def reverse_axes(ctx: Context, input: Tensor) -> Tensor:
    """Torch has deprecated `T` on anything but a matrix, so an open shape is taken to be one."""
    rank = ctx.rank(input)
    is_matrix = rank is None and len(input.shape) <= 3 and ctx.guess(Guess.USUAL_RANK)
    x = input.replace(shape=ctx.dims(input, 2)) if is_matrix else input
    return views.rearranged(x, range(len(ctx.dims(x)))[::-1])


@specs.rule("torch.Tensor.H", is_property=True)
def hermitian(ctx: Context, input: Tensor) -> Tensor:
    return reverse_axes(ctx, input.replace(shape=ctx.dims(input, (0, 2))))


@specs.rule(*methods("mT mH"), is_property=True)
@specs.rule(*forms("adjoint"))
def transpose_matrices(ctx: Context, input: Tensor) -> Tensor:
    if input.shape:
        ctx.trailing(input, 2)
    return views.swapped(ctx, input, -2, -1) if input.shape else input


@specs.rule(*forms("movedim moveaxis"))
def movedim(ctx: Context, input: Tensor, source: Axes, destination: Axes) -> Tensor:
    return views.moved(ctx, input, axes_argument(source), axes_argument(destination))


def _shuffled(ctx: Context, x: Tensor, dims: tuple[int, ...], may_repeat: bool = False) -> Tensor:
    if ctx.rank(x) is not None:
        _, axes = views.opened(ctx, x, dims)
        if not may_repeat:
            views.distinct(ctx, axes)
    return view_of(x, x.shape, CONTIGUOUS if dense_layout(x) == CONTIGUOUS else None)


def known_axes(*given: Value) -> tuple[int, ...]:
    """The axes among some arguments that are constants. Others cannot be checked, and do not change the shape."""
    lists = [value.items if isinstance(value, ListValue) else value for value in given]
    items = [item for value in lists for item in (value if isinstance(value, tuple) else (value,))]
    return tuple(item for item in items if isinstance(item, int))


@specs.rule(*forms("flip"))
def flip(ctx: Context, input: Tensor, *axes: Value, dims: Value = ()) -> Tensor:
    return _shuffled(ctx, input, known_axes(*axes, dims))


@specs.rule(*forms("fliplr flipud"))
def flip_side(ctx: Context, input: Tensor) -> Tensor:
    if ctx.rank(input) is not None:
        ctx.leading(input, 2 if ctx.name.endswith("lr") else 1)
    return _shuffled(ctx, input, ())


@specs.rule(*forms("roll"))
def roll(ctx: Context, input: Tensor, shifts: Value, dims: Value = ()) -> Tensor:
    if isinstance(shifts, tuple | int) and isinstance(dims, tuple | int):
        counts = [ctx.rank(value) if isinstance(value, tuple) else 1 for value in (shifts, dims)]
        if None not in counts and counts[0] != (counts[1] or 1):
            ctx.fail("invalid-argument", "{op} gets {} shifts for {} axes", *counts)
    axes = () if 0 in input.shape else known_axes(dims)
    return _shuffled(ctx, input, axes, may_repeat=True)


@specs.rule(*forms("rot90"))
def rot90(ctx: Context, input: Tensor, k: int = 1, dims: tuple[int, ...] = (0, 1)) -> Tensor:
    if len(dims) != 2:
        ctx.fail("invalid-argument", "{op} needs two axes, and gets {}", len(dims))
    shape, axes = ctx.axes(input, dims)
    views.distinct(ctx, axes)
    result: Shape = views.swapped(ctx, input, *dims).shape if k % 2 else shape
    return view_of(input, result)


@specs.rule(*forms("tril triu", inplace=True))
def triangle(ctx: Context, input: Tensor, diagonal: Value = 0, *, out: Value = None) -> Tensor:
    if ctx.rank(input) is not None:
        ctx.trailing(input, 2)
    bounds = input.bounds and (min(input.bounds[0], 0), max(input.bounds[1], 0))
    layout = input.layout if ctx.name.endswith("_") or input.layout == CONTIGUOUS else None
    return part_of(input, input.shape, layout).replace(bounds=bounds)
