"""Operators that broadcast or repeat a tensor."""

from typing import cast

from operator_specs.common import views
from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.common.layout import expanded_layout, view_of
from operator_specs.common.names import forms
from operator_specs.common.regrouping import with_plain_holes
from operator_specs.torch_ops.reshaping import copied
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    Dim,
    Expr,
    Opaque,
    Registry,
    Shape,
    Size,
    SizeTuple,
    Tensor,
    Value,
    Variadic,
    is_parametric,
    may_be_one,
    variadic_index,
)

specs = Registry()
_MISMATCH = "{op} cannot expand {} to {}: {actual} is neither 1 nor {expected}"


def expanded(ctx: Context, x: Tensor, target: Shape) -> Tensor:
    target, shape = with_plain_holes(ctx, target), x.shape
    if variadic_index(target) is None:
        if len(shape) - (variadic_index(shape) is not None) > len(target):
            ctx.fail("rank-mismatch", "{op} cannot expand {} to {}, which has fewer axes", shape, target)
        if variadic_index(shape) is not None and -1 in target:
            shape = ctx.dims(shape, len(target)) if target[0] == -1 else _with_trailing(ctx, shape, target)
    elif -1 in target:
        shape = _with_trailing(ctx, shape, target)
    result: list[Dim] = list(target)
    stretched: list[int] = []
    for back in range(1, len(target) + 1):
        wanted, size = target[-back], shape[-back] if back <= len(shape) else None
        if isinstance(wanted, Variadic) or isinstance(size, Variadic):
            break
        if isinstance(wanted, int) and wanted < 0:
            if size is None or wanted != -1:
                ctx.fail("invalid-argument", "{op} cannot expand {} to {}: {} is no size here", shape, target, wanted)
            result[-back] = size
        elif size is None or size == 1:
            stretched += [len(target) - back] * (wanted != 1)
        elif not may_be_one(size) and (isinstance(size, int) or _must_match(ctx, size, wanted)):
            ctx.require_equal(size, wanted, "broadcast-mismatch", _MISMATCH, shape, target)
    if -1 in result:
        result = [ctx.fresh("the rank of what is expanded is not known") if dim == -1 else dim for dim in result]
    is_exact = all(size == 1 or size == dim for size, dim in zip(reversed(shape), reversed(result), strict=False))
    is_exact = is_exact and variadic_index(target) is None and (len(shape) == len(target) or x.layout == CONTIGUOUS)
    layout = expanded_layout(x.layout, len(target), stretched) if is_exact else None
    return view_of(x, ctx.shape(tuple(result)), layout)


def _with_trailing(ctx: Context, shape: Shape, target: Shape) -> Shape:
    """The shape, opened as far as the first `-1` of the target if that is counted from the end."""
    first = target.index(-1)
    if variadic_index(shape) is None or variadic_index(target[first:]) is not None:
        return shape
    return ctx.axis(shape, first - len(target))[0] if variadic_index(shape) == 0 else shape


def _must_match(ctx: Context, size: Size, wanted: Size) -> bool:
    """Whether a symbolic size is not the one that is expanded. An axis of an input may well be 1."""
    is_related = isinstance(wanted, Expr) and isinstance(size, Expr) and not size.symbols.isdisjoint(wanted.symbols)
    return is_parametric(size) or (ctx.same(size, wanted) is not None and (is_related or isinstance(wanted, int)))


@specs.rule("torch.Tensor.expand", *forms("broadcast_to"), "torch.expand_copy")
def expand(ctx: Context, input: Tensor, *sizes: Shape, size: Shape | None = None, implicit: Value = False) -> Tensor:
    return copied(ctx, expanded(ctx, input, cast("Shape", sizes) if size is None else size))


@specs.rule("torch.Tensor.expand_as")
def expand_as(ctx: Context, input: Tensor, other: Tensor) -> Tensor:
    return expanded(ctx, input, other.shape)


@specs.rule("torch.broadcast_tensors")
def broadcast_tensors(ctx: Context, *tensors: Tensor) -> tuple[Tensor, ...]:
    shape = ctx.broadcast(*tensors)
    return tuple(view_of(x, shape) for x in tensors)


@specs.rule("torch.broadcast_shapes")
def broadcast_shapes(ctx: Context, *shapes: Value) -> SizeTuple:
    return SizeTuple(ctx.broadcast(*[ctx.convert(shape, Shape) for shape in shapes]))


@specs.rule("torch.Tensor.repeat")
def repeat(ctx: Context, input: Tensor, *sizes: Shape, repeats: Shape | None = None) -> Tensor:
    counts = ctx.dims(cast("Shape", sizes) if repeats is None else repeats)
    shape = input.shape
    is_open = variadic_index(shape) is not None
    if len(shape) - is_open > len(counts):
        ctx.fail("rank-mismatch", "{op} needs a count for each axis of {}, and gets {}", shape, len(counts))
    if is_open:
        # The tensor may have fewer axes than there are counts, so its rank stays open.
        known = len(shape) - 1 - cast("int", variadic_index(shape))
        lost = [ctx.fresh("the rank of what is repeated is not known") for _ in counts[known:]]
        shape = (*lost, *shape[len(shape) - known :])
    return views.tiled(ctx, input.replace(shape=shape), counts)


@specs.rule(*forms("tile"))
def tile(ctx: Context, input: Tensor, *sizes: Shape, dims: Shape | None = None) -> Tensor:
    return views.tiled(ctx, input, cast("Shape", sizes) if dims is None else dims)


def repeated_elements(ctx: Context, x: Tensor, repeats: Tensor | Size, dim: int | None, total: Size | None) -> Tensor:
    shape, axis = ((ctx.numel(x),), 0) if dim is None else ctx.axis(x, dim)
    size = cast("Size", shape[axis])
    if isinstance(repeats, Tensor):
        if ctx.rank(repeats) is not None:
            ctx.require_broadcasts_to(ctx.dims(repeats, (0, 1)), (size,))
        size = ctx.fresh("the number of repeats depends on data", low=0) if total is None else total
    elif isinstance(repeats, int) and repeats < 0:
        ctx.fail("invalid-argument", "{op} gets the negative count {}", repeats)
    else:
        size = ctx.resolve(size * repeats)
    return view_of(x, (*shape[:axis], size, *shape[axis + 1 :]), CONTIGUOUS)


@specs.rule(*forms("repeat_interleave"))
def repeat_interleave(
    ctx: Context,
    input: Tensor,
    repeats: Tensor | Size | Opaque | None = None,
    dim: int | None = None,
    *,
    output_size: Size | None = None,
) -> Tensor:
    if repeats is None:
        return repeated_elements(ctx, input.with_shape(*ctx.dims(input, 1)), input, 0, output_size)
    return repeated_elements(ctx, input, ctx.convert(repeats, Tensor | Size), dim, output_size)


def grids(ctx: Context, lengths: list[Size], indexing: Value) -> Shape:
    """The shape of each result of `meshgrid`."""
    if indexing == "ij" or len(lengths) < 2:
        return tuple(lengths)
    if ctx.convert(indexing, str) != "xy":
        ctx.fail("invalid-argument", '{op} needs an indexing of "ij" or "xy", and gets {}', repr(indexing))
    return (lengths[1], lengths[0], *lengths[2:])


@specs.rule("torch.meshgrid")
def meshgrid(ctx: Context, *tensors: Tensor | tuple[Tensor, ...], indexing: Value = None) -> tuple[Tensor, ...]:
    lines = [x for item in tensors for x in (item if isinstance(item, tuple) else (item,))]
    if not lines:
        ctx.fail("invalid-argument", "{op} needs at least one tensor")
    if ctx.setting("autocast") is None:
        require_same_dtype(ctx, *lines)
    common_device(ctx, lines)
    lengths = [(*ctx.dims(x, (0, 1)), 1)[0] for x in lines]
    shape = grids(ctx, lengths, "ij" if indexing is None else indexing)
    return tuple(view_of(x, shape) for x in lines)
