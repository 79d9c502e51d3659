"""The operators of strings."""

from __future__ import annotations

import ast
import re

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.values import Value

_PLAIN_FORMAT = re.compile(r"(?:[^%]|%\d?[sd])*")


def is_plain(value: Value) -> bool:
    if type(value) is tuple:
        return all(map(is_plain, value))
    is_short = isinstance(value, str) and len(value) <= 200
    return is_short or value is None or (isinstance(value, int) and value.bit_length() < 64)


def lost(frame: Frame) -> Value:
    return frame.unknown("this string is not known", "str")


def binary(frame: Frame, op: type[ast.operator], a: Value, b: Value) -> Value:
    if op is ast.Add and isinstance(a, str) and isinstance(b, str) and len(a) + len(b) <= budgets.STRING_LENGTH:
        return a + b
    if op is ast.Mod and isinstance(a, str) and is_plain((a, b)) and _PLAIN_FORMAT.fullmatch(a):
        try:
            return a % b
        except TypeError:
            pass
    return lost(frame)
