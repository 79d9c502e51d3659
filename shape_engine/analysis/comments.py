"""Shape comments at the end of assignments: what they say about inputs, and where the code contradicts them."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from shape_engine.analysis.units import last_line
from shape_engine.analysis.views import View
from shape_engine.annotations import Axes, Axis, CommentShape, spell_comment_shape, trailing_shape
from shape_engine.interpreter.state import Sighting
from shape_engine.results import Diagnostic, Label, Replacement, Span
from shape_engine.symbolic import Role, Shape, Variadic, lone_symbol, sizes_of, variadic_index
from shape_engine.values import Tensor

_YEARS = range(1950, 2040)
"""`(Author, 1998)` is a citation."""


def commented(view: View) -> Iterator[tuple[Sighting, Shape, CommentShape, int]]:
    """Each tensor that is bound alone on a line with a shape comment, with that comment's shape and column."""
    source = view.module.source
    bindings = [s for s in view.log.sightings if s.kind == "binding" and "#" in source.lines[last_line(s.node) - 1]]
    targets: dict[int, set[object]] = {}
    for sighting in bindings:
        targets.setdefault(sighting.node.lineno, set()).add(sighting.node)
    for sighting in bindings:
        line = sighting.node.lineno
        if not isinstance(sighting.value, Tensor) or len(targets[line]) > 1 or not sighting.is_reached:
            continue
        comment = source.comment(line)
        stated = comment and trailing_shape(comment[1])
        code = source.lines[line - 1][: comment[0]] if comment else ""
        is_whole = code.count("(") == code.count(")") and not code.lstrip().startswith("for ")
        if not (comment and stated and is_whole) or any(isinstance(axis, Axes) for axis in stated.shape):
            continue
        if stated.name in (None, source.segment(sighting.node)):
            yield sighting, view.facts.shape(sighting.facts.shape(sighting.value.shape)), stated, comment[0]


def ranks_of_inputs(view: View, inputs: dict[str, Shape]) -> dict[str, int]:
    ranks: dict[str, int] = {}
    for sighting, shape, stated, _ in commented(view):
        index = variadic_index(shape)
        axes = None if index is None else shape[index]
        is_possible = len(stated.shape) >= len(shape) - 1 and not sighting.path
        if is_possible and isinstance(axes, Variadic) and axes.input and axes in inputs.get(axes.input, ()):
            ranks.setdefault(axes.input, len(inputs[axes.input]) + len(stated.shape) - len(shape))
    return ranks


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
