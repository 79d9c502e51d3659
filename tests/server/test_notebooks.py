"""A notebook's cells are one program."""

from lsprotocol import types

from tests.server.editor import span, until

CELLS = [
    "%pip install torch\nimport torch",
    "%%bash\necho 'it (is not Python",
    "!ls\na = torch.zeros(3, 4)",
    "c = a.sum(0)\nb = a @ torch.zeros(5, 6)",
]


def cell(name, text):
    uri = f"vscode-notebook-cell:/n.ipynb#{name}"
    return types.NotebookCell(types.NotebookCellKind.Code, uri), types.TextDocumentItem(uri, "python", 1, text)


def open_notebook(editor, texts=CELLS):
    cells, documents = zip(*(cell(number, text) for number, text in enumerate(texts)), strict=True)
    notebook = types.NotebookDocument((editor.root / "n.ipynb").as_uri(), "jupyter-notebook", 1, cells)
    editor.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, documents))
    return notebook.uri, [document.uri for document in documents]


def change(editor, notebook, **changes):
    event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
    identifier = types.VersionedNotebookDocumentIdentifier(editor.next_version(), notebook)
    editor.notebook_document_did_change(types.DidChangeNotebookDocumentParams(identifier, event))


async def test_results_are_given_in_each_cell(editor):
    await editor.start()
    notebook, cells = open_notebook(editor)
    assert [hint.position for hint in await editor.hints(cells[2])] == [types.Position(1, 1)]
    assert "Tensor[3, 4]" in (await editor.hover(cells[3], 1, 4)).contents.value
    [found] = await until(lambda: editor.diagnostics.get(cells[3]))
    assert (found.code, found.range.start.line) == ("matmul-mismatch", 1)
    assert editor.statuses[0].uri == notebook
    [action] = [action for action in await editor.actions(cells[3], 1) if action.title.startswith("Ignore")]
    assert action.edit.changes[cells[3]][0].range == span(1, 25)


async def test_a_cell_that_is_pulled_is_no_longer_pushed(editor):
    await editor.start()
    _, cells = open_notebook(editor)
    await until(lambda: editor.diagnostics.get(cells[3]))
    assert await editor.codes(cells[3]) == ["matmul-mismatch"]
    assert not editor.diagnostics[cells[3]]


async def test_editing_adding_and_removing_cells_updates_the_later_ones(editor):
    await editor.start()
    notebook, cells = open_notebook(editor)
    assert await editor.labels(cells[3], 0, 0) == [": Tensor[4]"]
    await until(lambda: editor.diagnostics.get(cells[3]))

    edit = types.TextDocumentContentChangePartial(span(1, 19, 1, 20), "5")
    content = types.NotebookDocumentCellContentChanges(types.VersionedTextDocumentIdentifier(2, cells[2]), [edit])
    change(editor, notebook, text_content=[content])
    await until(lambda: editor.hint_refreshes and not editor.diagnostics[cells[3]])
    assert await editor.labels(cells[3], 0, 0) == [": Tensor[5]"]

    new_cell, document = cell("new", "a = torch.zeros(3, 8)")
    splice = types.NotebookCellArrayChange(start=2, delete_count=1, cells=[new_cell])
    gone = [types.TextDocumentIdentifier(cells[2])]
    change(editor, notebook, structure=types.NotebookDocumentCellChangeStructure(splice, [document], gone))
    assert await editor.labels(cells[3], 0, 0) == [": Tensor[8]"]
    await until(lambda: editor.diagnostics[cells[3]])

    closed = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(notebook), [])
    editor.notebook_document_did_close(closed)
    await until(lambda: not editor.diagnostics[cells[3]])


async def test_messages_count_markdown_cells_too(editor):
    await editor.start()
    notebook, cells = open_notebook(editor)
    assert "line 2 of cell 3" in (await editor.pull(cells[3]))[0].message
    uri = "vscode-notebook-cell:/n.ipynb#title"
    splice = types.NotebookCellArrayChange(0, 0, [types.NotebookCell(types.NotebookCellKind.Markup, uri)])
    title = types.TextDocumentItem(uri, "markdown", 1, "# A = (title")
    change(editor, notebook, structure=types.NotebookDocumentCellChangeStructure(splice, [title]))
    await until(lambda: editor.diagnostic_refresh_count)
    assert "line 2 of cell 4" in (await editor.pull(cells[3]))[0].message
    assert [each.cells for each in editor.offers.notebook_document_sync.notebook_selector] == [None]


async def test_a_moved_cell_takes_the_shapes_of_its_new_place(editor):
    await editor.start()
    texts = ["import torch\na = torch.zeros(1)", "a = torch.zeros(2)", "b = a"]
    notebook, cells = open_notebook(editor, texts)
    assert await editor.labels(cells[2]) == [": Tensor[2]"]
    splice = types.NotebookCellArrayChange(1, 2, [cell(number, "")[0] for number in (2, 1)])
    change(editor, notebook, structure=types.NotebookDocumentCellChangeStructure(splice))
    await until(lambda: editor.hint_refreshes)
    assert await editor.labels(cells[2]) == [": Tensor[1]"]


async def test_a_cell_above_the_only_definition_has_no_shapes(editor):
    await editor.start()
    _, cells = open_notebook(editor, ["import torch", "b = a + 1", "a = torch.zeros(2)"])
    assert await editor.labels(cells[2]) == [": Tensor[2]"]
    assert await editor.labels(cells[1]) == []
