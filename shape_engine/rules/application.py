"""Running an operator's rule or stub."""

from __future__ import annotations

import logging
from collections.abc import Callable

from shape_engine.machine import budgets
from shape_engine.machine.branches import fork
from shape_engine.machine.catalog import Rule
from shape_engine.machine.findings import Message
from shape_engine.machine.state import ERROR, Arguments, Frame, Keywords, PathEnds, Run
from shape_engine.objects import exceptions
from shape_engine.places import Reason
from shape_engine.rules.call import RuleCall, imported, layer_in
from shape_engine.rules.contents import follow_contents
from shape_engine.rules.context import Context
from shape_engine.rules.signals import DeadEnd, Failure, GiveUp, NoMatch, Undecided
from shape_engine.rules.signature import signature_of
from shape_engine.symbolic import Expr, Facts, TooComplex, Truth, Variadic
from shape_engine.values import (
    ABSENT,
    ARRAY,
    Choice,
    Leaf,
    ListValue,
    Opaque,
    Tensor,
    Value,
    basis_of,
    unknown,
)

_LOG = logging.getLogger(__name__)

MAX_FORKS = 4
"""How many undecided options of one operator are tried both ways."""


def apply_rules(frame: Frame, name: str, rules: list[Rule], args: Arguments, kwargs: Keywords) -> Value:
    frame.run.observer.reach(frame, frame.module, frame.node)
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
        frame.report(failure.message, (*args, *kwargs.values()), layer_in(args))
        return frame.unknown(ERROR)
    finally:
        ledger.current = outer


def with_defaults(frame: Frame, name: str, kwargs: Keywords) -> Keywords:
    """A keyword that only some branches pass is its default on the others, if the rule takes any value for it."""
    rules = frame.run.registry.rules.get(name) or frame.run.registry.rules.get(f"{name}.__init__") or []
    if len(rules) != 1:
        return kwargs
    defaults = signature_of(rules[0]).free_defaults

    def filled(value: Value, default: Value) -> Value:
        if isinstance(value, Choice):
            return Choice(value.test, filled(value.if_true, default), filled(value.if_false, default))
        return default if value is ABSENT else value

    return {key: filled(value, defaults[key]) if key in defaults else value for key, value in kwargs.items()}


def _attempt(frame: Frame, name: str, rules: list[Rule], args: Arguments, kwargs: Keywords, forks: int) -> Value:
    run = frame.run
    if forks > MAX_FORKS - 2 and (test := _rank_test(run.facts, args)) is not None:
        return _both_ways(frame, test, lambda: _attempt(frame, name, rules, args, kwargs, forks - 1))
    for rule in rules:
        try:
            positional, keywords = signature_of(rule).bind(run.facts, args, kwargs)
            call = RuleCall(frame, [*positional, *keywords.values()] if keywords else positional)
            result = imported(frame, rule.function(Context(call, name), *positional, **keywords))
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
                return _lost(frame, name, rule, "too many of its options are not known", args)
            return _both_ways(frame, undecided.test, lambda: _attempt(frame, name, rules, args, kwargs, forks - 1))
        except GiveUp as gave_up:
            if run.path and isinstance(gave_up, DeadEnd):
                raise PathEnds from None
            return _lost(frame, name, rule, str(gave_up), args)
        except TooComplex:
            return _lost(frame, name, rule, "its sizes are too complex", ())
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
    if name.endswith(".__init__") and all(signature_of(rule).rejects(kwargs) for rule in rules):
        exceptions.implicit(frame, "TypeError")  # Code tries whether a layer takes `inplace=`.
    return frame.unknown(f"no rule for `{name}` takes these arguments")


def _made_from_parameter(run: Run, name: str, parameter: Tensor, result: Tensor) -> Tensor:
    """The result is the parameter itself only if the operation is in place, or moves it to where it is."""
    conventions, method = run.registry.conventions, name.rpartition(".")[2]
    if conventions.in_place is not None and conventions.in_place.fullmatch(method):
        return result.restated(leaf=parameter.leaf)
    is_moved = method in conventions.conversions and result.dtype == parameter.dtype
    if is_moved and result.layout == parameter.layout and result.device in (None, parameter.device):
        return result.restated(leaf=Leaf(is_certain=False) if result.device is None else parameter.leaf)
    return result.restated(leaf=None) if result.leaf is parameter.leaf else result


def _no_tensor(value: Value, may_be_unset: bool) -> str | None:
    """What the value is, if it is certainly no tensor."""
    if isinstance(value, tuple) and value and isinstance(value[0], Tensor):
        return f"a tuple of {len(value)}"
    if isinstance(value, ListValue) and value.items and isinstance(value.items[0], Tensor):
        return "a list"
    if isinstance(value, (int, Expr)):
        return "a number"
    if isinstance(value, str):
        return f"the string `{value}`"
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


def _lost(frame: Frame, name: str, rule: Rule, why: str, args: Arguments) -> Value:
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
    kind = frame.run.registry.conventions.array_packages.get(name.partition(".")[0])
    if kind != ARRAY:
        kind = next((argument.kind for argument in args if isinstance(argument, Tensor)), None)
    return result.as_tensor().replace(kind=kind) if kind else result.as_tensor()


def apply_stub(frame: Frame, name: str, args: Arguments, kwargs: Keywords) -> Value:
    path, function = frame.run.registry.stubs[name]
    module = frame.run.loader.load(str(path))
    found = ABSENT if module is None else frame.run.evaluator.global_of(frame, module, function)
    if found is ABSENT:
        return frame.fail("broken-rule", "the stub of `{}` in {} cannot be read", name, str(path))
    return frame.call(found, args, {key: value for key, value in kwargs.items() if key != "out"})
