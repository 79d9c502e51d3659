"""How samples become a batch."""

from collections.abc import Iterator, Sequence

from operator_specs.common.dtypes import CPU
from operator_specs.common.labels import labels_among, stacked_numbers
from operator_specs.common.marks import as_wide_as, marked
from operator_specs.torch_ops.datasets import DATA, NO_SAMPLES, any_sample, length_of, parts_of
from shape_engine.rules import (
    ARRAY,
    Choice,
    Context,
    DictValue,
    Expr,
    External,
    Instance,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Record,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    Variadic,
    flattened,
)

specs = Registry()

_NUMBERS = ("bool", "int", "float", "number")
_PICTURE = External("PIL.Image.Image")

for _module in ("dataloader", "_utils.collate"):
    specs.alias(f"{DATA}.{_module}.default_collate", f"{DATA}.default_collate")


def collated(ctx: Context, sample: Value, count: Size, is_certain: bool = True) -> Value:
    """What the default collation makes of `count` samples like this one."""

    def inner(part: Value, is_certain: bool = is_certain) -> Value:
        return collated(ctx, part, count, is_certain)

    match sample:
        case Tensor():
            batch = Tensor((count, *ctx.shape(sample)), sample.dtype, CPU if sample.kind == ARRAY else sample.device)
            return as_wide_as(marked(batch, labels_among([sample])), sample)
        case int() | float() | Ratio() | Expr():
            return stacked_numbers(sample, count)
        case Opaque() if sample.type in _NUMBERS:
            return stacked_numbers(sample, count)
        case Opaque() if sample.type == "tensor" or sample.tensor is not None:
            return inner(sample.as_tensor())
        case Opaque() if sample.type != "str":
            return ctx.unknown(NO_SAMPLES) if sample.reason is None else sample
        case str() | Opaque():
            return ListValue([Many((sample,), count)])
        case Choice():
            return Choice(sample.test, inner(sample.if_true, False), inner(sample.if_false, False))
        case Many():
            return Many(tuple(inner(item, False) for item in sample.items), sample.count, sample.guard)
        case Record():
            return sample.with_items(tuple(map(inner, sample)))
        case DictValue():
            return sample.mapped(inner)
        case Instance() if isinstance(sample.content, DictValue):
            return inner(sample.content)
        case Instance() if is_certain and sample.cls == _PICTURE:
            ctx.fail("invalid-argument", "{op} cannot stack PIL images: the samples must be turned into tensors first")
    parts = parts_of(sample)
    if parts is None or Variadic in map(type, parts):
        return ctx.unknown(NO_SAMPLES)
    return ListValue(map(inner, parts))


def shapes_in(sample: Value) -> Iterator[Shape | None]:
    """The shape of each field of a sample in order, or None for a field that is no tensor."""
    if isinstance(sample, DictValue):
        parts: Sequence[Value] | None = [sample.cells[key] for key in sorted(sample.cells, key=str)]
    else:
        parts = parts_of(sample)
    if parts is None:
        yield sample.shape if isinstance(sample, Tensor) else None
    for part in parts or ():
        yield from shapes_in(part)


def require_alike(ctx: Context, samples: Sequence[Sequence[Shape | None]]) -> None:
    """The default collation stacks each field, which takes samples of one shape."""
    if len(set(map(len, samples))) > 1:
        return
    for field in zip(*samples, strict=True):
        known = [shape for shape in field if shape is not None and all(isinstance(size, int) for size in shape)]
        if other := [shape for shape in known if shape != known[0]]:
            text = "{op} cannot stack samples of different shapes, {} and {}: pad them, or pass a `collate_fn`"
            ctx.fail("size-mismatch", text, known[0], other[0])


@specs.rule(f"{DATA}.default_collate")
def default_collate(ctx: Context, batch: Value) -> Value:
    samples = ctx.items(batch)
    require_alike(ctx, [list(shapes_in(sample)) for sample in samples if not isinstance(sample, Many)])
    return collated(ctx, any_sample(ctx, list(flattened(samples))), length_of(ctx, batch))


@specs.rule(f"{DATA}.default_convert")
def default_convert(ctx: Context, data: Value) -> Value:
    """A sample that is not batched only has its arrays turned into tensors."""
    if isinstance(data, Tensor):
        return Tensor(data.shape, data.dtype, CPU) if data.kind == ARRAY else data
    if isinstance(data, DictValue):
        return data.mapped(lambda item: default_convert(ctx, item))
    if isinstance(data, Choice | Many):
        ctx.give_up(NO_SAMPLES)
    if (parts := parts_of(data)) is None:
        return data
    items = tuple(default_convert(ctx, part) for part in parts)
    return data.with_items(items) if isinstance(data, Record) else ListValue(items)
