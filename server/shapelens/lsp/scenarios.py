"""The requests about a document's program: which there are, which one is wanted, and what happens in it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from shape_engine.results import UNASKED_STEPS, Input, Model, Program, Report, Scenario
from shapelens.lsp.buffers import Buffer
from shapelens.lsp.client import Client
from shapelens.lsp.lenses import code_lenses
from shapelens.lsp.reporter import Reporter
from shapelens.lsp.session import Outdated, Session, Snapshot
from shapelens.summary.request import BadRequest, line_of, read_line

if TYPE_CHECKING:
    from shapelens.summary.data import Json

LIST, CHOOSE, SUMMARY, PAGE = (f"shapelens/{name}" for name in ("scenarios", "choose", "summary", "page"))
_PATIENCE_S = 5
_DEPTH = 2
T = TypeVar("T")
log = logging.getLogger(__name__)


class Scenarios:
    def __init__(self, session: Session, reporter: Reporter, client: Client) -> None:
        self._session = session
        self._reporter = reporter
        self._client = client
        self._reported = asyncio.Event()
        self._answered: set[str] = set()
        """The buffers whose lenses the editor has had since their last report."""
        reporter.listeners.append(self._on_report)

    def _on_report(self, buffer: Buffer) -> None:
        self._reported.set()
        self._reported = asyncio.Event()
        if buffer.uri in self._answered:
            self._answered.remove(buffer.uri)
            self._client.refresh_lenses()

    async def lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        if (buffer := self._session.owner(uri)) is None:
            return []

        def work(snapshot: Snapshot) -> list[types.CodeLens]:
            cell = next((cell for cell in snapshot.source.cells if cell.uri == uri), None)
            return code_lenses(snapshot, cell) if cell else []

        found = await self._after_report(buffer, work) or []
        if found:
            self._answered.add(buffer.uri)
        return found

    async def listing(self, params: Any) -> Json | None:
        """The programs that can give a document its sizes, and its models, each with a line to start an input from."""

        def work(snapshot: Snapshot) -> Json:
            workspace, path = snapshot.workspace, snapshot.source.path
            current, report = workspace.program(path), snapshot.report()
            programs = [
                {"title": each.title, "path": each.path, "isCurrent": each == current}
                for each in workspace.programs(path)
            ]
            models = workspace.models(path, snapshot.cancel)
            return {
                "programs": programs,
                "models": [{"name": m.name, "input": _line(m, report, current)} for m in models],
            }

        return await self._after_report(self._buffer(params), work)

    async def choose(self, params: Any) -> None:
        """A listed `program` with its `path`, or a `model` with an `input`. With neither, the server chooses again."""
        buffer, title, model = self._buffer(params), _field(params, "program", ""), _field(params, "model", "")
        program = None
        if model:
            try:
                program = Program(buffer.path, read_line(model, _field(params, "input", "")))
            except BadRequest as error:
                raise JsonRpcInvalidParams(str(error)) from None
            trial = replace(program.scenario, steps=UNASKED_STEPS)
            tried = await self._after_report(
                buffer, lambda each: each.workspace.summary(buffer.path, trial, each.cancel)
            )
            if tried and tried.refusal:
                raise JsonRpcInvalidParams(tried.refusal.message)
        elif title:
            known = await self._after_report(buffer, lambda snapshot: snapshot.workspace.programs(buffer.path))
            wanted = title, _field(params, "path", "")
            if (program := next((each for each in known or () if (each.title, each.path) == wanted), None)) is None:
                raise JsonRpcInvalidParams(f"there is no scenario {title!r} for this file")
        if not buffer.closed:
            self._reporter.schedule(self._session.choose(buffer, program))

    async def summary(self, params: Any) -> object:
        """With a `width`, lines of text. Otherwise what the `page` draws."""
        depth, width = max(_field(params, "depth", _DEPTH), 0), _field(params, "width", 0)

        def work(snapshot: Snapshot) -> object:
            from shapelens.lsp.summaries import as_diagram, as_lines

            return as_lines(snapshot, depth, width) if width else as_diagram(snapshot, depth)

        return await self._after_report(self._buffer(params), work)

    def page(self, _: object) -> str:
        from shapelens.summary.html import as_html

        return as_html("Summary", (), (), _DEPTH)

    def _buffer(self, params: Any) -> Buffer:
        uri = _field(params, "uri", "")
        if (buffer := self._session.buffers.get(uri) or self._session.owner(uri)) is None:
            raise JsonRpcInvalidParams(f"the document {uri!r} is not open")
        return buffer

    async def _after_report(self, buffer: Buffer, work: Callable[[Snapshot], T]) -> T | None:
        """Hints and problems come first. An edit starts the work again, on the new text."""
        while not buffer.closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_S):
                    while not buffer.closed and not self._reporter.delivered(buffer):
                        await self._reported.wait()
            try:
                return await self._session.run(buffer, buffer.source, buffer.program_lane, work)
            except Outdated:
                continue
            except Exception:
                log.exception("could not answer a request about the program of %s", buffer.uri)
                break
        return None


def _field(params: Any, name: str, default: T) -> T:
    value = getattr(params, name, None)
    if value is not None and type(value) is not type(default):
        raise JsonRpcInvalidParams(f"`{name}` must be of the type {type(default).__name__}")
    return default if value is None else value


def _line(model: Model, report: Report, current: Program | None) -> str:
    """What was typed last, or else what the class is known to need."""
    if current and current.scenario.target == model.name:
        return line_of(current.scenario)
    inputs = []
    for label in (
        each.label for signature in report.signatures for each in signature.parameters if each.span in model.inputs
    ):
        shape = tuple(axis if axis.isidentifier() or axis.isdecimal() else "?" for axis in label.axes or "?")
        inputs.append(Input(shape, label.dtype or "float32"))
    return line_of(Scenario(model.name, tuple((name, "") for name in model.needs), tuple(inputs)))
