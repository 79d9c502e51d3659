"""What is reached by a dotted name: the functions of Python and its standard library, and the members of libraries."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TypeVar

from shape_engine.machine.state import Arguments, Frame, Keywords, Run
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    DictValue,
    External,
    ListValue,
    Value,
    is_exact,
    settle_items,
)

F = TypeVar("F", bound=Callable[..., Value])

FUNCTIONS: dict[str, Callable[..., Value]] = {}
STATEFUL: dict[str, Callable[[], Value]] = {}
"""What makes the objects of which each run has its own."""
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


def external(run: Run, name: str) -> Value:
    name = run.registry.aliases.get(name, name)
    if name in STATEFUL:
        if name not in run.natives:
            run.natives[name] = STATEFUL[name]()
        return run.natives[name]
    if name in CONSTANTS:
        return CONSTANTS[name]
    return run.registry.constants[name] if name in run.registry.constants else External(name)


def member(frame: Frame, cls: str, name: str, receiver: Value) -> Value:
    """The rule `cls.name`, bound to the receiver if there is one."""
    registry, dotted = frame.run.registry, f"{cls}.{name}"
    rules = registry.rules.get(dotted)
    if rules is None and dotted not in registry.stubs:
        return registry.constants.get(dotted, ABSENT)
    if receiver is None:
        return External(dotted)
    if rules is not None and rules[0].is_property:
        return frame.call(External(dotted), (receiver,), {})
    return Bound(External(dotted), (receiver,))


_TYPES = ((ListValue, "list"), (DictValue, "dict"), (tuple, "tuple"))


def method(owner: Value, name: str) -> Value:
    """A method of a builtin type, or ABSENT."""
    if isinstance(owner, str):
        return Bound(External("shapelens.string_method"), (owner, name)) if hasattr(str, name) else ABSENT
    if isinstance(owner, slice) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    dotted = next((f"builtins.{kind}.{name}" for cls, kind in _TYPES if isinstance(owner, cls)), None)
    return Bound(External(dotted), (owner,)) if dotted in FUNCTIONS else ABSENT
