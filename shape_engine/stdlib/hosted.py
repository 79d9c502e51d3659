"""The pure functions that the host computes on concrete values. None of them can take long."""

from __future__ import annotations

import json
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib import import_module
from typing import Any

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import hosting, natives
from shape_engine.objects.natives import builtin
from shape_engine.values import ABSENT, OpaqueType, Value

_PARSER = import_module("re._parser")
_FLAGS = ("I", "IGNORECASE", "M", "MULTILINE", "S", "DOTALL", "X", "VERBOSE", "A", "ASCII", "U", "UNICODE")
natives.CONSTANTS.update({f"re.{name}": int(getattr(re, name)) for name in _FLAGS})
natives.ALIASES["json.JSONDecodeError"] = "builtins.ValueError"


def hosted(name: str, function: Callable[..., object], kind: OpaqueType | None = None) -> None:
    @builtin(name)
    def compute(frame: Frame, /, *args: Value, **kwargs: Value) -> Value:
        result = hosting.compute(frame, function, args, kwargs)
        return frame.unknown(f"the result of `{name}` is not known", kind) if result is ABSENT else result


def _small(function: Callable[..., int]) -> Callable[..., int]:
    def bounded(*numbers: int) -> int:
        if any(number > budgets.SEQUENCE_LENGTH for number in numbers):
            raise hosting.NotConcrete
        return function(*numbers)

    return bounded


_REAL = (
    "sqrt cbrt log log2 log10 log1p exp exp2 expm1 pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh "
    "atanh fabs fmod fsum hypot dist erf erfc gamma lgamma degrees radians copysign remainder ldexp"
)
for _name in _REAL.split():
    hosted(f"math.{_name}", getattr(math, _name), "number")
for _name in ("isqrt", "gcd", "lcm", "trunc"):
    hosted(f"math.{_name}", getattr(math, _name), "int")
for _name in ("factorial", "comb", "perm"):
    hosted(f"math.{_name}", _small(getattr(math, _name)), "int")
for _name in ("isnan", "isinf", "isfinite", "isclose"):
    hosted(f"math.{_name}", getattr(math, _name), "bool")
for _function in (chr, hex, oct, bin, ascii):
    hosted(_function.__name__, _function, "str")
hosted("ord", ord, "int")
hosted("math.modf", math.modf)
hosted("math.frexp", math.frexp)
hosted("textwrap.dedent", textwrap.dedent, "str")
hosted("re.escape", re.escape, "str")


def _dumps(value: object, *, indent: int | None = None, **options: Any) -> str:
    if not (indent is None or (isinstance(indent, int) and indent <= 8)) or len(str(options)) > 100:
        raise hosting.NotConcrete
    return json.dumps(value, indent=indent, **options)


hosted("json.dumps", _dumps, "str")


def _choices(parts: Iterable[tuple[Any, Any]]) -> tuple[int, int]:
    """How many repeats of open length a parsed pattern has, and in how many other ways it can match at one place."""
    repeats, ways = 0, 1
    for operation, argument in parts:
        name = str(operation)
        if name.endswith("_REPEAT"):
            least, most, inner = argument
            more, inner_ways = _choices(inner)
            if most > 1 and (more or inner_ways > 1):
                raise hosting.NotConcrete
            repeats += more + (most > 1 and least != most)
            ways *= inner_ways + (most == 1 and least == 0)
        elif name == "BRANCH":
            options = [_choices(option) for option in argument[1]]
            repeats, ways = repeats + max(more for more, _ in options), ways * sum(count for _, count in options)
        elif name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT", "ATOMIC_GROUP"):
            more, inner_ways = _choices(argument if name == "ATOMIC_GROUP" else argument[-1])
            repeats, ways = repeats + more, ways * inner_ways
        elif name.startswith("GROUPREF"):
            raise hosting.NotConcrete
    return repeats, ways


@lru_cache(maxsize=256)
def _choices_of(pattern: re.Pattern[str]) -> tuple[int, int]:
    with warnings.catch_warnings(action="ignore"):
        return _choices(_PARSER.parse(pattern.pattern, pattern.flags))


def check_search(pattern: re.Pattern[str], arguments: Iterable[object]) -> None:
    """A search cannot be interrupted, so refuse one whose backtracking could take long."""
    length = 1 + sum(len(text) for text in arguments if isinstance(text, (str, bytes)))
    repeats, ways = _choices_of(pattern)
    if ways * math.comb(length + repeats + 1, repeats + 1) + length * length > 10 * budgets.HOST_WORK:
        raise hosting.NotConcrete


def _compile(pattern: str | re.Pattern[str], flags: int = 0) -> re.Pattern[str]:
    if isinstance(pattern, str) and (len(pattern) > budgets.SEQUENCE_LENGTH or re.search(r"\{\d*,?\d{3}", pattern)):
        raise hosting.NotConcrete
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, flags & ~int(re.DEBUG))
    except re.error:
        raise hosting.NotConcrete from None


def _searching(name: str, count: int) -> None:
    """`count` arguments come between the pattern and the flags."""

    def search(pattern: str, *args: Any, flags: int = 0, **options: Any) -> object:
        compiled = _compile(pattern, args[count] if len(args) > count else flags)
        check_search(compiled, (*args, *options.values()))
        return getattr(compiled, name)(*args[:count], **options)

    hosted(f"re.{name}", search)


hosted("re.compile", _compile)
for _name in ("match", "search", "fullmatch", "findall", "finditer"):
    _searching(_name, 1)
for _name, _count in (("split", 2), ("sub", 3), ("subn", 3)):
    _searching(_name, _count)
