"""Turning the interpreter's values into what a rule's parameter is annotated with."""

from __future__ import annotations

import functools
import typing
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Any, TypeAlias

from shape_engine.guesses import Guess
from shape_engine.places import Reason
from shape_engine.rules.signals import GiveUp, NoMatch, Undecided
from shape_engine.symbolic import (
    Condition,
    Dim,
    Expr,
    Facts,
    Role,
    Shape,
    Size,
    Variadic,
    evaluate,
    exactly,
    lone_symbol,
)
from shape_engine.values import (
    NUMERIC,
    Choice,
    Device,
    DType,
    ListValue,
    Many,
    Opaque,
    Ratio,
    Tensor,
    Value,
    alternatives,
    excluding,
    is_exact,
    item_of,
    settle,
    settle_items,
    unknown_size,
)

Converter: TypeAlias = Callable[[Facts, Value], Any]
"""Raises NoMatch for a value of another type, Undecided where it takes a test to tell, and GiveUp where none would."""


def _decided(facts: Facts, test: bool | Condition) -> bool:
    if isinstance(test, bool):
        return test
    outcome = facts.decide(test)
    if outcome is None:
        raise Undecided(test)
    return outcome


def _single(facts: Facts, value: Value) -> Value:
    if isinstance(value, Choice):
        value = excluding(settle(value, facts), None)
        if isinstance(value, Choice):
            raise Undecided(value.test)
    return value


def to_tensor(facts: Facts, value: Value) -> Tensor:
    if isinstance(value, Choice):
        value = _single(facts, value)
    if isinstance(value, Opaque) and value.type in (None, "tensor"):
        value = value.as_tensor()
    if not isinstance(value, Tensor):
        raise NoMatch
    shape = facts.shape(value.shape)
    return value if shape == value.shape else value.restated(shape=shape)


def to_size(facts: Facts, value: Value) -> Size:
    value = _single(facts, value)
    if isinstance(value, int):
        return int(value) if isinstance(value, bool) else value
    if isinstance(value, Expr):
        return facts.resolve(value)
    if isinstance(value, Opaque) and value.type in (None, *NUMERIC) and value.tensor is None:
        return facts.resolve(value.size())
    if isinstance(value, Tensor) and value.shape in ((), (1,)):
        if value.values is not None and isinstance(value.values[0], int):
            return int(value.values[0])
        return unknown_size(Reason("this size is the value of a tensor"), low=0)
    raise NoMatch


def _constant(facts: Facts, value: Value) -> int:
    size = exactly(to_size(facts, value))
    number = evaluate(size, lambda symbol: symbol.agreed)
    if number is None or not (isinstance(size, int) or facts.ledger.guess(Guess.DEFAULTS)):
        symbol = lone_symbol(size)
        if symbol is not None and symbol.cases is not None:
            raise Undecided(symbol.cases[0])
        raise GiveUp("an argument that must be a constant is not known")
    return int(number)


def _number(facts: Facts, value: Value) -> float:
    value = _single(facts, value)
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, (Expr, Ratio)) or (isinstance(value, Opaque) and value.type in (None, *NUMERIC)):
        raise GiveUp("a number that must be a constant is not known")
    raise NoMatch


def _flag(facts: Facts, value: Value) -> bool:
    value = settle(value, facts)
    if isinstance(value, Choice):
        raise Undecided(value.test)
    if isinstance(value, Opaque):
        return _decided(facts, value.truth())
    if isinstance(value, Condition):
        return _decided(facts, value)
    if value is None or isinstance(value, int):
        return bool(value)
    raise NoMatch


def _text(facts: Facts, value: Value) -> str:
    value = _single(facts, value)
    if isinstance(value, str):
        return value
    if isinstance(value, Opaque) and value.type in (None, "str"):
        raise GiveUp("a string argument is not known")
    raise NoMatch


def _items(facts: Facts, value: Value) -> tuple[Value, ...]:
    value = _single(facts, value)
    if isinstance(value, (tuple, ListValue)):
        return settle_items(value if isinstance(value, tuple) else value.items, facts)
    if isinstance(value, Opaque) and value.type in (None, "sequence"):
        if isinstance(value.default, tuple) and value.role is Role.PARAMETER and facts.ledger.guess(Guess.DEFAULTS):
            tested = value.children.get("length")
            length = facts.resolve(tested.size()) if isinstance(tested, Opaque) else None
            return tuple(
                item_of(value, i)
                for i in range(length if isinstance(length, int) and length < 9 else len(value.default))
            )
        raise GiveUp(f"`{value.path}` is not known" if value.path else "a sequence is not known")
    raise NoMatch


def _sequence(convert: Converter) -> Converter:
    def read(facts: Facts, value: Value) -> tuple[object, ...]:
        items = _items(facts, value)
        if convert is not _same and not is_exact(items):
            guard = next((item.guard for item in items if isinstance(item, Many) and item.guard), None)
            raise Undecided(guard) if guard else GiveUp("the length of a sequence is not known")
        return tuple([convert(facts, item) for item in items])

    return read


def _is_one_size(value: Opaque) -> bool:
    if value.type is not None:
        return value.type in NUMERIC
    return value.symbol is not None or (value.role is not Role.UNKNOWN and "shape" not in (value.name or ""))


def to_shape(facts: Facts, value: Value) -> Shape:
    value = _single(facts, value)
    if isinstance(value, Opaque) and value.type in (None, "sequence") and not _is_one_size(value):
        if not isinstance(value.default, tuple):
            reason = value.reason or Reason(f"the length of `{value.path}` is not known", value.place)
            axes = value.children.setdefault(Variadic, Variadic(reason=reason))
            assert isinstance(axes, Variadic)
            return facts.shape((axes,))
    elif not isinstance(value, (tuple, ListValue)):
        return (to_size(facts, value),)
    return _dims(facts, _items(facts, value))


def _dims(facts: Facts, items: tuple[Value, ...]) -> Shape:
    dims: list[Dim] = []
    for item in items:
        if isinstance(item, Many):
            if item.guard is not None:
                raise Undecided(item.guard)
            item = Variadic(reason=Reason("the number of sizes is not known"))
        dims.append(item if isinstance(item, Variadic) else to_size(facts, item))
    if sum(isinstance(dim, Variadic) for dim in dims) > 1:
        raise GiveUp("the number of sizes is not known")
    return tuple(dims)


def shape_of_arguments(facts: Facts, args: tuple[Value, ...]) -> Shape:
    """Sizes given one by one, or as one sequence."""
    return to_shape(facts, args[0]) if len(args) == 1 and is_exact(args) else _dims(facts, args)


def _instance(cls: type) -> Converter:
    def read(facts: Facts, value: Value) -> object:
        value = _single(facts, value)
        if isinstance(value, cls):
            return value
        if isinstance(value, Opaque) and value.type in (None, "object") and cls in (DType, Device):
            raise GiveUp(f"a {cls.__name__.lower()} is not known")
        raise NoMatch

    return read


def _same(facts: Facts, value: Value) -> Value:
    return facts.resolve(value) if isinstance(value, Expr) else settle(value, facts)


def _may_be_none(facts: Facts, value: Value) -> bool | Condition:
    if isinstance(value, Opaque):
        # A parameter that might be None is a number or a tensor unless its default says so.
        return value.is_none() if value.default is None else False
    if isinstance(value, Choice) and any(option is None for option in alternatives(value)):
        raise Undecided(value.test)
    return value is None


def _union(options: list[object]) -> Converter:
    optional = NoneType in options
    kinds: list[object] = [option for option in options if option is not NoneType]
    if int in kinds and Expr in kinds:
        kinds = [Size if kind is int else kind for kind in kinds if kind is not Expr]
    converters = [converter(kind) for kind in kinds]
    takes_tensor, keeps_opaque = Tensor in kinds, Opaque in kinds

    def read(facts: Facts, value: Value) -> object:
        value = settle(value, facts)
        if optional and (value is None if kinds == [Tensor] else _decided(facts, _may_be_none(facts, value))):
            return None
        value = _single(facts, value)
        if isinstance(value, Opaque):
            # Use decides what an input is, but a hyperparameter is a number.
            is_number = value.type in NUMERIC or value.symbol is not None or value.role is Role.PARAMETER
            is_tensor = value.tensor is not None or value.type == "tensor" or (value.type is None and not is_number)
            if takes_tensor and is_tensor:
                return to_tensor(facts, value.as_operand() if keeps_opaque and value.type is None else value)
            if keeps_opaque:
                return value
        elif takes_tensor and isinstance(value, Tensor):
            return to_tensor(facts, value)
        elif type(value) in kinds and not isinstance(value, Expr):
            return value
        problem: Exception = NoMatch()
        for convert in converters:
            try:
                if convert is not _flag or len(converters) == 1:
                    return convert(facts, value)
            except GiveUp as gave_up:
                problem = gave_up
            except NoMatch:
                continue
        raise problem

    return read


@functools.cache
def _converter(annotation: Any, _spelling: str) -> Converter:
    simple: dict[object, Converter] = {Tensor: to_tensor, int: _constant, float: _number, bool: _flag, str: _text}
    if annotation in simple:
        return simple[annotation]
    if annotation == Size:
        return to_size
    if annotation == Shape:
        return to_shape
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (UnionType, typing.Union):
        return _union(list(arguments))
    if origin in (tuple, Sequence):
        return _sequence(converter(arguments[0]))
    if isinstance(annotation, type) and annotation is not object and annotation.__name__ not in ("_empty", "Any"):
        return _instance(annotation)
    return _same


def converter(annotation: object) -> Converter:
    # Unions compare equal whatever their order, but here the order matters.
    return _converter(annotation, repr(annotation) if isinstance(annotation, UnionType) else "")
