"""The `match` statement."""

from __future__ import annotations

import ast

from shape_engine.evaluate import assignment, conditions, names
from shape_engine.machine.branches import fork
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, comparisons, types
from shape_engine.symbolic import Flag, Truth, all_of, any_of, eq, ge
from shape_engine.values import ListValue, Opaque, Value, is_exact, settle_items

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
                test = all_of((test, conditions.test(frame, case.guard)))
        fork(frame.run, test, lambda: frame.execute(case.body), lambda: from_case(index + 1))

    from_case(0)


def _matches(frame: Frame, pattern: ast.pattern, value: Value, captures: Captures) -> Truth:
    match pattern:
        case ast.MatchValue(expected):
            return comparisons.equal(frame, value, frame.evaluate(expected))
        case ast.MatchSingleton(constant):
            return comparisons.identical(frame, value, constant)
        case ast.MatchOr(options):
            return any_of([_matches(frame, option, value, captures) for option in options])
        case ast.MatchAs(inner, name):
            captures += [(name, value)] if name else []
            return inner is None or _matches(frame, inner, value, captures)
        case ast.MatchStar(name):
            captures += [(name, value)] if name else []
            return True
        case ast.MatchSequence(parts):
            return _sequence(frame, parts, value, captures)
        case ast.MatchClass(cls, [] | [ast.MatchAs(None)] as positional, keys, parts):
            is_member = types.is_instance(frame, value, frame.evaluate(cls))
            if is_member is False:
                return False
            pairs = [(p, attributes.get(frame, value, key)) for key, p in zip(keys, parts, strict=True)]
            is_builtin = isinstance(cls, ast.Name) and cls.id.islower()
            pairs += [(p, value if is_builtin else _lost(frame)) for p in positional]
            return all_of([is_member, *[_matches(frame, p, item, captures) for p, item in pairs]])
    for child in ast.walk(pattern):
        if captured := getattr(child, "name", None) or getattr(child, "rest", None):
            captures.append((captured, _lost(frame)))
    return Flag()


def _lost(frame: Frame) -> Opaque:
    return frame.unknown("this pattern is not understood")


def _sequence(frame: Frame, parts: list[ast.pattern], value: Value, captures: Captures) -> Truth:
    star = next((i for i, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    items = value.items if isinstance(value, ListValue) else value
    test: Truth
    if isinstance(items, tuple) and is_exact(items := settle_items(items, frame.run.facts)):
        test = eq(len(items), len(parts)) if star is None else ge(len(items), len(parts) - 1)
        if test is False:
            return False
        found = assignment.distribute(items, len(parts), star)
    elif value is None or isinstance(value, (int, float, str)):
        return False
    else:
        test, found = Flag(), [_lost(frame) for _ in parts]
    return all_of([test, *[_matches(frame, part, item, captures) for part, item in zip(parts, found, strict=True)]])
