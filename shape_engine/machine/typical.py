"""One value that stands for any of many records, such as the transitions in a replay buffer.

Unlike a join it keeps no tests, so that it costs the same for any number of values.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from shape_engine.places import Reason
from shape_engine.symbolic import Condition, Dim, Expr, Flag, Symbol, Variadic
from shape_engine.symbolic.conditions import PER_ITEM
from shape_engine.values import (
    Choice,
    ListValue,
    Many,
    Opaque,
    OpaqueType,
    Ratio,
    Record,
    Tensor,
    Value,
    alternatives,
    flattened,
    is_exact,
    may_be_fraction,
    unknown,
    unknown_size,
)

TOO_MANY = Reason("it may be one of too many things")
_DIFFERS = Reason("it differs from one item to the next")
MAX_NESTING = 3


def typical(values: Iterable[Value], depth: int = MAX_NESTING) -> Value:
    options = list({id(option): option for value in values for option in alternatives(value)}.values())
    present = [option for option in options if option is not None]
    if len(options) == 1 or (options and not present):
        return options[0]
    if len(present) < len(options):
        is_none = Flag()
        is_none.serial = PER_ITEM
        return Choice(is_none, None, typical(present, depth))
    kinds = set(map(type, options))
    if kinds == {Tensor}:
        return _tensor(cast("list[Tensor]", options))
    if len(kinds) == 1 and kinds <= {tuple, Record, ListValue} and depth:
        return _sequence(options, depth - 1)
    types = set(map(_number_type, options))
    if not types or None in types:
        return unknown(TOO_MANY)
    return unknown(_DIFFERS, types.pop() if len(types) == 1 else "number")


def any_number_of(items: tuple[Value, ...]) -> tuple[Value, ...]:
    """One run that stands for these items, in any order and number."""
    options = [unknown_size(None) if isinstance(item, Variadic) else item for item in flattened(items)]
    return (Many((typical(options),), unknown_size(None, low=0)),) if options else ()


def outline(value: Value, depth: int = MAX_NESTING + 1) -> object:
    """Equal for two results of `typical` that say as much."""
    if isinstance(value, Tensor):
        return value.kind, value.dtype, value.device, [None if _is_loose(dim) else dim for dim in value.shape]
    if isinstance(value, Choice):
        return [outline(option, depth) for option in alternatives(value)]
    if isinstance(value, tuple | ListValue | Many) and depth:
        return [outline(item, depth - 1) for item in (value if isinstance(value, tuple) else value.items)]
    return _number_type(value) or type(value)


def _is_loose(dim: Dim) -> bool:
    return isinstance(dim, Expr) and all(symbol.reason is _DIFFERS for symbol in dim.symbols)


def _tensor(tensors: list[Tensor]) -> Value:
    first, shapes = tensors[0], {x.shape for x in tensors}
    if len({(x.kind, len(x.shape)) for x in tensors}) > 1 or (len(shapes) > 1 and not all(map(is_exact, shapes))):
        return unknown(TOO_MANY)
    dims = [
        sizes[0] if len(set(sizes)) == 1 else _any_size() for sizes in zip(*(x.shape for x in tensors), strict=True)
    ]
    dtype = first.dtype if all(x.dtype == first.dtype for x in tensors) else None
    device = first.device if all(x.device == first.device for x in tensors) else None
    result = Tensor(tuple(dims), dtype, device, kind=first.kind)
    for x in tensors:
        result.basis |= x.basis
    return result


def _any_size() -> Expr:
    symbol = Symbol(reason=_DIFFERS)
    symbol.varying = True
    return symbol.expr


def _sequence(sequences: list[Value], depth: int) -> Value:
    first = sequences[0]
    rows = [row.items if isinstance(row, ListValue) else cast("tuple[Value, ...]", row) for row in sequences]
    if len({(getattr(row, "kind", None), getattr(row, "fields", None)) for row in sequences}) > 1:
        return unknown(TOO_MANY)
    if len(set(map(len, rows))) > 1 or not all(map(is_exact, rows)):
        return unknown(TOO_MANY)
    items = tuple(typical(column, depth) for column in zip(*rows, strict=True))
    if isinstance(first, ListValue):
        return ListValue(items, first.kind)
    return first.with_items(items) if isinstance(first, Record) else items


def _number_type(value: Value) -> OpaqueType | None:
    if isinstance(value, Opaque):
        return value.type if value.type in ("bool", "int", "float", "number") else None
    if isinstance(value, bool | Condition):
        return "bool"
    if isinstance(value, int | Expr):
        return "number" if may_be_fraction(value) else "int"
    return "float" if isinstance(value, float | Ratio) else None
