"""`Tensor[B, T, D // H]` and `Dim[X]`, and Pyrefly's variant `Tensor[[*Elements[S], D]]`."""

from __future__ import annotations

import ast

from shape_engine.annotations.contract import Axes, Axis, MalformedAnnotation, Names, ShapePattern
from shape_engine.annotations.dtypes import dtypes_named
from shape_engine.annotations.sizes import (
    checked_pattern,
    parse_text,
    placed,
    quoted,
    read_size,
    sized_axis,
    subscript_items,
)
from shape_engine.annotations.vocabulary import DIM, TENSOR, meaning

_ANY_SIZE = ("builtins.int", "typing.Any", DIM)
_ANY_SHAPE = ("typing.Any", "shape_extensions.IntTuple", "builtins.tuple")


def read_shape(inside: ast.expr, names: Names) -> ShapePattern | None:
    """What stands between the brackets of `Tensor[...]`. None if that leaves even the rank open."""
    match inside:
        case ast.Tuple(items) | ast.List(items):
            return read_axes(items, names)
        case ast.Constant(str(text)):
            return read_shape(_unquoted(text if text.strip() else "()", inside, "[{}]" if "," in text else "{}"), names)
        case ast.Name(name) if names.is_shape_variable(name):
            return (Axes(name),)
        case ast.Subscript(head) if meaning(head, names) in _ANY_SHAPE:
            items = subscript_items(inside)
            return None if items and _is_ellipsis(items[-1]) else read_axes(items, names)
    known = meaning(inside, names)
    return None if known in _ANY_SHAPE or dtypes_named(known) else read_axes([inside], names)


def read_array_shape(node: ast.expr, names: Names) -> ShapePattern | None:
    """The first argument of `np.ndarray[tuple[N, Literal[3]], ...]`, which may have an alias."""
    if isinstance(node, ast.Name | ast.Attribute) and (alias := names.alias(node)):
        node, names = alias
    is_tuple = isinstance(node, ast.Subscript) and meaning(node.value, names) == "builtins.tuple"
    try:
        return read_shape(node, names) if is_tuple else None
    except MalformedAnnotation:
        return None  # NumPy lets any type stand for a size.


def read_axes(items: list[ast.expr], names: Names) -> ShapePattern:
    return checked_pattern(_axis(item, names) for item in items)


def read_arguments(items: list[ast.expr], names: Names) -> ShapePattern:
    """The sizes in `nn.Linear[3, 4]`. Nothing for a class that is generic in something else."""
    try:
        return read_axes(items, names)
    except MalformedAnnotation:
        return ()


def read_dim(node: ast.expr, names: Names) -> ast.expr | None:
    """What stands between the brackets of `Dim[...]`."""
    if isinstance(node, ast.Tuple | ast.List):
        raise MalformedAnnotation(f"a Dim is one size, and {quoted(node)} is not")
    return _size(node, names)


def _axis(item: ast.expr, names: Names) -> Axis | Axes:
    match item:
        case ast.Constant(str(text)):
            return _axis(_unquoted(text, item), names)
        case ast.Starred(value):
            return _variadic(value, names)
        case ast.Subscript(head, value) if meaning(head, names) == "typing.Unpack":
            return _variadic(value, names)
    return Axes() if _is_ellipsis(item) else sized_axis(_size(item, names))


def _variadic(node: ast.expr, names: Names) -> Axes:
    match node:
        case ast.Name(name):
            return Axes(None if name == "_" or meaning(node, names) in _ANY_SHAPE else name)
        case ast.Subscript(head, inner) if meaning(head, names) == "shape_extensions.Elements":
            return _variadic(inner, names)
        case ast.Subscript(head) if meaning(head, names) in _ANY_SHAPE:
            return Axes()
    raise MalformedAnnotation(f"`*` needs the name of a group of axes, and {quoted(node)} is not one")


def _size(size: ast.expr, names: Names) -> ast.expr | None:
    def leaf(node: ast.expr) -> ast.expr | None:
        known = meaning(node, names)
        if known in _ANY_SIZE:
            return None
        match node:
            case ast.Name("_") | ast.Constant(None):
                return None
            case ast.Name(name) if known != TENSOR and not dtypes_named(known) and name not in ("str", "float", "bool"):
                return node
            case ast.Attribute() if not dtypes_named(known):
                return ast.copy_location(ast.FormattedValue(node, -1, None), node)
            case ast.Constant(str(text)):
                return _size(_unquoted(text, node), names)
            case ast.Subscript(head, inner) if meaning(head, names) in (DIM, "typing.Literal"):
                return None if isinstance(inner, ast.Tuple) else _size(inner, names)
            case ast.BinOp(op=ast.Div()):
                raise MalformedAnnotation(f"sizes are whole numbers: write `//` for `/` in {quoted(node)}")
            case ast.Call(function) if meaning(function, names) not in (None, "builtins.min", "builtins.max"):
                return None
        raise MalformedAnnotation(f"{quoted(node)} is not a size: use ints, names, `+ - * // % **`, `min` and `max`")

    return read_size(size, leaf)


def _unquoted(text: str, at: ast.expr, form: str = "{}") -> ast.expr:
    node = parse_text(text) or parse_text(form.format(text))
    if node is None:
        raise MalformedAnnotation(f"{quoted(text)} is not a size; axes are separated by commas")
    return placed(node, at)


def _is_ellipsis(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...
