"""Runs a program in CPython and in the evaluator, and holds each top-level variable of one against the other."""

import ast
import math
from collections import Counter

from operator_specs import load_registry
from shape_engine.cancel import CancelToken
from shape_engine.evaluate.python import PYTHON
from shape_engine.infer.log import Log
from shape_engine.infer.policy import ViewPolicy
from shape_engine.infer.seeds import Seeds
from shape_engine.machine.observer import Observer
from shape_engine.machine.policy import Policy
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.sources.module import Module
from shape_engine.symbolic import Condition, Expr, Sourced, lone_symbol
from shape_engine.syntax import parse
from shape_engine.values import (
    ABSENT,
    Choice,
    DictValue,
    ListValue,
    Many,
    Opaque,
    Ratio,
    is_exact,
    plain,
    settle,
    settle_items,
    unknown,
)
from shape_engine.workspace import Workspace

EQUAL, UNKNOWN, DIFFERENT = "equal", "unknown", "different"
POLICIES = ("exact", "view")


def with_results(source):
    """The program, in which each top-level expression is assigned to a variable that is named after its line."""
    lines = source.split("\n")
    for node in ast.parse(source).body:
        if isinstance(node, ast.Expr):
            lines[node.lineno - 1] = f"line_{node.lineno} = {lines[node.lineno - 1]}"
    return "\n".join(lines)


def evaluated(source, policy, hidden):
    """The variables that the evaluator ends with. It knows no more of those in `hidden` than that they are bools."""
    module = Module("program.py", parse(source))
    loader = Workspace(load_registry())._loader(module)
    observer = Log() if policy == "view" else Observer()
    chosen = ViewPolicy(observer, Seeds({})) if policy == "view" else Policy()
    run = Run(PYTHON, chosen, observer, load_registry(), loader, module, CancelToken())
    scope, run.strict, run.step_limit = run.scope_of(module), True, 300_000
    scope.cells.update({name: unknown(None, "bool") for name in hidden})
    for statement in module.source.tree.body:
        frame = Frame(run, scope, statement)
        frame.watched = policy == "view"
        try:
            frame.execute([statement])
        except PathEnds:
            raise AssertionError(f"line {statement.lineno} does not run to its end:\n{source}") from None
    return run, scope.cells


def is_data(value):
    if isinstance(value, dict):
        return all(map(is_data, value.items()))
    if isinstance(value, (tuple, list, set, frozenset)):
        return all(map(is_data, value))
    return value is None or type(value) in (bool, int, float, str, bytes)


def worst(verdicts):
    verdicts = set(verdicts)
    return DIFFERENT if DIFFERENT in verdicts else UNKNOWN if UNKNOWN in verdicts else EQUAL


def verdict(facts, value, real):
    value = plain(settle(value, facts))
    if isinstance(value, Choice):
        sides = {verdict(facts, side, real) for side in (value.if_true, value.if_false)}
        return sides.pop() if len(sides) == 1 else UNKNOWN
    if isinstance(value, Condition):
        value = facts.decide(value)
        if value is None:
            return UNKNOWN if isinstance(real, bool) else DIFFERENT
    if isinstance(value, Expr) and isinstance(value := facts.resolve(value), Expr):
        cases = (symbol := lone_symbol(value)) and symbol.cases
        return verdict(facts, Choice(*cases), real) if cases else UNKNOWN
    if isinstance(value, (Opaque, Ratio)):
        return UNKNOWN
    if isinstance(value, DictValue) and isinstance(real, dict):
        return _items(facts, value.pairs(), list(real.items()))
    if isinstance(value, ListValue) and isinstance(real, (set, frozenset)) and value.kind.endswith("set"):
        items = settle_items(value.items, facts)
        return (EQUAL if set(items) == real else DIFFERENT) if all(map(is_data, items)) else UNKNOWN
    if isinstance(value, ListValue) and isinstance(real, list) and value.kind == "list":
        return _items(facts, value.items, real)
    if isinstance(value, tuple) and isinstance(real, tuple):
        return _items(facts, value, real)
    value = int(value) if isinstance(value, Sourced) else value
    is_same = type(value) is type(real) and (value == real or (isinstance(real, float) and math.isnan(real)))
    return EQUAL if is_same else DIFFERENT


def _items(facts, items, real):
    items = settle_items(items, facts)
    if is_exact(items):
        return (
            worst(verdict(facts, *pair) for pair in zip(items, real, strict=True))
            if len(items) == len(real)
            else DIFFERENT
        )
    first = next(index for index, item in enumerate(items) if isinstance(item, Many))
    is_short = sum(not isinstance(item, Many) for item in items) > len(real)
    return DIFFERENT if is_short else worst([UNKNOWN, _items(facts, items[:first], real[:first])])


def compare(source, policy, hidden=None):
    """How many values have each verdict, and a line for each value that is not equal."""
    source, real = with_results(source), {"__name__": "__main__", **(hidden or {})}
    exec(compile(source, "program.py", "exec", dont_inherit=True), real)
    run, variables = evaluated(source, policy, hidden or {})
    counts, lines = Counter(), []
    for name, value in real.items():
        if is_data(value) and not name.startswith("__") and name not in (hidden or {}):
            found = variables.get(name, ABSENT)
            counts[outcome := UNKNOWN if found is ABSENT else verdict(run.facts, found, value)] += 1
            if outcome != EQUAL:
                text = source.split("\n")[int(name[5:]) - 1] if name.startswith("line_") else name
                lines.append(f"{outcome}: {text} is {value!r}, not {getattr(found, 'cells', 0) or found!r}")
    return counts, lines
