"""The open buffers, their engine workspaces, and the analyses that are running.

All state changes on the event loop. Worker threads see only a `Snapshot`.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from shape_engine.cancel import Cancelled, CancelToken
from shape_engine.codes import SEVERITIES
from shape_engine.results import Diagnostic, Program, Report, Sizes, Span
from shape_engine.workspace import Workspace
from shapelens.config import Config
from shapelens.findings import describe_crash, findings
from shapelens.fixes.trials import Trials
from shapelens.lsp.buffers import Buffer
from shapelens.lsp.memory import IdleCollector
from shapelens.lsp.positions import Encoding, Locator
from shapelens.project import ImportPaths, Projects
from shapelens.source import Source, Sources

if TYPE_CHECKING:
    from shape_engine.rules import Registry

T = TypeVar("T")
_MAX_THREADS = 32
_PATIENCE_S = 2.0
_AFTER_ANSWER_S = 0.005
log = logging.getLogger(__name__)


class Outdated(Exception):
    """The buffer changed or closed before the answer was ready."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    source: Source
    workspace: Workspace
    config: Config
    locator: Locator
    trials: Trials
    cancel: CancelToken

    def report(self, runs: bool = True) -> Report:
        path = self.source.path
        try:
            return self.workspace.report(path, self.cancel, runs)
        except Exception as error:
            self.cancel.check()
            log.exception("could not analyse %s", path)
            code = "internal-error"
            return Report(
                diagnostics=(Diagnostic(Span(path, 1, 0, 1, 0), code, SEVERITIES[code], describe_crash(error)),)
            )

    def findings(self, report: Report) -> list[Diagnostic]:
        return findings(self.source, report, self.config) if self.config.covers(Path(self.source.path)) else []


@dataclass(eq=False, slots=True)
class _Job:
    buffer: Buffer
    cancel: CancelToken = field(default_factory=CancelToken)
    changed_meanwhile: set[str] = field(default_factory=set)


class Session:
    """Each method that changes something returns the buffers whose results it may have changed."""

    def __init__(self, registry: Registry, warm_up: Callable[[], None] | None = None) -> None:
        """`warm_up` is called once, after the first answer."""
        self._warm_up = warm_up
        self.encoding = Encoding()
        self.buffers: dict[str, Buffer] = {}
        self.projects = Projects(())
        self.sizes: Sizes = "auto"
        self._registry = registry
        self._preparing: set[asyncio.Task[None]] = set()
        self._workspaces: dict[ImportPaths, Workspace] = {}
        self._trials: dict[ImportPaths, Trials] = {}
        self._jobs: set[_Job] = set()
        self._collector = IdleCollector()
        self._pool = ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix="analysis")

    @property
    def workspaces(self) -> list[Workspace]:
        return list(self._workspaces.values())

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def owner(self, uri: str) -> Buffer | None:
        """The buffer that holds a text document, which may be a notebook's cell."""
        return next((buffer for buffer in self.buffers.values() if uri in buffer.texts), None)

    def locator(self, buffer: Buffer) -> Locator:
        return Locator(Sources(each.source for each in (*self.buffers.values(), buffer)), self.encoding)

    def update(self, buffer: Buffer) -> list[Buffer]:
        """Take in a buffer that was opened or edited. Every workspace gets it, since any may import it."""
        self.buffers[buffer.uri] = buffer
        affected = self._invalidate([buffer.path])
        for workspace in self._workspaces.values():
            workspace.set_text(buffer.path, buffer.source.lines.text)
        return affected

    def close(self, buffer: Buffer) -> list[Buffer]:
        affected = self._invalidate([buffer.path])
        buffer.closed = True
        del self.buffers[buffer.uri]
        for workspace in self._workspaces.values():
            workspace.close(buffer.path)
        self._drop_unused_workspaces()
        return [other for other in affected if other is not buffer]

    def files_changed(self, paths: Sequence[str]) -> list[Buffer]:
        opened = {buffer.path for buffer in self.buffers.values()}
        affected = self._invalidate([path for path in paths if path not in opened])
        for key, workspace in list(self._workspaces.items()):
            if any(Path(path).is_relative_to(folder) for folder in key.stubs for path in paths):
                del self._workspaces[key]
                affected = self._cancel(self.buffers.values())
            else:
                for path in paths:
                    workspace.file_changed(path)
        return affected

    def configure(self, projects: Projects) -> list[Buffer]:
        before, self.projects = self.projects, projects
        self._drop_unused_workspaces()
        return self._cancel(each for each in self.buffers.values() if before.of(each.path) != projects.of(each.path))

    def choose(self, buffer: Buffer, program: Program | None) -> list[Buffer]:
        self._workspace(buffer).choose(buffer.path, program)
        return self._cancel([buffer])

    def show_sizes(self, sizes: Sizes) -> list[Buffer]:
        before, self.sizes = self.sizes, sizes
        for workspace in self._workspaces.values():
            workspace.show_sizes(sizes)
        return self._cancel(self.buffers.values()) if sizes != before else []

    def prepare(self, buffer: Buffer, source: Source, line: int | None = None) -> asyncio.Task[None]:
        """Run the buffer's programs, or as much as a hover on `line` needs. That holds up no hints."""
        path, root = source.path, self.projects.of(buffer.path).root

        def glance(each: Snapshot) -> bool:
            return line is not None and each.workspace.glance(path, line, each.cancel)

        def whole(each: Snapshot) -> None:
            each.workspace.prepare(path, each.cancel, root)

        async def run() -> None:
            try:
                if line is None or not await self.run(buffer, source, buffer.glance_lane, glance):
                    await self.run(buffer, source, buffer.program_lane, whole)
            except Outdated:
                pass
            except Exception:
                log.exception("could not run the programs of %s", buffer.uri)

        self._preparing.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._preparing.discard)
        return task

    async def await_programs(self, buffer: Buffer, source: Source, line: int | None = None) -> None:
        """A script is waited for. A file that some script only imports has answers of its own meanwhile."""
        workspace, task = self._workspace(buffer), self.prepare(buffer, source, line)
        await asyncio.wait([task], timeout=_PATIENCE_S)
        if not task.done() and await asyncio.to_thread(workspace.is_script, buffer.path):
            await asyncio.wait([task])

    async def run(self, buffer: Buffer, source: Source, lane: asyncio.Lock, work: Callable[[Snapshot], T]) -> T:
        """Do `work` on a worker, again if a file that it read has changed. Raises `Outdated` once `source` is old."""
        async with lane:
            while buffer.source is source and not buffer.closed:
                job = _Job(buffer)
                workspace = self._workspace(buffer)
                config = self.projects.of(buffer.path).config
                snapshot = Snapshot(
                    source, workspace, config, self.locator(buffer), self._trials_in(buffer), job.cancel
                )
                self._jobs.add(job)
                self._collector.busy()
                try:
                    result = await asyncio.get_running_loop().run_in_executor(self._pool, work, snapshot)
                except (Cancelled, Exception):
                    if not job.cancel.cancelled:
                        raise
                else:
                    read_old_text = any(buffer.path in workspace.dependents(path) for path in job.changed_meanwhile)
                    if not job.cancel.cancelled and not read_old_text:
                        return result
                finally:
                    job.cancel.cancel()
                    self._jobs.remove(job)
                    if not self._jobs:
                        self._collector.idle()
                        if self._warm_up:
                            asyncio.get_running_loop().call_later(_AFTER_ANSWER_S, self._warm_up)
                            self._warm_up = None
        raise Outdated

    def _workspace(self, buffer: Buffer) -> Workspace:
        paths = self.projects.of(buffer.path).paths
        if paths not in self._workspaces:
            workspace = self._workspaces[paths] = self._empty_workspace(paths)
            for each in self.buffers.values():
                workspace.set_text(each.path, each.source.lines.text)
        return self._workspaces[paths]

    def _trials_in(self, buffer: Buffer) -> Trials:
        paths = self.projects.of(buffer.path).paths
        if paths not in self._trials:
            opened = [each.source for each in self.buffers.values()]
            self._trials[paths] = Trials(self._workspace(buffer), partial(self._empty_workspace, paths), opened)
        return self._trials[paths]

    def _empty_workspace(self, paths: ImportPaths) -> Workspace:
        workspace = Workspace(self._registry, paths.search, paths.stubs, paths.packages, paths.programs)
        workspace.show_sizes(self.sizes)
        return workspace

    def _drop_unused_workspaces(self) -> None:
        if used := {self.projects.of(buffer.path).paths for buffer in self.buffers.values()}:
            self._workspaces = {paths: workspace for paths, workspace in self._workspaces.items() if paths in used}

    def _invalidate(self, paths: Sequence[str]) -> list[Buffer]:
        stale = set(paths)
        for workspace in self._workspaces.values():
            for path in paths:
                stale.update(workspace.dependents(path))
        for job in self._jobs:
            job.changed_meanwhile.update(paths)
        return self._cancel(buffer for buffer in self.buffers.values() if buffer.path in stale)

    def _cancel(self, buffers: Iterable[Buffer]) -> list[Buffer]:
        affected = list(buffers)
        self._trials.clear()
        for job in self._jobs:
            if job.buffer in affected:
                job.cancel.cancel()
        return affected
