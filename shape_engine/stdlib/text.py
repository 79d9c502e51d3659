"""Strings."""

from __future__ import annotations

import re
import string
from typing import Any

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import hosting, iteration, natives, strings
from shape_engine.objects.natives import builtin
from shape_engine.stdlib.hosted import check_search
from shape_engine.values import ABSENT, Generator, Host, Value

_NAMES = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "hexdigits", "punctuation", "whitespace")
natives.CONSTANTS.update({f"string.{name}": getattr(string, name) for name in _NAMES})
_PADDING = frozenset(("center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes"))
_CODECS = frozenset(("encode", "decode"))


@builtin("str")
def _str(frame: Frame, value: Value = "", *options: Value) -> Value:
    return strings.lost(frame) if options else strings.text_of(frame, value)


@builtin("pprint.pformat")
def _pformat(frame: Frame, /, *args: Value, **options: Value) -> Value:
    return strings.lost(frame)


@builtin("repr")
def _repr(frame: Frame, value: Value) -> Value:
    return strings.text_of(frame, value, "r")


@builtin("format")
def _format(frame: Frame, value: Value, spec: Value = "") -> Value:
    return strings.formatted(frame, value, spec)


def _check_template(template: str) -> None:
    """A field may name attributes, which would reach the host's own objects."""
    for _, field, spec, _ in string.Formatter().parse(template):
        if "." in (field or "") or "{" in (spec or ""):
            raise hosting.NotConcrete
        strings.check_width(spec or "")


@builtin("shapelens.host_method")
def _method(frame: Frame, owner: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    def apply(receiver: Any, /, *given: Any, **named: Any) -> object:
        everything = (*given, *named.values())
        if name in _PADDING and any(isinstance(n, int) and n > budgets.STRING_LENGTH // 100 for n in everything):
            raise hosting.NotConcrete
        if name in _CODECS and any(option not in ("utf-8", "utf8", "ascii") for option in everything):
            raise hosting.NotConcrete
        if name.startswith("format"):
            _check_template(receiver)
        if name in ("replace", "join", "translate") and len(receiver) * len(str(everything)) > budgets.HOST_WORK:
            raise hosting.NotConcrete
        if isinstance(receiver, re.Pattern):
            check_search(receiver, everything)
        return getattr(receiver, name)(*given, **named)

    if name == "join" and args and not isinstance(args[0], (str, tuple)):
        args = (iteration.items_of(frame, args[0]),)
    is_allowed = name[0] != "_" or (name == "__getitem__" and isinstance(owner, Host))
    is_allowed &= name != "scanner" and Generator not in map(type, args)
    result = hosting.compute(frame, apply, (owner, *args), kwargs, name.startswith("format")) if is_allowed else ABSENT
    return frame.unknown("this string is not known") if result is ABSENT else result
