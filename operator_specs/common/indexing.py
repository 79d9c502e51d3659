"""Basic, advanced and boolean indexing, for tensors and arrays alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

from operator_specs.common.dtypes import BOOL, CPU, INT64, UINT8, is_integral
from operator_specs.common.layout import narrowed_layout, part_of, view_of
from operator_specs.common.marks import Drawn, Held, Labels, find_mark, marked
from operator_specs.common.slicing import is_whole, slice_length
from operator_specs.common.views import rearranged
from shape_engine.rules import (
    ARRAY,
    CONTIGUOUS,
    Choice,
    Condition,
    Context,
    Dim,
    Expr,
    Guess,
    ListValue,
    Many,
    Opaque,
    Role,
    Shape,
    Size,
    Tensor,
    Value,
    Variadic,
    flattened,
    is_parametric,
    lt,
    sizes_of,
    variadic_index,
)

_MASK_MISMATCH = "{op} gets a mask of shape {} for {}: {actual} against {expected}"
_MASKED = "the number of elements that a mask selects depends on data"


class Kind(Enum):
    POSITION = auto()
    SLICE = auto()
    NEW_AXIS = auto()
    ELLIPSIS = auto()
    ARRAY = auto()
    MASK = auto()


@dataclass(slots=True)
class Item:
    """One entry of an index."""

    kind: Kind
    value: Value = None
    shape: Shape = ()
    """Of an array or a mask."""
    is_doubtful: bool = False
    """An array whose dtype is not known, so that it may be a mask."""

    @property
    def width(self) -> int:
        """How many axes it uses up."""
        if self.kind is Kind.MASK:
            return len(self.shape)
        return 0 if self.kind in (Kind.NEW_AXIS, Kind.ELLIPSIS) else 1


def indexed(ctx: Context, x: Tensor, index: Value) -> Tensor:
    items = _read_index(ctx, x, index)
    result, labels = _selected(ctx, x, items), find_mark(x, Labels)
    if not result.shape and (drawn := find_mark(x, Drawn)):
        position = ctx.fresh("this position is drawn at random", low=0, high=drawn.last)
        result = result.replace(marks=result.marks - {drawn} | {Held(position)})
    if labels is None or not all(_keeps_classes(item, labels) for item in items):
        return result
    return marked(result.replace(marks=result.marks - {labels}), labels.sampled())


def _keeps_classes(item: Item, labels: Labels) -> bool:
    """A mask may pick some of the classes, and so may positions whose number depends on data."""
    if item.kind is Kind.SLICE:
        return not labels.is_sorted or is_whole(cast("slice", item.value))
    if item.kind is Kind.ARRAY:
        return all(isinstance(size, int) for size in item.shape) and not isinstance(item.value, tuple)
    return item.kind is not Kind.MASK and not (labels.is_sorted and isinstance(item.value, int))


def _selected(ctx: Context, x: Tensor, items: list[Item]) -> Tensor:
    shape, starts = _align(ctx, x, items)
    is_advanced = any(item.kind in (Kind.ARRAY, Kind.MASK) for item in items)
    sources: list[int | None] = []
    lengths: dict[int, Size] = {}
    arrays: list[Shape] = []
    places: set[int] = set()
    is_tight = sizes_of(shape) is not None and sum(item.width for item in items) == len(shape)
    steps = False
    is_parted = False  # In NumPy an ellipsis keeps two index arrays apart even if it stands for no axis.
    for item, axis, end in zip(items, starts, [*starts[1:], len(shape)], strict=True):
        if item.kind is Kind.SLICE:
            part = cast("slice", item.value)
            if not is_whole(part):
                lengths[len(sources)] = slice_length(ctx, cast("Size", shape[axis]), part, x.kind == ARRAY)
                steps = steps or part.step not in (None, 1)
            sources.append(axis)
        elif item.kind is Kind.NEW_AXIS:
            sources.append(None)
        elif item.kind is Kind.ELLIPSIS:
            sources += range(axis, end)
            is_parted = x.kind == ARRAY and bool(places)
        elif item.kind is Kind.POSITION:
            check_position(ctx, shape, axis, item.value)
            if is_advanced and x.kind == ARRAY:
                places.add(len(sources) + is_parted)
        else:
            arrays.append(_selection(ctx, item, shape, axis, _count_arrays(items) == 1, is_tight))
            places.add(len(sources) + is_parted)
    view = rearranged(x.replace(shape=shape), sources)
    result = tuple([lengths.get(axis, dim) for axis, dim in enumerate(view.shape)]) if lengths else view.shape
    if is_advanced:
        return _gathered(ctx, x, result, arrays, min(places) if len(places) == 1 else 0)
    layout = None if steps else view.layout
    for axis, length in lengths.items():
        layout = narrowed_layout(ctx, layout, view.shape, axis, length)
    is_part = bool(lengths) or any(item.kind is Kind.POSITION for item in items)
    return (part_of if is_part else view_of)(x, ctx.shape(result), layout)


def _count_arrays(items: Sequence[Item]) -> int:
    return sum(item.kind in (Kind.ARRAY, Kind.MASK) for item in items)


def _gathered(ctx: Context, x: Tensor, kept: Shape, arrays: list[Shape], place: int) -> Tensor:
    """The result of advanced indexing: the axes that were kept, with those of the index arrays put at `place`."""
    shape = ctx.shape((*kept[:place], *ctx.broadcast(*arrays), *kept[place:]))
    open_parts = [index for index, dim in enumerate(shape) if isinstance(dim, Variadic)]
    if len(open_parts) > 1:
        merged = ctx.fresh_axes("neither the index nor what it is applied to has a known rank")
        shape = (*shape[: open_parts[0]], merged, *shape[open_parts[-1] + 1 :])
    return part_of(x, shape, CONTIGUOUS if len(shape) == 1 and sizes_of(shape) else None)


def check_position(ctx: Context, shape: Shape, axis: int, position: Value) -> None:
    size = cast("Size", shape[axis])
    if isinstance(position, (int, Expr)) and (
        ctx.decide(lt(position, size)) is False or ctx.decide(lt(position, -size))
    ):
        ctx.fail("index-out-of-range", "{op} asks for position {} of an axis of size {} in {}", position, size, shape)


def _selection(ctx: Context, item: Item, shape: Shape, axis: int, is_alone: bool, is_tight: bool) -> Shape:
    """The axes that an index array or a mask puts in the place of those it uses up.

    If the index `is_tight`, it leaves no axis over, so that a mask could cover only one.
    """
    if item.kind is Kind.MASK:
        for offset, size in enumerate(sizes_of(item.shape) or ()):
            expected = cast("Size", shape[axis + offset])
            ctx.require_equal(size, expected, "size-mismatch", _MASK_MISMATCH, item.shape, shape)
        return (int(item.value) if isinstance(item.value, bool) else ctx.fresh(_MASKED, low=0),)
    if isinstance(item.value, tuple):
        for position in item.value:
            check_position(ctx, shape, axis, position)
    if not item.is_doubtful or not is_alone or not _may_be_mask(ctx, item.shape, shape[axis:]):
        return item.shape
    why = "it is not known whether the index holds positions or is a mask"
    is_table = sizes_of(shape) and all(map(is_parametric, ctx.dims(shape)))
    if variadic_index(item.shape) is not None and (is_tight or is_table):
        return (ctx.fresh_axes(why),)
    return (ctx.fresh(why, low=0),) if ctx.rank(item.shape) == 1 else ctx.give_up(why)


def _may_be_mask(ctx: Context, index: Shape, axes: Shape) -> bool:
    sizes = sizes_of(index)
    if sizes is None:
        return True
    if variadic_index(axes) is None and len(sizes) > len(axes):
        return False
    for size, other in zip(sizes, axes, strict=False):
        if isinstance(other, Variadic):
            break
        outcome = ctx.same(size, other)
        # A table whose size is a parameter is looked up, and not masked, by something as large as an input.
        if outcome is False or (outcome is None and is_parametric(other) and not is_parametric(size)):
            return False
    return True


def _align(ctx: Context, x: Tensor, items: list[Item]) -> tuple[Shape, list[int]]:
    """The shape with the axes that the index uses made explicit, and the first axis of each item."""
    split = next(index for index, item in enumerate(items) if item.kind is Kind.ELLIPSIS)
    front, back = (sum(item.width for item in side) for side in (items[:split], items[split + 1 :]))
    shape = x.shape
    is_covered = items[0].kind is Kind.MASK and variadic_index(items[0].shape) is not None
    if variadic_index(shape) is not None and not is_covered:
        shape = ctx.around(x, front, back)
    if front + back > len(shape):
        ctx.fail("rank-mismatch", "{op} indexes {} axes, but {} has {}", front + back, shape, len(shape))
    starts, axis = [], 0
    for item in items:
        starts.append(axis)
        axis = len(shape) - back if item.kind is Kind.ELLIPSIS else axis + item.width
    return shape, starts


def _read_index(ctx: Context, x: Tensor, index: Value) -> list[Item]:
    """The entries of an index, with exactly one ellipsis among them."""
    if isinstance(index, Choice):
        return _read_index(ctx, x, _chosen(ctx, index))
    if isinstance(index, ListValue) and x.kind != ARRAY and any(map(_makes_a_tuple, flattened(index.items))):
        index = index.items
    entries = ctx.convert(index, tuple[Value, ...]) if isinstance(index, tuple) else (index,)
    items = [_read_item(ctx, x, entry) for entry in entries]
    for position, item in enumerate(items):
        if item.kind is Kind.MASK and variadic_index(item.shape) is not None:
            item.shape = _mask_shape(ctx, x, item.shape, position == 0)
    ellipses = sum(item.kind is Kind.ELLIPSIS for item in items)
    if ellipses > 1:
        ctx.give_up("the index has more than one ellipsis")
    return items if ellipses else [*items, Item(Kind.ELLIPSIS)]


def _mask_shape(ctx: Context, x: Tensor, mask: Shape, is_first: bool) -> Shape:
    if is_first and x.shape[: len(mask)] == mask:
        return mask
    return ctx.dims(mask, 1) if ctx.rank(x) == 1 else ctx.give_up("the rank of the mask is not known")


def _chosen(ctx: Context, value: Choice) -> Value:
    return value.if_true if ctx.choose(value.test) else value.if_false


def _makes_a_tuple(entry: Value) -> bool:
    """Whether torch reads a list with this entry as a tuple."""
    return entry is None or entry is Ellipsis or isinstance(entry, (slice, Tensor, ListValue, tuple))


def _read_item(ctx: Context, x: Tensor, entry: Value) -> Item:
    if isinstance(entry, slice):
        return Item(Kind.SLICE, entry)
    if entry is None or entry is Ellipsis:
        return Item(Kind.NEW_AXIS if entry is None else Kind.ELLIPSIS)
    if isinstance(entry, Condition) and entry.may_be_array:
        ctx.give_up("what is compared is not known, so this may be a mask")
    if isinstance(entry, (bool, Condition)):
        return Item(Kind.MASK, entry)
    if isinstance(entry, (int, Expr)):
        return Item(Kind.POSITION, entry)
    if isinstance(entry, Choice):
        return _read_item(ctx, x, _chosen(ctx, entry))
    if isinstance(entry, (ListValue, tuple)):
        return _read_list(ctx, entry)
    if isinstance(entry, (float, str)):
        ctx.fail("invalid-argument", "{op} cannot use {} as an index", repr(entry))
    if isinstance(entry, Opaque) and entry.type == "sequence":
        ctx.give_up("the index is not known")
    if isinstance(entry, Opaque) and entry.tensor is None and entry.type != "tensor":
        return Item(Kind.POSITION) if _is_number(ctx, entry) else ctx.give_up("the index is not known")
    return _read_array(ctx, x, ctx.convert(entry, Tensor))


def _is_number(ctx: Context, entry: Opaque) -> bool:
    if entry.type in ("int", "number") or entry.symbol is not None:
        return True
    return is_hyperparameter(entry) and ctx.guess(Guess.SETTINGS)


def is_hyperparameter(value: Value) -> bool:
    return isinstance(value, Opaque) and value.role is Role.PARAMETER and value.tensor is None


def _read_array(ctx: Context, x: Tensor, array: Tensor) -> Item:
    dtype = array.dtype
    if dtype is not None and not is_integral(dtype):
        ctx.fail("dtype-mismatch", "{op} needs an index of integers or booleans, and gets {}", dtype)
    if x.device == CPU and array.device is not None and array.device.type == "cuda" and array.shape:
        ctx.fail("device-mismatch", "{op} gets an index on {} for a tensor on {}", array.device, x.device)
    if dtype == BOOL or (dtype == UINT8 and x.kind != ARRAY):
        return Item(Kind.MASK, shape=array.shape)
    if not array.shape:
        return Item(Kind.POSITION)
    return Item(Kind.ARRAY, shape=array.shape, is_doubtful=dtype is None)


def _read_list(ctx: Context, entry: ListValue | tuple[Value, ...]) -> Item:
    shape: list[Dim] = []
    rows: tuple[Value, ...] = (entry,)
    while rows and all(isinstance(row, (ListValue, tuple)) for row in rows):
        items = ctx.items(rows[0])
        shape.append(length_of(ctx, items))
        rows = tuple(flattened(items))
    if rows and all(isinstance(row, (bool, Condition)) for row in rows):
        return Item(Kind.MASK, shape=tuple(shape))
    if not all(_is_position(ctx, row) for row in rows):
        ctx.give_up("the entries of the index are not known")
    return Item(Kind.ARRAY, rows, tuple(shape))


def _is_position(ctx: Context, entry: Value) -> bool:
    if isinstance(entry, Tensor):
        return not entry.shape and entry.dtype == INT64
    return isinstance(entry, (int, Expr)) or (isinstance(entry, Opaque) and _is_number(ctx, entry))


def length_of(ctx: Context, items: Sequence[Value]) -> Size:
    """The length of a sequence that may hold runs."""
    total: Size = 0
    for item in items:
        if isinstance(item, Many):
            total = total + item.count * length_of(ctx, item.items)
        else:
            total = total + (ctx.fresh("the number of axes is not known", low=0) if isinstance(item, Variadic) else 1)
    return ctx.resolve(total)


def assign(ctx: Context, x: Tensor, index: Value, value: Value) -> None:
    """Check `x[index] = value`."""
    items = _read_index(ctx, x, index)
    target = _selected(ctx, x, items)
    if not isinstance(value, Tensor):
        return
    if x.kind == value.kind != ARRAY and x.dtype and value.dtype and x.dtype != value.dtype:
        _require_conversion(ctx, x, items, value)
    shape = ctx.shape(value)
    while shape and shape[0] == 1:
        shape = shape[1:]
    # Axes beyond those of the target are dropped if they are 1.
    rank = ctx.rank(target)
    while rank is not None and len(shape) > rank:
        if isinstance(shape[0], Size) and ctx.same(shape[0], 1) is False:
            break
        shape = shape[1:]
    ctx.require_broadcasts_to(shape, target)


def _require_conversion(ctx: Context, x: Tensor, items: list[Item], value: Tensor) -> None:
    """Torch converts what is assigned through slices, and one element through a mask, but nothing else."""
    is_plural = any(isinstance(size, Size) and size != 1 for size in value.shape)
    by_positions = any(item.kind is Kind.ARRAY and not item.is_doubtful and ctx.rank(item.shape) for item in items)
    by_mask = any(item.kind is Kind.MASK and item.shape for item in items)
    if (by_positions or (by_mask and is_plural)) and ctx.setting("autocast") is None:
        text = "{op} cannot put {} into a tensor of {} through a mask or a list of positions. Convert the values first"
        ctx.fail("dtype-mismatch", text, value.dtype, x.dtype)
