"""What kind of thing a value is, and the value as a number."""

from __future__ import annotations

from fractions import Fraction
from typing import cast

from shape_engine.machine.joins import Junction
from shape_engine.machine.state import Frame
from shape_engine.symbolic import Condition, Expr, Role, Size, Truth
from shape_engine.symbolic.conditions import either
from shape_engine.values import (
    ABSENT,
    NUMERIC,
    Bound,
    Choice,
    ClassValue,
    DType,
    External,
    Function,
    Host,
    Instance,
    Opaque,
    Ratio,
    Record,
    SizeTuple,
    Tensor,
    Value,
    unknown,
)


def is_tensor(value: Value) -> bool:
    if isinstance(value, Choice):
        return is_tensor(value.if_true) or is_tensor(value.if_false)
    return isinstance(value, Tensor) or (isinstance(value, Opaque) and bool(value.tensor or value.type == "tensor"))


def is_number(value: Value) -> bool:
    if isinstance(value, Opaque):
        return (
            value.type in NUMERIC or value.symbol is not None or (value.type is None and value.role is Role.PARAMETER)
        )
    return isinstance(value, (int, float, Expr, Ratio))


def is_ambiguous(value: Value) -> bool:
    """Whether nothing says yet if this is a number or a tensor."""
    return isinstance(value, Opaque) and value.type is None and not is_number(value) and value.tensor is None


def is_library(frame: Frame, value: Value) -> bool:
    return isinstance(value, External) and (
        value.name.partition(".")[0] == "builtins" or frame.run.registry.stands_for(value.name)
    )


def is_present(value: Value) -> Truth:
    if isinstance(value, Choice):
        return either(value.test, is_present(value.if_true), is_present(value.if_false))
    return value is not ABSENT


def is_callable(frame: Frame, value: Value) -> bool:
    return isinstance(value, (Function, ClassValue, Bound)) or (
        isinstance(value, External) and frame.run.registry.covers(value.name)
    )


def is_key(value: Value) -> bool:
    if type(value) in (tuple, Record, SizeTuple):
        return all(map(is_key, cast("tuple[Value, ...]", value)))
    if isinstance(value, Instance):
        return value.is_key
    return value is None or isinstance(value, (int, float, str, bytes, External, ClassValue, DType, Function, Host))


def like(frame: Frame, value: Opaque) -> Opaque:
    """A result that is a number if `value` is one, and otherwise a tensor of its shape."""
    result = unknown(value.reason) if value.reason else frame.unknown(f"`{value.path}` is not known")
    result.source, result.may_be_none = value, False
    frame.run.observer.blur(value.place)
    return result


def as_size(frame: Frame, value: Value) -> Size | None:
    """The value as an integer, if it can be one."""
    facts = frame.run.facts
    if isinstance(value, (int, Expr)) and not isinstance(value, bool):
        return facts.resolve(value)
    if isinstance(value, Opaque) and value.type == "bool":
        value = value.truth()
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, Condition):
        outcome = facts.decide(value)
        return Junction(frame.run, value, facts, facts).sizes(1, 0) if outcome is None else int(outcome)
    if isinstance(value, Opaque) and (is_number(value) or is_ambiguous(value)):
        return facts.resolve(value.size())
    return None


def as_ratio(frame: Frame, value: Value) -> Ratio | None:
    if isinstance(value, Ratio):
        return value
    if isinstance(value, float):
        # Only a float that is exactly a short binary fraction rounds as the fraction does.
        exact = Fraction(value) if abs(value) < 2**31 else None
        return Ratio(exact.numerator, exact.denominator) if exact is not None and exact.denominator <= 1024 else None
    size = as_size(frame, value)
    return None if size is None else Ratio(size, 1)
