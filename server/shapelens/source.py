"""A file or a notebook as one program, with the way back from its lines to its cells."""

from __future__ import annotations

import json
import os
import re
import stat
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from shape_engine.syntax import UnreadableSource, decode
from shapelens.config import cause_of
from shapelens.magics import to_python
from shapelens.text import NEWLINE, Lines, decode_data

MAX_FILE_MB = 128
_LINE_MENTION = re.compile(r"\bline (\d{1,9})\b(?! of )")


class Unreadable(Exception):
    """A file that cannot be analysed. The message is the cause."""


@dataclass(frozen=True, slots=True)
class Cell:
    """Text as the user sees it. A plain file is one cell with no number."""

    lines: Lines
    first_line: int = 1
    number: int | None = None
    uri: str | None = None

    def local(self, line: int) -> int:
        return line - self.first_line + 1


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    lines: Lines
    """What the engine reads: plain Python, with lines that end with LF."""
    cells: tuple[Cell, ...]

    @classmethod
    def of_file(cls, path: str, lines: Lines, uri: str | None = None) -> Source:
        program = Lines(NEWLINE.sub("\n", lines.text)) if "\r" in lines.text else lines
        return cls(path, program, (Cell(lines, uri=uri),))

    @classmethod
    def of_notebook(cls, path: str, code: Iterable[tuple[int, Lines, str | None]]) -> Source:
        """Joins code cells, each given by its number, its text and its URI."""
        cells, first_line = [], 1
        for number, lines, uri in code:
            cells.append(Cell(lines, first_line, number, uri))
            first_line += len(lines)
        return cls(path, Lines("".join(to_python(cell.lines.text) + "\n" for cell in cells)), tuple(cells))

    def cell_at(self, line: int) -> Cell:
        if not self.cells:
            return Cell(self.lines)
        return self.cells[max(bisect_right(self.cells, line, key=lambda cell: cell.first_line) - 1, 0)]

    def describe(self, line: int) -> str:
        cell = self.cell_at(line)
        return f"line {line}" if cell.number is None else f"line {cell.local(line)} of cell {cell.number}"

    def reword(self, message: str) -> str:
        """A message of the engine, with its mentions of lines as the user counts them."""
        return _LINE_MENTION.sub(lambda mention: self.describe(int(mention[1])), message)


def read_source(path: str) -> Source:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
        if status.st_size > MAX_FILE_MB << 20:
            raise Unreadable(f"it is larger than the limit of {MAX_FILE_MB} MB")
        data = Path(path).read_bytes()
        if path.lower().endswith(".ipynb"):
            return Source.of_notebook(path, _code_cells(data))
        return Source.of_file(path, Lines(decode(data)))
    except OSError as error:
        raise Unreadable(cause_of(error)) from error
    except UnreadableSource as error:
        raise Unreadable(str(error)) from error


def _code_cells(data: bytes) -> list[tuple[int, Lines, None]]:
    try:
        notebook = json.loads(decode_data(data))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not a notebook, because it is not valid JSON: {error}") from error
    match notebook:
        case {"metadata": {"language_info": {"name": str(language)}} | {"kernelspec": {"language": str(language)}}} if (
            "python" not in language.lower()
        ):
            return []
        case {"cells": list(cells)}:
            texts = enumerate((_python_in(cell, number) for number, cell in enumerate(cells, 1)), 1)
            return [(number, Lines(text), None) for number, text in texts if text is not None]
        case {"worksheets": _}:
            raise Unreadable("it is in notebook format 3; open and save it in Jupyter to get format 4")
    raise Unreadable('it is not a notebook, because it has no list of "cells"')


def _python_in(cell: object, number: int) -> str | None:
    match cell:
        case {"cell_type": str(kind)} if kind != "code":
            return None
        case {"metadata": {"vscode": {"languageId": str(language)}}} if language != "python":
            return None
        case {"cell_type": "code", "source": str(text)}:
            return text
        case {"cell_type": "code", "source": list(lines)} if all(isinstance(line, str) for line in lines):
            return "".join(lines)
    raise Unreadable(f'cell {number} lacks a "cell_type" or a "source" of text')


class Sources:
    """The text behind any span: that of a given source, or else what is on disk."""

    def __init__(self, known: Iterable[Source]) -> None:
        self._by_path: dict[str, Source | None] = {source.path: source for source in known}

    def get(self, path: str) -> Source | None:
        if path not in self._by_path:
            self._by_path[path] = None
            with suppress(OSError, ValueError, Unreadable):
                status = os.stat(path)
                self._by_path[path] = _read_version(path, status.st_mtime_ns, status.st_size)
        return self._by_path[path]


@lru_cache(maxsize=16)
def _read_version(path: str, _modified: int, _size: int) -> Source:
    """Hints link to the same few files on every keystroke."""
    return read_source(path)
