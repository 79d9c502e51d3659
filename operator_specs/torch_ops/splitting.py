"""Operators that take parts of a tensor along one axis."""

from typing import cast

from operator_specs.common import views
from operator_specs.common.indexing import check_position
from operator_specs.common.layout import view_of
from operator_specs.common.names import forms
from operator_specs.common.slicing import slice_length
from operator_specs.common.splitting import MAX_PIECES, Cutter, repeated, require_positive
from operator_specs.torch_ops.reshaping import copied
from shape_engine.rules import (
    CONTIGUOUS,
    Context,
    ListValue,
    Many,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    divides,
    flattened,
    ge,
    is_parametric,
    le,
    lt,
)

specs = Registry()


def _pieces(ctx: Context, pieces: tuple[Value, ...]) -> tuple[Value, ...]:
    if not ctx.name.endswith("_copy"):
        return pieces
    return tuple(
        Many(_pieces(ctx, piece.items), piece.count) if isinstance(piece, Many) else copied(ctx, cast("Tensor", piece))
        for piece in pieces
    )


def is_sequence(value: Value) -> bool:
    return isinstance(value, tuple | ListValue) or (isinstance(value, Opaque) and value.type == "sequence")


@specs.rule(*forms("split unsafe_split"), "torch.split_copy")
def split(
    ctx: Context,
    tensor: Tensor,
    split_size_or_sections: Value = None,
    dim: int = 0,
    *,
    split_size: Value = None,
) -> tuple[Value, ...]:
    given = split_size if split_size_or_sections is None else split_size_or_sections
    if is_sequence(given):
        return split_with_sizes(ctx, tensor, given, dim)
    cutter = Cutter(ctx, tensor, dim)
    if isinstance(given, Opaque) and not _is_one_size(ctx, given):
        return cutter.unknown_pieces("the sizes of the pieces are not known")
    length = ctx.convert(given, Size)
    if cutter.size != 0:
        require_positive(ctx, length)
    return _pieces(ctx, cutter.by_length(length))


def _is_one_size(ctx: Context, value: Opaque) -> bool:
    """Whether it is known to be a number, or is a hyperparameter whose name is no plural."""
    is_number = isinstance(ctx.convert(value, Tensor | Opaque), Opaque)
    return is_number and (value.type is not None or value.symbol is not None or not (value.name or "s").endswith("s"))


@specs.rule(*forms("split_with_sizes unsafe_split_with_sizes"), "torch.split_with_sizes_copy")
def split_with_sizes(ctx: Context, input: Tensor, split_sizes: Value, dim: int = 0) -> tuple[Value, ...]:
    cutter = Cutter(ctx, input, dim)
    if isinstance(split_sizes, Opaque) and not isinstance(split_sizes.default, tuple):
        return cutter.unknown_pieces("the sizes of the pieces are not known")
    items = ctx.convert(split_sizes, tuple[Value, ...])
    if any(isinstance(item, Many) and item.guard is None for item in items):
        return tuple(_piece_or_run(cutter, item) for item in items)
    lengths = ctx.convert(split_sizes, tuple[Size, ...])
    if any(isinstance(length, int) and length < 0 for length in lengths):
        ctx.fail("invalid-argument", "{op} gets a negative size in {}", lengths)
    message = "{op} gets sizes that add up to {expected}, but that axis of {} has {actual}"
    ctx.require_equal(cutter.size, sum(lengths), "size-mismatch", message, input)
    return _pieces(ctx, tuple(map(cutter.piece, lengths)))


def _piece_or_run(cutter: Cutter, item: Value) -> Value:
    if isinstance(item, Many):
        return Many(tuple(_piece_or_run(cutter, inner) for inner in flattened(item.items)), item.count, item.guard)
    return cutter.piece(cutter.ctx.convert(item, Size))


@specs.rule(*forms("chunk unsafe_chunk"))
def chunk(ctx: Context, input: Tensor, chunks: Size, dim: int = 0) -> tuple[Value, ...]:
    """Chunks of features are taken to be equal. Of others, the last may be shorter."""
    cutter = Cutter(ctx, input, dim)
    require_positive(ctx, chunks)
    size, even = cutter.size, divides(chunks, cutter.size)
    is_meant_even = is_parametric(size) or (isinstance(chunks, int) and dim == -1)
    if ctx.assume(even) if is_meant_even else ctx.decide(even):
        return cutter.run(size // chunks, chunks)
    length = (size + chunks - 1) // chunks
    if chunks == 2 and ctx.assume(ge(size, 2)):
        return cutter.piece(length), cutter.piece(size // 2)
    if isinstance(chunks, int) and ctx.assume(lt((chunks - 1) * length, size)):
        return (*cutter.run(length, chunks - 1), cutter.piece(size - (chunks - 1) * length))
    return cutter.by_length(length)


def sections(ctx: Context, x: Tensor, given: Value, dim: int, must_be_equal: bool) -> tuple[Value, ...]:
    """The pieces for a number of sections, or for the positions between them."""
    cutter = Cutter(ctx, x, dim)
    if is_sequence(given):
        return cutter.at(ctx.convert(given, tuple[Size, ...]))
    if isinstance(given, Tensor) or (isinstance(given, Opaque) and not _is_one_size(ctx, given)):
        why = "the places at which it is split are not known"
        if isinstance(given, Tensor) and ctx.rank(given) == 1:
            count = ctx.size(given, 0) + 1
            if isinstance(count, int) and count <= MAX_PIECES:
                return tuple(cutter.piece(ctx.fresh(why, low=0)) for _ in range(count))
        return cutter.unknown_pieces(why)
    count = ctx.convert(given, Size)
    require_positive(ctx, count)
    if must_be_equal:
        message = "{op} cannot split {} into {} equal pieces"
        ctx.require(divides(count, cutter.size), "size-mismatch", message, cutter.size, count)
    return cutter.by_count(count)


@specs.rule(*forms("tensor_split"))
def tensor_split(
    ctx: Context, input: Tensor, indices_or_sections: Value = None, dim: int = 0, **named: Value
) -> tuple[Value, ...]:
    return sections(ctx, input, next(iter(named.values()), indices_or_sections), dim, must_be_equal=False)


@specs.rule(*forms("hsplit vsplit dsplit"))
def split_along(ctx: Context, input: Tensor, indices_or_sections: Value = None, **named: Value) -> tuple[Value, ...]:
    letter = ctx.name[-6]
    ctx.leading(input, "hvd".index(letter) + 1)
    dim = int(len(ctx.dims(input)) > 1) if letter == "h" else 2 * (letter == "d")
    return sections(ctx, input, next(iter(named.values()), indices_or_sections), dim, must_be_equal=True)


@specs.rule(*forms("unbind"), "torch.unbind_copy")
def unbind(ctx: Context, input: Tensor, dim: int = 0) -> tuple[Value, ...]:
    shape, axis = ctx.axis(input, dim)
    return repeated(copied(ctx, views.selected(input.replace(shape=shape), axis)), cast("Size", shape[axis]))


@specs.rule(*forms("select"), "torch.select_copy")
def select(ctx: Context, input: Tensor, dim: int, index: Value) -> Tensor:
    shape, axis = ctx.axis(input, dim)
    check_position(ctx, shape, axis, index)
    return copied(ctx, views.selected(input.replace(shape=shape), axis))


@specs.rule(*forms("narrow narrow_copy"))
def narrow(ctx: Context, input: Tensor, dim: int, start: Size, length: Size) -> Tensor:
    cutter = Cutter(ctx, input, dim)
    ctx.require(ge(length, 0), "invalid-argument", "{op} gets the negative length {}", length)
    first = start + cutter.size if ctx.decide(lt(start, 0)) else start
    message = "{op} asks for {} elements from position {} of an axis of size {}"
    for test in (ge(first, 0), le(first + length, cutter.size)):
        ctx.require(test, "index-out-of-range", message, length, start, cutter.size)
    return copied(ctx, cutter.piece(length))


@specs.rule("torch.slice_copy")
def slice_copy(
    ctx: Context, input: Tensor, dim: int = 0, start: Value = None, end: Value = None, step: Value = 1
) -> Tensor:
    cutter = Cutter(ctx, input, dim)
    return copied(ctx, cutter.piece(slice_length(ctx, cutter.size, slice(start, end, step))))


@specs.rule("torch.Tensor.unfold", "torch.unfold_copy")
def unfold(ctx: Context, input: Tensor, dimension: int, size: Size, step: Size) -> Tensor:
    x, axes = views.opened(ctx, input, (dimension,))
    length = cast("Size", x.shape[axes[0]]) if axes else 1
    require_positive(ctx, step)
    ctx.require(ge(size, 0), "invalid-argument", "{op} gets the negative size {}", size)
    ctx.require(le(size, length), "size-mismatch", "{op} asks for windows of {} on an axis of size {}", size, length)
    count = ctx.resolve((length - size) // step + 1)
    shape = tuple(count if axis in axes else dim for axis, dim in enumerate(x.shape))
    return view_of(x, (*shape, size), CONTIGUOUS if ctx.name.endswith("_copy") else None)
