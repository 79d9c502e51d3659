"""`range`, `zip`, `map` and their kin."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable

from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.branches import Exits, fork
from shape_engine.machine.state import Frame
from shape_engine.objects import (
    attributes,
    classes,
    comparisons,
    exceptions,
    hosting,
    iteration,
    iterators,
    kinds,
    lists,
    loops,
    natives,
    operators,
    special,
    subscripts,
)
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag, Size, Truth, all_of, any_of
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    Generator,
    Instance,
    ListValue,
    Many,
    Opaque,
    Store,
    Tensor,
    Value,
    flattened,
    is_exact,
    plain,
    unknown_size,
)

Items = tuple[Value, ...]


@builtin("len")
def _len(frame: Frame, value: Value) -> Value:
    if isinstance(value, Choice):
        return attributes.over_present(frame, value, lambda option: _len(frame, option))
    if isinstance(value, Opaque):
        if value.tensor is None and value.type != "tensor":
            frame.run.observer.blur(value.place)
            return iteration.opaque_length(value)
        value = value.as_tensor()
    if plain(value) is not value and not special.has(frame, value, "__len__"):
        return _len(frame, plain(value))
    if classes.is_enum(frame, value):
        value = iteration.source_of(frame, value)
    is_closed = isinstance(value, Instance) and attributes.is_complete(frame, value)
    if value is None or isinstance(value, (int, float)) or iterators.is_iterator(value):
        exceptions.implicit(frame, "TypeError")
        return frame.unknown("this has no length", "int")
    if is_closed and not special.has(frame, value, "__len__"):
        exceptions.implicit(frame, "TypeError")
    if isinstance(value, (Tensor, Instance)):
        return frame.call_method(value, "__len__")
    if isinstance(value, (str, bytes)):
        return len(value)
    if isinstance(value, (tuple, ListValue, DictValue)):
        return iteration.length_of(frame, iteration.items_of(frame, value))
    return frame.unknown("this length is not known", "int")


@builtin("range")
def _range(frame: Frame, first: Value, stop: Value = ABSENT, step: Value = 1) -> Value:
    bounds = [
        kinds.as_size(frame, plain(value)) for value in ((0, first, step) if stop is ABSENT else (first, stop, step))
    ]
    start, end, stride = bounds
    if start is None or end is None or not stride:
        return ListValue((Many((iteration.index_symbol(frame, low=None),), unknown_size(None, low=0)),))
    is_descending = isinstance(stride, int) and stride < 0
    count = (end - start + stride + (1 if is_descending else -1)) // stride
    if isinstance(count, int) and count <= frame.run.policy.longest_range(frame):
        result = ListValue([start + index * stride for index in range(count)], "range")
    else:
        result = ListValue((Many((start + iteration.index_symbol(frame, high=count - 1) * stride,), count),), "range")
    result.bounds = start, end, stride
    return result


def is_lazy(frame: Frame, value: Value) -> bool:
    """Whether reading all of it at once would differ from reading it item by item."""
    if isinstance(value, ListValue):
        return (
            value.kind == "iterator" and is_exact(value.items) and len(value.items) <= frame.run.policy.longest_loop()
        )
    return isinstance(value, Generator) or special.has(frame, value, "__next__")


def _lazily(frame: Frame, name: str, *args: Value) -> Value:
    return frame.call(natives.external(frame.run, f"itertools.{name}"), args, {})


@builtin("enumerate")
def _enumerate(frame: Frame, iterable: Value, start: Value = 0) -> Value:
    if is_lazy(frame, iterable):
        return _lazily(frame, "_enumerated", iterable, start)
    position: Size | None = kinds.as_size(frame, start)
    result: list[Value] = []
    for item in iteration.items_of(frame, iterable):
        if position is None or not is_exact((item,)):
            group = item if isinstance(item, Many) or is_exact((item,)) else _run_of(frame, (item,))
            result += iteration.map_items((group,), lambda inner: (iteration.index_symbol(frame), inner))
            is_counted = isinstance(group, Many) and isinstance(group.count, int)
            position = position + iteration.length_of(frame, (group,)) if position is not None and is_counted else None
        else:
            result.append((position, item))
            position += 1
    return ListValue(result, "iterator")


def _run_of(frame: Frame, items: Items) -> Many:
    return Many((iteration.any_of_items(frame, items),), iteration.length_of(frame, items))


@builtin("zip")
def _zip(frame: Frame, *iterables: Value, strict: Value = False) -> Value:
    if not is_exact(iterables):
        return _transposed(frame, iterables)
    if any(is_lazy(frame, iterable) for iterable in iterables):
        sources = [iterators.iterator_of(frame, iterable) for iterable in iterables]
        if not any(isinstance(s, Opaque) or (isinstance(s, ListValue) and not is_exact(s.items)) for s in sources):
            return _lazily(frame, "_zipped", sources[0], tuple(sources[1:]))
        iterables = tuple(sources)
    columns = [iteration.items_of(frame, iterable) for iterable in iterables]
    exact = [len(column) for column in columns if is_exact(column)]
    if strict is True and len(set(exact)) > 1:
        exceptions.implicit(frame, "ValueError")
    if (
        exact
        and min(exact) <= frame.run.policy.longest_loop()
        and (len(exact) == len(columns) or frame.guess(Guess.LOOP_RUNS))
    ):
        columns = [
            column if is_exact(column) else tuple(_nth(frame, iterable, column, i) for i in range(min(exact)))
            for iterable, column in zip(iterables, columns, strict=True)
        ]
        return ListValue(zip(*columns, strict=False), "iterator")
    if (rows := _side_by_side(columns)) is not None:
        return ListValue(rows, "iterator")
    runs = [_run_of(frame, column) for column in columns]
    row: list[Value] = []
    for run in runs:
        is_again = any(run.items[0] is other for other in row)
        row.append(iteration.drawn(frame, (run,)) if is_again else run.items[0])
    return ListValue((Many((tuple(row),), runs[0].count),), "iterator") if runs else ListValue()


def _side_by_side(columns: list[Items]) -> list[Value] | None:
    """The rows of columns in which every run repeats one item, and only a last run has a length that is not known."""
    pending: list[list[tuple[Value, float]]] = [[] for _ in columns]
    for column, runs in zip(columns, pending, strict=True):
        for item in reversed(column):
            if is_exact((item,)):
                runs.append((item, 1))
            elif (
                isinstance(item, Many)
                and (item.weight, item.depth) == (2, 1)
                and (isinstance(item.count, int) or not runs)
            ):
                runs.append((item.items[0], item.count if isinstance(item.count, int) else math.inf))
            else:
                return None
    is_counted = all(runs and runs[0][1] < math.inf for runs in pending)
    if not 1 < max(map(len, pending), default=0) <= (budgets.SEQUENCE_LENGTH if is_counted else budgets.UNROLLED_RANGE):
        return None
    rows: list[Value] = []
    while all(pending):
        heads = [runs.pop() for runs in pending]
        row, count = tuple(item for item, _ in heads), min(count for _, count in heads)
        if any(left == math.inf for _, left in heads):
            rows.append(Many((row,), unknown_size(None, low=0)))
        else:
            rows.append(row if count == 1 else Many((row,), int(count)))
        for runs, (item, left) in zip(pending, heads, strict=True):
            runs += [(item, left - count)] if left > count else []
    return rows


def _nth(frame: Frame, iterable: Value, items: Items, index: int) -> Value:
    return subscripts.get(frame, iterable if isinstance(iterable, Opaque) else items, index)


def _transposed(frame: Frame, rows: Items) -> Value:
    """`zip(*rows)`."""
    widths = {len(row) if isinstance(row, tuple) and is_exact(row) else None for row in flattened(rows)}
    width = widths.pop() if len(widths) == 1 else None
    if width is None:
        return frame.unknown("the number of sequences is not known")
    return ListValue(iteration.map_items(rows, lambda row, i=i: row[i]) for i in range(width))  # type: ignore[misc]


@builtin("reversed")
def _reversed(frame: Frame, iterable: Value) -> Value:
    if special.has(frame, iterable, "__reversed__"):
        return frame.call_method(iterable, "__reversed__")
    return ListValue(lists.reverse_items(iteration.items_of(frame, iterable)), "iterator")


@builtin("map")
def _map(frame: Frame, function: Value, *iterables: Value) -> Value:
    source = iterators.iterator_of(frame, iterables[0] if len(iterables) == 1 else _zip(frame, *iterables))
    node = frame.node

    def drive(reader: Frame, consume: Callable[[Value], object]) -> None:
        def apply(row: Value) -> None:
            reader.node = node if reader is frame else reader.node
            consume(reader.call(function, row if isinstance(row, tuple) and len(iterables) > 1 else (row,), {}))

        loops.loop_over(reader, source, (), apply)

    return Generator(drive)


@builtin("filter")
def _filter(frame: Frame, function: Value, iterable: Value) -> Value:
    source = iterators.iterator_of(frame, iterable)

    def drive(reader: Frame, consume: Callable[[Value], object]) -> None:
        def keep(item: Value) -> None:
            test = comparisons.truth(reader, item if function is None else reader.call(function, (item,), {}))
            fork(reader.run, test, lambda: consume(item), lambda: None)

        loops.loop_over(reader, source, (), keep)

    return Generator(drive)


@builtin("functools.reduce")
def _reduce(frame: Frame, function: Value, iterable: Value, initial: Value = ABSENT) -> Value:
    items = iteration.items_of(frame, iterable)
    if initial is ABSENT:
        if not items or not is_exact(items[:1]):
            return frame.unknown("the number of items is not known")
        initial, items = items[0], items[1:]
    state = Store({"total": initial})

    def step(item: Value) -> None:
        frame.run.journal.write(state, "total", frame.call(function, (state.cells["total"], item), {}))

    loops.loop_over(frame, items, (), step)
    return state.cells["total"]


def _quantified(frame: Frame, iterable: Value, neutral: bool) -> list[Truth]:
    tests: list[Truth] = []
    if iterators.is_iterator(iterable):
        source, iterable, done = iterable, ListValue(), Exits(frame.run)
        seen, depth, fixed_points = iterable, len(frame.run.path), frame.run.fixed_points

        def note(item: Value) -> None:
            test = comparisons.truth(frame, item)
            lists.extend(frame, seen, (test,))
            if test is (not neutral) and (len(frame.run.path), frame.run.fixed_points) == (depth, fixed_points):
                done.leave()

        done.gather(lambda: loops.loop_over(frame, source, (), note))
    for item in iteration.items_of(frame, iterable):
        inner = [comparisons.truth(frame, part) for part in flattened((item,))]
        tests.append(inner[0] if is_exact((item,)) else neutral if set(inner) == {neutral} else Flag())
    return tests


@builtin("all")
def _all(frame: Frame, iterable: Value) -> Value:
    return all_of(_quantified(frame, iterable, True))


@builtin("any")
def _any(frame: Frame, iterable: Value) -> Value:
    return any_of(_quantified(frame, iterable, False))


@builtin("itertools.cycle")
def _cycle(frame: Frame, iterable: Value) -> Value:
    repeated = iterators.endless(frame, iterable)
    return _lazily(frame, "_cycled", iterable) if repeated is ABSENT else repeated


@builtin("itertools.repeat")
def _repeat(frame: Frame, item: Value, times: Value = ABSENT) -> Value:
    if times is ABSENT:
        return _lazily(frame, "_cycled", (item,))
    return ListValue(operators.repeated(frame, (item,), times), "iterator")


@builtin("itertools.chain")
def _chain(frame: Frame, *iterables: Value) -> Value:
    def spread(items: Items) -> Items:
        nested = [
            (Many(spread(i.items), i.count, i.guard),) if isinstance(i, Many) else iteration.items_of(frame, i)
            for i in items
        ]
        return tuple(item for part in nested for item in part)

    if any(is_lazy(frame, iterable) for iterable in iterables):
        return _lazily(frame, "_chained", iterables)
    return ListValue(iteration.bounded(frame, spread(iterables)), "iterator")


@builtin("itertools.chain.from_iterable")
def _from_iterable(frame: Frame, iterables: Value) -> Value:
    if is_lazy(frame, iterables):
        return _lazily(frame, "_chained", iterables)
    return _chain(frame, *iteration.items_of(frame, iterables))


@builtin("itertools.pairwise")
def _pairwise(frame: Frame, iterable: Value) -> Value:
    items = iteration.items_of(frame, iterable)
    return _zip(frame, *(subscripts.get(frame, items, part) for part in (slice(-1), slice(1, None))))


@builtin("slice")
def _slice(frame: Frame, first: Value, stop: Value = ABSENT, step: Value = None) -> Value:
    return slice(first) if stop is ABSENT else slice(first, stop, step)


@builtin("builtins.slice.indices")
def _indices(frame: Frame, owner: slice, length: Value) -> Value:
    parts = (owner.start, owner.stop, owner.step)
    found = hosting.compute(frame, lambda parts, length: slice(*parts).indices(length), (parts, length), {})
    return frame.unknown("these bounds are not known", "sequence") if found is ABSENT else found


def _combinatoric(name: str) -> None:
    @builtin(f"itertools.{name}")
    def combine(frame: Frame, *args: Value, **options: Value) -> Value:
        count = len(args) if name == "product" else 1
        pools = [iteration.items_of(frame, pool) for pool in args[:count]] if is_exact(args) else [args]
        numbers = [*args[count:], *options.values()]
        if all(map(is_exact, pools)) and all(isinstance(n, int) and 0 <= n <= budgets.ALTERNATIVES for n in numbers):
            rows = getattr(itertools, name)(*pools, *args[count:], **options)
            if len(found := tuple(itertools.islice(rows, budgets.SEQUENCE_LENGTH + 1))) <= budgets.SEQUENCE_LENGTH:
                frame.run.spend(len(found))
                return ListValue(found, "iterator")
        return frame.unknown("these combinations are not known")


for _name in ("product", "permutations", "combinations", "combinations_with_replacement"):
    _combinatoric(_name)
