"""Reading and writing the elements that a tensor of indices or a mask selects."""

from operator_specs.common.dtypes import BOOL, INT64, common_device, require_same_dtype
from operator_specs.common.elementwise import is_inplace
from operator_specs.common.names import forms
from operator_specs.common.operands import (
    as_vector,
    is_empty,
    overwritten,
    require_indices,
    resized,
    typed,
)
from operator_specs.common.slips import warn_scores_over_batch
from shape_engine.rules import Context, ListValue, Operand, Registry, Shape, Size, Tensor, Value, le

specs = Registry()


def _paired(ctx: Context, x: Tensor, other: Tensor, role: str) -> list[tuple[Size, Size]]:
    """The sizes of two tensors that must have one rank, axis by axis. Empty if neither rank is known."""
    a, b = as_vector(ctx, x), as_vector(ctx, other)
    ranks = [rank for rank in (ctx.rank(a), ctx.rank(b)) if rank is not None]
    if len(set(ranks)) > 1:
        ctx.fail("rank-mismatch", f"{{op}} expects {role} to have as many axes as {{}} but gets {{}}", x.shape, b)
    return list(zip(ctx.dims(a, ranks[0]), ctx.dims(b, ranks[0]), strict=True)) if ranks else []


def _require_within(ctx: Context, index: Tensor, x: Tensor, dim: int | None) -> None:
    """The index may be longer than `x` only along `dim`."""
    pairs = _paired(ctx, x, index, "the index")
    free = ctx.axis(as_vector(ctx, x), dim)[1] if pairs and dim is not None else None
    for axis, (size, wanted) in enumerate(pairs):
        if axis != free and wanted is not size:
            text = "{op} gets an index of {}, which is longer than {} along axis {}"
            ctx.require(le(wanted, size), "size-mismatch", text, ctx.shape(index), ctx.shape(x), axis)


def _check_index(ctx: Context, input: Tensor, dim: int, index: Tensor) -> None:
    if not is_empty(index):
        require_indices(ctx, index)
        common_device(ctx, (input, index))
        _require_within(ctx, index, input, dim)


@specs.rule(*forms("gather"))
def gather(ctx: Context, input: Tensor, dim: int, index: Tensor, **options: Value) -> Tensor:
    _check_index(ctx, input, dim, index)
    warn_scores_over_batch(ctx, input, dim)
    return input.with_shape(*ctx.shape(index))


@specs.rule(*forms("scatter scatter_add scatter_reduce", inplace=True))
def scatter(
    ctx: Context, input: Tensor, dim: int, index: Tensor, src: Operand = 0, reduce: Value = None, **options: Value
) -> Tensor:
    _check_index(ctx, input, dim, index)
    if isinstance(src, Tensor) and not is_empty(index):
        require_same_dtype(ctx, input, src)
        # A source of which nothing is known may as well be a number.
        if ctx.rank(src) is not None:
            _require_within(ctx, index, src, None)
    return overwritten(ctx, input)


@specs.rule(*forms("take_along_dim"))
def take_along_dim(
    ctx: Context, input: Tensor, indices: Tensor, dim: int | None = None, *, out: Value = None
) -> Tensor:
    require_indices(ctx, indices)
    if dim is None:
        return input.with_shape(ctx.numel(indices))
    _paired(ctx, input, indices, "the indices")
    others = ctx.broadcast(resized(ctx, input, dim, 1), resized(ctx, indices, dim, 1))
    return input.with_shape(*resized(ctx, others, dim, ctx.size(indices, dim)))


@specs.rule(*forms("take"))
def take(ctx: Context, input: Tensor, index: Tensor, *, out: Value = None) -> Tensor:
    require_indices(ctx, index)
    return input.with_shape(*index.shape)


@specs.rule(*forms("put", inplace=True))
def put(ctx: Context, input: Tensor, index: Tensor, source: Tensor, accumulate: Value = False) -> Tensor:
    require_indices(ctx, index)
    text = "{op} has {expected} indices but gets {actual} values"
    ctx.require_equal(ctx.numel(source), ctx.numel(index), "size-mismatch", text)
    return overwritten(ctx, input)


def _index_length(ctx: Context, index: Tensor) -> Size:
    require_indices(ctx, index)
    return next(iter(ctx.dims(index, (0, 1))), 1)


@specs.rule(*forms("index_select"))
def index_select(ctx: Context, input: Tensor, dim: int, index: Tensor, *, out: Value = None) -> Tensor:
    length = _index_length(ctx, index)
    shape = resized(ctx, as_vector(ctx, input), dim, length)
    if not input.shape:
        ctx.require_equal(length, 1, "size-mismatch", "{op} takes one index into a scalar but gets {actual}")
    return input.with_shape(*(shape if input.shape else ()))


@specs.rule(*forms("index_add index_copy index_reduce", inplace=True))
def index_add(
    ctx: Context, input: Tensor, dim: int, index: Tensor, source: Tensor, reduce: Value = None, **options: Value
) -> Tensor:
    length = _index_length(ctx, index)
    require_same_dtype(ctx, input, source)
    rank = ctx.rank(input)
    if rank is not None and "index_copy" not in ctx.name:
        ctx.dims(source, rank)
    _paired(ctx, input, source, "the source")
    expected = resized(ctx, as_vector(ctx, input), dim, length)
    text = "{op} expects a source of {} but gets {}"
    ctx.require_same_shape(as_vector(ctx, source), expected, "size-mismatch", text)
    return overwritten(ctx, input)


@specs.rule(*forms("index_fill", inplace=True))
def index_fill(ctx: Context, input: Tensor, dim: int, index: Tensor, value: Value) -> Tensor:
    _index_length(ctx, index)
    ctx.axis(as_vector(ctx, input), dim)
    if isinstance(value, Tensor):
        ctx.dims(value, 0)
    return overwritten(ctx, input)


@specs.rule(*forms("index_put index_put_"))
def index_put(ctx: Context, input: Tensor, indices: Value, values: Tensor, accumulate: Value = False) -> Tensor:
    index = tuple(indices.items) if isinstance(indices, ListValue) else indices
    selected = ctx.call("torch.Tensor.__getitem__", input, index) if isinstance(index, tuple) else None
    if isinstance(selected, Tensor):
        shape = values.shape
        while len(shape) > len(selected.shape) and shape[0] == 1:
            shape = shape[1:]
        ctx.require_broadcasts_to(shape, selected)
    return overwritten(ctx, input)


def _require_mask(ctx: Context, mask: Tensor) -> None:
    if mask.dtype not in (None, BOOL):
        ctx.fail("dtype-mismatch", "{op} expects a mask of bool but gets {}", mask.dtype)


@specs.rule(*forms("masked_select"))
def masked_select(ctx: Context, input: Tensor, mask: Tensor, *, out: Value = None) -> Tensor:
    _require_mask(ctx, mask)
    ctx.broadcast(input, mask)
    return input.with_shape(ctx.fresh("the number of selected elements depends on the mask", low=0))


@specs.rule(*forms("masked_scatter", inplace=True))
def masked_scatter(ctx: Context, input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    _require_mask(ctx, mask)
    require_same_dtype(ctx, input, source)
    if not is_inplace(ctx):
        return input.with_shape(*ctx.broadcast(input, mask))
    ctx.require_broadcasts_to(mask, input)
    return overwritten(ctx, input)


def _embedded(ctx: Context, input: Tensor, src: Tensor, part: Value) -> Tensor:
    if isinstance(part, Tensor):
        ctx.require_same_shape(src, part, "size-mismatch", "{op} expects a source of {} but gets {}")
    return input.with_shape(*ctx.shape(input))


@specs.rule(*forms("select_scatter"))
def select_scatter(ctx: Context, input: Tensor, src: Tensor, dim: Value, index: Value) -> Tensor:
    return _embedded(ctx, input, src, ctx.call("torch.select", input, dim, index))


@specs.rule(*forms("slice_scatter"))
def slice_scatter(
    ctx: Context, input: Tensor, src: Tensor, dim: int = 0, start: Value = None, end: Value = None, step: Value = 1
) -> Tensor:
    ctx.axis(input, dim)
    part, whole = slice(start, end, step), slice(None)
    index = (*[whole] * dim, part) if dim >= 0 else (..., part, *[whole] * (-dim - 1))
    return _embedded(ctx, input, src, ctx.call("torch.Tensor.__getitem__", input, index))


@specs.rule(*forms("diagonal_scatter"))
def diagonal_scatter(
    ctx: Context, input: Tensor, src: Tensor, offset: Value = 0, dim1: Value = 0, dim2: Value = 1
) -> Tensor:
    return _embedded(ctx, input, src, ctx.call("torch.diagonal", input, offset, dim1, dim2))


@specs.rule(*forms("as_strided_scatter"))
def as_strided_scatter(
    ctx: Context, input: Tensor, src: Tensor, size: Shape, stride: Value, storage_offset: Value = None
) -> Tensor:
    return _embedded(ctx, input, src, input.with_shape(*size))


@specs.rule("torch.unravel_index")
def unravel_index(ctx: Context, indices: Tensor, shape: Shape) -> tuple[Tensor, ...]:
    return tuple(typed(indices, INT64, *indices.shape) for _ in ctx.dims(shape))
