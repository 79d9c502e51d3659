"""What hover says of a layer, from the calls that its own file makes as a program."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shape_engine.results import Axes, Layer, Span, Summary

MAX_CALLS = 3


def notes_on(built: Span, summary: Summary) -> tuple[str, ...]:
    """One for each different call of a layer that is built at this place."""
    found: dict[str, str] = {}
    for layer in (layer for call in summary.calls for layer in _all(call.model) if layer.span == built):
        count = layer.parameters
        parameters = f"{count.known:,}" if isinstance(count.known, int) else count.known
        text = f"`{_shapes(layer.inputs)}` to `{_shapes(layer.outputs)}`"
        if count.known or not count.lost:
            text += f", with {'at least ' * bool(count.lost)}{parameters} parameter{'s' * (count.known != 1)}"
        found.setdefault(text, f"`{layer.name or layer.kind}`")
    notes = [f"In this script, {name} takes {text}." for text, name in found.items()]
    return (*notes[:MAX_CALLS], *[f"It has {len(notes) - MAX_CALLS} more such calls."] * (len(notes) > MAX_CALLS))


def _all(layer: Layer) -> Iterator[Layer]:
    yield layer
    for inner in layer.layers:
        yield from _all(inner)


def _shapes(shapes: Sequence[Axes | None]) -> str:
    return ", ".join("?" if shape is None else f"[{', '.join(map(str, shape))}]" for shape in shapes) or "no tensor"
