"""Nests logical lines into statements by their indentation, putting up with whatever is out of place."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from shape_engine.syntax import limits
from shape_engine.syntax.clauses import Clause
from shape_engine.syntax.nodes import Problem, Span, broken, broken_statement, end_with
from shape_engine.syntax.recovery import Line

_DEFINING = ("def", "class", "@")
_FOLLOWS = {
    "elif": ("if", "elif"),
    "else": ("if", "elif", "for", "while", "except"),
    "except": ("try", "except"),
    "finally": ("try", "except", "try-else"),
}


@dataclass(slots=True)
class _Block:
    body: list[Any]
    header_width: int
    header: Line | None = None
    width: int | None = None
    decorators: list[Line] = field(default_factory=list)
    chain: list[Any] = field(default_factory=list)
    """The compound statement that a next clause may continue, then each `elif` in it."""
    chain_start: Line | None = None
    last_clause: str = ""

    @property
    def keyword(self) -> str:
        return self.header.clause.keyword if self.header else ""


class BlockBuilder:
    """`members` gets the indented statements that an `in_class` piece starts with, and `statements` the rest."""

    def __init__(self, source_lines: Sequence[str], in_class: bool) -> None:
        self.members: list[ast.stmt] = []
        self.statements: list[ast.stmt] = []
        self.errors: list[Problem] = []
        self.limits: list[Problem] = []
        self.effort = limits.Effort()
        self._source_lines = source_lines
        self._open = [_Block(self.statements, -1, width=0)]
        if in_class:
            self._open.append(_Block(self.members, 0))

    def build(self, source: Iterable[Line]) -> None:
        lines = self._read(source)
        for index, line in enumerate(lines):
            if index + 1 < len(lines):
                self._mend(lines[index - 1] if index else None, line, lines[index + 1])
            self._dedent_to(line)
            self._add(line)
        while self._open:
            self._close()

    def _read(self, source: Iterable[Line]) -> list[Line]:
        lines = []
        for line in source:
            lines.append(line)
            if line.error:
                self.errors.append(line.error)
            if line.limit:
                self.limits.append(line.limit)
            self.effort = limits.Effort(len(self.errors), self.effort.newer + line.clause.newer)
            if self.effort.excess:
                break
        return lines

    def _complain(self, line: Line, message: str) -> None:
        if not (line.error or line.limit):
            line.error = Problem(line.number, line.column, message)
            self.errors.append(line.error)

    def _mend(self, previous: Line | None, line: Line, following: Line) -> None:
        """Explain a deeper line after one that opens no block: this one is a broken header, or it slipped left."""
        if line.clause.opens or following.width <= line.width:
            return
        if line.ends_in_colon:
            line.clause = Clause("if", [_unknown_branch(line, [])], opens=True)
        elif previous and line.width < previous.width:
            adjacent = previous.end_number + 1 == line.number
            fits = following.width <= previous.width or previous.clause.opens
            if fits and (adjacent or following.clause.keyword in _DEFINING):
                self._complain(line, "unexpected unindent")
                line.width = following.width

    def _dedent_to(self, line: Line) -> None:
        while line.width <= self._open[-1].header_width:
            self._close()
        block = self._open[-1]
        if block.width is not None and line.width != block.width:
            self._complain(line, "unexpected indent" if line.width > block.width else "unindent matches no outer level")
            if line.width < block.width and block.keyword == "def" and line.clause.keyword in _DEFINING:
                self._close()
        if self._open[-1].width is None:
            self._open[-1].width = line.width

    def _add(self, line: Line) -> None:
        block, clause = self._open[-1], line.clause
        keyword, node = clause.keyword, clause.nodes[0]
        if block.keyword == "match":
            if keyword != "case":
                self._complain(line, "expected 'case'")
                node = _unknown_case(line, [] if clause.opens else [broken_statement(_span(line))])
                line.clause = Clause("case", [node], clause.opens)
            block.body.append(node)
        elif block.last_clause in _FOLLOWS.get(keyword, ()):
            self._continue(block, clause)
        else:
            self._end_statement(block)
            if keyword == "@":
                block.decorators.append(line)
                return
            if keyword in ("def", "class"):
                node.decorator_list = [decorator.clause.nodes[0] for decorator in block.decorators]
                block.decorators.clear()
            self._drop_decorators(block)
            if keyword in _FOLLOWS or keyword == "case":
                self._complain(line, f"this '{keyword}' belongs to no statement")
                keyword, node = "if", _unknown_branch(line, node.body)
            if keyword:
                block.body.append(node)
                block.chain, block.chain_start, block.last_clause = [node], line, keyword
            else:
                block.body += clause.nodes
        if clause.opens:
            self._open.append(_Block(node.cases if isinstance(node, ast.Match) else node.body, line.width, line))

    def _continue(self, block: _Block, clause: Clause) -> None:
        statement, node, keyword = block.chain[-1], clause.nodes[0], clause.keyword
        if keyword == "elif":
            statement.orelse = [node]
            block.chain.append(node)
        elif keyword == "else":
            statement.orelse = node.body
        elif keyword == "finally":
            statement.finalbody = node.body
        else:
            statement.handlers.append(node)
            if clause.star:
                statement.__class__ = ast.TryStar
        block.last_clause = "try-else" if (block.last_clause, keyword) == ("except", "else") else keyword

    def _end_statement(self, block: _Block) -> None:
        if block.last_clause == "try" and block.chain_start:
            self._complain(block.chain_start, "expected 'except' or 'finally' block")
            last = block.chain[0].body[-1]
            block.chain[0].finalbody = [broken_statement(_point(last.end_lineno, last.end_col_offset))]
        for node in reversed(block.chain):
            for handler in getattr(node, "handlers", ()):
                end_with(handler, handler.body[-1], self._source_lines)
            parts = (getattr(node, name, None) for name in ("finalbody", "orelse", "handlers", "cases", "body"))
            last = next(part for part in parts if part)[-1]
            end_with(node, last.body[-1] if isinstance(last, ast.match_case) else last, self._source_lines)
        block.chain, block.last_clause = [], ""

    def _drop_decorators(self, block: _Block) -> None:
        for line in block.decorators:
            self._complain(line, "a decorator needs a definition after it")
            block.body.append(broken_statement(_span(line)))
        block.decorators.clear()

    def _close(self) -> None:
        block = self._open.pop()
        self._end_statement(block)
        self._drop_decorators(block)
        if block.header and not block.body:
            self._complain(block.header, "expected an indented block")
            missing = broken_statement(_point(block.header.end_number, block.header.end_column))
            block.body.append(_unknown_case(block.header, [missing]) if block.keyword == "match" else missing)


def _span(line: Line) -> Span:
    return Span(lineno=line.number, col_offset=line.column, end_lineno=line.end_number, end_col_offset=line.end_column)


def _point(number: int, column: int) -> Span:
    return Span(lineno=number, col_offset=column, end_lineno=number, end_col_offset=column)


def _unknown_branch(line: Line, body: list[ast.stmt]) -> ast.If:
    return ast.If(test=broken(_span(line)), body=body, orelse=[], **_span(line))


def _unknown_case(line: Line, body: list[ast.stmt]) -> ast.match_case:
    anything = ast.MatchAs(pattern=None, name=None, **_span(line))
    return ast.match_case(pattern=anything, guard=broken(_span(line)), body=body)
