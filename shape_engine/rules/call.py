"""One call of one rule: what its context reaches the run through."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeGuard

from shape_engine.machine.findings import Message
from shape_engine.machine.state import ERROR, Frame
from shape_engine.objects import attributes, classes, iteration, kinds, loops, options, paths, types
from shape_engine.places import Place, span_of
from shape_engine.results import Span
from shape_engine.rules.listing import Listing
from shape_engine.rules.signals import GiveUp
from shape_engine.sources.data import DataFiles
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import Condition, Expr, Facts, Shape, Size, Sourced, Traced, Truth
from shape_engine.values import (
    ABSENT,
    UNKNOWN_KEYWORDS,
    ClassValue,
    DictValue,
    External,
    Instance,
    ListValue,
    Opaque,
    Record,
    Scope,
    Store,
    Tensor,
    Value,
    present,
)

_NUMBERS = frozenset((int, Sourced))


class RuleCall:
    """The `Host` of one call of one rule."""

    __slots__ = ("_frame", "costs", "operands")

    def __init__(self, frame: Frame, operands: Sequence[Value]) -> None:
        self._frame = frame
        self.operands = operands
        self.costs: tuple[Shape, ...] = ()

    @property
    def facts(self) -> Facts:
        return self._frame.run.facts

    @property
    def place(self) -> Place:
        return self._frame.place

    @property
    def history(self) -> Sequence[Shape]:
        return self._frame.run.history

    @property
    def path(self) -> Sequence[Condition]:
        return self._frame.run.path

    @property
    def main_input(self) -> str | None:
        return self._frame.run.main_input

    @property
    def settings(self) -> Store:
        return self._frame.run.settings

    @property
    def is_generic(self) -> bool:
        return self._frame.run.generic

    @property
    def lists_members(self) -> bool:
        return self._frame.run.policy.lists_members(self._frame)

    @property
    def counts_costs(self) -> bool:
        return self._frame.run.observer.follows_data

    @property
    def data(self) -> DataFiles:
        return self._frame.run.loader.data

    @property
    def user_span(self) -> Span:
        return span_of(self._frame.place)

    def document(self, source: Value) -> tuple[str | None, str | None]:
        return paths.document(self._frame, source)

    def unread(self, source: Value) -> Value:
        return paths.unread(self._frame, source)

    def options(self, data: object) -> Value:
        return options.settings(self._frame, data)

    def path_text(self, value: Value) -> str | None:
        return paths.text_of(self._frame, value)

    @contextmanager
    def repeated(self, count: Size) -> Iterator[None]:
        observer = self._frame.run.observer
        outer, observer.times = observer.times, (*observer.times, count)
        try:
            yield
        finally:
            observer.times = outer

    def cost(self, factors: Shape) -> None:
        self.costs += (factors,)

    def write(self, store: Store, key: object, value: Value) -> None:
        is_plain = isinstance(value, tuple) or not isinstance(value, Tensor)
        self._frame.run.journal.write(store, key, value if is_plain else imported(self._frame, value))

    def warn(self, message: Message) -> None:
        run = self._frame.run
        if message.clash is not None and not run.muted and not (run.path and run.policy.basis_of_path(self._frame)):
            # Two sizes that were reported once go on clashing down the function.
            difference = message.clash[0] - message.clash[1]
            if difference in run.clashes:
                return
            run.clashes |= {difference, -difference} if isinstance(difference, Expr) else set()
        self._frame.report(message, self.operands, layer_in(self.operands))

    def flag(self, name: str) -> Truth:
        return self._frame.run.policy.flag(self._frame, name)

    def note(self, text: str) -> None:
        self._frame.run.observer.note(self._frame, text)

    def needs(self, test: Truth) -> None:
        self._frame.run.observer.requirement(test)

    def once(self, owner: Instance, name: str, compute: Callable[[], Value]) -> Value:
        return self._frame.run.observer.once(self._frame, owner, name, compute)

    def replace_receiver(self, value: Value) -> None:
        frame = self._frame
        node = frame.node.func if isinstance(frame.node, ast.Call) else frame.node
        target = node.value if isinstance(node, (ast.Attribute, ast.Subscript)) else None
        in_place = frame.run.registry.conventions.in_place
        # In `x.div_(2).unsqueeze_(0)` the second receiver is `x` too.
        while isinstance(target, ast.Call) and isinstance(inner := target.func, ast.Attribute):
            target = inner.value if in_place and in_place.fullmatch(inner.attr) else None
        if isinstance(target, (ast.Name, ast.Attribute)) and not _is_module_name(frame, target):
            place, old = frame.node, self.operands[0]
            if isinstance(value, Tensor) and isinstance(old, Tensor) and (old.leaf or old.flow):
                value = value.restated(leaf=old.leaf, flow=old.flow)
            frame.assign(target, imported(frame, value), is_shown=False)
            frame.node = place

    def call(self, function: Value, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
        frame = self._frame
        node, errors = frame.node, len(frame.run.observer.findings)
        given = [imported(frame, argument) for argument in args]
        ledger = self.facts.ledger
        basis = ledger.current
        result = frame.call(function, given, {key: imported(frame, value) for key, value in kwargs.items()})
        frame.node, ledger.current = node, basis
        if (
            isinstance(result, Opaque)
            and result.reason
            and result.reason.text == ERROR
            and len(frame.run.observer.findings) > errors
        ):
            raise GiveUp(ERROR)
        return result

    def stored(self, value: Value, name: str) -> Value:
        self._frame.run.observer.names.add(name)
        return present(value.cells.get(name, ABSENT)) if isinstance(value, Instance) else ABSENT

    def attribute(self, value: Value, name: str) -> Value:
        return attributes.get(self._frame, value, name)

    def has_attribute(self, value: Value, name: str) -> bool:
        return kinds.is_present(attributes.find(self._frame, value, name)) is True

    def items(self, value: Value) -> tuple[Value, ...]:
        return iteration.items_of(self._frame, value)

    def chain(self, layers: Value, value: Value, container: Instance | None) -> Value:
        frame, run = self._frame, self._frame.run
        node, state = frame.node, Scope(frame.module, None)
        state.cells["value"] = value
        listing = Listing(container) if container and (frame.watched or run.observer.follows_data) else None

        def through(layer: Value) -> None:
            frame.node = node
            result = frame.call(layer, (before := state.cells["value"],), {})
            run.journal.write(state, "value", result)
            frame.node = node
            run.observer.chained(frame, layer, result)
            if listing and (place := listing.place_of(layer)):
                run.observer.listed(frame, place, layer, before, result)

        frame.chains += 1
        try:
            loops.loop_over(frame, layers, (), through)
        finally:
            frame.node, frame.chains = node, frame.chains - 1
        return state.cells["value"]

    def external(self, name: str) -> External:
        self._frame.run.registry.need(name)
        return External(name)

    def may_override(self, instance: Instance, name: str) -> bool:
        frame, declared = self._frame, self._frame.run.registry.classes
        bases = (base for base in classes.ancestry(frame, instance.cls) if not isinstance(base, ClassValue))
        is_known = all(isinstance(base, External) and base.name in declared for base in bases)
        return not is_known or classes.lookup(frame, instance.cls, name) is not ABSENT

    def constructor_arguments(self, instance: Instance) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for frame in self._frame.chain():
            function, cells = frame.function, frame.scope.cells
            if function is None or function.name != "__init__" or function.owner is None:
                continue
            names = [parameter.arg for parameter in named_parameters(function.node)]
            if names and cells.get(names[0]) is instance:
                found |= {name: cells[name] for name in names[1:] if name in cells}
                rest = function.node.args.kwarg
                if rest is not None and isinstance(keywords := cells.get(rest.arg), DictValue):
                    found |= {str(name): value for name, value in keywords.entries()}
                    found |= {UNKNOWN_KEYWORDS: keywords.origin} if keywords.origin else {}
        return found

    def is_instance(self, value: Value, name: str) -> bool:
        cls = self.external(name)
        if type(value) is Instance and cls in classes.ancestry(self._frame, value.cls):
            return True
        return types.is_instance(self._frame, value, cls) is True


def _is_module_name(frame: Frame, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and isinstance(Frame(frame.run, frame.scope, node).evaluate(node), External)


def layer_in(args: Sequence[Value]) -> Instance | None:
    return args[0] if args and isinstance(args[0], Instance) else None


def imported(frame: Frame, value: Value) -> Value:
    """A rule's result as the interpreter holds it, with each new concrete axis traced to this place."""
    if isinstance(value, Tensor):
        if not _NUMBERS.isdisjoint(map(type, value.shape)):
            shape = [_traced(frame, d) if type(d) is int or _is_loose(d) else d for d in value.shape]
            value = value.restated(shape=tuple(shape))
        return value.resting_on(frame.run.facts.ledger.current)
    if isinstance(value, list):
        return ListValue([imported(frame, item) for item in value])
    if isinstance(value, dict):
        return DictValue({key: imported(frame, item) for key, item in value.items()})
    if isinstance(value, Record):
        return value.with_items(tuple([imported(frame, item) for item in value]))
    return tuple([imported(frame, item) for item in value]) if type(value) is tuple else value


def _is_loose(size: object) -> TypeGuard[Sourced]:
    return type(size) is Sourced and size.place is None


def _traced(frame: Frame, size: int) -> Traced:
    traced = size.copy() if type(size) is Sourced else Traced(size)
    traced.place = frame.place
    return traced
