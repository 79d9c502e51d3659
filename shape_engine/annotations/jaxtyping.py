"""`Float[Tensor, "*batch time d//2"]`."""

from __future__ import annotations

import ast
import re
from dataclasses import replace

from shape_engine.annotations import dtypes
from shape_engine.annotations.contract import Axes, Axis, MalformedAnnotation, Names, ShapePattern, TensorContract
from shape_engine.annotations.sizes import (
    MAX_TEXT,
    checked_pattern,
    parse_text,
    plain_size,
    quoted,
    read_size,
    sized_axis,
)

_REAL = dtypes.FLOAT | dtypes.SIGNED | dtypes.UNSIGNED
_CLASSES: dict[str, frozenset[str] | None] = {
    "shaped": None,
    "key": None,
    "float": dtypes.FLOAT,
    "complex": dtypes.COMPLEX,
    "inexact": dtypes.FLOAT | dtypes.COMPLEX,
    "int": dtypes.SIGNED,
    "uint": dtypes.UNSIGNED,
    "integer": dtypes.SIGNED | dtypes.UNSIGNED,
    "real": _REAL,
    "num": _REAL | dtypes.COMPLEX,
    **{name.replace("_", ""): frozenset({name}) for name in dtypes.ALL},
    **{name: frozenset({name}) for name in ("int2", "int4", "uint2", "uint4")},
    "float8e4m3b11fnuz": None,
}
_AXIS = re.compile(r"((?:[#*_?]|[^\W_]\w*=(?!=))*+)(.*)")
_LABEL = re.compile(r"[^\W_]\w*=")
_FIELD = re.compile(r"\{([^{}]*)\}")
_FIELD_NAME = "__field_"
_MAX_ALIASES = 2


def is_dtype_class(qualified: str) -> bool:
    return qualified.startswith("jaxtyping.") and _class_name(qualified) in _CLASSES


def _class_name(qualified: str) -> str:
    return qualified.rpartition(".")[2].lower()


def refine(array: TensorContract, dtype_class: str, shape: ShapePattern | None) -> TensorContract:
    """Apply a dtype class to an array type. If that has axes already, the new ones go in front."""
    allowed = _CLASSES[_class_name(dtype_class)]
    if allowed and array.dtypes and not (allowed := allowed & array.dtypes):
        raise MalformedAnnotation(f"{dtype_class} allows none of the dtypes of the array type inside it")
    if shape is not None:
        shape = tuple(replace(axis, per_call=True) if isinstance(axis, Axis) else axis for axis in shape)
    if shape is not None and array.shape is not None:
        shape = checked_pattern(shape + array.shape)
    return TensorContract(shape, allowed or array.dtypes, array.kind)


def shape_text(node: ast.expr, names: Names, depth: int = 0) -> str | None:
    """A shape that is a string, the name of one, or an f-string, in which any other value stays as a `{field}`."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name() | ast.Attribute() if depth < _MAX_ALIASES and (alias := names.alias(node)):
            return shape_text(*alias, depth + 1)
        case ast.FormattedValue(value):
            return shape_text(value, names, depth) or "{" + "".join(ast.unparse(value).split()) + "}"
        case ast.JoinedStr(parts):
            return "".join(shape_text(part, names, depth) or "" for part in parts)[: MAX_TEXT + 1]
    return None


def read_shape_string(text: str) -> ShapePattern:
    if len(text) > MAX_TEXT:
        raise MalformedAnnotation(f"the shape is longer than the limit of {MAX_TEXT:,} characters")
    return checked_pattern(_axis(word) for word in text.split())


def _axis(word: str) -> Axis | Axes:
    if word == "...":
        return Axes()
    if "," in word and "(" not in word:
        raise MalformedAnnotation(f"jaxtyping separates axes with spaces, not commas as in {quoted(word)}")
    if word.endswith("#"):
        raise MalformedAnnotation(f"`#` goes before the name of an axis, not after it as in {quoted(word)}")
    parts = _AXIS.match(word)
    assert parts is not None
    marks, rest = _LABEL.sub("", parts[1]), parts[2]
    if len(set(marks) - {"_"}) < len(marks.replace("_", "")):
        raise MalformedAnnotation(f"{quoted(word)} repeats a modifier")
    nameless = "_" in marks or "?" in marks or not rest
    if "*" in marks:
        if rest and not rest.isidentifier():
            raise MalformedAnnotation(f"`*` needs a plain name after it, which {quoted(word)} lacks")
        return Axes(None if nameless else rest, "#" in marks)
    return Axis(None) if nameless else sized_axis(_size(rest), "#" in marks)


def _size(text: str) -> ast.expr | None:
    if text.isidentifier():
        return plain_size(text)
    fields: dict[str, ast.expr | None] = {}

    def name_field(field: re.Match[str]) -> str:
        name = f"{_FIELD_NAME}{len(fields)}_"
        fields[name] = parse_text(field[1])
        return name

    def leaf(node: ast.expr) -> ast.expr | None:
        if not isinstance(node, ast.Name) or _FIELD_NAME not in node.id:
            return node if isinstance(node, ast.Name) else None
        value = fields.get(node.id)
        return value and ast.FormattedValue(value, -1, None)

    node = parse_text(_FIELD.sub(name_field, text))
    if node is None:
        raise MalformedAnnotation(f"{quoted(text)} is not an axis: write a name, an int, or arithmetic without spaces")
    return read_size(node, leaf)
