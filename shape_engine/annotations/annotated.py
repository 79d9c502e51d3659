"""The metadata of `Annotated[Tensor, "B T"]`, `"B, T"` and `Shape("B", 768)`. It may as well be prose."""

from __future__ import annotations

import ast

from shape_engine.annotations.contract import MalformedAnnotation, Names, ShapePattern
from shape_engine.annotations.jaxtyping import read_shape_string
from shape_engine.annotations.native import read_axes
from shape_engine.annotations.prose import bare_shape, bracketed_shapes, reads_as_axes
from shape_engine.annotations.sizes import placed_pattern, subscript_items


def read_metadata(item: ast.expr, names: Names) -> ShapePattern | None:
    match item:
        case ast.Constant(str(text)):
            shape = _read_text(text.strip())
            return shape and placed_pattern(shape, item)
        case ast.Call(ast.Name("Shape") | ast.Attribute(attr="Shape"), items, []):
            pass
        case ast.Subscript(ast.Name("Shape") | ast.Attribute(attr="Shape")):
            items = subscript_items(item)
        case _:
            return None
    match items:
        case [ast.Constant(str())] if (shape := read_metadata(items[0], names)) is not None:
            return shape
        case [ast.Tuple(inner) | ast.List(inner)]:
            items = inner
    return read_axes(items, names)


def _read_text(text: str) -> ShapePattern | None:
    for written in bracketed_shapes(text):
        if (written.start, written.end) == (0, len(text)):
            return written.shape
    if bare := bare_shape(text, 0, len(text)):
        return bare.shape
    if not reads_as_axes(text.split()):
        return None
    try:
        return read_shape_string(text)
    except MalformedAnnotation:
        return None
