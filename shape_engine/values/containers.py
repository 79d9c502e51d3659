"""Lists and dicts, and values that depend on a branch."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

from shape_engine.symbolic import Condition, Facts, Size, Symbol, Variadic, negate
from shape_engine.values.opaque import unknown, unknown_size
from shape_engine.values.store import ABSENT, Store, Value, now

OTHER_KEYS = object()
"""The key under which a dict keeps the entries whose keys are not known, as pairs in the manner of a list."""

UNKNOWN_KEYWORDS = "**"
"""The keyword under which a call carries a `**kwargs` whose keys are not known."""


@dataclass(frozen=True, slots=True, eq=False)
class Many:
    """Inside a list or tuple: `items`, repeated `count` times. With a `guard`, they are there once if it holds."""

    items: tuple[Value, ...]
    count: Size
    guard: Condition | None = None
    weight: int = field(init=False)
    """How many items a walk over it meets."""
    depth: int = field(init=False)
    """How many loops, one inside another, it takes to read it."""

    def __post_init__(self) -> None:
        inner = max([item.depth for item in self.items if type(item) is Many], default=0)
        object.__setattr__(self, "depth", inner + (self.guard is None))
        object.__setattr__(self, "weight", 1 + weight_of(self.items))


def weight_of(items: tuple[Value, ...]) -> int:
    return sum([item.weight if type(item) is Many else 1 for item in items])


@dataclass(slots=True, eq=False)
class Choice:
    """One of two values that cannot be described as one."""

    test: Condition
    if_true: Value
    if_false: Value


@dataclass(frozen=True, slots=True)
class Ratio:
    """The result of a true division of sizes."""

    top: Size
    bottom: Size


class ListValue(Store):
    """By its `kind`: a `list`, `set`, `frozenset`, `range`, a dict's `view`, or what an `iterator` has yet to yield.

    An `endless` iterator has the same items ahead of it however far it has been read.
    """

    __slots__ = ("bounds", "is_pattern", "kind", "read_at")
    is_object = False

    def __init__(self, items: Iterable[Value] = (), kind: str = "list") -> None:
        super().__init__({"items": tuple(items)})
        self.kind = kind
        self.is_pattern = False
        """It stands for new objects: a loop that meets it gets a copy each time."""
        self.bounds: tuple[Size, Size, Size] | None = None
        """Those of a range."""
        self.read_at = -1
        """When the items were last read. A loop that only appends to a list need not be run again for it."""

    @property
    def items(self) -> tuple[Value, ...]:
        self.read_at = now()
        return cast("tuple[Value, ...]", self.cells["items"])


def _if_present(key: Value, value: Value) -> list[Value]:
    if not isinstance(value, Choice) or present(value) is value:
        return [] if value is ABSENT else [(key, value)]
    sides = ((value.test, value.if_true), (negate(value.test), value.if_false))
    guarded = [(cast("Condition", guard), _if_present(key, side)) for guard, side in sides]
    return [Many(tuple(pairs), Symbol(low=0).expr, guard) for guard, pairs in guarded if pairs]


class DictValue(Store):
    __slots__ = ("attributes_of", "is_pattern", "kind", "lookup", "origin")
    is_object = False

    def __init__(self, cells: dict[object, Value] | None = None) -> None:
        super().__init__(cells)
        self.kind = "builtins.dict"
        self.is_pattern = False
        """As for a list."""
        self.attributes_of: Store | None = None
        """For a `__dict__`: the object whose cells these are, and to which writes go."""
        self.origin: Value = None
        """For a `**kwargs` whose keys are not known: the value whose children stand for its entries."""
        self.lookup: Callable[[Any, str, bool], Value] | None = None
        """For a dict that is filled on demand: gives the entry for a frame, a key and whether it must be there."""

    def entry(self, frame: object, key: Value, is_required: bool = False) -> Value:
        """What is at a key that is known, or ABSENT."""
        if self.lookup is not None and isinstance(key, str):
            return self.lookup(frame, key, is_required)
        return self.cells.get(key, ABSENT)

    def entries(self) -> list[tuple[Value, Value]]:
        """The entries whose keys are known."""
        return [(key, present(value)) for key, value in self.cells.items() if key is not OTHER_KEYS]

    @property
    def others(self) -> tuple[Value, ...]:
        return cast("tuple[Value, ...]", self.cells.get(OTHER_KEYS, ()))

    def mapped(self, change: Callable[[Value], Value]) -> DictValue:
        """Another dict with these keys. Nothing is known of its values at the keys that are not known."""
        lost = (Many(((unknown(None, "str"), unknown(None)),), unknown_size(None, low=0)),)
        return DictValue({key: lost if key is OTHER_KEYS else change(item) for key, item in self.cells.items()})

    def pairs(self) -> tuple[Value, ...]:
        found: list[Value] = []
        for key, value in self.cells.items():
            found += self.others if key is OTHER_KEYS else _if_present(key, value)
        if self.lookup is not None:
            found.append(
                Many(((unknown(None, "str"), unknown(None)),), unknown_size(None, low=0)),
            )
        return tuple(found)


_RUNS = frozenset((Many, Variadic))


def is_exact(items: tuple[Value, ...]) -> bool:
    """Whether the number of items is known."""
    return _RUNS.isdisjoint(map(type, items))


def settle(value: Value, facts: Facts) -> Value:
    """The value without the alternatives that the facts rule out."""
    while isinstance(value, Choice):
        outcome = facts.decide(value.test)
        if outcome is None:
            break
        value = value.if_true if outcome else value.if_false
    return value


def settle_items(items: tuple[Value, ...], facts: Facts) -> tuple[Value, ...]:
    """The items with what is known of their repeated and variadic parts spelled out."""
    if is_exact(items):
        return items
    result: list[Value] = []
    for item in items:
        if isinstance(item, Variadic):
            result += facts.shape((item,))
        elif not isinstance(item, Many):
            result.append(item)
        elif item.guard is not None and (outcome := facts.decide(item.guard)) is not None:
            result += settle_items(item.items, facts) if outcome else ()
        elif facts.resolve(item.count) != 0:
            result.append(item)
    return tuple(result)


def copied(value: Value, is_pattern: bool = False) -> Value:
    """A value with lists and dicts of its own."""
    copy: ListValue | DictValue
    if type(value) is tuple:
        return tuple([copied(item, is_pattern) for item in value])
    if isinstance(value, Choice):
        return Choice(value.test, copied(value.if_true, is_pattern), copied(value.if_false, is_pattern))
    if isinstance(value, ListValue) and value.kind == "list":
        copy = ListValue(map(copied, value.items))
    elif isinstance(value, DictValue) and value.kind == "builtins.dict" and value.lookup is None:
        copy = DictValue({key: copied(item) for key, item in value.cells.items()})
    else:
        return value
    copy.is_pattern = is_pattern
    return copy


def from_pattern(item: Value) -> Value:
    """The item that a turn of a loop gets. `enumerate` and `zip` put patterns in tuples."""
    if type(item) is tuple:
        parts = [from_pattern(part) for part in item]
        return item if all(map(operator.is_, parts, item)) else tuple(parts)
    if type(item) is Choice:
        a, b = from_pattern(item.if_true), from_pattern(item.if_false)
        return item if a is item.if_true and b is item.if_false else Choice(item.test, a, b)
    return copied(item) if isinstance(item, (ListValue, DictValue)) and item.is_pattern else item


def alternatives(value: Value) -> Iterator[Value]:
    if isinstance(value, Choice):
        yield from alternatives(value.if_true)
        yield from alternatives(value.if_false)
    else:
        yield value


def excluding(value: Value, unwanted: Value) -> Value:
    """The value on the paths where it is not `unwanted`."""
    if not isinstance(value, Choice):
        return value
    a, b = excluding(value.if_true, unwanted), excluding(value.if_false, unwanted)
    if a is value.if_true and b is value.if_false and unwanted is not a and unwanted is not b:
        return value
    return b if a is unwanted else a if b is unwanted else Choice(value.test, a, b)


def present(value: Value) -> Value:
    return excluding(value, ABSENT)


def flattened(items: tuple[Value, ...]) -> Iterator[Value]:
    """Every item that may be there, each once."""
    for item in items:
        if isinstance(item, Many):
            yield from flattened(item.items)
        else:
            yield item
