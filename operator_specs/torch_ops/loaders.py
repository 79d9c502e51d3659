"""`DataLoader` and its samplers: how many batches there are, and of what size.

A loop sees the first batch, then the other full ones together, then a shorter last one if there is known to be one.
"""

from collections.abc import Sequence
from typing import NamedTuple

from operator_specs.common.names import under
from operator_specs.torch_ops.collation import collated, default_convert, require_alike, shapes_in
from operator_specs.torch_ops.datasets import (
    DATA,
    ITERABLE,
    any_index,
    is_indexed,
    length_of,
    parts_of,
    sample_of,
    unlabelled,
)
from shape_engine.rules import (
    Choice,
    Context,
    Expr,
    External,
    Instance,
    ListValue,
    Many,
    Registry,
    Shape,
    Size,
    Value,
    copied,
    divides,
    evaluate,
    le,
)

specs = Registry()

_LOADER, _SAMPLER, _BATCHES = under(DATA, "DataLoader Sampler BatchSampler")
_SEQUENTIAL, _RANDOM, _SUBSET, _WEIGHTED, _DISTRIBUTED = _SAMPLERS = under(
    DATA, "SequentialSampler RandomSampler SubsetRandomSampler WeightedRandomSampler DistributedSampler"
)
_BATCH = "B"
_UNCOUNTED = "the number of samples is not known"

for _name in (_SAMPLER, _BATCHES, *_SAMPLERS):
    specs.declare_class(_name, base=None if _name == _SAMPLER else _SAMPLER)
    specs.alias(_name.replace(DATA, f"{DATA}.{'distributed' if _name == _DISTRIBUTED else 'sampler'}"), _name)
specs.declare_class(_LOADER, shown=("batch_size",))
specs.alias(f"{DATA}.dataloader.DataLoader", _LOADER)


@specs.rule(f"{_SAMPLER}.__init__", f"{_DISTRIBUTED}.set_epoch")
def keep_nothing(ctx: Context, self: Instance, *args: Value, **options: Value) -> None:
    """Which samples are drawn does not change their shapes."""


@specs.rule(f"{_SEQUENTIAL}.__init__", f"{_RANDOM}.__init__")
def whole_sampler(
    ctx: Context,
    self: Instance,
    data_source: Value,
    replacement: Value = False,
    num_samples: Size | None = None,
    generator: Value = None,
) -> None:
    count = length_of(ctx, data_source) if num_samples is None else num_samples
    ctx.set(self, data_source=data_source, num_samples=count)


@specs.rule(f"{_SUBSET}.__init__")
def subset_sampler(ctx: Context, self: Instance, indices: Value, generator: Value = None) -> None:
    ctx.set(self, indices=indices, num_samples=length_of(ctx, indices))


@specs.rule(f"{_WEIGHTED}.__init__")
def weighted_sampler(
    ctx: Context, self: Instance, weights: Value, num_samples: Size, *args: Value, **options: Value
) -> None:
    ctx.set(self, num_samples=num_samples)


@specs.rule(f"{_DISTRIBUTED}.__init__")
def distributed_sampler(ctx: Context, self: Instance, dataset: Value, *args: Value, **options: Value) -> None:
    ctx.set(self, dataset=dataset, num_samples=ctx.fresh("the share of a process depends on how many there are"))


@specs.rule(*[f"{name}.__len__" for name in _SAMPLERS])
def sampler_length(ctx: Context, self: Instance) -> Value:
    return ctx.get(self, "num_samples")


@specs.rule(f"{_BATCHES}.__init__")
def batch_sampler(ctx: Context, self: Instance, sampler: Value, batch_size: Value, drop_last: Value) -> None:
    ctx.set(self, sampler=sampler, batch_size=batch_size, drop_last=drop_last)


def _is_plain(value: Value) -> bool:
    """A sampler of the user's own may draw another number of samples than its `__len__` says."""
    return isinstance(value.cls, External) if isinstance(value, Instance) else parts_of(value) is not None


class _Plan(NamedTuple):
    size: Size | None
    """None if the samples are not batched."""
    total: Size
    drop_last: Value


def _plan(ctx: Context, loader: Instance) -> _Plan:
    dataset, owner = ctx.get(loader, "dataset"), ctx.get(loader, "_batch_sampler")
    if owner is not None and not (_is_plain(owner) and ctx.is_instance(owner, _BATCHES)):
        return _Plan(ctx.fresh("the batch sampler decides it", name=_BATCH), ctx.fresh(_UNCOUNTED), True)
    owner = loader if owner is None else owner
    sampler = ctx.get(owner, "_sampler" if owner is loader else "sampler")
    is_counted = not ctx.is_instance(dataset, ITERABLE) and (sampler is None or _is_plain(sampler))
    total = length_of(ctx, dataset if sampler is None else sampler) if is_counted else ctx.fresh(_UNCOUNTED)
    return _Plan(ctx.get(owner, "batch_size", Size | None), total, ctx.get(owner, "drop_last"))


def _named(ctx: Context, size: int, why: str) -> Size:
    return size if size == 1 else ctx.pinned(_BATCH, int(size), why)


def _runs(ctx: Context, plan: _Plan) -> list[tuple[Size | None, Size]]:
    """The sizes of the batches in order, each with how many there are of it."""
    size, total, drop_last = plan
    if size is None:
        return [(None, total)]
    ctx.require(le(1, size), "invalid-argument", "{op} cannot make batches of {}", size)
    is_even = drop_last is True or ctx.decide(divides(size, total))
    if not isinstance(size, int):
        if is_even:
            return [(size, total // size)]
        return [(ctx.fresh("the last batch may be shorter", name=_BATCH), ctx.fresh("the number of batches"))]
    if is_even:
        count = total // size if isinstance(total, int) else ctx.fresh("the number of batches")
        return [(_named(ctx, size, "the size of every batch"), count)]
    if isinstance(total, int) and total < size:
        return [(_named(ctx, total, "all the samples fit in one batch"), 1)]
    if not isinstance(total, int) or drop_last is not False:
        return [(_named(ctx, size, "a full batch; the last may be shorter"), ctx.fresh("the number of batches"))]
    rest = total % size
    last = ctx.pinned(_BATCH, int(rest), f"the last batch, with {total} samples in batches of {size}")
    return [(_named(ctx, size, f"a full batch; the last has {rest}"), total // size), (last, 1)]


def _schedule(ctx: Context, loader: Instance) -> Sequence[tuple[Size | None, Size]]:
    """It is kept, so that each epoch has the same sizes, unless the data set has changed its length."""
    plan, known = _plan(ctx, loader), loader.cells.get("_schedule")
    if isinstance(known, tuple) and (known[0] == plan.total or not isinstance(plan.total, int)):
        return known[1:]
    runs = _runs(ctx, plan)
    ctx.set(loader, _schedule=(plan.total, *runs))
    return runs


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
    timeout: Value = 0,
    worker_init_fn: Value = None,
    *args: Value,
    generator: Value = None,
    prefetch_factor: Value = None,
    persistent_workers: Value = False,
    **options: Value,
) -> None:
    ctx.set(self, dataset=dataset, batch_size=batch_size if batch_sampler is None else None, drop_last=drop_last)
    ctx.set(self, _collate_fn=collate_fn, _shuffle=shuffle, _sampler=sampler, _batch_sampler=batch_sampler)
    ctx.set(self, sampler=ctx.new(_SEQUENTIAL, num_samples=length_of(ctx, dataset)) if sampler is None else sampler)
    _schedule(ctx, self)


def _draws_any(ctx: Context, loader: Instance) -> bool:
    """Whether every sample of the data set may be drawn."""
    sampler = ctx.get(loader, "_sampler")
    is_whole = sampler is None or any(ctx.is_instance(sampler, name) for name in (_SEQUENTIAL, _RANDOM, _DISTRIBUTED))
    return is_whole and ctx.get(loader, "_batch_sampler") is None


def _companions(ctx: Context, loader: Instance) -> list[list[int]]:
    """Some groups of indices that can meet in one batch."""
    size, total, drop_last = _plan(ctx, loader)
    is_sampled = ctx.get(loader, "_sampler") is not None or ctx.get(loader, "_batch_sampler") is not None
    if is_sampled or not isinstance(size, int) or not isinstance(total, int) or min(size, total) < 2:
        return []
    if ctx.get(loader, "_shuffle") is True:
        return [[0, 1, total - 2, total - 1]]
    end = total if drop_last is False else total - total % size
    return [[0, 1, min(size, end) - 1], [(end - 1) // size * size, end - 1]] if end else []


def _at(shape: Shape | None, index: Size, position: int) -> Shape | None:
    """The shape for one value of the index, if it depends on nothing else."""
    if shape is None or not isinstance(index, Expr):
        return None
    sizes = [
        evaluate(size, lambda symbol: position if symbol in index.symbols else None) if isinstance(size, Size) else None
        for size in shape
    ]
    return None if None in sizes else tuple(int(size or 0) for size in sizes)


def _checked_sample(ctx: Context, loader: Instance) -> Value:
    """A sample for the default collation, which fails on those that are ragged."""
    dataset, groups = ctx.get(loader, "dataset"), _companions(ctx, loader)
    if is_indexed(ctx, dataset):
        sample = ctx.call_method(dataset, "__getitem__", index := any_index(ctx, dataset))
        for group in groups:
            require_alike(ctx, [[_at(shape, index, position) for shape in shapes_in(sample)] for position in group])
        return sample
    listed = parts_of(dataset) or ()
    for group in groups if listed and Many not in map(type, listed) else ():
        require_alike(ctx, [list(shapes_in(listed[position])) for position in group])
    return sample_of(ctx, dataset)


def _batches(ctx: Context, self: Instance) -> Value:
    collate_fn, runs = ctx.get(self, "_collate_fn"), _schedule(ctx, self)
    while isinstance(collate_fn, Choice):
        collate_fn = collate_fn.if_true if ctx.choose(collate_fn.test) else collate_fn.if_false
    sample = _checked_sample(ctx, self) if collate_fn is None else sample_of(ctx, ctx.get(self, "dataset"))
    if not _draws_any(ctx, self):
        sample = unlabelled(ctx, sample)

    items: list[Value] = []
    for size, count in runs:
        if collate_fn is None:
            batch = default_convert(ctx, sample) if size is None else collated(ctx, sample, size)
        else:
            batch = ctx.call(collate_fn, sample if size is None else ListValue([Many((sample,), size)]))
        batch = copied(batch, is_pattern=True)
        if not items and ctx.decide(le(1, count)):
            items.append(batch)
            count -= 1
        if count != 0:
            items.append(batch if count == 1 else Many((batch,), count))
    return tuple(items)


@specs.rule(f"{_LOADER}.__iter__")
def batches(ctx: Context, self: Instance) -> Value:
    return ctx.once(self, lambda: _batches(ctx, self))


@specs.rule(f"{_LOADER}.__len__")
def batch_count(ctx: Context, self: Instance) -> Size:
    return sum(count for _, count in _schedule(ctx, self))


@specs.rule(f"{DATA}.get_worker_info")
def get_worker_info(ctx: Context) -> Value:
    return ctx.unknown("this depends on the process that runs the code")
