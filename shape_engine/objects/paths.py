"""Values that name a file."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import special
from shape_engine.values import Instance, Value, plain, settle

FILE_NAME = "_opened_path"
"""The attribute in which an open file keeps its path."""


def text_of(frame: Frame, value: Value) -> str | None:
    """The path that a string, a `Path` or an open file stands for."""
    value = plain(settle(value, frame.run.facts))
    if isinstance(value, Instance) and FILE_NAME in value.cells:
        return text_of(frame, value.cells[FILE_NAME])
    if special.has(frame, value, "__fspath__"):
        node, value = frame.node, frame.call_method(value, "__fspath__")
        frame.node = node
    return value if isinstance(value, str) else None
