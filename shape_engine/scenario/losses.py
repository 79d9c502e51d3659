"""A loss spreads through the calls after it. Each of their results keeps the reason of the first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shape_engine.places import Place, Reason
from shape_engine.symbolic import Role, Variadic
from shape_engine.values import ListValue, Opaque, Tensor, Value, flattened

_MAX_ITEMS = 8


def trace_back(result: Tensor, arguments: Sequence[Value], place: Place) -> None:
    """Blame the axes that a call lost on the first of its arguments that was lost already."""
    row = next((dim for dim in result.shape if type(dim) is Variadic), None)
    if row is not None and row.cases is None and row.reason is not None and row.reason.place in (None, place):
        row.reason = next(_reasons(arguments, 2), Reason(row.reason.text, place))


def _reasons(values: Sequence[Value], depth: int) -> Iterator[Reason]:
    for value in values:
        if isinstance(value, Opaque) and value.role is Role.UNKNOWN and value.type in (None, "tensor", "sequence"):
            yield from [value.reason] if value.reason and value.reason.place else ()
        elif isinstance(value, Tensor):
            yield from (d.reason for d in value.shape if isinstance(d, Variadic) and d.reason and d.reason.place)
        elif isinstance(value, tuple | ListValue) and depth:
            items = value if isinstance(value, tuple) else value.items
            yield from _reasons(list(flattened(items[:_MAX_ITEMS])), depth - 1)
