"""The text of open files and notebooks. pygls's own copy splits lines at form feeds, which corrupts edits."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lsprotocol import types
from pygls.uris import to_fs_path

from shapelens.lsp.positions import Encoding
from shapelens.source import Cell, Source
from shapelens.text import Edit, Lines, Shift, difference


def path_of(uri: str) -> str:
    """The engine's name for a document: its file if it has one, and else its URI."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return uri
    return path if path and "\0" not in path else uri


@dataclass(frozen=True, slots=True)
class Change:
    """One edit. Its lines are those of the whole program."""

    shift: Shift
    removed: str
    inserted: str
    whole: bool
    """The editor sent the whole text, and this is how it differs."""


class Buffer:
    """An open file. `source` is replaced on every change, so its identity stands for a version."""

    def __init__(self, uri: str, documents: Iterable[types.TextDocumentItem]) -> None:
        self.uri = uri
        self.path = path_of(uri)
        self.texts: dict[str, Lines] = {}
        self.versions: dict[str, int] = {}
        self.closed = False
        # One job of each kind may run at a time, so that a slow file holds few threads.
        self.query_lane = asyncio.Lock()
        self.report_lane = asyncio.Lock()
        self.program_lane = asyncio.Lock()
        self.glance_lane = asyncio.Lock()
        self.fix_lane = asyncio.Lock()
        self._add(documents)
        self.source = self._snapshot()

    def edit(
        self,
        document: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
        encoding: Encoding,
    ) -> list[Change]:
        lines, made = self.texts[document.uri], []
        above = cell.first_line - 1 if (cell := self.cell(document.uri)) else 0
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                ends = (lines.offset(*encoding.place(lines, end)) for end in (change.range.start, change.range.end))
                start, end = sorted(ends)
                edit, whole = Edit(start, end, change.text), False
            else:
                edit, whole = difference(lines.text, change.text), True
            old, lines = lines, lines.apply(edit)
            places = old.position(edit.start), old.position(edit.end), lines.position(edit.start + len(edit.text))
            shift = Shift(self.path, *((line + above, column) for line, column in places))
            made.append(Change(shift, old.text[edit.start : edit.end], edit.text, whole))
        self.texts[document.uri] = lines
        self.versions[document.uri] = document.version
        self.source = self._snapshot()
        return made

    def cell(self, uri: str) -> Cell | None:
        return next((cell for cell in self.source.cells if cell.uri == uri), None)

    def _add(self, documents: Iterable[types.TextDocumentItem]) -> None:
        for document in documents:
            self.texts[document.uri] = Lines(document.text)
            self.versions[document.uri] = document.version

    def _snapshot(self) -> Source:
        return Source.of_file(self.path, self.texts[self.uri], self.uri)


class Notebook(Buffer):
    def __init__(self, notebook: types.NotebookDocument, documents: Iterable[types.TextDocumentItem]) -> None:
        self._cells = list(notebook.cells)
        super().__init__(notebook.uri, documents)

    def rearrange(self, changes: types.NotebookDocumentCellChanges) -> bool:
        """Add, remove and move cells. Says whether that changed the program or the numbers of its cells."""
        before = self.source.cells
        if structure := changes.structure:
            splice = structure.array
            self._cells[splice.start : splice.start + splice.delete_count] = splice.cells or ()
            for closed in structure.did_close or ():
                self.texts.pop(closed.uri, None)
                self.versions.pop(closed.uri, None)
            self._add(structure.did_open or ())
        updated = {cell.document: cell for cell in changes.data or ()}
        self._cells = [updated.get(cell.document, cell) for cell in self._cells]
        if (source := self._snapshot()).cells != before:
            self.source = source
        return self.source is source

    def _add(self, documents: Iterable[types.TextDocumentItem]) -> None:
        super()._add(document for document in documents if document.language_id == "python")

    def _snapshot(self) -> Source:
        code = (
            (number, self.texts[cell.document], cell.document)
            for number, cell in enumerate(self._cells, 1)
            if cell.kind == types.NotebookCellKind.Code and cell.document in self.texts
        )
        return Source.of_notebook(self.path, code)
