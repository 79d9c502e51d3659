"""Concrete values as objects of the Python that runs the engine, so that its pure functions can compute with them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions
from shape_engine.symbolic import Expr
from shape_engine.symbolic.terms import MAX_BITS
from shape_engine.values import ABSENT, DictValue, Host, Instance, ListValue, Value, plain, settle, settle_items

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_COLLECTIONS: dict[str, Callable[[list[Any]], Any]] = {"list": list, "set": set, "frozenset": frozenset}


class NotConcrete(Exception):
    """The value is not known in full, or is too large."""


class Crossing:
    """Carries values to the host or back, up to a total size. An `exact` one takes no subclass for its base."""

    def __init__(self, frame: Frame, exact: bool = False) -> None:
        self._run = frame.run
        self._exact = exact
        self._room = budgets.NESTED_ITEMS

    def _count(self, value: object) -> None:
        self._room -= 1 + (len(value) // 16 if isinstance(value, (str, bytes)) else 0)
        self._run.spend(1)
        if self._room < 0 or (isinstance(value, int) and value.bit_length() > MAX_BITS):
            raise NotConcrete

    def out(self, value: Value, depth: int = 0) -> Any:
        facts = self._run.facts
        value = settle(value, facts)
        value = facts.resolve(value) if isinstance(value, Expr) else value
        self._count(value)
        if depth > budgets.CALL_DEPTH:
            raise NotConcrete
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, Host) and type(value.object).__module__ == "re":
            return value.object
        if isinstance(value, Instance) and value.content is not ABSENT and not self._exact:
            return self.out(plain(value), depth + 1)
        if type(value) is tuple or (isinstance(value, tuple) and not self._exact):
            return tuple([self.out(item, depth + 1) for item in settle_items(value, facts)])
        if isinstance(value, ListValue) and (value.kind == "list" or not self._exact):
            items = [self.out(item, depth + 1) for item in settle_items(value.items, facts)]
            return _COLLECTIONS.get(value.kind, list)(items)
        if isinstance(value, DictValue) and (value.kind == "builtins.dict" or not self._exact):
            return dict(self.out(pair, depth + 1) for pair in value.pairs())
        raise NotConcrete

    def back(self, value: object) -> Value:
        self._count(value)
        if isinstance(value, (str, bytes)) and len(value) > budgets.STRING_LENGTH:
            raise NotConcrete
        if isinstance(value, _SCALARS):
            return value if type(value) in _SCALARS or not isinstance(value, int) else int(value)
        if isinstance(value, Mapping):
            return DictValue({self.back(key): self.back(item) for key, item in value.items()})
        if type(value).__module__ == "re":
            return Host(value)
        if not isinstance(value, Iterable):
            raise NotConcrete
        items = tuple([self.back(item) for item in value])
        kind = type(value).__name__
        return items if isinstance(value, tuple) else ListValue(items, kind if kind in _COLLECTIONS else "iterator")


def compute(
    frame: Frame,
    function: Callable[..., object],
    args: Iterable[Value],
    kwargs: Mapping[str, Value],
    exact: bool = False,
) -> Value:
    """ABSENT unless the arguments are concrete and the function takes them. It may refuse by `NotConcrete`."""
    crossing = Crossing(frame, exact)
    try:
        given = [crossing.out(arg) for arg in args]
        result = function(*given, **{name: crossing.out(value) for name, value in kwargs.items()})
        frame.run.spend(budgets.ITEMS_PER_STEP // 8)
        return Crossing(frame).back(result)
    except (NotConcrete, RecursionError, re.error):
        return ABSENT
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        name = next(cls.__name__ for cls in type(error).__mro__ if cls.__module__ == "builtins")
    if name != "TypeError":
        exceptions.implicit(frame, name)
    return ABSENT
