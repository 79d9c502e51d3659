"""A summary as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from shapelens.cli.status import printable
from shapelens.summary import rows

if TYPE_CHECKING:
    from shapelens.summary.data import Json

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def as_markdown(calls: Sequence[Json], remarks: Sequence[str], depth: int) -> str:
    blocks = [block for call in calls for block in _call(call, depth)]
    blocks += ["\n".join(f"- {_escaped(remark)}" for remark in remarks)] * bool(remarks)
    return "\n\n".join(blocks) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _line(indent: int, *cells: str) -> str:
    return f"| {'&emsp;' * indent}{' | '.join(map(_escaped, cells))} |"


def _call(call: Json, depth: int) -> Iterator[str]:
    yield f"## {_escaped(rows.title_of(call))}"
    lines = ["| Layer | Class | Input | Output | Parameters | FLOPs | Activations |", "|---|---|---|---|--:|--:|--:|"]
    for row in rows.Tree(call).rows(depth):
        cells = [""] * 6
        if (layer := row.layer) is not None:
            counts = [
                rows.count_text(layer, key, key == "parameters") for key in ("parameters", "flops", "activations")
            ]
            cells = [layer["class"], rows.shapes_text(layer["inputs"]), rows.shapes_text(layer["outputs"]), *counts]
        lines.append(_line(row.depth, row.name + f" x{row.times}" * (row.times > 1), *cells))
    if len(lines) > 2:
        yield "\n".join(lines)
    totals = [_line(label.startswith(" "), label.strip(), figure) for label, figure in rows.totals_of(call)]
    yield "\n".join(["| Total | |", "|---|--:|", *totals])
    yield from map(_escaped, rows.notes_of(call))
