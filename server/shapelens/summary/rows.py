"""What the text and Markdown formats share: the tree of layers with its repeats folded, and the totals."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from shapelens.summary.data import Json

LONGEST_PATTERN = 8
_TITLES = {
    "parameters": "Parameters",
    "trainable": "Trainable parameters",
    "flops": "FLOPs",
    "activations": "Activations",
}
_MEMORY = {"weights": "weights", "gradients": "gradients", "optimizer": "Adam's state", "activations": "activations"}


class Row(NamedTuple):
    depth: int
    name: str
    times: int
    layer: Json | None
    """None for the heading of several layers that repeat together."""


class Tree:
    def __init__(self, call: Json) -> None:
        self._call = call
        self._inside: defaultdict[int, list[Json]] = defaultdict(list)
        for layer in call["layers"]:
            self._inside[layer["parent"]].append(layer)
        self._likeness: dict[int, int] = {}
        """Layers that have the same number here look alike all the way down."""
        looks: dict[object, int] = {}
        for layer in reversed(call["layers"]):
            shown = repr([layer[key] for key in ("class", "inputs", "outputs", "parameters", "trainable", "flops")])
            inner = tuple((short_name(each, layer), self._likeness[each["id"]]) for each in self._inside[layer["id"]])
            self._likeness[layer["id"]] = looks.setdefault((shown, inner), len(looks))

    def rows(self, deepest: int) -> Iterator[Row]:
        return self._rows(self._call, 0, deepest)

    def _rows(self, parent: Json, depth: int, levels: int) -> Iterator[Row]:
        layers = self._inside[parent["id"]] if levels else []
        looks, start = [self._likeness[layer["id"]] for layer in layers], 0
        while start < len(layers):
            period, times = _repeat(looks, start)
            if period > 1:
                yield Row(depth, "repeated", times, None)
            for index in range(start, start + period):
                name = _range(*(short_name(layers[at], parent) for at in (index, index + period * (times - 1))))
                yield Row(depth + (period > 1), name, 1 if period > 1 else times, layers[index])
                yield from self._rows(layers[index], depth + 1 + (period > 1), levels - 1)
            start += period * times


def _repeat(looks: list[int], start: int) -> tuple[int, int]:
    """The length of the pattern that covers the most from here, and how often it comes."""
    best = (1, 1)
    for period in range(1, LONGEST_PATTERN + 1):
        pattern, times = looks[start : start + period], 1
        while looks[start + times * period : start + (times + 1) * period] == pattern:
            times += 1
        if times >= (2 if period == 1 else 3) and period * times > best[0] * best[1]:
            best = period, times
    return best


def short_name(layer: Json, parent: Json) -> str:
    return str(layer["name"]).removeprefix(f"{parent['name']}.") or "self"


def _range(first: str, last: str) -> str:
    """`blocks.0` and `blocks.11` are `blocks.0..11`."""
    stem = first.rpartition(".")[0]
    return first if first == last else f"{first}..{last.removeprefix(f'{stem}.')}"


def shapes_text(shapes: Sequence[Sequence[int | str] | None], most: int = 2) -> str:
    texts = ["?" if shape is None else f"[{', '.join(map(str, shape))}]" for shape in shapes[:most]]
    return ", ".join(texts) + (f" +{len(shapes) - most}" if len(shapes) > most else "")


def count_text(layer: Json, key: str, is_exact: bool = True) -> str:
    """A count that is not complete starts with `>=`, or is `?` if nothing of it is known."""
    partial = layer["partial"].get(key)
    value = partial["at_least"] if partial else layer[key]
    if partial and value == 0:
        return "?"
    is_bytes = key in (*_MEMORY, "memory")
    if isinstance(value, str):
        text = value + " bytes" * is_bytes
    elif is_bytes:
        text = _rounded(value, 1024, (" B", " KiB", " MiB", " GiB", " TiB", " PiB"))
    else:
        text = f"{value:,}" if is_exact else _rounded(value, 1000, ("", "K", "M", "G", "T", "P"))
    return f">={text}" if partial else text


def _rounded(value: int, base: int, units: Sequence[str]) -> str:
    power = next((power for power in range(len(units)) if value < 999.5 * base**power), None)
    if power is None:
        digits = str(value) if value.bit_length() < 10_000 else "?"
        return f"{digits[0]}.{digits[1:3]}e{len(digits) - 1}{units[0]}"
    return f"{value / base**power:.3g}{units[power]}"


def place_text(place: Json) -> str:
    return f"{place['path']}:{f'cell {cell}:' if (cell := place.get('cell')) else ''}{place['line']}"


def remark_text(remark: Json) -> str:
    return str(remark["message"]) + (f" ({place_text(remark['place'])})" if "place" in remark else "")


def title_of(call: Json) -> str:
    name = call["class"] + (f".{call['method']}" if call["method"] else "")
    return (
        f"{name}: {shapes_text(call['inputs'], 4) or 'no tensor'} -> {shapes_text(call['outputs'], 4) or 'no tensor'}"
    )


def totals_of(call: Json) -> Iterator[tuple[str, str]]:
    """Each label with its figure. An indented one is a part of the one before."""
    yield "Parameters", count_text(call, "parameters")
    yield "  trainable", count_text(call, "trainable")
    if isinstance(call["parameters"], int) and isinstance(call["trainable"], int):
        yield "  frozen", f"{call['parameters'] - call['trainable']:,}"
    exact, short = count_text(call, "flops"), count_text(call, "flops", is_exact=False)
    yield "FLOPs, forward", exact if exact == short else f"{exact} ({short})"
    yield "Memory to train", count_text(call, "memory")
    yield from ((f"  {label}", count_text(call, key)) for key, label in _MEMORY.items())


def notes_of(call: Json) -> Iterator[str]:
    """Why counts are not complete."""
    causes: defaultdict[str, list[str]] = defaultdict(list)
    for key, title in _TITLES.items():
        if key in call["partial"] and not (key == "trainable" and "parameters" in call["partial"]):
            causes[remark_text(call["partial"][key])].append(title)
    if not causes and "weights" in call["partial"]:
        causes[remark_text(call["partial"]["weights"])].append("Weights")
    for cause, (first, *others) in causes.items():
        names = " and ".join([first, *(title if title == "FLOPs" else title.lower() for title in others)])
        yield f"{names} are counted only in part: {cause}."
