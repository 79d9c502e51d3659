"""A summary for the terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from shapelens.cli.status import printable
from shapelens.cli.terminal import GUTTER_STYLE, Terminal
from shapelens.summary import rows

if TYPE_CHECKING:
    from shapelens.summary.data import Json

_HEADINGS = ("Layer", "Input", "Output", "Parameters", "FLOPs", "Activations")
_WIDTH_FOR_ACTIVATIONS = 110
_FIRST_COUNT = 3
_GAP = "  "
_SPACED_OPERATOR = re.compile(r" ([-+*%]|//|\*\*) ")


class _Wrapper(textwrap.TextWrapper):
    """A formula breaks after an operator, and not inside a number."""

    wordsep_simple_re = re.compile(r"(\s+|(?<=[*+])(?![*\s]))")


class Line(NamedTuple):
    text: str = ""
    style: str = ""
    place: Json | None = None


def print_calls(calls: Sequence[Json], depth: int) -> None:
    terminal = Terminal()
    for call in calls:
        lines = lines_of(call, depth, terminal.console.width, terminal.symbols("─"))
        terminal.write([*(Text(line.text, line.style) for line in lines), Text()])


def lines_of(call: Json, depth: int, width: int, stroke: str = "─") -> Iterator[Line]:
    width, place = max(width, 50), call["place"]
    yield from (Line(text, "bold", place) for text in _wrapped(rows.title_of(call), width))
    yield from (Line(text, GUTTER_STYLE, place) for text in _wrapped(rows.place_text(place), width))
    count = len(_HEADINGS) - (width < _WIDTH_FOR_ACTIVATIONS)
    if body := [(_cells(row)[:count], row.layer and row.layer["place"]) for row in rows.Tree(call).rows(depth)]:
        widths = _widths([_HEADINGS[:count], *(cells for cells, _ in body)], width)
        rule = Line(stroke * (sum(widths) + len(_GAP) * (count - 1)), GUTTER_STYLE)
        yield from (Line(), *(Line(text, "bold") for text in _lines(_HEADINGS[:count], widths)), rule)
        yield from (Line(text, place=built) for cells, built in body for text in _lines(cells, widths))
        yield rule
    for label, figure in rows.totals_of(call):
        for left, right in zip_longest([label], _wrapped(figure, width - 17), fillvalue=""):
            yield Line(f"{left:<17}{right}", "" if label.startswith(" ") else "bold")
    for note in rows.notes_of(call):
        yield from (Line(), *(Line(text, "yellow") for text in _wrapped(note, width)))


def _cells(row: rows.Row) -> list[str]:
    layer, indent, times = row.layer, "  " * row.depth, f" x{row.times}" * (row.times > 1)
    if layer is None:
        return [f"{indent}{row.name}{times}", *[""] * (len(_HEADINGS) - 1)]
    name = row.name if row.name.startswith("<") else f"{row.name} {layer['class']}"
    counts = [rows.count_text(layer, key, key == "parameters") for key in ("parameters", "flops", "activations")]
    shapes = rows.shapes_text(layer["inputs"]), rows.shapes_text(layer["outputs"])
    figures = [_SPACED_OPERATOR.sub(r"\1", text) if text not in ("0", "0 B") else "" for text in (*shapes, *counts)]
    return [indent + printable(name) + times, *figures]


def _widths(table: Sequence[Sequence[str]], room: int) -> list[int]:
    """Narrow, one step at a time, the column in which that breaks the fewest cells."""
    lengths = [sorted(map(cell_len, column), reverse=True) for column in zip(*table, strict=True)]
    widths = [min(column[0], room) for column in lengths]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        costs = [
            sum(length >= width for length in column) / width**3 for column, width in zip(lengths, widths, strict=True)
        ]
        widths[costs.index(min(costs))] -= 1
    return widths


def _lines(cells: Sequence[str], widths: Sequence[int]) -> Iterator[str]:
    for parts in zip_longest(*map(_wrapped, cells, widths), fillvalue=""):
        padded = []
        for index, (part, width) in enumerate(zip(parts, widths, strict=True)):
            padding = " " * (width - cell_len(part))
            padded.append(part + padding if index < _FIRST_COUNT else padding + part)
        yield _GAP.join(padded)


def _wrapped(text: str, width: int) -> list[str]:
    if len(text := printable(text)) <= width:
        return [text]
    indent = " " * min(len(text) - len(text.lstrip()), width // 3)
    return _Wrapper(width, indent, f"{indent} ", break_on_hyphens=False).wrap(text.lstrip())
