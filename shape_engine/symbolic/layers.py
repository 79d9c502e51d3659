"""Maps that only grow, and that are copied at every branch.

A small one is a plain dict. A large one is a stack of frozen dicts, which its copies share, under one that is its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Generic, TypeAlias, TypeVar

K = TypeVar("K")
V = TypeVar("V")

SMALL = 96
_OWN = 8


class Layered(Generic[K, V]):
    """Keeps the order of insertion. No key is in two layers, and no value is None."""

    __slots__ = ("frozen", "own", "shared_size")

    def __init__(self, frozen: tuple[dict[K, V], ...], own: dict[K, V]) -> None:
        self.frozen = frozen
        self.shared_size = sum(map(len, frozen))
        self.own = own

    def get(self, key: K) -> V | None:
        for layer in self.frozen:
            if key in layer:
                return layer[key]
        return self.own.get(key)

    def __getitem__(self, key: K) -> V:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: K, value: V) -> None:
        for index, layer in enumerate(self.frozen):
            if key in layer:
                if layer[key] != value:
                    self.frozen = (*self.frozen[:index], {**layer, key: value}, *self.frozen[index + 1 :])
                return
        self.own[key] = value

    def setdefault(self, key: K, value: V) -> V:
        found = self.get(key)
        return self.own.setdefault(key, value) if found is None else found

    def __contains__(self, key: K) -> bool:
        return self.get(key) is not None

    def __len__(self) -> int:
        return self.shared_size + len(self.own)

    def __iter__(self) -> Iterator[K]:
        return chain(*self.frozen, self.own)

    def items(self) -> Iterable[tuple[K, V]]:
        return since(self, 0)

    def values(self) -> Iterable[V]:
        return (value for _, value in self.items())

    def copy(self) -> Layered[K, V]:
        if len(self.own) > _OWN:
            # Each layer is over twice as large as the next, so that there are few, and an item is seldom moved.
            frozen, top = list(self.frozen), self.own
            while frozen and len(frozen[-1]) <= 2 * len(top):
                top = frozen.pop() | top
            self.frozen, self.shared_size, self.own = (*frozen, top), len(self), {}
        return Layered(self.frozen, self.own.copy())


Map: TypeAlias = dict[K, V] | Layered[K, V]


def shareable(found: Map[K, V]) -> Map[K, V]:
    """The same items, in a map that is cheap to copy."""
    return Layered((found.copy(),), {}) if len(found) > SMALL and isinstance(found, dict) else found


def since(found: Map[K, V], count: int) -> Iterable[tuple[K, V]]:
    """The items after the first `count`."""
    if isinstance(found, dict):
        return islice(found.items(), count, None) if len(found) > count else ()
    parts = []
    for layer in (*found.frozen, found.own):
        if count < len(layer):
            parts.append(islice(layer.items(), max(count, 0), None))
        count -= len(layer)
    return chain(*parts)


def unshared(a: Map[K, V], b: Map[K, V], alike: int = 0) -> Iterable[tuple[K, V]]:
    """The items of `a`, but for some or all of those that `b` has too. It is known to have the first `alike`."""
    if isinstance(a, dict) or isinstance(b, dict):
        return since(a, alike)
    return chain(*[layer.items() for layer in a.frozen if not _has_layer(b, layer)], a.own.items())


def is_within(a: Map[K, V], b: Map[K, V]) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return a.items() <= b.items()
    return len(a) <= len(b) and all(b.get(key) == value for key, value in unshared(a, b))


def meet(base: Map[K, V], a: Map[K, V], b: Map[K, V]) -> tuple[Map[K, V], list[tuple[K, V]]]:
    """For two maps that grew from `base`: a new one with the items that they agree on, and the other items of `a`."""
    result = base.copy()
    if isinstance(a, Layered):
        kept: list[dict[K, V]] = []
        for layer in a.frozen:
            if not (_has_layer(b, layer) or all(b.get(key) == value for key, value in layer.items())):
                break
            kept.append(layer)
        if sum(map(len, kept)) > len(base):
            result = Layered(tuple(kept), {})
    others = []
    for key, value in since(a, len(result)):
        if b.get(key) == value:
            result[key] = value
        else:
            others.append((key, value))
    return result, others


def _has_layer(found: Map[K, V], layer: dict[K, V]) -> bool:
    return isinstance(found, Layered) and any(layer is each for each in found.frozen)
