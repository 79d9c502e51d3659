"""Shape comments at the end of assignments, and what they say about inputs."""

from __future__ import annotations

from collections.abc import Iterator

from shape_engine.annotations import Axes, CommentShape, trailing_shape
from shape_engine.infer.log import Sighting
from shape_engine.infer.views import View
from shape_engine.sources.queries import last_line
from shape_engine.symbolic import Shape, Variadic, variadic_index
from shape_engine.values import Tensor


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
