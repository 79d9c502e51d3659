"""Between the engine's spans, in code points, and the editor's positions, in the units that it negotiated."""

from __future__ import annotations

from dataclasses import dataclass

from lsprotocol import types
from pygls.uris import from_fs_path

from shape_engine.results import Span
from shapelens.source import Cell, Sources
from shapelens.text import Lines

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str = "utf-16"

    def _width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        codec, unit = _CODECS[self.name]
        return len(text.encode(codec, "surrogatepass")) // unit

    def position(self, lines: Lines, line: int, column: int) -> types.Position:
        if line > len(lines):
            line, column = len(lines), len(lines.line(len(lines)))
        return types.Position(max(line - 1, 0), self._width(lines.line(line)[:column]))

    def place(self, lines: Lines, position: types.Position) -> tuple[int, int]:
        """The line and column of a position. One inside a character goes to that character's start."""
        line = position.line + 1
        text = lines.line(line)[: position.character]
        if text.isascii():
            return line, len(text)
        units = 0
        for column, character in enumerate(text):
            units += self._width(character)
            if units > position.character:
                return line, column
        return line, len(text)


class Locator:
    def __init__(self, sources: Sources, encoding: Encoding) -> None:
        self.sources = sources
        self.encoding = encoding

    def position(self, cell: Cell, line: int, column: int) -> types.Position:
        return self.encoding.position(cell.lines, cell.local(line), column)

    def place(self, cell: Cell, position: types.Position) -> tuple[int, int]:
        """The line of the whole program, and the column. A position past the cell stays in the cell."""
        line, column = self.encoding.place(cell.lines, position)
        if line > len(cell.lines):
            line, column = cell.lines.position(len(cell.lines.text))
        return line + cell.first_line - 1, column

    def range(self, cell: Cell, span: Span) -> types.Range:
        return types.Range(
            self.position(cell, span.line, span.column), self.position(cell, span.end_line, span.end_column)
        )

    def location(self, span: Span | None) -> types.Location | None:
        source = self.sources.get(span.path) if span else None
        if span is None or source is None:
            return None
        cell = source.cell_at(span.line)
        uri = cell.uri or from_fs_path(span.path)
        return types.Location(uri, self.range(cell, span)) if uri else None
