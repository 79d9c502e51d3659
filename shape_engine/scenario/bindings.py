"""The values that a program gives to the names and expressions of the files that are watched."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from shape_engine.machine import budgets
from shape_engine.machine.state import Frame
from shape_engine.places import Node, Place
from shape_engine.scenario.recorder import Recorder
from shape_engine.scenario.repeats import Repeats, key_of
from shape_engine.scenario.steps import Step
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line
from shape_engine.symbolic import Dim, Expr, Facts
from shape_engine.values import (
    ABSENT,
    Choice,
    DType,
    Function,
    Instance,
    ListValue,
    Opaque,
    Scope,
    Tensor,
    Value,
    is_lost,
)

MAX_VALUES = 64
"""A place that has more different values than this has no real sizes."""


class Sight(NamedTuple):
    value: Value
    facts: Facts
    lead: Dim | None
    """The first axis of the first tensor that the call got, which is mostly its batch."""
    before: Value
    variables: tuple[tuple[str, Expr], ...] = ()
    """Those that can be seen from there, and that hold a size of the value which has no name of its own."""


@dataclass(slots=True, eq=False)
class Site:
    """One target, parameter, returned value or expression."""

    node: Node
    kind: str
    sights: dict[object, Sight] = field(default_factory=dict)

    @property
    def is_crowded(self) -> bool:
        return len(self.sights) > MAX_VALUES


class Watcher(Recorder):
    def __init__(self, floats: DType | None = None, paths: Collection[str] = ()) -> None:
        super().__init__(floats)
        self.sites: dict[Module, dict[tuple[Node, str], Site]] = {}
        self.drivers: set[ast.AST] = set()
        """The functions that were running when the program called a model."""
        self._paths = paths
        self._repeats = Repeats()
        self._counted: dict[object, int] = {}
        self._leads: dict[Scope, Dim] = {}

    def watches(self, frame: Frame, function: Function) -> bool:
        self._repeats.entered[function] = None
        return function.scope.module.path in self._paths

    def value(self, frame: Frame, node: Node, value: Value, kind: str, before: Value) -> None:
        self._see(frame, frame.module, node, value, kind, before)

    def listed(self, frame: Frame, place: Place, layer: Value, before: Value, result: Value) -> None:
        if place.module.path in self._paths:
            self._see(frame, place.module, place.node, result, "layer", before)

    def _see(self, frame: Frame, module: Module, node: Node, value: Value, kind: str, before: Value) -> None:
        sites = self.sites.setdefault(module, {})
        site = sites.get((node, kind)) or sites.setdefault((node, kind), Site(node, kind))
        if not site.is_crowded:
            scope, facts = frame.scope, frame.run.facts
            while scope.is_inline and scope.parent is not None:
                scope = scope.parent
            if kind == "parameter" and isinstance(value, Tensor) and value.shape:
                self._leads.setdefault(scope, value.shape[0])
            lead = self._leads.get(scope) if isinstance(value, Tensor) else None
            key = _key(value), lead, _key(before) if isinstance(before, Tensor) else None
            if len(site.sights) > MAX_VALUES // 2 and isinstance(value, Tensor):
                # Sizes that depend on data are new ones each time, and all read the same.
                shape = [None if isinstance(dim, Expr) and is_lost(dim) else dim for dim in facts.shape(value.shape)]
                key = (value.kind, *shape, value.dtype, value.device), None, None
            if key not in site.sights:
                site.sights[key] = Sight(value, facts, lead, before, _variables(scope, value, facts))

    def outermost(
        self, frame: Frame, model: Instance, method: str | None, operands: Sequence[Value], call: Callable[[], Value]
    ) -> Value:
        self.drivers.update(outer.function.node for outer in frame.chain() if outer.function is not None)
        follow, calls = partial(super().outermost, frame, model, method, operands, call), self.calls
        key = key_of(frame, model, method, operands)
        result = follow() if key is None else self._repeats.recall(frame, key)
        if key is not None and result is ABSENT:
            result = self._repeats.record(frame, key, model, follow)
            self._counted[key] = self.calls - calls
        elif key is not None:
            self.calls += self._counted[key]
        return result

    def once(self, frame: Frame, owner: Instance, name: str, compute: Callable[[], Value]) -> Value:
        result = self._repeats.recall(frame, (owner, name), True)
        return self._repeats.record(frame, (owner, name), owner, compute, True) if result is ABSENT else result


class Glance(Watcher):
    """Watches one function, and ends the run when a layer returns after a line of it has had a value."""

    def __init__(self, path: str, line: int) -> None:
        super().__init__(None, (path,))
        self._line = line
        self._has_seen = False

    def watches(self, frame: Frame, function: Function) -> bool:
        return super().watches(frame, function) and function.node.lineno <= self._line <= last_line(function.node)

    def value(self, frame: Frame, node: Node, value: Value, kind: str, before: Value) -> None:
        self._has_seen |= node.lineno == self._line
        super().value(frame, node, value, kind, before)

    def through(self, frame: Frame, callee: Instance, operands: Sequence[Value], call: Callable[[], Value]) -> Value:
        result = super().through(frame, callee, operands, call)
        if self._has_seen and not any(outer.watched for outer in frame.chain()):
            raise budgets.LimitReached("one call")
        return result

    def _keep(self, frame: Frame, model: Instance, method: str | None, root: Step, entries: list[Step]) -> None:
        if not self._has_seen:
            super()._keep(frame, model, method, root, entries)


def _variables(scope: Scope | None, value: Value, facts: Facts) -> tuple[tuple[str, Expr], ...]:
    sizes = (size for size in facts.shape(value.shape) if isinstance(size, Expr)) if isinstance(value, Tensor) else ()
    nameless = {symbol for size in sizes for symbol in size.symbols if symbol.name is None}
    visible: dict[object, Value] = {}
    while nameless and scope is not None:
        visible, scope = scope.cells | visible, scope.parent
    held = (
        (str(name), item.symbol.expr if isinstance(item, Opaque) and item.symbol else item)
        for name, item in visible.items()
    )
    return tuple(
        (name, size)
        for name, size in held
        if isinstance(size, Expr) and name.strip("_") and not nameless.isdisjoint(size.symbols)
    )


def _key(value: Value, depth: int = 2) -> object:
    """Equal for values that read the same."""
    if isinstance(value, Tensor):
        return value.kind, value.shape, value.dtype, value.device
    if isinstance(value, tuple) and depth:
        return type(value), *(_key(item, depth - 1) for item in value[:MAX_VALUES])
    if isinstance(value, Opaque):
        return Opaque, value.type, value.reason
    if isinstance(value, ListValue | Choice):
        return id(value)
    return value if isinstance(value, int | Expr) else type(value)
