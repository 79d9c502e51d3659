"""The arithmetic that an axis may hold, whichever spelling it comes from."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable

from shape_engine.annotations.contract import Axes, Axis, MalformedAnnotation, ShapePattern
from shape_engine.places import quotable
from shape_engine.syntax import parse_expression

MAX_TEXT = 2_000
"""Characters in a quoted annotation or a shape string."""

_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow)
_MAX_DEPTH = 50
_SHOWN = 60


def read_size(node: ast.expr, leaf: Callable[[ast.expr], ast.expr | None], depth: int = 0) -> ast.expr | None:
    """`node` as `Axis.size` has it. `leaf` reads what is neither an int nor arithmetic, and None from it spreads."""
    if depth > _MAX_DEPTH:
        raise MalformedAnnotation(f"a size is nested deeper than the limit of {_MAX_DEPTH}")
    size: ast.expr | None
    match node:
        case ast.Constant(value) if type(value) is int:
            return node
        case ast.BinOp(left, op, right) if isinstance(op, _OPERATORS):
            first, second = read_size(left, leaf, depth + 1), read_size(right, leaf, depth + 1)
            size = first and second and ast.BinOp(first, op, second)
        case ast.UnaryOp(ast.USub() as minus, operand):
            inner = read_size(operand, leaf, depth + 1)
            size = inner and ast.UnaryOp(minus, inner)
        case ast.Call(ast.Name("min" | "max") as function, [_, _, *_] as arguments, []):
            sizes = [size for argument in arguments if (size := read_size(argument, leaf, depth + 1))]
            size = ast.Call(function, sizes, []) if len(sizes) == len(arguments) else None
        case _:
            return leaf(node)
    return size and ast.copy_location(size, node)


def plain_size(text: str) -> ast.expr | None:
    """The size that `text` spells with names, ints and arithmetic, or None. A keyword such as `in` is a name too."""
    if text.isidentifier():
        return ast.Name(text, ast.Load(), lineno=1, col_offset=0, end_lineno=1, end_col_offset=len(text))
    node = parse_text(text)
    try:
        return node and read_size(node, lambda leaf: leaf if isinstance(leaf, ast.Name) else None)
    except MalformedAnnotation:
        return None


def sized_axis(size: ast.expr | None, may_be_one: bool = False) -> Axis:
    """An axis of this size, where -1 is any size, as it is to `view`."""
    match size:
        case ast.UnaryOp(ast.USub(), ast.Constant(1)):
            return Axis(None)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))) if value:
            raise MalformedAnnotation(f"a size cannot be negative, as {quoted(size)} is")
    return Axis(size, may_be_one)


def checked_pattern(axes: Iterable[Axis | Axes]) -> ShapePattern:
    pattern = tuple(axes)
    if is_ambiguous(pattern):
        raise MalformedAnnotation("a shape can have only one `...` or `*name`")
    return pattern


def is_ambiguous(pattern: Iterable[Axis | Axes]) -> bool:
    return sum(isinstance(axis, Axes) for axis in pattern) > 1


def parse_text(text: str) -> ast.expr | None:
    return parse_expression(text) if len(text) <= MAX_TEXT else None


def placed(node: ast.expr, at: ast.expr) -> ast.expr:
    """Give the nodes that were parsed from a string the position of that string."""
    for each in ast.walk(node):
        ast.copy_location(each, at)
    return node


def placed_pattern(pattern: ShapePattern, at: ast.expr) -> ShapePattern:
    for axis in pattern:
        if isinstance(axis, Axis) and axis.size:
            placed(axis.size, at)
    return pattern


def subscript_items(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def quoted(what: ast.expr | str) -> str:
    """The user's text for a message: on one line, short, and in backticks."""
    try:
        text = " ".join((what if isinstance(what, str) else ast.unparse(what)).split())
    except (RecursionError, ValueError):
        text = "..."
    return f"`{quotable(text if len(text) <= _SHOWN else text[:_SHOWN] + '...')}`"
