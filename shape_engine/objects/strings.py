"""Making strings: `str`, `repr`, `format` and the operators."""

from __future__ import annotations

import ast
import re
from typing import Any

from shape_engine.machine import budgets
from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, hosting, special
from shape_engine.values import ABSENT, ARRAY, TENSOR, Choice, ClassValue, External, Instance, Member, Value

_PLAIN_TYPES = [f"builtins.{cls.__name__}" for cls in (bool, int, float, str, list, tuple, dict, set, type(None))]
_WIDE = re.compile(r"\d{4}|\*")


def lost(frame: Frame) -> Value:
    return frame.unknown("this string is not known", "str")


def or_lost(frame: Frame, text: Value) -> Value:
    return lost(frame) if text is ABSENT else text


def check_width(template: str) -> None:
    """A width or a precision in a format may ask for any amount of memory."""
    if _WIDE.search(template):
        raise hosting.NotConcrete


def text_of(frame: Frame, value: Value, conversion: str = "s") -> Value:
    """`str` for the conversion `s`, `repr` for `r`, and `ascii` for `a`."""
    if isinstance(value, Choice):
        return each_case(frame.run, value, lambda option: text_of(frame, option, conversion))
    if isinstance(value, Instance) and conversion != "a":
        for method in ("__str__", "__repr__")[conversion == "r" :]:
            if special.has(frame, value, method):
                return frame.call_method(value, method)
            if method == "__str__" and (text := _inherited_text(frame, value)) is not ABSENT:
                return text
    if isinstance(value, ClassValue) and not (classes.metaclass_of(frame, value) or classes.is_enum(frame, value)):
        module, name = (frame.run.evaluator.attribute(frame, value, part) for part in ("__module__", "__qualname__"))
        return f"<class '{module}.{name}'>" if isinstance(module, str) and isinstance(name, str) else lost(frame)
    if isinstance(value, External) and (value.name in (TENSOR, ARRAY) or value.name in _PLAIN_TYPES):
        return f"<class '{value.name.removeprefix('builtins.')}'>"
    if type(value) is tuple and value and all(isinstance(item, ClassValue) for item in value):
        parts = [part for item in value if isinstance(part := text_of(frame, item), str)]
        return f"({', '.join(parts)}{',' * (len(value) == 1)})" if len(parts) == len(value) else lost(frame)
    return or_lost(frame, hosting.compute(frame, {"s": str, "r": repr, "a": ascii}[conversion], (value,), {}, True))


def _inherited_text(frame: Frame, value: Instance) -> Value:
    ancestors = classes.ancestry(frame, value.cls)
    if isinstance(value, Member):
        if External("enum.IntEnum") in ancestors or External("enum.StrEnum") in ancestors:
            return text_of(frame, value.content)
        is_flag = External("enum.Flag") in ancestors
        return (
            lost(frame)
            if is_flag
            else f"{frame.run.evaluator.attribute(frame, value.cls, '__name__')}.{value.cells['name']}"
        )
    if External("builtins.BaseException") in ancestors and isinstance(args := value.cells.get("args"), tuple):
        conversion = "r" if External("builtins.KeyError") in ancestors else "s"
        return text_of(frame, args[0], conversion) if len(args) == 1 else text_of(frame, args) if args else ""
    return value.content if isinstance(value.content, str) else ABSENT


def formatted(frame: Frame, value: Value, spec: Value = "") -> Value:
    if special.has(frame, value, "__format__"):
        return frame.call_method(value, "__format__", spec)
    if spec == "":
        return text_of(frame, value)

    def apply(value: object, spec: str) -> str:
        check_width(spec)
        return format(value, spec)

    return or_lost(frame, hosting.compute(frame, apply, (value, spec), {}, exact=True))


def binary(frame: Frame, op: type[ast.operator], a: Value, b: Value) -> Value:
    def apply(left: Any, right: Any) -> object:
        if op is ast.Mod:
            check_width(left)
            return left % right
        if op is ast.Add:
            return left + right
        text, count = (left, right) if isinstance(left, str) else (right, left)
        if op is not ast.Mult or not isinstance(count, int) or len(text) * count > budgets.STRING_LENGTH:
            raise hosting.NotConcrete
        return text * count

    return or_lost(frame, hosting.compute(frame, apply, (a, b), {}, exact=True))
