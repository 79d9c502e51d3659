"""Replaces the statements whose trees are too deep, or whose integers too long, for the interpreter."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Any

from shape_engine.syntax import limits
from shape_engine.syntax.nodes import Problem, broken, broken_statement, code_points, span_of

_BLOCKS = ("body", "orelse", "finalbody")
_CLAUSES = ("handlers", "cases")
_COMPOUND = frozenset(kind for kind in ast.stmt.__subclasses__() if {"body", "cases"} & set(kind._fields))
_SLACK = 6
"""Each level of a tree takes a character of source, bar this many: a short node needs no visit."""


def prune(body: list[ast.stmt], depth: int, lines: Sequence[str]) -> list[Problem]:
    """Mend `body`, whose statements have `depth` nodes above them, in place."""
    problems = []
    pending = [(body, depth)]
    for block, depth in pending:
        room = limits.MAX_TREE_DEPTH - depth
        for index, statement in enumerate(block):
            compound = type(statement) in _COMPOUND
            message = limits.TREE_DEPTH if compound and room < _SLACK else _excess(statement, room, lines)
            if message:
                line = statement.lineno
                problems.append(Problem(line, code_points(lines[line - 1], statement.col_offset), message))
                block[index] = _without_value(statement, room, lines)
            elif compound:
                fields = statement.__dict__
                pending += [(fields[name], depth + 1) for name in _BLOCKS if fields.get(name)]
                pending += [(clause.body, depth + 2) for name in _CLAUSES for clause in fields.get(name, ())]
    return problems


def _excess(statement: ast.stmt, room: int, lines: Sequence[str]) -> str | None:
    """The limit that `statement` is over, leaving out the statements inside it."""
    pending: list[tuple[Any, int]] = [(statement, room)]
    for node, room in pending:
        if room <= 0:
            return limits.TREE_DEPTH
        fields = node.__dict__
        if "lineno" in fields and type(node) not in _COMPOUND:
            first, last = node.lineno, node.end_lineno
            length = node.end_col_offset - node.col_offset
            if first != last:
                length = sum(map(len, lines[first - 1 : last])) if last - first < 4 else room
            if length + _SLACK <= room:
                continue
            if type(node) is ast.Constant and type(node.value) is int and length > limits.MAX_INTEGER_DIGITS:
                return limits.INTEGER_DIGITS
        for value in fields.values():
            if type(value) is list:
                if value and not isinstance(value[0], ast.stmt):
                    pending += [(item, room - 1) for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST):
                pending.append((value, room - 1))
    return None


def _without_value(statement: ast.stmt, room: int, lines: Sequence[str]) -> ast.stmt:
    """An assignment still binds its names and a `return` still returns, where the value alone is at fault."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return) and statement.value:
        statement.value = broken(span_of(statement.value))
        if not _excess(statement, room, lines):
            return statement
    return broken_statement(span_of(statement))
