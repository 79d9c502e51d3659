"""`range`, `zip`, `map` and their kin."""

from __future__ import annotations

from shape_engine.guesses import Guess
from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, comparisons, iteration, kinds, lists, loops, operators, subscripts
from shape_engine.objects.natives import builtin
from shape_engine.symbolic import Flag, Size, Truth, all_of, any_of
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    Store,
    Tensor,
    Value,
    flattened,
    is_exact,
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
    if isinstance(value, (Tensor, Instance)):
        return frame.call_method(value, "__len__")
    if isinstance(value, str):
        return len(value)
    if isinstance(value, (tuple, ListValue, DictValue)):
        return iteration.length_of(frame, iteration.items_of(frame, value))
    return frame.unknown("this length is not known", "int")


@builtin("range")
def _range(frame: Frame, first: Value, stop: Value = ABSENT, step: Value = 1) -> Value:
    bounds = [kinds.as_size(frame, value) for value in ((0, first, step) if stop is ABSENT else (first, stop, step))]
    start, end, stride = bounds
    if start is None or end is None or not stride:
        return ListValue((Many((iteration.index_symbol(frame, low=None),), unknown_size(None, low=0)),))
    is_descending = isinstance(stride, int) and stride < 0
    count = (end - start + stride + (1 if is_descending else -1)) // stride
    if isinstance(count, int) and count <= frame.run.policy.longest_range(frame):
        return ListValue([start + index * stride for index in range(count)])
    return ListValue((Many((start + iteration.index_symbol(frame, high=count - 1) * stride,), count),))


@builtin("enumerate")
def _enumerate(frame: Frame, iterable: Value, start: Value = 0) -> Value:
    position: Size | None = kinds.as_size(frame, start)
    result: list[Value] = []
    for item in iteration.items_of(frame, iterable):
        if position is None or not is_exact((item,)):
            group = item if isinstance(item, Many) or is_exact((item,)) else _run_of(frame, (item,))
            result += iteration.map_items((group,), lambda inner: (iteration.index_symbol(frame), inner))
            position = None
        else:
            result.append((position, item))
            position += 1
    return ListValue(result)


def _run_of(frame: Frame, items: Items) -> Many:
    return Many((iteration.any_of_items(frame, items),), iteration.length_of(frame, items))


@builtin("zip")
def _zip(frame: Frame, *iterables: Value, strict: Value = False) -> Value:
    if not is_exact(iterables):
        return _transposed(frame, iterables)
    columns = [iteration.items_of(frame, iterable) for iterable in iterables]
    exact = [len(column) for column in columns if is_exact(column)]
    if (
        exact
        and min(exact) <= frame.run.policy.longest_loop()
        and (len(exact) == len(columns) or frame.guess(Guess.LOOP_RUNS))
    ):
        columns = [
            column if is_exact(column) else tuple(_nth(frame, iterable, column, i) for i in range(min(exact)))
            for iterable, column in zip(iterables, columns, strict=True)
        ]
        return ListValue(zip(*columns, strict=False))
    runs = [_run_of(frame, column) for column in columns]
    return ListValue((Many((tuple(run.items[0] for run in runs),), runs[0].count),)) if runs else ListValue()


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
    return ListValue(lists.reverse_items(iteration.items_of(frame, iterable)))


@builtin("sorted")
def _sorted(frame: Frame, iterable: Value, key: Value = None, reverse: Value = False) -> Value:
    items = iteration.items_of(frame, iterable)
    numbers = [item for item in items if isinstance(item, int)]
    if key is None and isinstance(reverse, bool) and len(numbers) == len(items):
        return ListValue(sorted(numbers, reverse=reverse))
    return ListValue((_run_of(frame, items),) if items else ())


@builtin("map")
def _map(frame: Frame, function: Value, *iterables: Value) -> Value:
    result, node = ListValue(), frame.node

    def apply(row: Value) -> None:
        frame.node = node
        args = row if isinstance(row, tuple) and len(iterables) > 1 else (row,)
        lists.extend(frame, result, (frame.call(function, args, {}),))

    source = iterables[0] if len(iterables) == 1 else _zip(frame, *iterables)
    loops.loop_over(frame, source, (), apply)
    return result


@builtin("filter")
def _filter(frame: Frame, function: Value, iterable: Value) -> Value:
    result = ListValue()

    def keep(item: Value) -> None:
        test = comparisons.truth(frame, item if function is None else frame.call(function, (item,), {}))
        fork(frame.run, test, lambda: lists.extend(frame, result, (item,)), lambda: None)

    loops.loop_over(frame, iterable, (), keep)
    return result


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


@builtin("next")
def _next(frame: Frame, iterator: Value, default: Value = ABSENT) -> Value:
    items = iteration.items_of(frame, iterator)
    if isinstance(iterator, ListValue) and items and is_exact(items[:1]):
        lists.put(frame, iterator, 0, ABSENT)
        return items[0]
    return iteration.any_of_items(frame, (*items, *(() if default is ABSENT else (default,))))


@builtin("itertools.repeat")
def _repeat(frame: Frame, item: Value, times: Value = ABSENT) -> Value:
    return ListValue(operators.repeated(frame, (item,), times))


@builtin("itertools.chain")
def _chain(frame: Frame, *iterables: Value) -> Value:
    def spread(items: Items) -> Items:
        nested = [
            (Many(spread(i.items), i.count, i.guard),) if isinstance(i, Many) else iteration.items_of(frame, i)
            for i in items
        ]
        return tuple(item for part in nested for item in part)

    return ListValue(iteration.bounded(frame, spread(iterables)))


@builtin("itertools.chain.from_iterable")
def _from_iterable(frame: Frame, iterables: Value) -> Value:
    return _chain(frame, *iteration.items_of(frame, iterables))


@builtin("itertools.pairwise")
def _pairwise(frame: Frame, iterable: Value) -> Value:
    items = iteration.items_of(frame, iterable)
    return _zip(frame, *(subscripts.get(frame, items, part) for part in (slice(-1), slice(1, None))))


@builtin("tqdm.tqdm", "tqdm.auto.tqdm", "itertools.cycle")
def _progress(frame: Frame, iterable: Value = (), /, *args: Value, **kwargs: Value) -> Value:
    return iterable


@builtin("slice")
def _slice(frame: Frame, first: Value, stop: Value = ABSENT, step: Value = None) -> Value:
    return slice(first) if stop is ABSENT else slice(first, stop, step)


@builtin("operator.getitem")
def _getitem(frame: Frame, owner: Value, index: Value) -> Value:
    return subscripts.get(frame, owner, index)


@builtin("operator.setitem")
def _setitem(frame: Frame, owner: Value, index: Value, value: Value) -> None:
    subscripts.put(frame, owner, index, value)


@builtin("operator.contains")
def _contains(frame: Frame, owner: Value, item: Value) -> Value:
    return comparisons.contains(frame, owner, item)
