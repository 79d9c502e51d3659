"""Reading and changing dicts."""

from __future__ import annotations

from shape_engine.machine import budgets
from shape_engine.machine.branches import each_case, fork
from shape_engine.machine.joins import Junction, any_one
from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, classes, comparisons, exceptions, iteration, kinds
from shape_engine.symbolic import Condition, Expr, Flag
from shape_engine.values import (
    ABSENT,
    OTHER_KEYS,
    Choice,
    DictValue,
    Generator,
    Instance,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    flattened,
    plain,
    present,
    settle,
    unknown,
    unknown_size,
)


def opened(owner: DictValue, origin: Opaque, is_passed_on: bool = True) -> DictValue:
    """A new dict that may hold more than it is known to."""
    owner.cells[OTHER_KEYS] = (Many(((unknown(None, "str"), unknown(origin.reason)),), unknown_size(None, low=0)),)
    owner.origin = origin if is_passed_on else None
    return owner


def put(frame: Frame, owner: DictValue, key: Value, value: Value) -> None:
    if isinstance(key, Choice):
        each_case(frame.run, key, lambda option: put(frame, owner, option, value))
    elif kinds.is_key(key) and len(owner.cells) < budgets.SEQUENCE_LENGTH:
        frame.run.journal.write(owner.attributes_of or owner, key, value)
    else:
        if isinstance(key, (Opaque, Expr)) and owner.attributes_of is None:
            _may_replace(frame, owner, key, value)
        if value is not ABSENT:
            add_others(frame, owner, ((key, value),))


def _may_replace(frame: Frame, owner: DictValue, key: Value, value: Value) -> None:
    """A key that is not known may be any of those that are there."""
    run = frame.run
    for other, _ in owner.entries():
        run.spend(budgets.ITEMS_PER_STEP // 8)
        test = comparisons.equal(frame, key, other) if isinstance(other, (str, int)) else Flag()
        if isinstance(test, Condition) and run.facts.decide(test) is not False:
            joined = Junction(run, test, run.facts, run.facts).cell(owner, other, value, owner.cells[other])
            run.journal.write(owner, other, joined)


def add_others(frame: Frame, owner: DictValue, pairs: tuple[Value, ...]) -> None:
    if sum(isinstance(pair, Many) for pair in owner.others + pairs) > budgets.ALTERNATIVES // 2:
        lost = (frame.unknown("this key is not known"), frame.unknown("this entry is not known"))
        frame.run.journal.write(owner.attributes_of or owner, OTHER_KEYS, (Many((lost,), unknown_size(None, low=0)),))
        return
    frame.run.journal.write(owner.attributes_of or owner, OTHER_KEYS, iteration.bounded(frame, owner.others + pairs))


def get(frame: Frame, owner: DictValue, key: Value, default: Value = ABSENT) -> Value:
    if isinstance(key, Choice):
        return each_case(frame.run, key, lambda option: get(frame, owner, option, default))
    if not kinds.is_key(key):
        if default is ABSENT and frame.run.catchers:
            _may_miss(frame, owner, key, Choice(Flag(), None, ABSENT))
        return _at_unknown_key(frame, owner, key, default)
    found = settle(owner.entry(frame, key, default is ABSENT), frame.run.facts)
    if default is ABSENT and frame.run.catchers:
        _may_miss(frame, owner, key, found)
    if found is not ABSENT:
        return (
            present(found)
            if default is ABSENT
            else each_case(frame.run, found, lambda v: default if v is ABSENT else v)
        )
    if isinstance(owner.origin, Opaque) and isinstance(key, str):
        return arguments.from_unknown_keywords(frame, owner.origin, key, default)
    others = [iteration.at_position(frame, pair[1], key) for pair in flattened(owner.others) if isinstance(pair, tuple)]
    options = [*others, *(() if default is ABSENT else (default,))]
    return any_one(frame.run, options) if options else frame.unknown("this key is not in the dict")


def _may_miss(frame: Frame, owner: DictValue, key: Value, found: Value) -> None:
    is_there = kinds.is_present(found)
    is_there = Flag() if is_there is False and owner.others else is_there
    fork(frame.run, is_there, lambda: None, lambda: exceptions.implicit(frame, "KeyError", key))


def _at_unknown_key(frame: Frame, owner: DictValue, key: Value, default: Value) -> Value:
    pairs = [pair for pair in flattened(owner.pairs()) if isinstance(pair, tuple)]
    if same := [value for other, value in pairs if other is key]:
        return same[-1]
    if owner.others or not 0 < len(pairs) <= budgets.ALTERNATIVES // 2:
        place = key if isinstance(key, (Opaque, Expr)) else object()
        values = [
            value if kinds.is_key(other) else iteration.at_position(frame, value, place) for other, value in pairs
        ]
        values += [] if default is ABSENT else [default]
        is_few = len(values) <= budgets.ALTERNATIVES // 2 or all(map(kinds.is_number, values))
        is_few |= all(isinstance(value, Tensor) for value in values)
        return any_one(frame.run, values) if is_few else frame.unknown("the key is not known")

    def from_pair(index: int) -> Value:
        if index == len(pairs) or (index == len(pairs) - 1 and default is ABSENT):
            return pairs[-1][1] if default is ABSENT else default
        test = comparisons.equal(frame, key, pairs[index][0])
        return fork(frame.run, test, lambda: pairs[index][1], lambda: from_pair(index + 1))

    return from_pair(0)


def as_dict(frame: Frame, value: Value) -> Value:
    """A mapping of any class as a dict. Any other value stays as it is."""
    if not isinstance(value, Instance) or isinstance(plain(value), DictValue):
        return plain(value)
    if classes.lookup(frame, value.cls, "keys") is ABSENT:
        return value
    keys = iteration.items_of(frame, frame.call_method(value, "keys"))
    if not all(map(kinds.is_key, keys)):
        return value
    return DictValue({key: frame.item(value, key) for key in keys})


def update(frame: Frame, owner: DictValue, other: Value) -> None:
    other = as_dict(frame, other)
    if isinstance(other, Choice):
        each_case(frame.run, other, lambda option: update(frame, owner, option))
    elif isinstance(other, DictValue):
        owner.origin = owner.origin or other.origin
        for key, value in list(other.cells.items()):
            if key is OTHER_KEYS:
                add_others(frame, owner, other.others)
            else:
                old = owner.cells.get(key, ABSENT)
                put(frame, owner, key, each_case(frame.run, value, lambda new, old=old: old if new is ABSENT else new))  # type: ignore[misc]
    elif isinstance(other, (tuple, ListValue, Generator)):
        for item in iteration.items_of(frame, other):
            item = iteration.items_of(frame, item) if isinstance(item, (ListValue, str)) else item
            if isinstance(item, tuple) and len(item) == 2:
                put(frame, owner, *item)
            else:
                add_others(frame, owner, iteration.map_items((item,), lambda pair: _as_pair(frame, pair)))
    elif other is not None:
        source = other if isinstance(other, Opaque) else frame.unknown("these entries are not known")
        # What is not known may replace any entry that is there.
        for key, value in owner.entries():
            if isinstance(key, str):
                put(frame, owner, key, arguments.from_unknown_keywords(frame, source, key, value))
        add_others(frame, owner, opened(DictValue(), source).others)
        owner.origin = owner.origin or source


def _as_pair(frame: Frame, item: Value) -> Value:
    is_pair = isinstance(item, tuple) and len(item) == 2
    return item if is_pair else (frame.unknown("this key is not known"), frame.unknown("this entry is not known"))


def merged(frame: Frame, a: DictValue, b: Value, in_place: bool) -> DictValue:
    result = a if in_place else DictValue()
    if not in_place:
        result.kind = a.kind
        update(frame, result, a)
    update(frame, result, b)
    return result
