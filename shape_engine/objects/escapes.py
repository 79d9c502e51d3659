"""What code that is not followed may do to the values that it is given."""

from __future__ import annotations

from collections.abc import Iterable

from shape_engine.machine.state import Frame
from shape_engine.objects import dicts, iteration, lists
from shape_engine.values import (
    DictValue,
    Generator,
    Host,
    Instance,
    ListValue,
    Many,
    Value,
    alternatives,
    plain,
    unknown_size,
)

ON_RELEASE = "_on_release"
"""The attribute in which an object of the host keeps what to call when it is released."""


def release(frame: Frame, values: Iterable[Value]) -> None:
    """From here on, the lists, sets and dicts among the values may hold anything."""
    for value in values:
        for option in map(plain, alternatives(value)):
            if isinstance(option, Generator):
                iteration.items_of(frame, option)
                frame.run.journal.write(option, "at", frame.unknown("a call that is not followed may have read this"))
            elif isinstance(option, ListValue) and option.kind not in ("range", "frozenset", "view"):
                lost = frame.unknown("a call that is not followed may have changed this list")
                lists.store(frame, option, (Many((lost,), unknown_size(None, low=0)),))
            elif isinstance(option, DictValue) and option.attributes_of is None:
                dicts.update(frame, option, frame.unknown("a call that is not followed may have changed this dict"))
            elif isinstance(option, Instance) and isinstance(hook := option.cells.get(ON_RELEASE), Host):
                hook.object()
