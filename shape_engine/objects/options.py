"""The numbers that a program takes from its command line and its configuration files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, Run
from shape_engine.results import Span
from shape_engine.symbolic import Source, sources_of
from shape_engine.symbolic.sourced import sourced
from shape_engine.symbolic.terms import MAX_BITS
from shape_engine.values import OTHER_KEYS, DictValue, ListValue, Many, Value, unknown

MAX_NAMED_ITEMS = 8
"""The items of a longer list are data, and get no names."""
MAX_RIVALS = 16
MAX_SETTINGS = 20_000
"""The values of one file that are kept."""


class Located(int):
    """A number as a file's reader found it."""

    span: Span


def located(value: int, path: str, line: int, column: int, length: int) -> Located:
    number = Located(value)
    number.span = Span(path, line, column, line, column + length)
    return number


def as_option(run: Run, value: Value, model: Source, longer: str | None = None) -> Value:
    """The value, with each of its ints given a source like `model`. `longer` is for when another has its name."""
    if isinstance(value, int) and not isinstance(value, bool):
        return value if sources_of(value) else sourced(_claimed(run, replace(model, value=int(value)), longer))
    items = value.items if isinstance(value, ListValue) and value.kind == "list" else value
    if type(items) is not tuple or len(items) > MAX_NAMED_ITEMS:
        return value
    named = [
        as_option(run, item, replace(model, name=model.name and f"{model.name}[{i}]"), longer and f"{longer}[{i}]")
        for i, item in enumerate(items)
    ]
    return ListValue(named) if isinstance(value, ListValue) else tuple(named)


def _claimed(run: Run, source: Source, longer: str | None) -> Source:
    """One name never stands for two sizes: rivals take their longer names, and failing that are shown as numbers."""
    if source.name is None:
        return source
    rivals = run.option_names.setdefault(source.name, [])
    if len(rivals) == MAX_RIVALS:
        return replace(source, name=None)
    rivals.append((source, longer))
    if any(other.value != source.value for other, _ in rivals):
        for other, name in rivals:
            is_free = all(rival.value == other.value for rival, taken in rivals if taken == name)
            other.name = name if is_free else None
    return source


def settings(frame: Frame, data: object) -> Value:
    """Plain data from a file as a value. Each `Located` number becomes an option that is named after its key."""
    room = MAX_SETTINGS

    def convert(part: object, keys: tuple[object, ...]) -> Value:
        nonlocal room
        room -= 1
        frame.run.spend(1)
        if room < 0 or len(keys) > budgets.CALL_DEPTH or (isinstance(part, int) and part.bit_length() > MAX_BITS):
            return frame.unknown("this file holds too much to be followed")
        if isinstance(part, Located):
            return _setting(frame.run, part, keys)
        if isinstance(part, list | dict) and len(part) > budgets.SEQUENCE_LENGTH:
            return _counted(frame, part)
        if isinstance(part, list):
            is_short = len(part) <= MAX_NAMED_ITEMS
            return ListValue([convert(item, (*keys, index if is_short else None)) for index, item in enumerate(part)])
        if isinstance(part, tuple):
            return tuple(convert(item, (*keys, index)) for index, item in enumerate(part))
        if isinstance(part, dict):
            plain = {int(key) if isinstance(key, Located) else key: item for key, item in part.items()}
            return DictValue({key: convert(item, (*keys, key)) for key, item in plain.items()})
        if isinstance(part, str) and len(part) > budgets.STRING_LENGTH:
            return frame.unknown("this string is too long to be followed", "str")
        is_plain = part is None or isinstance(part, int | float | str)
        return part if is_plain else frame.unknown("this entry of the file is not understood")

    return convert(data, ())


def _counted(frame: Frame, part: list[object] | dict[object, object]) -> Value:
    """Of a long table, such as a vocabulary, only the length is kept."""
    item = frame.unknown("the items of a long table are not followed")
    if isinstance(part, list):
        return ListValue((Many((item,), len(part)),))
    return DictValue({OTHER_KEYS: (Many(((unknown(item.reason), item),), len(part)),)})


def _setting(run: Run, number: Located, keys: tuple[object, ...]) -> Value:
    if None in keys:
        return int(number)
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
    file = os.path.basename(number.span.path)
    name, longer = names_of([os.path.splitext(file)[0], *path.split(".")])
    return as_option(run, int(number), Source(0, f"`{path or file}`", number.span, name, is_option=True), longer)


def names_of(path: Sequence[str]) -> tuple[str | None, str | None]:
    """A short and a longer name for an option, from the keys that lead to it."""
    parts = [part.replace("-", "_") for part in path[-2:]]
    fit = [part.partition("[")[0].isidentifier() for part in parts]
    return parts[-1] if fit[-1] else None, ".".join(parts) if all(fit) else None
