"""The containers of `collections`. The evaluator runs this text; nothing imports it."""

from _shapelens import is_known


class defaultdict(dict):
    def __init__(self, default_factory=None, *args, **kwargs):
        dict.__init__(self, *args, **kwargs)
        self.default_factory = default_factory

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self):
        return defaultdict(self.default_factory, self)


class Counter(dict):
    def __init__(self, iterable=(), /, **counts):
        self.update(iterable, **counts)

    def __missing__(self, key):
        return 0

    def _add(self, source, sign):
        for key, count in source.items() if isinstance(source, dict) else [(item, 1) for item in source]:
            self[key] = self.get(key, 0) + sign * count

    def update(self, iterable=(), /, **counts):
        self._add(iterable, 1)
        self._add(counts, 1)

    def subtract(self, iterable=(), /, **counts):
        self._add(iterable, -1)
        self._add(counts, -1)

    def most_common(self, n=None):
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def total(self):
        return sum(self.values())

    def copy(self):
        return Counter(self)

    def _combined(self, other, combine):
        counts = {key: combine(self[key], other[key]) for key in {**self, **other}}
        return Counter({key: count for key, count in counts.items() if count > 0})

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other):
        return self._combined(other, max)

    def __and__(self, other):
        return self._combined(other, min)


class deque(list):
    def __init__(self, iterable=(), maxlen=None):
        self.maxlen = maxlen
        self.extend(iterable)

    def append(self, item):
        self.extend((item,))

    def extend(self, iterable):
        list.extend(self, iterable)
        if self.maxlen is not None and (not is_known(self[:]) or len(self) > self.maxlen):
            del self[: len(self) - self.maxlen]

    def appendleft(self, item):
        self.insert(0, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.pop()

    def extendleft(self, iterable):
        for item in iterable:
            self.appendleft(item)

    def popleft(self):
        return self.pop(0)

    def rotate(self, n=1):
        if self:
            cut = -n % len(self)
            self[:] = self[cut:] + self[:cut]

    def copy(self):
        return deque(self, self.maxlen)
