"""`TensorType["batch", 3, "time": 10, ..., float]`."""

from __future__ import annotations

import ast

from shape_engine.annotations import dtypes
from shape_engine.annotations.contract import Axes, Axis, MalformedAnnotation, Names, TensorContract
from shape_engine.annotations.sizes import is_ambiguous, placed, plain_size, quoted, read_size, sized_axis
from shape_engine.annotations.vocabulary import meaning


def read_tensor_type(items: list[ast.expr], names: Names) -> TensorContract:
    axes: list[Axis | Axes] = []
    allowed = None
    has_shape = not items
    for item in items:
        known = meaning(item, names) or ""
        if named := dtypes.FLOAT if known.endswith(".is_float") else dtypes.dtypes_named(known):
            allowed = named
        elif isinstance(item, ast.Tuple) and not item.elts:
            has_shape = True
        elif not known.startswith(("torch.", "torchtyping.")):  # layouts and other details say nothing of the shape
            axes.append(Axis(None) if known == "typing.Any" else _axis(item))
            has_shape = True
    return TensorContract(tuple(axes) if has_shape and not is_ambiguous(axes) else None, allowed)


def _axis(item: ast.expr) -> Axis | Axes:
    match item:
        case ast.Constant(str(text)):
            size = plain_size(text.strip())
            return sized_axis(size and placed(size, item))
        case ast.Constant(value) if value is ...:
            return Axes()
        case ast.Slice(ast.expr() as label, ast.expr() as size, None):
            name, axis = _axis(label), _axis(size)
            if isinstance(axis, Axes):
                return Axes(name.size.id if isinstance(name, Axis) and isinstance(name.size, ast.Name) else None)
            return axis if axis.size else name
        case ast.Constant(float() | bytes()) | ast.Slice() | ast.List() | ast.Tuple():
            raise MalformedAnnotation(f'{quoted(item)} is not an axis: write an int, a "name", "name": size, or `...`')
    return sized_axis(read_size(item, lambda leaf: leaf if isinstance(leaf, ast.Name) else None))
