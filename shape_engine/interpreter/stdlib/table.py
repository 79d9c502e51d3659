"""The functions of Python and its standard library that the interpreter knows, by dotted name."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TypeVar

from shape_engine.interpreter.state import Arguments, Frame, Keywords
from shape_engine.rules.signature import UNKNOWN_KEYWORDS
from shape_engine.values import Value, is_exact, settle_items

F = TypeVar("F", bound=Callable[..., Value])

FUNCTIONS: dict[str, Callable[..., Value]] = {}
CONSTANTS: dict[str, Value] = {f"math.{name}": getattr(math, name) for name in ("pi", "e", "inf", "nan", "tau")}


def builtin(*names: str) -> Callable[[F], F]:
    """Register a function that takes a frame and then the call's arguments. A name with no dot is in `builtins`."""

    def register(function: F) -> F:
        FUNCTIONS.update({name if "." in name else f"builtins.{name}": function for name in names})
        return function

    return register


def call(frame: Frame, name: str, args: Arguments, kwargs: Keywords) -> Value:
    function = FUNCTIONS[name]
    args = settle_items(tuple(args), frame.run.facts)
    code = function.__code__
    if not code.co_flags & inspect.CO_VARKEYWORDS:
        kwargs = {key: value for key, value in kwargs.items() if key != UNKNOWN_KEYWORDS}
    if is_exact(args[: code.co_argcount - 1]):
        try:
            return function(frame, *args, **kwargs)
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
                raise  # It came from inside the function, and not from binding its arguments.
    return frame.unknown(f"these arguments of `{name.rpartition('.')[2]}` are not understood")
