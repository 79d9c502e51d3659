"""The text of open files and notebooks. pygls's own copy splits lines at form feeds, which corrupts edits."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence

from lsprotocol import types
from pygls.uris import to_fs_path

from shapelens.lsp.positions import Encoding
from shapelens.source import Source
from shapelens.text import Edit, Lines


def path_of(uri: str) -> str:
    """The engine's name for a document: its file if it has one, and else its URI."""
    try:
        path = to_fs_path(uri)
    except ValueError:
        return uri
    return path if path and "\0" not in path else uri


class Buffer:
    """An open file. `source` is replaced on every change, so its identity stands for a version."""

    def __init__(self, uri: str, documents: Iterable[types.TextDocumentItem]) -> None:
        self.uri = uri
        self.path = path_of(uri)
        self.texts: dict[str, Lines] = {}
        self.versions: dict[str, int] = {}
        self.closed = False
        # One query and one full report may run at a time, so that a slow file holds few threads.
        self.query_lane = asyncio.Lock()
        self.report_lane = asyncio.Lock()
        self._add(documents)
        self.source = self._snapshot()

    def edit(
        self,
        document: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
        encoding: Encoding,
    ) -> None:
        lines = self.texts[document.uri]
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                ends = (lines.offset(*encoding.place(lines, end)) for end in (change.range.start, change.range.end))
                start, end = sorted(ends)
                lines = lines.apply(Edit(start, end, change.text))
            else:
                lines = Lines(change.text)
        self.texts[document.uri] = lines
        self.versions[document.uri] = document.version
        self.source = self._snapshot()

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

    def change(self, changes: types.NotebookDocumentCellChanges, encoding: Encoding) -> None:
        if structure := changes.structure:
            splice = structure.array
            self._cells[splice.start : splice.start + splice.delete_count] = splice.cells or ()
            for closed in structure.did_close or ():
                self.texts.pop(closed.uri, None)
                self.versions.pop(closed.uri, None)
            self._add(structure.did_open or ())
        updated = {cell.document: cell for cell in changes.data or ()}
        self._cells = [updated.get(cell.document, cell) for cell in self._cells]
        for content in changes.text_content or ():
            if content.document.uri in self.texts:
                self.edit(content.document, content.changes, encoding)
        self.source = self._snapshot()

    def _add(self, documents: Iterable[types.TextDocumentItem]) -> None:
        super()._add(document for document in documents if document.language_id == "python")

    def _snapshot(self) -> Source:
        code = (
            (number, self.texts[cell.document], cell.document)
            for number, cell in enumerate(self._cells, 1)
            if cell.kind == types.NotebookCellKind.Code and cell.document in self.texts
        )
        return Source.of_notebook(self.path, code)
