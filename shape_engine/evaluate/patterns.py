"""The `match` statement."""

from __future__ import annotations

import ast

from shape_engine.evaluate import assignment, conditions, names
from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, comparisons, dicts, records, types
from shape_engine.symbolic import Flag, Truth, all_of, any_of, eq, ge
from shape_engine.values import (
    ABSENT,
    Choice,
    ClassValue,
    DictValue,
    External,
    Generator,
    Instance,
    ListValue,
    Opaque,
    Value,
    is_exact,
    plain,
    settle_items,
)

_NO_SEQUENCES = (int, float, str, DictValue, Generator, ListValue)
"""Sets and iterators are the only `ListValue`s that get as far as this test."""
Captures = list[tuple[str, Value]]


def execute_match(frame: Frame, node: ast.Match) -> None:
    subject = frame.evaluate(node.subject)

    def from_case(index: int) -> None:
        if index == len(node.cases):
            return
        case = node.cases[index]
        captures: Captures = []
        test = _matches(frame, case.pattern, subject, captures)
        if test is not False:
            for name, value in captures:
                names.write(frame, name, value)
            if case.guard is not None:
                guard = case.guard
                test = comparisons.truth(frame, fork(frame.run, test, lambda: conditions.test(frame, guard), bool))
        fork(frame.run, test, lambda: frame.execute(case.body), lambda: from_case(index + 1))

    from_case(0)


def _matches(frame: Frame, pattern: ast.pattern, value: Value, captures: Captures) -> Truth:
    match pattern:
        case ast.MatchValue(expected):
            return comparisons.equal(frame, value, frame.evaluate(expected))
        case ast.MatchSingleton(constant):
            return comparisons.identical(frame, value, constant)
        case ast.MatchOr(options):
            return _first_of(frame, options, value, captures)
        case ast.MatchAs(inner, name):
            captures += [(name, value)] if name else []
            return inner is None or _matches(frame, inner, value, captures)
        case ast.MatchStar(name):
            captures += [(name, value)] if name else []
            return True
        case ast.MatchSequence(parts):
            return _sequence(frame, parts, value, captures)
        case ast.MatchClass():
            return _instance(frame, pattern, value, captures)
        case ast.MatchMapping() if not isinstance(value, (Opaque, Choice)):
            if (test := _mapping(frame, pattern, dicts.as_dict(frame, value), captures)) is not None:
                return test
    for child in ast.walk(pattern):
        if captured := getattr(child, "name", None) or getattr(child, "rest", None):
            captures.append((captured, _lost(frame)))
    return Flag()


def _first_of(frame: Frame, options: list[ast.pattern], value: Value, captures: Captures) -> Truth:
    tests: list[Truth] = []
    for option in options:
        found: Captures = []
        if (test := _matches(frame, option, value, found)) is not False:
            captures += [(name, _lost(frame) if tests else item) for name, item in found]
            tests.append(test)
        if test is True:
            break
    return any_of(tests)


def _instance(frame: Frame, pattern: ast.MatchClass, value: Value, captures: Captures) -> Truth:
    cls = frame.evaluate(pattern.cls)
    is_member = types.is_instance(frame, value, cls)
    if is_member is False:
        return False
    order = attributes.find(frame, cls, "__match_args__") if isinstance(cls, ClassValue) else ABSENT
    if order is ABSENT and isinstance(cls, ClassValue):
        order = tuple(records.fields_of(frame, cls))
    tests: list[Truth] = [is_member]
    for key, part in (*enumerate(pattern.patterns), *zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True)):
        name = order[key] if isinstance(key, int) and isinstance(order, tuple) and key < len(order) else key
        if not isinstance(name, str):
            item = value if isinstance(cls, External) and cls.name.startswith("builtins.") else _lost(frame)
        elif attributes.is_complete(frame, value) and attributes.find(frame, value, name) is ABSENT:
            return False
        else:
            item = attributes.get(frame, value, name)
        tests.append(_matches(frame, part, item, captures))
    return all_of(tests)


def _mapping(frame: Frame, pattern: ast.MatchMapping, value: Value, captures: Captures) -> Truth | None:
    if not isinstance(value, DictValue):
        return None if isinstance(value, Instance) else False
    keys = [frame.evaluate(key) for key in pattern.keys]
    tests: list[Truth] = []
    for key, part in zip(keys, pattern.patterns, strict=True):
        tests.append(comparisons.contains(frame, value, key))
        if tests[-1] is False:
            return False
        tests.append(_matches(frame, part, dicts.get(frame, value, key), captures))
    if pattern.rest:
        captures.append((pattern.rest, DictValue({k: item for k, item in value.cells.items() if k not in keys})))
    return all_of(tests)


def _lost(frame: Frame) -> Opaque:
    return frame.unknown("this pattern is not understood")


def _sequence(frame: Frame, parts: list[ast.pattern], value: Value, captures: Captures) -> Truth:
    star = next((i for i, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    value = plain(value)
    items = value.items if isinstance(value, ListValue) and value.kind in ("list", "range") else value
    test: Truth
    if isinstance(items, tuple) and is_exact(items := settle_items(items, frame.run.facts)):
        test = eq(len(items), len(parts)) if star is None else ge(len(items), len(parts) - 1)
        if test is False:
            return False
        found = assignment.distribute(items, len(parts), star)
    elif value is None or isinstance(items, _NO_SEQUENCES) or attributes.is_complete(frame, value):
        return False
    else:
        test, found = Flag(), [_lost(frame) for _ in parts]
    return all_of([test, *[_matches(frame, part, item, captures) for part, item in zip(parts, found, strict=True)]])
