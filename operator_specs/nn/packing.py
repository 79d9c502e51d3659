"""`torch.nn.utils.rnn`: sequences of different lengths, packed or padded."""

import functools
from dataclasses import dataclass

from operator_specs.common.dtypes import CPU, INT64
from operator_specs.common.marks import find_mark, marked
from operator_specs.nn.arguments import chosen, insist, require_at_least, require_option
from operator_specs.nn.layers import NN, only_if
from operator_specs.nn.scaling import listed
from shape_engine.rules import (
    Context,
    Instance,
    Many,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    Variadic,
    flattened,
    ge,
    lt,
)

specs = Registry()
RNN = f"{NN}.utils.rnn"
PACKED = f"{RNN}.PackedSequence"
_FIELDS = ("data", "batch_sizes", "sorted_indices", "unsorted_indices")
_LENGTH = "this size depends on the lengths of the sequences"

specs.declare_class(PACKED, shown=("data",))


@dataclass(frozen=True, slots=True)
class _Batch:
    """On `batch_sizes`: its first value, which is the number of sequences."""

    size: Size


def batch_of(ctx: Context, packed: Value) -> Size:
    mark = find_mark(ctx.get(packed, "batch_sizes", Tensor), _Batch)
    return mark.size if mark else ctx.fresh("the number of packed sequences is not known")


def repacked(ctx: Context, packed: Value, data: Value) -> Instance:
    return ctx.new(PACKED, data=data, **{name: ctx.get(packed, name) for name in _FIELDS[1:]})


@specs.rule(f"{PACKED}.__init__")
def construct(
    ctx: Context,
    self: Instance,
    data: Value,
    batch_sizes: Value = None,
    sorted_indices: Value = None,
    unsorted_indices: Value = None,
) -> None:
    if batch_sizes is None:
        batch_sizes = ctx.unknown("the batch sizes are not known")
        data = ctx.unknown("the packed data is not known")
    unsorted_indices = sorted_indices if unsorted_indices is None else unsorted_indices
    ctx.set(self, data=data, batch_sizes=batch_sizes, sorted_indices=sorted_indices, unsorted_indices=unsorted_indices)


@specs.rule(f"{PACKED}.__iter__")
def fields(ctx: Context, self: Instance) -> list[Value]:
    return [ctx.get(self, name) for name in _FIELDS]


@specs.rule(f"{PACKED}.__getitem__")
def field(ctx: Context, self: Instance, index: int) -> Value:
    if not -len(_FIELDS) <= index < len(_FIELDS):
        ctx.fail("index-out-of-range", "{op} asks for field {} of a packed sequence, which has 4", index)
    return ctx.get(self, _FIELDS[index])


@specs.rule(f"{PACKED}._replace")
def replace(ctx: Context, self: Instance, **changes: Value) -> Instance:
    return ctx.new(PACKED, **{name: ctx.get(self, name) for name in _FIELDS} | changes)


def _declare_cast(name: str) -> None:
    @specs.rule(f"{PACKED}.{name}")
    def cast(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> Instance:
        return repacked(ctx, self, ctx.call_method(ctx.get(self, "data"), name, *args, **kwargs))


for _name in ("to", "cpu", "cuda", "double", "float", "half", "long", "int", "pin_memory"):
    _declare_cast(_name)


def _pack(ctx: Context, like: Tensor, rest: Shape, count: Size, lengths: list[Size] | None, is_sorted: Value) -> Value:
    if lengths:
        require_at_least(ctx, 1, lengths=tuple(lengths))
        total, longest = sum(lengths[1:], lengths[0]), functools.reduce(ctx.maximum, lengths)
    else:
        total, longest = ctx.fresh(_LENGTH, name="total_length"), ctx.fresh(_LENGTH, name="max_length")
    order = only_if(ctx, is_sorted, None, Tensor((count,), INT64, like.device))
    sizes = marked(Tensor((longest,), INT64, CPU), _Batch(count))
    return ctx.new(
        PACKED, data=like.with_shape(total, *rest), batch_sizes=sizes, sorted_indices=order, unsorted_indices=order
    )


@specs.rule(f"{RNN}.pack_padded_sequence")
def pack_padded_sequence(
    ctx: Context, input: Tensor, lengths: Value, batch_first: bool = False, enforce_sorted: Value = True
) -> Value:
    if ctx.rank(input) is None and len(input.shape) > 1 and not isinstance(input.shape[-1], Variadic):
        ctx.dims(input, 3, "B T C" if batch_first else "T B C")
    axes, rest = ctx.leading(input, 2)
    count, items = axes[0 if batch_first else 1], listed(lengths)
    given: Size = count if items is None else len(items)
    if isinstance(lengths, Tensor):
        (given,) = ctx.dims(lengths, 1)
        items = lengths.values
        if lengths.device is not None and lengths.device.type != "cpu":
            ctx.fail("device-mismatch", "{op} expects its lengths on the CPU but they are on {}", lengths.device)
    # Sorting picks as many sequences as there are lengths.
    if enforce_sorted is True or ctx.decide(lt(given, count)) is not True:
        ctx.require_equal(given, count, "size-mismatch", "{op} gets {expected} sequences but {actual} lengths")
    known: list[Size] = [item for item in items or () if isinstance(item, int)]
    return _pack(ctx, input, rest, given, known if items and len(known) == len(items) else None, enforce_sorted)


@specs.rule(f"{RNN}.pad_packed_sequence")
def pad_packed_sequence(
    ctx: Context, sequence: Value, batch_first: bool = False, padding_value: Value = 0.0, total_length: Value = None
) -> tuple[Tensor, Tensor]:
    data = ctx.get(sequence, "data", Tensor)
    (steps,) = ctx.dims(ctx.get(sequence, "batch_sizes", Tensor), 1)
    if chosen(ctx, total_length) is not None:
        total = ctx.convert(total_length, Size)
        insist(ctx, ge(total, steps), "{op} cannot pad {} steps to {}", steps, total, code="size-mismatch")
        steps = total
    count = batch_of(ctx, sequence)
    rest = ctx.leading(data, 1)[1]
    return data.with_shape(*((count, steps) if batch_first else (steps, count)), *rest), Tensor((count,), INT64, CPU)


def _measure(ctx: Context, sequences: Value) -> tuple[Tensor, Shape, Size, list[Size] | None]:
    """One of the sequences, the axes after their first, how many they are, and their lengths if those are known."""
    items = ctx.items(sequences)
    tensors = [ctx.convert(item, Tensor) for item in flattened(items)]
    if not tensors:
        ctx.give_up("there are no sequences")
    count: Size = 0
    for item in items:
        count += item.count * len(item.items) if isinstance(item, Many) else 1
    parts = [ctx.leading(tensor, 1) for tensor in tensors]
    is_exact = not any(isinstance(item, Many) for item in items)
    return tensors[0], parts[0][1], count, [part[0][0] for part in parts] if is_exact else None


def _longest(ctx: Context, sequences: Value) -> Size:
    """The greatest length among any number of sequences. One symbol may stand for another length in each."""
    first, *others = (ctx.size(ctx.convert(item, Tensor), 0) for item in flattened(ctx.items(sequences)))
    is_shared = isinstance(first, int) and all(length == first for length in others)
    return first if is_shared else ctx.fresh(_LENGTH, name="max_length")


@specs.rule(f"{RNN}.pad_sequence")
def pad_sequence(
    ctx: Context, sequences: Value, batch_first: bool = False, padding_value: Value = 0.0, padding_side: Value = "right"
) -> Tensor:
    require_option(ctx, "padding_side", padding_side, ("right", "left"))
    first, rest, count, lengths = _measure(ctx, sequences)
    for item in listed(sequences) or ():
        ctx.require_broadcasts_to(ctx.leading(ctx.convert(item, Tensor), 1)[1], rest)
    steps = functools.reduce(ctx.maximum, lengths) if lengths else _longest(ctx, sequences)
    return first.with_shape(*((count, steps) if batch_first else (steps, count)), *rest)


@specs.rule(f"{RNN}.pack_sequence")
def pack_sequence(ctx: Context, sequences: Value, enforce_sorted: Value = True) -> Value:
    return _pack(ctx, *_measure(ctx, sequences), enforce_sorted)


@specs.rule(f"{RNN}.unpad_sequence")
def unpad_sequence(ctx: Context, padded_sequences: Tensor, lengths: Value, batch_first: bool = False) -> list[Value]:
    axes, rest = ctx.leading(padded_sequences, 2)
    length = ctx.fresh(_LENGTH)
    return [Many((padded_sequences.with_shape(length, *rest),), axes[0 if batch_first else 1])]


@specs.rule(f"{RNN}.unpack_sequence")
def unpack_sequence(ctx: Context, packed_sequences: Value) -> list[Value]:
    return unpad_sequence(ctx, *pad_packed_sequence(ctx, packed_sequences))


@specs.rule(f"{RNN}.invert_permutation")
def invert_permutation(ctx: Context, permutation: Tensor | None) -> Tensor | None:
    return permutation
