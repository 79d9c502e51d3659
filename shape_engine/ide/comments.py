"""The names that shape comments give to axes, and the comments that the code contradicts."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from shape_engine.annotations import Axis, spell_comment_shape
from shape_engine.infer.comments import commented
from shape_engine.infer.views import View
from shape_engine.results import Diagnostic, Label, Replacement, Span
from shape_engine.symbolic import Role, lone_symbol, sizes_of

_YEARS = range(1950, 2040)
"""`(Author, 1998)` is a citation."""


def name_axes(view: View) -> None:
    for _, shape, stated, _ in commented(view):
        for size, axis in zip(shape, stated.shape, strict=True) if len(shape) == len(stated.shape) else ():
            symbol = lone_symbol(size)
            if symbol and symbol.role is Role.AXIS and isinstance(axis, Axis) and isinstance(axis.size, ast.Name):
                symbol.name = symbol.name or axis.size.id


def stale(view: View, labels: dict[object, Label]) -> Iterator[Diagnostic]:
    done: set[object] = set()
    for sighting, shape, stated, column in commented(view):
        label, sizes = labels.get(sighting.node), sizes_of(shape)
        if sighting.node in done or label is None or label.axes is None or sizes is None or "..." in label.axes:
            continue
        done.add(sighting.node)
        numbers = [getattr(getattr(axis, "size", None), "value", None) for axis in stated.shape]
        pairs = zip(numbers, label.axes, strict=False)
        names = [getattr(getattr(axis, "size", None), "id", "") for axis in stated.shape]
        if len(names) == 2 and len(names[0]) > 2 and names[0][0].isupper() and numbers[1] in _YEARS:
            continue
        is_reordered = sorted(names) == sorted(label.axes) and tuple(names) != label.axes
        if (
            is_reordered
            or len(sizes) != len(numbers)
            or any(isinstance(n, int) and a.isdecimal() and n != int(a) for n, a in pairs)
        ):
            line = sighting.node.lineno
            span = Span(view.module.path, line, column + stated.start, line, column + stated.end)
            text = spell_comment_shape(label.axes, stated.style)
            fix = Replacement(f"Change the comment to {text}", span, text) if label.complete else None
            message = f"The comment's shape is not that of the code, which is {label.text}"
            yield Diagnostic(span, "stale-shape-comment", "information", message, (), fix)
