"""Strings, which matter as the names of layers and of options."""

from __future__ import annotations

import ast
import re

from shape_engine.interpreter import budgets, iteration
from shape_engine.interpreter.state import Frame
from shape_engine.interpreter.stdlib.table import builtin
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
_PLAIN_FORMAT = re.compile(r"(?:[^%]|%\d?[sd])*")
_PLAIN_FIELDS = re.compile(r"(?:[^{}]|\{\w*\})*")


def _is_plain(value: Value) -> bool:
    if type(value) is tuple:
        return all(map(_is_plain, value))
    is_short = isinstance(value, str) and len(value) <= 200
    return is_short or value is None or (isinstance(value, int) and value.bit_length() < 64)


def _unknown(frame: Frame) -> Value:
    return frame.unknown("this string is not known", "str")


def binary(frame: Frame, op: type[ast.operator], a: Value, b: Value) -> Value:
    if op is ast.Add and isinstance(a, str) and isinstance(b, str) and len(a) + len(b) <= budgets.STRING_LENGTH:
        return a + b
    if op is ast.Mod and isinstance(a, str) and _is_plain((a, b)) and _PLAIN_FORMAT.fullmatch(a):
        try:
            return a % b
        except TypeError:
            pass
    return _unknown(frame)


@builtin("str", "repr", "format")
def _str(frame: Frame, value: Value = "", *options: Value) -> Value:
    return str(value) if _is_plain(value) and not options else _unknown(frame)


@builtin("shapelens.string_method")
def _method(frame: Frame, text: str, name: str, /, *args: Value, **kwargs: Value) -> Value:
    args = tuple(iteration.items_of(frame, arg) if isinstance(arg, ListValue) else arg for arg in args)
    is_safe = name in _HARMLESS and (name != "format" or _PLAIN_FIELDS.fullmatch(text))
    if is_safe and _is_plain((text, *args, *kwargs.values())):
        try:
            result = getattr(text, name)(*args, **kwargs)
            return ListValue(result) if isinstance(result, list) else result
        except (LookupError, TypeError, ValueError):
            pass
    return frame.unknown("this string is not known")
