"""The data sets of `torch.utils.data`, and what stands for a sample of any data set."""

import math
from collections.abc import Sequence

from operator_specs.common.labels import labels_among
from operator_specs.common.marks import Labels
from operator_specs.common.names import under
from shape_engine.rules import (
    Choice,
    Context,
    DictValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    Record,
    Registry,
    Size,
    Tensor,
    Value,
    flattened,
    sizes_of,
)

specs = Registry()

DATA = "torch.utils.data"
DATASET, ITERABLE = under(DATA, "Dataset IterableDataset")
_TENSORS, _SUBSET, _CONCAT, _CHAIN, _STACK = under(DATA, "TensorDataset Subset ConcatDataset ChainDataset StackDataset")
NO_SAMPLES = "the samples of the data set are not known"
MAX_KINDS_OF_SAMPLE = 8

for _name in (DATASET, ITERABLE, _TENSORS, _SUBSET, _CONCAT, _CHAIN, _STACK):
    specs.declare_class(_name, base=None if _name == DATASET else ITERABLE if _name == _CHAIN else DATASET)
    specs.alias(_name.replace(DATA, f"{DATA}.dataset"), _name)
specs.alias(f"{DATA}.dataset.random_split", f"{DATA}.random_split")


def length_of(ctx: Context, sized: Value) -> Size:
    length = ctx.call("builtins.len", sized)
    return length if isinstance(length, Size) else ctx.fresh("the number of samples is not known")


def parts_of(sample: Value) -> tuple[Value, ...] | None:
    """The fields of a sample that is a sequence."""
    return sample if isinstance(sample, tuple) else sample.items if isinstance(sample, ListValue) else None


def any_sample(ctx: Context, samples: Sequence[Value]) -> Value:
    """What stands for each of these samples. A size on which they differ becomes a new one."""
    samples = list({id(sample): sample for sample in samples}.values())
    if len(samples) <= 1:
        return samples[0] if samples else ctx.unknown(NO_SAMPLES)
    first = samples[0]
    tensors = [x for x in samples if isinstance(x, Tensor) and sizes_of(x.shape) is not None]
    if len(tensors) == len(samples) and len({(x.kind, x.dtype, x.device, len(x.shape)) for x in tensors}) == 1:
        axes = zip(*[x.shape for x in tensors], strict=True)
        why = "it differs from one sample to the next"
        return tensors[0].with_shape(*[sizes[0] if len(set(sizes)) == 1 else ctx.fresh(why) for sizes in axes])
    if len({type(sample) for sample in samples}) == 1:
        if isinstance(first, int) and not isinstance(first, bool):
            return first if len(set(samples)) == 1 else ctx.fresh("it depends on the sample", low=0)
        if isinstance(first, DictValue):
            tables = [sample.cells for sample in samples if isinstance(sample, DictValue)]
            if all(table.keys() == first.cells.keys() for table in tables):
                return DictValue({key: any_sample(ctx, [table[key] for table in tables]) for key in first.cells})
        rows = [row for row in map(parts_of, samples) if row is not None and Many not in map(type, row)]
        if len(rows) == len(samples) and len(set(map(len, rows))) == 1:
            fields = tuple(any_sample(ctx, column) for column in zip(*rows, strict=True))
            if isinstance(first, Record):
                return first.with_items(fields)
            return fields if isinstance(first, tuple) else ListValue(fields)
    if len(samples) > MAX_KINDS_OF_SAMPLE:
        return ctx.number() if all(isinstance(sample, float) for sample in samples) else ctx.unknown(NO_SAMPLES)
    which = ctx.unknown("it is not known which sample is drawn")
    for number, sample in enumerate(samples[1:]):
        first = Choice(which.flag(number), sample, first)
    return first


def unlabelled(ctx: Context, sample: Value) -> Value:
    """A sample of a part of a data set, which may lack some of the classes."""
    if isinstance(sample, Tensor):
        return sample.replace(marks=frozenset(mark for mark in sample.marks if not isinstance(mark, Labels)))
    if isinstance(sample, Opaque) and labels_among([sample]):
        number = ctx.number("this label depends on data")
        number.type = sample.type
        number.cells.update(sample.cells)
        return number
    if isinstance(sample, DictValue):
        return DictValue({key: unlabelled(ctx, item) for key, item in sample.cells.items()})
    return tuple(unlabelled(ctx, part) for part in sample) if type(sample) is tuple else sample


def is_indexed(ctx: Context, dataset: Value) -> bool:
    return isinstance(dataset, Instance | Tensor) and not ctx.is_instance(dataset, ITERABLE)


def any_index(ctx: Context, dataset: Value) -> Size:
    index = ctx.fresh("the index of a sample", low=0)
    length = length_of(ctx, dataset)
    # The remainder is any valid index, so a window that starts there is known to fit.
    return index % length if isinstance(length, int) and length > 1 else index


def sample_of(ctx: Context, dataset: Value) -> Value:
    """What stands for every sample of a data set."""
    if isinstance(dataset, Choice):
        return Choice(dataset.test, sample_of(ctx, dataset.if_true), sample_of(ctx, dataset.if_false))
    if is_indexed(ctx, dataset):
        return ctx.call_method(dataset, "__getitem__", any_index(ctx, dataset))
    return any_sample(ctx, list(flattened(ctx.items(dataset))))


@specs.rule(f"{DATASET}.__init__")
def keep_nothing(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    """The base class has no state."""


@specs.rule(f"{DATASET}.__add__")
def added(ctx: Context, self: Instance, other: Value) -> Value:
    return ctx.call(_CHAIN if ctx.is_instance(self, ITERABLE) else _CONCAT, [self, other])


@specs.rule(f"{_TENSORS}.__init__")
def tensor_dataset(ctx: Context, self: Instance, *tensors: Tensor) -> None:
    for x in tensors[1:]:
        text = "{op} expects as many samples in each tensor, but gets {expected} and {actual}"
        ctx.require_equal(ctx.size(x, 0), ctx.size(tensors[0], 0), "size-mismatch", text)
    ctx.set(self, tensors=tensors)


@specs.rule(f"{_TENSORS}.__getitem__")
def tensor_sample(ctx: Context, self: Instance, index: Value) -> Value:
    return tuple(ctx.call_method(x, "__getitem__", index) for x in ctx.get(self, "tensors", tuple[Tensor, ...]))


@specs.rule(f"{_TENSORS}.__len__")
def tensor_count(ctx: Context, self: Instance) -> Size:
    tensors = ctx.get(self, "tensors", tuple[Tensor, ...])
    return ctx.size(tensors[0], 0) if tensors else ctx.give_up("the data set holds no tensor")


@specs.rule(f"{_SUBSET}.__init__")
def subset(ctx: Context, self: Instance, dataset: Value, indices: Value) -> None:
    ctx.set(self, dataset=dataset, indices=indices, _length=length_of(ctx, indices), _is_picked=True)


@specs.rule(f"{_CONCAT}.__init__", f"{_CHAIN}.__init__")
def concat_dataset(ctx: Context, self: Instance, datasets: Value) -> None:
    parts = ctx.items(datasets)
    is_counted = Many not in map(type, parts) and ctx.is_instance(self, _CONCAT)
    length = sum(length_of(ctx, part) for part in parts) if is_counted else ctx.fresh("the data sets are not known")
    ctx.set(self, datasets=parts, _length=length)


@specs.rule(f"{_SUBSET}.__getitem__", f"{_CONCAT}.__getitem__")
def inner_sample(ctx: Context, self: Instance, idx: Size) -> Value:
    sources = [ctx.get(self, "dataset")] if ctx.is_instance(self, _SUBSET) else ctx.items(ctx.get(self, "datasets"))
    sample = any_sample(ctx, [sample_of(ctx, source) for source in flattened(tuple(sources))])
    return unlabelled(ctx, sample) if "_is_picked" in self.cells else sample


@specs.rule(f"{_CHAIN}.__iter__")
def chained_samples(ctx: Context, self: Instance) -> Value:
    return (Many((inner_sample(ctx, self, 0),), ctx.get(self, "_length", Size)),)


@specs.rule(f"{_STACK}.__init__")
def stack_dataset(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
    lengths = [length_of(ctx, part) for part in (*args, *kwargs.values())] or [0]
    for length in lengths[1:]:
        text = "{op} expects as many samples in each data set, but gets {expected} and {actual}"
        ctx.require_equal(length, lengths[0], "size-mismatch", text)
    ctx.set(self, datasets=args or DictValue(dict(kwargs.items())), _length=lengths[0])


@specs.rule(f"{_STACK}.__getitem__")
def stacked_sample(ctx: Context, self: Instance, index: Size) -> Value:
    parts = ctx.get(self, "datasets")
    if isinstance(parts, DictValue):
        return {key: sample_of(ctx, part) for key, part in parts.entries()}
    return tuple(sample_of(ctx, part) for part in ctx.convert(parts, tuple[Value, ...]))


@specs.rule(f"{_SUBSET}.__len__", f"{_CONCAT}.__len__", f"{_STACK}.__len__")
def stored_length(ctx: Context, self: Instance) -> Value:
    return ctx.get(self, "_length")


def _shares(fractions: Sequence[float], total: int) -> list[Size]:
    """What rounding down leaves over is dealt out from the first part on."""
    counts = [math.floor(total * fraction) for fraction in fractions]
    rounds, extra = divmod(total - sum(counts), len(counts))
    return [count + rounds + (index < extra) for index, count in enumerate(counts)]


@specs.rule(f"{DATA}.random_split")
def random_split(ctx: Context, dataset: Value, lengths: Value, generator: Value = None) -> Value:
    lengths = ctx.items(lengths)
    if Many in map(type, lengths):
        ctx.give_up("the number of parts is not known")
    total = length_of(ctx, dataset)
    counts = [length for length in lengths if isinstance(length, Size)]
    numbers = [length for length in lengths if isinstance(length, int | float)]
    if len(numbers) == len(lengths) and math.isclose(sum(numbers), 1) and isinstance(total, int):
        counts = _shares(numbers, total)
    elif len(counts) < len(lengths) or sum(counts) == 1:
        counts = [ctx.fresh("the length of a part of the data set is not known") for _ in lengths]
    else:
        text = "{op} splits {expected} samples into parts that add up to {actual}"
        ctx.require_equal(sum(counts), total, "size-mismatch", text)
    index = ctx.fresh("the index of a sample", low=0)
    return [ctx.new(_SUBSET, dataset=dataset, indices=ListValue([Many((index,), n)]), _length=n) for n in counts]
