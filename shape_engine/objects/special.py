"""The special methods by which instances take part in operators."""

from __future__ import annotations

from shape_engine.machine.branches import each_case
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, natives
from shape_engine.values import ABSENT, External, Instance, Record, Value

NOT_IMPLEMENTED = External("builtins.NotImplemented")


def has(frame: Frame, value: Value, name: str) -> bool:
    """Whether a class in source gives the value this method, or its own class is a library's and has a rule for it."""
    if isinstance(value, Instance) and isinstance(value.cls, External):
        registry = frame.run.registry
        is_native = f"{value.cls.name}.{name}" in natives.FUNCTIONS
        return is_native or any(f"{cls}.{name}" in registry.rules for cls in registry.ancestry(value.cls.name))
    return isinstance(value, (Instance, Record)) and classes.lookup(frame, value.cls, name) is not ABSENT


def either_way(frame: Frame, a: Value, b: Value, name: str, reflected: str, in_place: str | None = None) -> Value:
    """The result of the first method that takes the operands, or ABSENT if none does."""
    attempts = [(a, name, b), (b, reflected, a)]
    if isinstance(a, Instance) and isinstance(b, Instance) and a.cls in classes.ancestry(frame, b.cls)[1:]:
        is_overridden = classes.lookup(frame, b.cls, reflected) is not classes.lookup(frame, a.cls, reflected)
        attempts = attempts[::-1] if is_overridden else attempts
    attempts[:0] = [(a, in_place, b)] if in_place else []

    def first_of(rest: list[tuple[Value, str, Value]]) -> Value:
        for index, (receiver, method, other) in enumerate(rest):
            if has(frame, receiver, method):
                result, later = frame.call_method(receiver, method, other), rest[index + 1 :]
                return each_case(frame.run, result, lambda r: first_of(later) if r == NOT_IMPLEMENTED else r)  # noqa: B023
        return ABSENT

    return first_of(attempts)
