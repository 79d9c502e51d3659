"""How much work a call is worth to a view. Most of a library is about something else than shapes."""

from __future__ import annotations

from collections.abc import Callable

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, Run
from shape_engine.objects import classes, kinds
from shape_engine.symbolic import Facts, Role, Variadic, sizes_of
from shape_engine.values import ABSENT, Function, Instance, ListValue, Opaque, Tensor, Value


def is_layer(frame: Frame, function: Function, values: dict[str, Value]) -> bool:
    """Whether the call builds a module, or passes a tensor to one."""
    receiver = next(iter(values.values()), None) if function.owner else None
    is_module = isinstance(receiver, Instance) and classes.is_module_class(frame, receiver.cls)
    return is_module and (function.name == "__init__" or has_tensor(values))


def has_tensor(values: dict[str, Value]) -> bool:
    return any(map(kinds.is_tensor, values.values()))


def has_ranked_data(facts: Facts, values: dict[str, Value]) -> bool:
    """Whether an argument is a tensor of known rank, or nested lists from which one could be made."""
    if any(isinstance(value, ListValue) and ListValue in map(type, value.items) for value in values.values()):
        return True
    tensors = (value.tensor if isinstance(value, Opaque) else value for value in values.values())
    return any(isinstance(x, Tensor) and sizes_of(facts.shape(x.shape)) is not None for x in tensors)


def is_blind(values: dict[str, Value]) -> bool:
    """Whether nothing is known about the first argument."""
    first = next(iter(values.values()), None)
    if isinstance(first, Tensor):
        return all(isinstance(dim, Variadic) and not dim.input for dim in first.shape) and bool(first.shape)
    return isinstance(first, Opaque) and first.role is not Role.PARAMETER and first.tensor is None


def within(run: Run, steps: int, follow: Callable[[], Value]) -> Value:
    """Follow a call, and abandon it after `steps`. The result is then ABSENT."""
    saved = run.facts, run.journal.horizon, run.pending_exits, run.muted
    depth, outer, start = len(run.path), run.allowance, run.steps
    run.allowance = start + steps if outer is None else min(outer, start + steps)
    is_own_limit = run.allowance != outer
    try:
        return follow()
    except budgets.Abandoned:
        if not is_own_limit:
            raise
        run.facts, run.journal.horizon, run.pending_exits, run.muted = saved
        del run.path[depth:]
        return ABSENT
    finally:
        if is_own_limit:
            run.allowance = outer
