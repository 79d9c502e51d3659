"""Strings, which matter as the names of layers and of options."""

from __future__ import annotations

import re

from shape_engine.machine.state import Frame
from shape_engine.objects import iteration, strings
from shape_engine.objects.natives import builtin
from shape_engine.values import ListValue, Value

_HARMLESS = frozenset(
    [
        "lower",
        "upper",
        "strip",
        "lstrip",
        "rstrip",
        "split",
        "rsplit",
        "partition",
        "rpartition",
        "startswith",
        "endswith",
        "replace",
        "removeprefix",
        "removesuffix",
        "capitalize",
        "title",
        "isdigit",
        "isalpha",
        "join",
        "format",
        "count",
        "find",
    ]
)
_PLAIN_FIELDS = re.compile(r"(?:[^{}]|\{\w*\})*")


@builtin("str", "repr", "format")
def _str(frame: Frame, value: Value = "", *options: Value) -> Value:
    return str(value) if strings.is_plain(value) and not options else strings.lost(frame)


@builtin("shapelens.string_method")
def _method(frame: Frame, text: str, name: str, /, *args: Value, **kwargs: Value) -> Value:
    args = tuple(iteration.items_of(frame, arg) if isinstance(arg, ListValue) else arg for arg in args)
    is_safe = name in _HARMLESS and (name != "format" or _PLAIN_FIELDS.fullmatch(text))
    if is_safe and strings.is_plain((text, *args, *kwargs.values())):
        try:
            result = getattr(text, name)(*args, **kwargs)
            return ListValue(result) if isinstance(result, list) else result
        except (LookupError, TypeError, ValueError):
            pass
    return frame.unknown("this string is not known")
