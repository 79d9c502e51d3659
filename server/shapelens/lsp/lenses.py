"""The code lenses on a model's class: its parameters, and its summary."""

from __future__ import annotations

from collections.abc import Iterator

from lsprotocol import types

from shape_engine.ide.layer_notes import layers_of
from shape_engine.results import Count, Model, Program, Summary
from shapelens.lsp.session import Snapshot
from shapelens.source import Cell

CHOOSE, SHOW = "shapelens.chooseScenario", "shapelens.showSummary"
"""Commands of the editor. Each gets the document's URI, and the first the name of the class."""


def code_lenses(snapshot: Snapshot, cell: Cell) -> list[types.CodeLens]:
    workspace, path = snapshot.workspace, snapshot.source.path
    models = [
        each for each in workspace.models(path, snapshot.cancel) if snapshot.source.cell_at(each.span.line) is cell
    ]
    summary = (workspace.run(path, snapshot.cancel) if models else None) or Summary()
    program = workspace.program(path) if models else None
    return [
        types.CodeLens(snapshot.locator.range(cell, model.span), command)
        for model in models
        for command in _commands(model, summary, program, cell.uri)
    ]


def _commands(model: Model, summary: Summary, program: Program | None, uri: str | None) -> Iterator[types.Command]:
    counts = {layer.parameters for layer in layers_of(summary) if layer.definition == model.span}
    if counts and program:
        source = "" if program.scenario.target and not program.name else f" in {program.title}"
        title = _parameters(counts) + source
    else:
        title = f"{_parameters({model.parameters})} by default" if model.parameters else "Choose an input"
    yield types.Command(title, command=CHOOSE, arguments=[uri, model.name])
    if any(call.model.definition == model.span for call in summary.calls):
        yield types.Command("Summary", command=SHOW, arguments=[uri])


def _parameters(counts: set[Count]) -> str:
    """Instances of one class may differ."""
    numbers = sorted({count.known if isinstance(count.known, int) else 0 for count in counts})
    if any(count.lost or isinstance(count.known, str) for count in counts):
        return f"At least {numbers[0]:,} parameters" if numbers[0] else "? parameters"
    if len(numbers) > 1:
        return f"{numbers[0]:,} to {numbers[-1]:,} parameters"
    return f"{numbers[0]:,} parameter{'s' * (numbers[0] != 1)}"
