"""Small operations on `ast` nodes and their positions."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final, TypedDict, TypeVar

Node = TypeVar("Node", bound=ast.AST)
T = TypeVar("T")
MEMO = "_memo"


class _Broken(enum.Enum):
    BROKEN = "BROKEN"

    def __repr__(self) -> str:
        return "BROKEN"


BROKEN: Final[Any] = _Broken.BROKEN
"""The value of the `ast.Constant` that stands where source could not be read."""


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    """`line` counts from 1, and `column` in code points from 0."""

    line: int
    column: int
    message: str


class Span(TypedDict):
    lineno: int
    col_offset: int
    end_lineno: int
    end_col_offset: int


def span_of(node: Any) -> Span:
    return Span(
        lineno=node.lineno, col_offset=node.col_offset, end_lineno=node.end_lineno, end_col_offset=node.end_col_offset
    )


def broken(span: Span) -> ast.Constant:
    return ast.Constant(value=BROKEN, kind=None, **span)


def broken_statement(span: Span) -> ast.Expr:
    return ast.Expr(value=broken(span), **span)


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def code_points(line: str, offset: int) -> int:
    """How many characters of `line` start in its first `offset` UTF-8 bytes."""
    if line.isascii():
        return min(offset, len(line))
    return sum(byte & 0xC0 != 0x80 for byte in line.encode("utf-8", "surrogatepass")[:offset])


def end_with(node: Any, last: Any, lines: Sequence[str]) -> None:
    """End a compound statement where its last statement does, with the `;` after that one, as Python has it."""
    line = lines[last.end_lineno - 1]
    node.end_lineno, node.end_col_offset = last.end_lineno, last.end_col_offset
    if ";" in line:
        rest = line[code_points(line, last.end_col_offset) :]
        if rest.lstrip(" \t\f").startswith(";"):
            node.end_col_offset += rest.index(";") + 1


def remembered(node: ast.AST, compute: Callable[[Any], T]) -> T:
    """`compute(node)`, kept on the node, so that it lives as long as that piece of text stays where it is."""
    memo = node.__dict__.setdefault(MEMO, {})
    if compute not in memo:
        memo[compute] = compute(node)
    found: T = memo[compute]
    return found


def shifted(nodes: Sequence[Node], lines: int) -> list[Node]:
    """Copies of `nodes`, moved down by `lines`."""
    result = list(nodes)
    pending: list[Any] = [result]
    new, leaves = ast.AST.__new__, _LEAVES
    for holder in pending:
        for key, value in enumerate(holder) if type(holder) is list else holder.items():
            kind = type(value)
            if kind in leaves:
                continue
            if kind is list:
                holder[key] = inner = value.copy()
                if inner:
                    pending.append(inner)
                continue
            holder[key] = copy = new(kind)
            copy.__dict__ = fields = value.__dict__.copy()
            fields.pop(MEMO, None)
            if "lineno" in fields:
                fields["lineno"] += lines
                fields["end_lineno"] += lines
            if kind is not ast.Name and kind is not ast.Constant:
                pending.append(fields)
    return result


_LEAVES = frozenset(
    {int, str, bool, type(None)}.union(
        *(base.__subclasses__() for base in (ast.expr_context, ast.operator, ast.unaryop, ast.boolop, ast.cmpop))
    )
)
