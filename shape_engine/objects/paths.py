"""Values that name a file."""

from __future__ import annotations

from shape_engine.machine.state import Frame
from shape_engine.objects import special
from shape_engine.places import Reason
from shape_engine.values import Instance, Opaque, Value, plain, settle, unknown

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


def document(frame: Frame, source: Value) -> tuple[str | None, str | None]:
    """The absolute path and the text of what a parser is given: an open file, or a string that may be a file's."""
    data = frame.run.loader.data
    if isinstance(source, str | bytes):
        text = source if isinstance(source, str) else source.decode(errors="replace")
        return data.texts.get(text), text
    path = text_of(frame, source) or ""
    return data.find(path), data.text(path)


def unread(frame: Frame, source: Value) -> Value:
    """What stands for a document that has no text."""
    if isinstance(source, Opaque) and source.reason is not None:
        return unknown(source.reason)
    path = text_of(frame, source)
    why = frame.run.loader.data.why_not(path) if path else "this text is not known"
    return unknown(Reason(why, frame.place))
