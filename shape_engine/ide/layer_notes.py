"""What hover says of a layer: its input, its output and its parameters."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from shape_engine.ide.labels import holds_tensor
from shape_engine.infer.log import Sighting
from shape_engine.places import Node, span_of
from shape_engine.results import Axes, Count, Layer, Model, Span, Summary
from shape_engine.syntax.nodes import remembered
from shape_engine.values import Instance, Value

if TYPE_CHECKING:
    from shape_engine.ide.presentation import Presentation
    from shape_engine.infer.units import Outline, Unit

MAX_CALLS = 3


def users_of(outline: Outline, unit: Unit) -> list[Unit]:
    """The units that may call the layers which this one builds or names."""
    if not unit.is_constructor:
        return [unit]
    return [other for other in outline.units.values() if other.owner is unit.owner]


def with_users(outline: Outline, first: int, last: int) -> list[Unit]:
    """The units whose hints may lie on these lines. A layer in a container has its hint from those that call it."""
    units = outline.on_lines(first, last)
    builders = [u for u in units if u.is_constructor and u.node and remembered(u.node, _lists_layers)]
    return list(dict.fromkeys([*units, *(user for unit in builders for user in users_of(outline, unit))]))


def _lists_layers(constructor: ast.AST) -> bool:
    """Whether it may, since it passes the result of one call straight to another."""
    calls = (node for node in ast.walk(constructor) if isinstance(node, ast.Call))
    return any(isinstance(each, ast.Call) for call in calls for arg in call.args for each in ast.walk(arg))


def in_views(built: Span, views: Iterable[Presentation]) -> tuple[str, ...]:
    """A sentence for each different call, in these functions, of the layer that is built at this place."""
    found = []
    for shown in views:
        node = shown.view.unit.node
        for inputs, output in _calls(shown, built):
            labels = [shown.label([each]) for each in (*inputs, output) if holds_tensor(each.value)]
            *taken, given = [label.text.removeprefix("Tensor") if label else "?" for label in labels] or ["?"]
            if taken and holds_tensor(output.value):
                found.append(f"{f'In `{node.name}`, it' if node else 'It'} takes `{', '.join(taken)}` to `{given}`.")
    return _few(found)


def _calls(shown: Presentation, built: Span) -> Iterator[tuple[list[Sighting], Sighting]]:
    def is_it(value: Value) -> bool:
        return isinstance(value, Instance) and value.place is not None and span_of(value.place) == built

    for layer, output in shown.view.log.outputs:
        if is_it(layer):
            yield [Sighting(output.node, output.before, output.facts)], output
    latest: dict[Node, Sighting] = {}
    for sighting in shown.view.log.sightings:
        if sighting.kind == "expression":
            node = sighting.node
            latest[node] = sighting
            if isinstance(node, ast.Call) and node.func in latest and is_it(latest[node.func].value):
                arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
                yield [latest[argument] for argument in arguments if argument in latest], sighting


def in_program(built: Span, summary: Summary, title: str) -> tuple[str, ...]:
    """The same for the calls that a program makes."""
    found: dict[str, str] = {}
    for layer in (layer for layer in layers_of(summary) if layer.span == built):
        count = layer.parameters
        text = f"`{_shapes(layer.inputs)}` to `{_shapes(layer.outputs)}`"
        if count.known or not count.lost:
            text += f", with {_parameters(count)}"
        found.setdefault(text, f"`{layer.name or layer.kind}`")
    return _few([f"In {title}, {name} takes {text}." for text, name in found.items()])


def by_default(built: Span, models: Iterable[Model]) -> tuple[str, ...]:
    counts = {count for model in models for place, count in model.parts if place == built}
    return tuple(f"By default it has {_parameters(count)}." for count in counts if len(counts) == 1 and count.known)


def layers_of(summary: Summary) -> Iterator[Layer]:
    pending = [call.model for call in reversed(summary.calls)]
    while pending:
        yield (layer := pending.pop())
        pending += reversed(layer.layers)


def _few(sentences: list[str]) -> tuple[str, ...]:
    notes = list(dict.fromkeys(sentences))
    return (*notes[:MAX_CALLS], *[f"It has {len(notes) - MAX_CALLS} more such calls."] * (len(notes) > MAX_CALLS))


def _parameters(count: Count) -> str:
    number = f"{count.known:,}" if isinstance(count.known, int) else count.known
    return f"{'at least ' * bool(count.lost)}{number} parameter{'s' * (count.known != 1)}"


def _shapes(shapes: Sequence[Axes | None]) -> str:
    return ", ".join("?" if shape is None else f"[{', '.join(map(str, shape))}]" for shape in shapes) or "no tensor"
