"""A training loop calls its model again and again. A call that can only do what an earlier one did is not followed."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from shape_engine.machine.state import Frame, Run
from shape_engine.sources.module import statements, target_names
from shape_engine.sources.queries import mentioned_names, spelled_names
from shape_engine.symbolic import Condition, Expr, Facts, Role, Symbol, Variadic
from shape_engine.symbolic.terms import ordered
from shape_engine.syntax.nodes import remembered
from shape_engine.values import (
    ABSENT,
    Bound,
    Choice,
    Function,
    Instance,
    ModuleValue,
    Opaque,
    Scope,
    Store,
    Tensor,
    Value,
    is_lost,
    unknown,
    unknown_size,
)
from shape_engine.values.store import now

MAX_CELLS = 50_000
MAX_STATES = 3
"""Of one model, for one call. Mostly they are training and evaluation."""


class _Unfit(Exception):
    """The value is more than its description."""


class _Known(NamedTuple):
    cells: list[tuple[Store, dict[object, Value]]]
    """The objects that the call could read, as they were."""
    names: list[tuple[Scope, str, Value]]
    """The same for variables."""
    before: Facts
    asked: frozenset[Condition]
    after: Facts
    result: Value


class Repeats:
    def __init__(self) -> None:
        self.entered: dict[Function, None] = {}
        """The functions that the present call has run."""
        self._known: dict[object, list[_Known]] = {}

    def recall(self, frame: Frame, key: object, is_reusable: bool = False) -> Value:
        """ABSENT unless the call is known. A result that `is_reusable` rests on nothing that other calls taught."""
        facts = frame.run.facts
        holds = facts.agrees_with if is_reusable else facts.covers
        for known in self._known.get(key, ()):
            if _is_as_it_was(known) and holds(known.before, known.asked):
                facts.catch_up(known.before, known.after)
                return _copy(known.result, known)
        return ABSENT

    def record(
        self, frame: Frame, key: object, model: Instance, call: Callable[[], Value], is_reusable: bool = False
    ) -> Value:
        """A result that `is_reusable` may be given twice whatever it holds."""
        run, journal = frame.run, frame.run.journal
        before, asked, said = run.facts.watch(), len(run.facts.asked), len(run.observer.findings)
        horizon, mark, pending = journal.horizon, len(journal.trail), run.pending_exits
        born, newest, outer = now(), Symbol().order[-1], self.entered
        self.entered = entered = dict[Function, None]()
        journal.protect()
        try:
            result = call()
            is_pure = all(store.born > born for store, _, _ in journal.trail[mark:]) and run.pending_exits == pending
        finally:
            self.entered = outer | entered
            if run.pending_exits == pending:
                journal.trail[mark:] = [entry for entry in journal.trail[mark:] if entry[0].born < horizon]
                journal.horizon = horizon
        is_reusable = is_reusable or _is_plain(result, run.facts, newest)
        if is_pure and said == len(run.observer.findings) and not run.muted and is_reusable:
            names = _variables(run, entered, born)
            cells = _reachable([model, run.settings, *(value for _, _, value in names)])
            if cells is not None:
                known = _Known(cells, names, before, frozenset(run.facts.asked[asked:]), run.facts.copy(), result)
                self._known[key] = [known, *self._known.get(key, ())][:MAX_STATES]
        return result


def key_of(frame: Frame, model: Instance, method: str | None, operands: Sequence[Value]) -> object:
    """None if the arguments cannot be told by their descriptions. The place stands for the names of the keywords."""
    try:
        return model, method, frame.node, _described(tuple(operands), frame.run.facts)
    except _Unfit:
        return None


def _described(value: Value, facts: Facts) -> object:
    if isinstance(value, Tensor) and value.leaf is None:
        details = value.dtype, value.device, value.layout, value.bounds, value.marks, value.values, value.basis
        return value.kind, _described(facts.shape(value.shape), facts), details
    if isinstance(value, Variadic) or (isinstance(value, Expr) and is_lost(value)):
        return type(value)
    if isinstance(value, Opaque) and value.role is Role.UNKNOWN and value.type in (None, "tensor"):
        return Opaque, value.reason, value.tensor and _described(value.tensor, facts)
    if isinstance(value, tuple):
        return type(value), *(_described(item, facts) for item in value)
    if value is None or isinstance(value, int | float | str | Expr):
        return type(value), value
    raise _Unfit


def _is_plain(value: Value, facts: Facts, newest: int) -> bool:
    """Whether a result can be given twice: it holds no object, and no named size that the call itself came up with."""
    if isinstance(value, Tensor):
        return value.leaf is None and value.contents is None and _is_plain(facts.shape(value.shape), facts, newest)
    if isinstance(value, Expr):
        return is_lost(value) or all(symbol.order[-1] < newest for symbol in value.symbols)
    if type(value) is tuple:
        return all(_is_plain(item, facts, newest) for item in value)
    if isinstance(value, Opaque):
        return value.role is Role.UNKNOWN and value.tensor is None and not value.cells
    return value is None or isinstance(value, int | float | str | Variadic)


def _copy(value: Value, known: _Known) -> Value:
    """What was lost is lost anew, since it need not be the same in two calls, unless the model holds it."""
    if isinstance(value, Tensor):
        return value.replace(shape=_copy(known.after.shape(value.shape), known))
    if isinstance(value, Variadic):
        return unknown(value.reason).as_tensor().shape[0]
    if isinstance(value, Expr) and is_lost(value) and not any(value in cells.values() for _, cells in known.cells):
        return unknown_size(next((symbol.reason for symbol in ordered(value.symbols) if symbol.reason), None), low=0)
    if isinstance(value, Opaque):
        return unknown(value.reason, value.type)
    return tuple(_copy(item, known) for item in value) if isinstance(value, tuple) else value


def _free_names(function: ast.AST) -> set[str]:
    """Its parameters, and what its own statements assign, hide the variables around it."""
    own = {
        parameter.arg for parameter in ast.walk(getattr(function, "args", function)) if isinstance(parameter, ast.arg)
    }
    if not any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(function)):
        body = function.body if isinstance(function, ast.FunctionDef) else []
        targets = (target for each in statements(body) if isinstance(each, ast.Assign) for target in each.targets)
        own.update(name for target in targets for name in target_names(target))
    return set(mentioned_names(function)) - own


def _variables(run: Run, functions: Iterable[Function], born: int) -> list[tuple[Scope, str, Value]]:
    """The globals and the variables of closures that the functions name."""
    found: dict[tuple[Scope, str], Value] = {}
    for function in functions:
        scope: Scope | None = function.scope
        while scope is not None:
            for name in remembered(function.node, _free_names) if scope.born < born else ():
                value = found[scope, name] = scope.cells.get(name, ABSENT)
                if isinstance(value, ModuleValue):
                    other = run.scope_of(value.module)
                    found |= {(other, n): other.cells.get(n, ABSENT) for n in remembered(function.node, spelled_names)}
            scope = scope.parent
    return [(scope, name, value) for (scope, name), value in found.items()]


def _reachable(pending: list[Value]) -> list[tuple[Store, dict[object, Value]]] | None:
    found: dict[Store, dict[object, Value]] = {}
    size = 0
    while pending:
        value = pending.pop()
        if isinstance(value, Store):
            if value not in found and not isinstance(value, Scope):
                found[value] = dict(value.cells)
                pending += value.cells.values()
                pending += () if isinstance(value, Opaque) else (getattr(value, "cls", None),)
                pending.append(getattr(value, "content", None))
        elif isinstance(value, tuple):
            pending += value
        elif isinstance(value, Choice):
            pending += value.if_true, value.if_false
        elif isinstance(value, Bound):
            pending += value.args
        if (size := size + 1) > MAX_CELLS:
            return None
    return list(found.items())


def _is_as_it_was(known: _Known) -> bool:
    """A tensor or an object is equal only to itself."""
    return all(scope.cells.get(name, ABSENT) is value for scope, name, value in known.names) and all(
        store.cells == cells for store, cells in known.cells
    )
