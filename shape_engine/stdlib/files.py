"""`open`, and the readers of JSON and TOML. Only the run of a program reads files, and only those of settings."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Callable
from typing import Any

from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, hosting, natives, options, paths
from shape_engine.objects.natives import builtin
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    DictValue,
    External,
    Instance,
    ListValue,
    Many,
    Value,
    unknown_size,
)

_FILE = External("io.IOBase")
_SUFFIXES = (".py", ".json", ".yaml", ".yml", ".toml")
_KEY = re.compile(r"""(?:"([^"\\\n]{1,80})"|^[ \t]{0,80}([\w.-]{1,80}))[ \t]{0,80}[:=]""", re.MULTILINE)
natives.ALIASES.update({"io.open": "builtins.open", "codecs.open": "builtins.open"})
natives.ALIASES["tomllib.TOMLDecodeError"] = "builtins.ValueError"


@builtin("open")
def _open(frame: Frame, file: Value, mode: Value = "r", *args: Value, **kwargs: Value) -> Value:
    path = paths.text_of(frame, file) if frame.run.policy.knows_history else None
    if path is None or not isinstance(mode, str) or set(mode) - set("rbt"):
        frame.run.loader.data.overwritten(path or "")
        return frame.unknown("this file is not read")
    if frame.run.loader.data.find(path) is None:
        exceptions.may_raise(frame)
    opened = Instance(_FILE, frame.place)
    opened.cells.update({paths.FILE_NAME: path, "name": path, "mode": mode})
    return opened


@builtin("io.IOBase.__enter__")
def _enter(frame: Frame, file: Value) -> Value:
    return file


@builtin("io.IOBase.__exit__", "io.IOBase.close")
def _close(frame: Frame, file: Value, *details: Value) -> None:
    return None


@builtin("io.IOBase.readline", "io.IOBase.seek", "io.IOBase.__next__", "io.IOBase.__iter__")
def _move(frame: Frame, file: Value, *args: Value) -> Value:
    if isinstance(file, Instance):
        frame.run.journal.write(file, paths.FILE_NAME, None)
    return frame.unknown("the text of this file is not read")


@builtin("io.IOBase.readlines")
def _lines(frame: Frame, file: Value, *args: Value) -> Value:
    lost = _move(frame, file)
    if not isinstance(file, Instance) or "b" in str(file.cells["mode"]):
        return lost
    line = frame.unknown("the text of this file is not read", "str")
    return ListValue((Many((line,), unknown_size(line.reason, low=0)),))


@builtin("io.IOBase.read")
def _read(frame: Frame, file: Value, size: Value = -1) -> Value:
    path, lost = paths.text_of(frame, file), _move(frame, file)
    text = frame.run.loader.data.text(path) if path and path.endswith(_SUFFIXES) and size == -1 else None
    if text is None or not isinstance(file, Instance):
        return frame.unknown(frame.run.loader.data.why_not(path)) if path and path.endswith(_SUFFIXES) else lost
    return text.encode() if "b" in str(file.cells["mode"]) else text


def _locate(data: Any, path: str, text: str) -> Any:
    """Each number gets the place of its key. The keys of a parsed file are in the order of its text."""
    places: dict[str, list[tuple[int, int, int]]] = {}
    line, start = 1, 0
    for match in _KEY.finditer(text):
        group = match.lastindex or 1
        line, start = line + text.count("\n", start, match.start(group)), match.start(group)
        column = min(start - text.rfind("\n", max(start - 1000, 0), start) - 1, 1000)
        places.setdefault(match[group].rpartition(".")[2], []).append((line, column, len(match[group])))
    waiting = {key: iter(found) for key, found in places.items()}
    room = options.MAX_SETTINGS

    def walk(part: Any, at: tuple[int, int, int]) -> Any:
        nonlocal room
        if (room := room - 1) < 0:
            return part
        if isinstance(part, dict):
            return {key: walk(item, next(waiting.get(key, iter(())), at)) for key, item in part.items()}
        if isinstance(part, list):
            return [walk(item, at) for item in part]
        return options.located(part, path, *at) if type(part) is int else part

    return walk(data, (1, 0, 0))


def _reader(package: str, parse: Callable[[str], object]) -> None:
    @builtin(f"{package}.load", f"{package}.loads")
    def load(frame: Frame, source: Value, /, *, object_hook: Value = None, **hooks: Value) -> Value:
        if hooks.keys() - {"strict", UNKNOWN_KEYWORDS}:
            return frame.unknown(f"these arguments of `{package}.load` are not understood")
        path, text = paths.document(frame, source)
        if text is None:
            return paths.unread(frame, source)
        if path is None:
            found = hosting.compute(frame, parse, (text,), {})
            found = frame.unknown("this text is not understood") if found is ABSENT else found
        else:
            try:
                found = options.settings(frame, _locate(parse(text), path, text))
            except (ValueError, RecursionError) as error:
                return frame.unknown(f"`{os.path.basename(path)}` is malformed: {str(error)[:200]}")
        return found if object_hook is None else _hooked(frame, found, object_hook)


def _hooked(frame: Frame, value: Value, hook: Value) -> Value:
    if isinstance(value, ListValue):
        return ListValue([_hooked(frame, item, hook) for item in value.items])
    if not isinstance(value, DictValue):
        return value
    return frame.call(hook, (DictValue({key: _hooked(frame, item, hook) for key, item in value.cells.items()}),), {})


_reader("json", json.loads)
for _package in ("tomllib", "tomli"):
    _reader(_package, tomllib.loads)


def _test(name: str, kind: str | None) -> None:
    @builtin(f"os.path.{name}")
    def test(frame: Frame, path: Value) -> Value:
        """What is not here may be there when the program runs."""
        text = paths.text_of(frame, path) if frame.run.policy.knows_history else None
        found = text and frame.run.loader.data.find(text)
        if not found:
            return frame.unknown("it is not known whether this path exists", "bool")
        return kind is None or (kind == "folder") == os.path.isdir(found)


_test("exists", None)
_test("isfile", "file")
_test("isdir", "folder")
