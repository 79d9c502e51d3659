"""Running an operator's rule or stub."""

from __future__ import annotations

import ast
import logging
from collections.abc import Callable, Sequence

from shape_engine.machine import budgets
from shape_engine.machine.branches import fork
from shape_engine.machine.catalog import Rule
from shape_engine.machine.findings import Message
from shape_engine.machine.state import ERROR, Arguments, Frame, Keywords, PathEnds, Run
from shape_engine.objects import attributes, iteration, loops, types
from shape_engine.places import Place, Reason
from shape_engine.rules.contents import follow_contents
from shape_engine.rules.context import Context
from shape_engine.rules.signals import DeadEnd, Failure, GiveUp, NoMatch, Undecided
from shape_engine.rules.signature import signature_of
from shape_engine.symbolic import Condition, Expr, Facts, Shape, TooComplex, Traced, Truth, Variadic
from shape_engine.values import (
    ABSENT,
    DictValue,
    External,
    Instance,
    Leaf,
    ListValue,
    Opaque,
    Record,
    Scope,
    Store,
    Tensor,
    Value,
    basis_of,
    unknown,
)

_LOG = logging.getLogger(__name__)

MAX_FORKS = 4
"""How many undecided options of one operator are tried both ways."""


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

    def cost(self, factors: Shape) -> None:
        self.costs += (factors,)

    def write(self, store: Store, key: object, value: Value) -> None:
        is_plain = isinstance(value, tuple) or not isinstance(value, Tensor)
        self._frame.run.journal.write(store, key, value if is_plain else _imported(self._frame, value))

    def warn(self, message: Message) -> None:
        run = self._frame.run
        if message.clash is not None and not run.muted and not (run.path and run.policy.basis_of_path(self._frame)):
            # Two sizes that were reported once go on clashing down the function.
            difference = message.clash[0] - message.clash[1]
            if difference in run.clashes:
                return
            run.clashes |= {difference, -difference} if isinstance(difference, Expr) else set()
        self._frame.report(message, self.operands, _layer(self.operands))

    def flag(self, name: str) -> Truth:
        return self._frame.run.policy.flag(self._frame, name)

    def note(self, text: str) -> None:
        self._frame.run.observer.note(self._frame, text)

    def needs(self, test: Truth) -> None:
        self._frame.run.observer.requirement(test)

    def replace_receiver(self, value: Value) -> None:
        frame = self._frame
        node = frame.node.func if isinstance(frame.node, ast.Call) else frame.node
        target = node.value if isinstance(node, (ast.Attribute, ast.Subscript)) else None
        if isinstance(target, (ast.Name, ast.Attribute)) and not _is_module_name(frame, target):
            place, old = frame.node, self.operands[0]
            if isinstance(value, Tensor) and isinstance(old, Tensor) and (old.leaf or old.flow):
                value = value.restated(leaf=old.leaf, flow=old.flow)
            frame.assign(target, _imported(frame, value), is_shown=False)
            frame.node = place

    def call(self, function: Value, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
        frame = self._frame
        node, errors = frame.node, len(frame.run.observer.findings)
        given = [_imported(frame, argument) for argument in args]
        ledger = self.facts.ledger
        basis = ledger.current
        result = frame.call(function, given, {key: _imported(frame, value) for key, value in kwargs.items()})
        frame.node, ledger.current = node, basis
        if (
            isinstance(result, Opaque)
            and result.reason
            and result.reason.text == ERROR
            and len(frame.run.observer.findings) > errors
        ):
            raise GiveUp(ERROR)
        return result

    def attribute(self, value: Value, name: str) -> Value:
        return attributes.get(self._frame, value, name)

    def items(self, value: Value) -> tuple[Value, ...]:
        return iteration.items_of(self._frame, value)

    def chain(self, layers: Value, value: Value) -> Value:
        frame, run = self._frame, self._frame.run
        node, state = frame.node, Scope(frame.module, None)
        state.cells["value"] = value

        def through(layer: Value) -> None:
            frame.node = node
            result = frame.call(layer, (state.cells["value"],), {})
            run.journal.write(state, "value", result)
            frame.node = node
            run.observer.chained(frame, layer, result)

        frame.chains += 1
        try:
            loops.loop_over(frame, layers, (), through)
        finally:
            frame.node, frame.chains = node, frame.chains - 1
        return state.cells["value"]

    def is_instance(self, value: Value, name: str) -> bool:
        return types.is_instance(self._frame, value, External(name)) is True


def _is_module_name(frame: Frame, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and isinstance(Frame(frame.run, frame.scope, node).evaluate(node), External)


def _layer(args: Sequence[Value]) -> Instance | None:
    return args[0] if args and isinstance(args[0], Instance) else None


def apply_rules(frame: Frame, name: str, rules: list[Rule], args: Arguments, kwargs: Keywords) -> Value:
    frame.run.observer.reach(frame.node)
    for argument in args[:2]:
        if isinstance(argument, Tensor):
            frame.run.history.append(argument.shape)
        elif type(argument) is Opaque and argument.operand is None:
            argument.kind = frame.run.registry.conventions.array_packages.get(name.partition(".")[0]) or argument.kind
    ledger = frame.run.facts.ledger
    outer = ledger.current
    ledger.current = basis_of(frame.run.facts, args) if ledger.made else 0
    try:
        return _attempt(frame, name, rules, args, kwargs, MAX_FORKS)
    except Failure as failure:
        frame.report(failure.message, (*args, *kwargs.values()), _layer(args))
        return frame.unknown(ERROR)
    finally:
        ledger.current = outer


def _attempt(frame: Frame, name: str, rules: list[Rule], args: Arguments, kwargs: Keywords, forks: int) -> Value:
    run = frame.run
    if forks > MAX_FORKS - 2 and (test := _rank_test(run.facts, args)) is not None:
        return _both_ways(frame, test, lambda: _attempt(frame, name, rules, args, kwargs, forks - 1))
    for rule in rules:
        try:
            positional, keywords = signature_of(rule).bind(run.facts, args, kwargs)
            call = RuleCall(frame, [*positional, *keywords.values()] if keywords else positional)
            result = _imported(frame, rule.function(Context(call, name), *positional, **keywords))
            if args and type(args[0]) is Tensor and args[0].leaf and type(result) is Tensor:
                result = _made_from_parameter(run, name, args[0], result)
            if run.policy.knows_history:
                result = follow_contents(frame, name, args, kwargs, result)
            if run.observer.follows_data:
                return run.observer.operated(frame, name, call.operands, result, call.costs)
            return result
        except NoMatch:
            continue
        except Undecided as undecided:
            if forks == 0:
                return _lost(frame, rule, "too many of its options are not known", args)
            return _both_ways(frame, undecided.test, lambda: _attempt(frame, name, rules, args, kwargs, forks - 1))
        except GiveUp as gave_up:
            if run.path and isinstance(gave_up, DeadEnd):
                raise PathEnds from None
            return _lost(frame, rule, str(gave_up), args)
        except TooComplex:
            return _lost(frame, rule, "its sizes are too complex", ())
        except (Failure, PathEnds, budgets.LimitReached, budgets.Abandoned, RecursionError):
            raise
        except Exception as error:
            if run.strict:
                raise
            _LOG.exception("The rule for %s raised at %s:%d", name, frame.module.path, frame.node.lineno)
            return frame.fail("broken-rule", "the rule for `{}` raised {}", name, f"{type(error).__name__}: {error}")
    is_layer = len(args) == 2 and name.endswith(run.registry.conventions.entry_points)
    if is_layer and not run.path and (what := _no_tensor(args[1], may_be_unset=not frame.chains)):
        raise Failure(Message("invalid-argument", "{op} expects a tensor but gets {}", (what,)))
    return frame.unknown(f"no rule for `{name}` takes these arguments")


def _made_from_parameter(run: Run, name: str, parameter: Tensor, result: Tensor) -> Tensor:
    """The result is the parameter itself only if the operation is in place, or moves it to where it is."""
    conventions, method = run.registry.conventions, name.rpartition(".")[2]
    if conventions.in_place is not None and conventions.in_place.fullmatch(method):
        return result.restated(leaf=parameter.leaf)
    is_moved = method in conventions.moving_methods and result.dtype == parameter.dtype
    if is_moved and result.device in (None, parameter.device):
        return result.restated(leaf=Leaf(is_certain=False) if result.device is None else parameter.leaf)
    return result.restated(leaf=None) if result.leaf is parameter.leaf else result


def _no_tensor(value: Value, may_be_unset: bool) -> str | None:
    """What the value is, if it is certainly no tensor."""
    if isinstance(value, tuple) and value and isinstance(value[0], Tensor):
        return f"a tuple of {len(value)}"
    if isinstance(value, (int, Expr)):
        return "a number"
    return "None" if value is None and not may_be_unset else None


def _rank_test(facts: Facts, args: Arguments) -> Truth | None:
    """The test on which an operand's rank depends. To run the rule for each rank keeps both, or shows which will do."""
    for argument in args[:2]:
        if isinstance(argument, Tensor) and Variadic in map(type, argument.shape):
            for dim in facts.shape(argument.shape):
                if isinstance(dim, Variadic) and dim.cases:
                    return dim.cases[0]
    return None


def _both_ways(frame: Frame, test: Truth, attempt: Callable[[], Value]) -> Value:
    """An option that the code leaves open is an error only if the call fails whichever way it goes."""
    failures: list[Failure] = []
    node, findings = frame.node, frame.run.observer.findings
    start = len(findings)
    said: list[set[str]] = []

    def side() -> Value:
        frame.node, before = node, len(findings)
        try:
            result = attempt()
        except Failure as failure:
            failures.append(failure)
            raise PathEnds from None
        said.append({finding.message.code for finding in findings[before:]})
        return result

    try:
        result = fork(frame.run, test, side, side)
    except PathEnds:
        if not failures:
            raise
        raise failures[0] from None
    findings[start:] = [finding for finding in findings[start:] if all(finding.message.code in codes for codes in said)]
    return result


def _lost(frame: Frame, rule: Rule, why: str, args: Arguments) -> Value:
    """The result of a rule that gave up. An open operand's own reason says best what to fix."""
    reason = Reason(why, frame.place)
    for argument in args:
        tensor = argument.tensor if isinstance(argument, Opaque) else argument
        for dim in frame.run.facts.shape(tensor.shape) if isinstance(tensor, Tensor) else ():
            if isinstance(dim, Variadic):
                reason = dim.reason or reason
                frame.run.observer.blur(dim.place)
    result = unknown(reason)
    frame.run.observer.skipped(frame, reason, args)
    if signature_of(rule).returns not in (Tensor, "Tensor") or why == ERROR:
        return result
    kind = next((argument.kind for argument in args if isinstance(argument, Tensor)), None)
    return result.as_tensor().replace(kind=kind) if kind else result.as_tensor()


def _imported(frame: Frame, value: Value) -> Value:
    """A rule's result as the interpreter holds it, with each new concrete axis traced to this place."""
    if isinstance(value, Tensor):
        if int in map(type, value.shape):
            value = value.restated(shape=tuple([_traced(frame, d) if type(d) is int else d for d in value.shape]))
        return value.resting_on(frame.run.facts.ledger.current)
    if isinstance(value, list):
        return ListValue([_imported(frame, item) for item in value])
    if isinstance(value, dict):
        return DictValue({key: _imported(frame, item) for key, item in value.items()})
    if isinstance(value, Record):
        return value.with_items(tuple([_imported(frame, item) for item in value]))
    return tuple([_imported(frame, item) for item in value]) if type(value) is tuple else value


def _traced(frame: Frame, size: int) -> Traced:
    traced = Traced(size)
    traced.place = frame.place
    return traced


def apply_stub(frame: Frame, name: str, args: Arguments, kwargs: Keywords) -> Value:
    path, function = frame.run.registry.stubs[name]
    module = frame.run.loader.load(str(path))
    found = ABSENT if module is None else frame.run.evaluator.global_of(frame, module, function)
    if found is ABSENT:
        return frame.fail("broken-rule", "the stub of `{}` in {} cannot be read", name, str(path))
    return frame.call(found, args, {key: value for key, value in kwargs.items() if key != "out"})
