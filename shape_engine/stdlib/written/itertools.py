"""`itertools`, and the lazy forms of builtins. The evaluator runs this text; nothing imports it."""

from _shapelens import advance


def count(start=0, step=1):
    while True:
        yield start
        start = start + step


def _cycled(iterable):
    seen = []
    for item in iterable:
        yield item
        seen.append(item)
    while seen:
        yield from seen


def islice(iterable, *bounds):
    window = slice(*bounds)
    start, stop, step = window.start or 0, window.stop, window.step or 1
    if stop == 0:
        return
    for index, item in enumerate(iter(iterable)):
        if index >= start and (index - start) % step == 0:
            yield item
        if stop is not None and index + 1 >= stop:
            return


def accumulate(iterable, func=None, *, initial=None):
    total, is_started = initial, initial is not None
    if is_started:
        yield total
    for item in iterable:
        total = item if not is_started else total + item if func is None else func(total, item)
        is_started = True
        yield total


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    is_past = False
    for item in iterable:
        is_past = is_past or not predicate(item)
        if is_past:
            yield item


def filterfalse(predicate, iterable):
    return (item for item in iterable if not (predicate or bool)(item))


def starmap(function, iterable):
    return (function(*row) for row in iterable)


def compress(data, selectors):
    return (item for item, is_kept in zip(data, selectors, strict=False) if is_kept)


def zip_longest(*iterables, fillvalue=None):
    sources = [iter(iterable) for iterable in iterables]
    while any(row := [advance(source) for source in sources]):
        yield tuple([found[0] if found else fillvalue for found in row])


def groupby(iterable, key=None):
    label, group = None, []
    for item in iterable:
        current = item if key is None else key(item)
        if group and current != label:
            yield label, iter(group)
            group = []
        label = current
        group.append(item)
    if group:
        yield label, iter(group)


def tee(iterable, n=2):
    items = list(iterable)
    return tuple([iter(items) for _ in range(n)])


def batched(iterable, n):
    source = iter(iterable)
    while batch := tuple(islice(source, n)):
        yield batch


def _enumerated(iterable, index):
    for item in iterable:
        yield index, item
        index = index + 1


def _zipped(first, others):
    for item in first:
        row = (item,)
        for source in others:
            found = advance(source)
            if not found:
                return
            row = (*row, found[0])
        yield row


def _chained(iterables):
    for iterable in iterables:
        yield from iterable


def _contains(iterator, wanted):
    return any(item == wanted for item in iterator)


def _until(function, sentinel):
    while (item := function()) != sentinel:
        yield item


def _indexed(sequence):
    index = 0
    while not hasattr(sequence, "__len__") or index < len(sequence):
        try:
            item = sequence[index]
        except IndexError:
            return
        yield item
        index = index + 1
