"""`torch.utils.data`: datasets, and the batches that a `DataLoader` makes of them."""

from collections.abc import Sequence

from operator_specs.common.dtypes import BOOL, CPU, FLOAT64, INT64
from operator_specs.common.names import under
from shape_engine.rules import (
    ARRAY,
    Choice,
    Context,
    DictValue,
    DType,
    Expr,
    Instance,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Record,
    Registry,
    Size,
    Tensor,
    Value,
    Variadic,
    divides,
    flattened,
    le,
)

specs = Registry()

_DATA = "torch.utils.data"
_DATASET, _ITERABLE, _TENSORS, _SUBSET, _CONCAT, _LOADER = under(
    _DATA, "Dataset IterableDataset TensorDataset Subset ConcatDataset DataLoader"
)
_SAMPLERS = under(
    _DATA,
    "Sampler BatchSampler DistributedSampler RandomSampler SequentialSampler SubsetRandomSampler WeightedRandomSampler",
)
_MAX_KINDS_OF_SAMPLE = 8
_NUMBERS: dict[object, DType | None] = {"bool": BOOL, "int": INT64, "float": FLOAT64, "number": None}

for _name in (_DATASET, _ITERABLE, _TENSORS, _SUBSET, _CONCAT):
    specs.declare_class(_name, base=None if _name == _DATASET else _DATASET)
    specs.alias(_name.replace(_DATA, f"{_DATA}.dataset"), _name)
for _name in _SAMPLERS:
    specs.declare_class(_name)
    specs.alias(_name.replace(_DATA, f"{_DATA}.{'distributed' if 'Distributed' in _name else 'sampler'}"), _name)
specs.declare_class(_LOADER, shown=("batch_size",))
specs.alias(f"{_DATA}.dataloader.DataLoader", _LOADER)
specs.alias(f"{_DATA}.dataloader.default_collate", f"{_DATA}.default_collate")
specs.alias(f"{_DATA}.dataset.random_split", f"{_DATA}.random_split")


@specs.rule(*[f"{name}.__init__" for name in (_DATASET, *_SAMPLERS)], f"{_DATA}.DistributedSampler.set_epoch")
def keep_nothing(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    """Which samples are drawn does not change their shapes."""


def _length(ctx: Context, sized: Value) -> Size:
    length = ctx.call("builtins.len", sized)
    return length if isinstance(length, Size) else ctx.fresh("the number of samples is not known")


def _one_of(ctx: Context, samples: Sequence[Value]) -> Value:
    if not 0 < len(samples) <= _MAX_KINDS_OF_SAMPLE:
        return ctx.unknown("the samples of the dataset are not known")
    which, result = ctx.unknown("it is not known which sample is drawn"), samples[0]
    for number, sample in enumerate(samples[1:]):
        result = Choice(which.flag(number), sample, result)
    return result


def _sample(ctx: Context, dataset: Value) -> Value:
    """What stands for every sample of a dataset."""
    if isinstance(dataset, Choice):
        return Choice(dataset.test, _sample(ctx, dataset.if_true), _sample(ctx, dataset.if_false))
    if isinstance(dataset, Instance | Tensor) and not ctx.is_instance(dataset, _ITERABLE):
        index = ctx.fresh("the index of a sample", low=0)
        if isinstance(length := _length(ctx, dataset), int) and length > 1:
            # The remainder is any valid index, so a window that starts there is known to fit.
            index %= length
        return ctx.call_method(dataset, "__getitem__", index)
    return _one_of(ctx, list(flattened(ctx.items(dataset))))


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
    return ctx.size(tensors[0], 0) if tensors else ctx.give_up("the dataset holds no tensor")


@specs.rule(f"{_SUBSET}.__init__")
def subset(ctx: Context, self: Instance, dataset: Value, indices: Value) -> None:
    ctx.set(self, dataset=dataset, indices=indices, _length=_length(ctx, indices))


@specs.rule(f"{_CONCAT}.__init__")
def concat_dataset(ctx: Context, self: Instance, datasets: Value) -> None:
    parts = ctx.items(datasets)
    is_listed = not any(isinstance(part, Many) for part in parts)
    length = sum(_length(ctx, part) for part in parts) if is_listed else ctx.fresh("the datasets are not known")
    ctx.set(self, datasets=parts, _length=length)


@specs.rule(f"{_SUBSET}.__getitem__", f"{_CONCAT}.__getitem__")
def inner_sample(ctx: Context, self: Instance, idx: Size) -> Value:
    sources = [ctx.get(self, "dataset")] if ctx.is_instance(self, _SUBSET) else ctx.items(ctx.get(self, "datasets"))
    return _one_of(ctx, [_sample(ctx, source) for source in flattened(tuple(sources))])


@specs.rule(f"{_SUBSET}.__len__", f"{_CONCAT}.__len__")
def stored_length(ctx: Context, self: Instance) -> Value:
    return ctx.get(self, "_length")


@specs.rule(f"{_DATA}.random_split")
def random_split(ctx: Context, dataset: Value, lengths: tuple[Value, ...], generator: Value = None) -> Value:
    if any(isinstance(length, Many) for length in lengths):
        ctx.give_up("the number of parts is not known")
    counts = [length for length in lengths if isinstance(length, Size)]
    if len(counts) < len(lengths) or sum(counts) == 1:
        counts = [ctx.fresh("the length of a part of the dataset is not known") for _ in lengths]
    else:
        text = "{op} splits {expected} samples into parts that add up to {actual}"
        ctx.require_equal(sum(counts), _length(ctx, dataset), "size-mismatch", text)
    return [ctx.new(_SUBSET, dataset=dataset, _length=count) for count in counts]


def _collated(ctx: Context, sample: Value, count: Size) -> Value:
    """What the default collation makes of `count` samples like this one."""
    match sample:
        case Tensor():
            return Tensor((count, *ctx.shape(sample)), sample.dtype, CPU if sample.kind == ARRAY else sample.device)
        case int():
            return Tensor((count,), BOOL if isinstance(sample, bool) else INT64, CPU)
        case float() | Ratio() | Expr():
            return Tensor((count,), None if isinstance(sample, Expr) else FLOAT64, CPU)
        case Opaque() if sample.type in _NUMBERS:
            return Tensor((count,), _NUMBERS[sample.type], CPU)
        case Opaque() if sample.type == "tensor" or sample.tensor is not None:
            return _collated(ctx, sample.as_tensor(), count)
        case str():
            return ListValue([Many((sample,), count)])
        case Choice():
            return Choice(sample.test, _collated(ctx, sample.if_true, count), _collated(ctx, sample.if_false, count))
        case Many():
            return Many(tuple(_collated(ctx, item, count) for item in sample.items), sample.count, sample.guard)
        case Record():
            return sample.with_items(tuple(_collated(ctx, item, count) for item in sample))
        case DictValue():
            return DictValue({key: _collated(ctx, item, count) for key, item in sample.cells.items()})
        case tuple() | ListValue():
            items = sample if isinstance(sample, tuple) else sample.items
            if not any(isinstance(item, Variadic) for item in items):
                return ListValue(_collated(ctx, item, count) for item in items)
    return ctx.unknown("the samples of the dataset are not known")


@specs.rule(f"{_DATA}.default_collate")
def default_collate(ctx: Context, batch: Value) -> Value:
    return _collated(ctx, _one_of(ctx, list(flattened(ctx.items(batch)))[:1]), _length(ctx, batch))


@specs.rule(f"{_LOADER}.__init__")
def data_loader(
    ctx: Context,
    self: Instance,
    dataset: Value,
    batch_size: Value = 1,
    shuffle: Value = None,
    sampler: Value = None,
    batch_sampler: Value = None,
    num_workers: Value = 0,
    collate_fn: Value = None,
    pin_memory: Value = False,
    drop_last: Value = False,
    *args: Value,
    **options: Value,
) -> None:
    ctx.set(self, dataset=dataset, batch_size=batch_size, drop_last=drop_last, _collate_fn=collate_fn)
    ctx.set(self, _is_sampled=sampler is not None, _is_grouped=batch_sampler is not None)


def _schedule(ctx: Context, loader: Instance) -> list[tuple[Size | None, Size]]:
    """The sizes of the batches in order, each with how many there are of it. None stands for a single sample."""
    dataset = ctx.get(loader, "dataset")
    unsure = [(ctx.fresh("the last batch may be shorter", name="batch"), ctx.fresh("the number of batches"))]
    if ctx.get(loader, "_is_grouped") is not False:
        return [*unsure]
    is_counted = ctx.get(loader, "_is_sampled") is False and not ctx.is_instance(dataset, _ITERABLE)
    total = _length(ctx, dataset) if is_counted else ctx.fresh("the number of samples is not known")
    size: Size | None = ctx.get(loader, "batch_size", Size | None)
    if size is None:
        return [(None, total)]
    ctx.require(le(1, size), "invalid-argument", "{op} cannot make batches of {}", size)
    if ctx.get(loader, "drop_last") is True or ctx.decide(divides(size, total)):
        return [(size, total // size)]
    if ctx.decide(le(total, size)):
        return [(total, 1)]
    if isinstance(total, int) and isinstance(size, int) and ctx.get(loader, "drop_last") is False:
        return [(size, total // size), (total % size, 1)]
    return [*unsure]


@specs.rule(f"{_LOADER}.__iter__")
def batches(ctx: Context, self: Instance) -> Value:
    sample, collate_fn = _sample(ctx, ctx.get(self, "dataset")), ctx.get(self, "_collate_fn")

    def batch(size: Size | None) -> Value:
        if size is None:
            is_unchanged = collate_fn is None and isinstance(sample, Tensor) and sample.kind != ARRAY
            return sample if is_unchanged else ctx.unknown("samples that are not batched are not followed")
        if collate_fn is None:
            return _collated(ctx, sample, size)
        return ctx.call(collate_fn, ListValue([Many((sample,), size)]))

    return tuple(batch(size) if count == 1 else Many((batch(size),), count) for size, count in _schedule(ctx, self))


@specs.rule(f"{_LOADER}.__len__")
def batch_count(ctx: Context, self: Instance) -> Size:
    return sum(count for _, count in _schedule(ctx, self))


@specs.rule(f"{_DATA}.get_worker_info")
def get_worker_info(ctx: Context) -> Value:
    return ctx.unknown("this depends on the process that runs the code")
