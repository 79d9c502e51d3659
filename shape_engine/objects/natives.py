"""What is reached by a dotted name: the functions of Python and its standard library, and the members of libraries."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import TypeVar

from shape_engine.machine.state import Arguments, Frame, Keywords, Run
from shape_engine.objects import written
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    Bound,
    DictValue,
    External,
    Generator,
    Host,
    ListValue,
    Value,
    is_exact,
    plain,
    settle_items,
)

F = TypeVar("F", bound=Callable[..., Value])

FUNCTIONS: dict[str, Callable[..., Value]] = {}
STATEFUL: dict[str, Callable[[], Value]] = {}
"""What makes the objects of which each run has its own."""
CONSTANTS: dict[str, Value] = {f"math.{name}": getattr(math, name) for name in ("pi", "e", "inf", "nan", "tau")}
ALIASES: dict[str, str] = {}
_OWNERS: dict[str, type] = {
    "builtins.dict": DictValue,
    "builtins.list": ListValue,
    "builtins.set": ListValue,
    "builtins.tuple": tuple,
    "builtins.generator": Generator,
}
"""What the first argument of a method of each builtin type must be."""
_UNBOUND = (".fromkeys", ".__new__")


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
    owner = _OWNERS.get(name.rpartition(".")[0])
    if owner is not None and args and not name.endswith(_UNBOUND):
        args = (plain(args[0]), *args[1:])
    if is_exact(args[: code.co_argcount - 1]) and (not (owner and args) or _suits(name, args[0], owner)):
        try:
            return function(frame, *args, **kwargs)
        except TypeError as error:
            if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
                raise  # It came from inside the function, and not from binding its arguments.
    return frame.unknown(f"these arguments of `{name.rpartition('.')[2]}` are not understood")


def _suits(name: str, receiver: Value, owner: type | None) -> bool:
    return owner is None or isinstance(receiver, owner) or name.endswith(_UNBOUND)


def external(run: Run, name: str) -> Value:
    run.registry.need(name)
    name = run.registry.aliases.get(name, name)
    if name in STATEFUL or name in run.natives:
        if name not in run.natives:
            run.natives[name] = STATEFUL[name]()
        return run.natives[name]
    if (found := written.member(run, name, external)) is not ABSENT:
        return found
    name = ALIASES.get(name, name)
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


def class_name(value: Value) -> str | None:
    """The builtin type whose methods a container has."""
    if isinstance(value, ListValue):
        return "builtins.set" if value.kind in ("set", "frozenset", "view") else "builtins.list"
    return next((name for name, cls in _OWNERS.items() if isinstance(value, cls)), None)


def method(owner: Value, name: str) -> Value:
    """An attribute of a value of a builtin type, or ABSENT."""
    if isinstance(owner, (str, bytes, int, float, Host)):
        found = getattr(owner.object if isinstance(owner, Host) else owner, name, ABSENT)
        if callable(found):
            return Bound(External("shapelens.host_method"), (owner, name))
        return found if found is None or isinstance(found, (str, int, float)) else ABSENT
    if isinstance(owner, slice) and name in ("start", "stop", "step"):
        return getattr(owner, name)
    if isinstance(owner, ListValue) and owner.bounds and name in ("start", "stop", "step"):
        return owner.bounds[("start", "stop", "step").index(name)]
    if name in ("__next__", "__iter__") and (
        isinstance(owner, Generator) or getattr(owner, "kind", "") in ("iterator", "endless")
    ):
        return Bound(External(f"builtins.{name.strip('_')}"), (owner,))
    dotted = f"{'builtins.slice' if isinstance(owner, slice) else class_name(owner)}.{name}"
    if dotted not in FUNCTIONS:
        return ABSENT
    return External(dotted) if dotted.endswith(_UNBOUND) else Bound(External(dotted), (owner,))
