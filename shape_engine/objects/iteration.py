"""What a loop over a value sees."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from shape_engine.guesses import Guess
from shape_engine.machine import budgets
from shape_engine.machine.branches import each_case
from shape_engine.machine.joins import any_one
from shape_engine.machine.state import Frame, Left, PathEnds
from shape_engine.objects import attributes, classes, exceptions, natives
from shape_engine.places import Reason
from shape_engine.symbolic import Expr, Role, Size, Symbol, TooComplex, Variadic, symbols_of, variadic_index
from shape_engine.symbolic.rows import rank_of
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DictValue,
    External,
    Generator,
    Instance,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    flattened,
    is_exact,
    is_parametric,
    settle_items,
    unknown,
    unknown_size,
)

Items = tuple[Value, ...]


def items_of(frame: Frame, value: Value, exactly: int | None = None) -> Items:
    """The items, which may hold `Many` and `Variadic`. Asking for `exactly` so many spells a tensor's out."""
    facts = frame.run.facts
    if isinstance(value, tuple):
        return settle_items(value, facts)
    if isinstance(value, (Instance, ClassValue)):
        value = source_of(frame, value)
        if isinstance(value, tuple):
            return settle_items(value, facts)
        facts = frame.run.facts
    if isinstance(value, ListValue):
        items = settle_items(value.items, facts)
        if value.kind == "iterator":
            frame.run.journal.write(value, "items", ())
        return items
    if isinstance(value, Generator):
        return _drained(frame, value)
    if isinstance(value, DictValue):
        return map_items(settle_items(value.pairs(), facts), lambda pair: pair[0] if isinstance(pair, tuple) else pair)
    if isinstance(value, (str, bytes)):
        return bounded(frame, tuple(value))
    if isinstance(value, Choice):
        return _either(frame, value)
    if isinstance(value, Opaque):
        if value.tensor is None and value.type != "tensor":
            return (Many((any_item(value),), opaque_length(value)),)
        value = value.as_tensor()
    if value is None or isinstance(value, (int, float)):
        exceptions.implicit(frame, "TypeError")
    if isinstance(value, (Tensor, Instance)):
        return _by_index(frame, value, exactly)
    return (Many((frame.unknown("the items of this value are not known"),), unknown_size(None, low=0)),)


def source_of(frame: Frame, value: Value) -> Value:
    """What a loop over an instance or an enum really reads. An instance that is read by index stays as it is."""
    if classes.is_enum(frame, value):
        members = attributes.get(frame, value, "__members__")
        return tuple({id(m): m for m in members.cells.values()}.values()) if isinstance(members, DictValue) else members
    if not isinstance(value, Instance):
        return value
    if attributes.find(frame, value, "__iter__") is ABSENT:
        if value.content is not ABSENT:
            return value.content
        is_indexed = classes.lookup(frame, value.cls, "__getitem__") is not ABSENT
        if is_indexed and not value.generic and classes.is_closed(frame, value.cls):
            length = (
                frame.call_method(value, "__len__") if classes.lookup(frame, value.cls, "__len__") is not ABSENT else 0
            )
            if isinstance(length, int) and length <= budgets.UNROLLED_RANGE**2:
                return frame.call(natives.external(frame.run, "itertools._indexed"), (value,), {})
        return value
    iterator = frame.call_method(value, "__iter__")
    return frame.call(External("shapelens.stepped"), (iterator,), {}) if isinstance(iterator, Instance) else iterator


def _drained(frame: Frame, generator: Generator) -> Items:
    result, node = ListValue(), frame.node

    def keep(item: Value) -> None:
        frame.run.journal.write(result, "items", bounded(frame, (*cast("Items", result.cells["items"]), item)))

    generator.drive(frame, keep)
    frame.node = node
    return settle_items(result.items, frame.run.facts)


def _either(frame: Frame, value: Choice) -> Items:
    def spelled(option: Value) -> Value:
        if option is None:
            raise PathEnds
        return items_of(frame, option)

    try:
        items = each_case(frame.run, value, spelled)
    except Left:
        raise
    except PathEnds:
        items = None
    return items if isinstance(items, tuple) else items_of(frame, frame.unknown("the branches disagree"))


def _by_index(frame: Frame, value: Tensor | Instance, exactly: int | None) -> Items:
    length = frame.call_method(value, "__len__")
    count = length if isinstance(length, (int, Expr)) else unknown_size(None)
    has_values = isinstance(value, Tensor) and value.values is not None
    if isinstance(count, int) and (has_values or count <= (exactly or 0) + 2 * bool(exactly)):
        return tuple(frame.item(value, index) for index in range(count))
    return (Many((frame.item(value, 0 if isinstance(value, Tensor) else index_symbol(frame)),), count),)


def index_symbol(frame: Frame, low: int | None = 0, high: Size | None = None) -> Expr:
    """A number that is different in each iteration."""
    symbol = Symbol(low=low, place=frame.place, reason=Reason("it changes from one iteration to the next", frame.place))
    symbol.varying, symbol.high = True, high
    return symbol.expr


def any_item(value: Opaque, index: Expr | None = None) -> Opaque:
    """An item of a sequence that is not known, at an index that is not known either."""
    key = index or "any item"
    if key not in value.children:
        item = value.child(key, f"{value.name}[i]", f"{value.path}[i]")
        item.type, item.varying = value.item, value.role is Role.PARAMETER
        if value.role is Role.AXIS:
            item.role, item.name = Role.UNKNOWN, None
            item.reason = Reason(f"the items of `{value.path}` have no known shape", value.place)
    return cast("Opaque", value.children[key])


def opaque_length(value: Opaque) -> Size:
    if "length" not in value.children:
        length = value.child("length", f"len({value.name})", f"len({value.path})")
        length.type, length.may_be_none, length.derived = "int", False, True
        if isinstance(value.default, tuple):
            length.set_default(len(value.default))
    return cast("Opaque", value.children["length"]).size()


def length_of(frame: Frame, items: Items) -> Size:
    total: Size = 0
    try:
        for item in items:
            if isinstance(item, Many):
                total = total + item.count * length_of(frame, item.items)
            else:
                total = total + (rank_of((item,)) if isinstance(item, Variadic) else 1)
        return frame.run.facts.resolve(total)
    except TooComplex:
        return unknown_size(None, low=0)


def map_items(items: Items, function: Callable[[Value], Value]) -> Items:
    return tuple(
        Many(map_items(item.items, function), item.count, item.guard) if isinstance(item, Many) else function(item)
        for item in items
    )


def any_of_items(frame: Frame, items: Items) -> Value:
    """A value that stands for any one of the items."""
    options = [unknown_size(item.reason) if isinstance(item, Variadic) else item for item in flattened(items)]
    return any_one(frame.run, options, basis=Guess.REACHABLE.bit)


def drawn(frame: Frame, items: Items, position: object = None) -> Value:
    """One item, and it is not known which. It is the same as another only if it was drawn at the same `position`."""
    item = any_of_items(frame, items)
    is_one_of_many = any(isinstance(each, Many) and each.depth for each in items)
    return at_position(frame, item, object() if position is None else position) if is_one_of_many else item


def at_position(frame: Frame, item: Value, position: object) -> Value:
    """One of the many items that `item` stands for. What is not known about it may differ from its neighbours."""
    if type(item) is tuple:
        return tuple(at_position(frame, part, position) for part in item)
    if not isinstance(item, (Tensor, Opaque, Expr)):
        return item
    known = frame.run.positions
    if (item, position) not in known:
        known[item, position] = _apart(frame, item, position)
    return known[item, position]


def _apart(frame: Frame, item: Tensor | Opaque | Expr, position: object) -> Value:
    facts = frame.run.facts
    if isinstance(item, Expr):
        varying = [symbol for symbol in symbols_of(facts.resolve(item)) if symbol.varying]
        return unknown_size(varying[0].reason, varying[0].low) if varying and varying[0].role is Role.UNKNOWN else item
    if isinstance(item, Opaque):
        if item.role is Role.PARAMETER:
            return item
        other = unknown(item.reason or Reason(f"`{item.path}` is not known", item.place))
        other.type, other.declared, other.may_be_none, other.cls = item.type, item.declared, item.may_be_none, item.cls
        other.tensor = item.tensor and cast("Tensor", at_position(frame, item.tensor, position))
        if other.tensor is not None and item.tensor is not None and variadic_index(item.tensor.shape) is not None:
            # The sizes that use has shown are those of the item that was used.
            own = [d for d in facts.shape(item.tensor.shape) if d not in item.tensor.shape]
            fresh = {d: unknown_size(item.reason) for d in own if isinstance(d, Expr) and not is_parametric(d)}
            shape = tuple(fresh.get(d, d) if isinstance(d, Expr) else d for d in facts.shape(other.tensor.shape))
            other.tensor = other.tensor.replace(shape=shape)
        return other
    shape = facts.shape(item.shape)
    dims = tuple(_other_axes(d) if isinstance(d, Variadic) else at_position(frame, d, position) for d in shape)
    return item if dims == shape else item.replace(shape=dims).resting_on(facts.basis_of(item.shape))


def _other_axes(axes: Variadic) -> Variadic:
    other = Variadic(place=axes.place, reason=axes.reason)
    other.loose = True
    return other


_NESTING = frozenset((tuple, Many, Choice))


def _is_too_nested(items: Items) -> bool:
    """`v = (v, v)` doubles the work of everything that walks `v`, at no cost to the program."""
    pending = list(items)
    for item in pending:
        if isinstance(item, (tuple, Many)):
            pending += item if isinstance(item, tuple) else item.items
        elif isinstance(item, Choice):
            pending += (item.if_true, item.if_false)
        if len(pending) > budgets.NESTED_ITEMS:
            return True
    return False


def as_one_run(frame: Frame, item: Value) -> Value:
    """Runs inside runs cost a fixed point each whenever they are read."""
    if not isinstance(item, Many) or (item.depth <= 2 and (item.depth < 2 or item.weight <= budgets.NESTED_RUNS)):
        return item
    options = tuple(flattened(item.items))
    pairs = [option for option in options if type(option) is tuple and len(option) == 2 and is_exact(option)]
    is_paired = len(pairs) == len(options) > 0
    one = (
        tuple(any_of_items(frame, side) for side in zip(*pairs, strict=True))
        if is_paired
        else any_of_items(frame, options)
    )
    return Many((one,), unknown_size(None, low=0))


def bounded(frame: Frame, items: Items) -> Items:
    frame.run.spend(len(items) // 8)
    if Many in map(type, items):
        items = tuple([as_one_run(frame, item) for item in items])
    if not _NESTING.isdisjoint(map(type, items)) and _is_too_nested(items):
        lost = frame.unknown("this sequence holds too many others")
        if not is_exact(items):
            return (Many((lost,), unknown_size(None, low=0)),)
        items = tuple(lost if isinstance(item, (tuple, Choice)) else item for item in items)
    if len(items) <= budgets.SEQUENCE_LENGTH:
        return items
    return (Many((any_of_items(frame, items),), length_of(frame, items)),)
