"""How much work an imported function is worth. Most of a library is about something else than shapes."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from shape_engine.interpreter import budgets, classes, types
from shape_engine.interpreter.state import Frame
from shape_engine.symbolic import Role, Variadic
from shape_engine.values import (
    Choice,
    ClassValue,
    DictValue,
    Function,
    Instance,
    ListValue,
    Opaque,
    Tensor,
    Value,
    alternatives,
)

_PREDICATE = re.compile(r"_*(is|has|can|should|use|supports|check|validate|requires)_")
_BUILDS = re.compile(r"\bnn\.[A-Z]|register_(buffer|parameter)|add_module|self\.\w+ = (self\.)?_?(make|build|create)")
_LOGGERS = frozenset(("logger", "_logger", "log", "LOGGER", "logging", "warnings"))


def is_logging(node: ast.expr) -> bool:
    callee = node.func if isinstance(node, ast.Call) else None
    return isinstance(callee, ast.Attribute) and isinstance(callee.value, ast.Name) and callee.value.id in _LOGGERS


def is_too_late(frame: Frame, values: dict[str, Value]) -> bool:
    """Whether a model that stands for all of its class has used up its steps. Each layer keeps its own view."""
    receiver = next(iter(values.values()), None)
    is_generic_layer = isinstance(receiver, Instance) and receiver.generic and frame.depth > 0
    return is_generic_layer and frame.run.steps > frame.run.inner_steps


def is_fruitless(frame: Frame, function: Function, values: dict[str, Value]) -> bool:
    """Whether a plain function has been followed often enough with a first argument about which nothing is known."""
    first, run = next(iter(values.values()), None), frame.run
    if isinstance(first, Tensor):
        is_lost = all(isinstance(dim, Variadic) and not dim.input for dim in first.shape) and bool(first.shape)
    else:
        is_lost = isinstance(first, Opaque) and first.role is not Role.PARAMETER and first.tensor is None
    if not is_lost or run.constructing:
        return False
    key = function.node
    run.fruitless[key] = run.fruitless.get(key, 0) + 1
    return run.fruitless[key] > budgets.BLIND_CALLS


def allowance(frame: Frame, function: Function, values: dict[str, Value]) -> int | None:
    """The steps that a call into another file may take. None for no limit of its own."""
    receiver = next(iter(values.values()), None) if function.owner else None
    is_layer = isinstance(receiver, Instance) and classes.is_module_class(frame, receiver.cls)
    options = [
        option
        for value in values.values()
        for option in (alternatives(value) if isinstance(value, Choice) else (value,))
    ]
    has_tensor = any(map(types.is_tensor, options))
    if is_layer and (has_tensor or function.name == "__init__"):
        return None if frame.run.steps < budgets.STEPS_BEFORE_STAYING_HOME else 0
    if function.node in frame.run.seeds.too_long:
        return 0
    if has_tensor:
        return budgets.STEPS_PER_TENSOR_HELPER
    if _PREDICATE.match(function.name):
        return 0
    if frame.is_discarded is frame.node and function.name != "__init__":
        may_fill = any(isinstance(option, (ListValue, DictValue)) for option in options)
        if not may_fill and not _builds(function):
            return 0
    takes_class = any(isinstance(option, ClassValue) for option in options[function.kind == "classmethod" :])
    may_build = takes_class or (frame.run.constructing and function.owner is None)
    return budgets.STEPS_PER_TENSOR_HELPER if may_build else budgets.STEPS_PER_HELPER


def _builds(function: Function) -> bool:
    module, key = function.scope.module, (_BUILDS, function.node)
    if key not in module.memo:
        module.memo[key] = _BUILDS.search(module.source.segment(function.node)) is not None
    return bool(module.memo[key])


def within(frame: Frame, function: Function, steps: int, follow: Callable[[], Value]) -> Value:
    """Follow a call, and abandon it after `steps`, not counting those that layers take."""
    run = frame.run
    if steps == 0:
        return frame.unknown(f"`{function.name}` is not followed")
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
        run.seeds.too_long.add(function.node)
        return frame.unknown(f"`{function.name}` is too long to follow")
    finally:
        if is_own_limit:
            run.allowance = outer


def uncounted(frame: Frame, follow: Callable[[], Value]) -> Value:
    """Follow a call whose steps do not count against the helper that makes it."""
    run = frame.run
    outer, start, run.allowance = run.allowance, run.steps, None
    try:
        return follow()
    finally:
        run.allowance = None if outer is None else outer + run.steps - start
