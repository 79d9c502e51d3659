"""A label of the engine, as the shapes that an annotation can state."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from shape_engine.results import Label

ANY_SIZE, ANY_AXES = "_", "..."
_CLASSES = {"Tensor": "torch.Tensor", "ndarray": "numpy.ndarray"}


@dataclass(frozen=True, slots=True)
class Shape:
    cls: str
    axes: tuple[str, ...]
    dtype: str | None = None

    def keeping(self, is_known: Callable[[str], bool]) -> Shape:
        """This shape with any size in place of each axis that mentions another name."""
        vague = (ANY_AXES if axis.startswith("*") else ANY_SIZE for axis in self.axes)
        axes = (old if all(map(is_known, names_in(old))) else new for old, new in zip(self.axes, vague, strict=True))
        return replace(self, axes=tuple(axes))


Value = Shape | tuple["Value", ...] | None


def value_of(label: Label) -> Value:
    """None unless the label is an array, or a tuple of arrays, tuples and `None`."""
    try:
        return _value(ast.parse(label.text.replace("?", ANY_SIZE).replace("[]", "[()]"), mode="eval").body, label.dtype)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _value(node: ast.expr, dtype: str | None) -> Value:
    match node:
        case ast.Subscript(value=ast.Name(id=name), slice=index) if name in _CLASSES:
            axes = [_axis(axis) for axis in (index.elts if isinstance(index, ast.Tuple) else [index])]
            variadic = [place for place, axis in enumerate(axes) if axis.startswith(("*", ANY_AXES))]
            if len(variadic) > 1:  # No spelling allows two.
                axes[variadic[0] : variadic[-1] + 1] = [ANY_AXES]
            return Shape(_CLASSES[name], tuple(axes), dtype)
        case ast.Tuple(elts=items) if items:
            return tuple(_value(item, None) for item in items)
        case ast.Constant(value=None):
            return None
    raise ValueError("no annotation states this value")


def _axis(node: ast.expr) -> str:
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    odd_call = any(
        ast.unparse(part.func) not in ("min", "max") for part in ast.walk(node) if isinstance(part, ast.Call)
    )
    odd_part = any(isinstance(part, ast.Attribute | ast.Subscript | ast.Div) for part in ast.walk(node))
    if odd_call or odd_part or any(name.id == ANY_SIZE for name in names):
        return ANY_AXES if isinstance(node, ast.Starred) else ANY_SIZE
    return ast.unparse(node)


def names_in(axis: str) -> list[str]:
    nodes = ast.walk(ast.parse(axis.lstrip("*"), mode="eval"))
    return [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in (ANY_SIZE, "min", "max")]


def shapes_in(value: Value) -> Iterator[Shape]:
    if isinstance(value, Shape):
        yield value
    elif value:
        for item in value:
            yield from shapes_in(item)
