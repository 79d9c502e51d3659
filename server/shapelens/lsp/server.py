"""Connects the protocol's methods to the session."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from shape_engine import syntax
from shapelens.lsp import scenarios
from shapelens.lsp.actions import QUICK_FIX, REWRITE
from shapelens.lsp.buffers import Buffer, Notebook, path_of
from shapelens.lsp.client import PROJECT_FILES, Client
from shapelens.lsp.disk import DiskPoller
from shapelens.lsp.positions import Encoding
from shapelens.lsp.progress import Progress
from shapelens.lsp.queries import AskAgain, Queries
from shapelens.lsp.reporter import Reporter
from shapelens.lsp.session import Session
from shapelens.lsp.settings import SECTION, Settings, parse_settings
from shapelens.lsp.transport import leave_with
from shapelens.lsp.typist import Typist
from shapelens.project import Projects
from shapelens.version import version

if TYPE_CHECKING:
    from shape_engine.rules import Registry

# Messages count Markdown cells too, as the user does.
_ALL_CELLS = types.NotebookDocumentFilterWithNotebook(notebook="*")
log = logging.getLogger(__name__)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR and not (record.exc_info and record.exc_info[0] is AskAgain)


class Server(LanguageServer):
    def __init__(self, registry: Registry) -> None:
        super().__init__("shapelens", version(), notebook_document_sync=types.NotebookDocumentSyncOptions([_ALL_CELLS]))
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)
        self._registry = registry
        self._session = Session(registry, self._warm_up)
        self._client = Client(self)
        self._typist = Typist()
        self._reporter = Reporter(self._session, self._client, self._typist, Progress(self, self._client))
        self._queries = Queries(self._session, self._reporter, self._client, self._typist)
        self._disk = DiskPoller(self._session, self._files_changed)
        self._settings = Settings()
        self._initial_python = ""
        self._folders: list[str] = []

        self.feature(types.INITIALIZE)(partial(self._initialize))
        del self.protocol.fm.builtin_features[types.WORKSPACE_EXECUTE_COMMAND]
        self._handle(types.INITIALIZED, self._initialized)
        self._handle(types.TEXT_DOCUMENT_DID_OPEN, self._did_open)
        self._handle(types.TEXT_DOCUMENT_DID_CHANGE, self._did_change)
        self._handle(types.TEXT_DOCUMENT_DID_SAVE, self._did_save)
        self._handle(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: self._close(params.text_document.uri))
        self._handle(types.NOTEBOOK_DOCUMENT_DID_OPEN, self._did_open_notebook)
        self._handle(types.NOTEBOOK_DOCUMENT_DID_CHANGE, self._did_change_notebook)
        self._handle(types.NOTEBOOK_DOCUMENT_DID_CLOSE, lambda params: self._close(params.notebook_document.uri))
        self._handle(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._did_change_configuration)
        self._handle(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._did_change_files)
        self._handle(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._did_change_folders)
        self._handle(types.TEXT_DOCUMENT_INLAY_HINT, self._queries.hints, types.InlayHintOptions(resolve_provider=True))
        self._handle(types.INLAY_HINT_RESOLVE, self._queries.explain_hint)
        self._handle(types.TEXT_DOCUMENT_HOVER, self._queries.hover)
        kinds = types.CodeActionOptions(code_action_kinds=[QUICK_FIX, REWRITE])
        self._handle(types.TEXT_DOCUMENT_CODE_ACTION, self._queries.code_actions, kinds)
        programs = scenarios.Scenarios(self._session, self._reporter, self._client)
        self._handle(types.TEXT_DOCUMENT_CODE_LENS, programs.lenses, types.CodeLensOptions(resolve_provider=False))
        self._handle(scenarios.LIST, programs.listing)
        self._handle(scenarios.CHOOSE, programs.choose)
        self._handle(scenarios.SUMMARY, programs.summary)
        self._handle(scenarios.PAGE, programs.page)

    def _handle(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        """Register a handler in place of any that pygls has."""
        self.protocol.fm.builtin_features.pop(method, None)
        self.feature(method, options)(partial(handler))  # pygls sets attributes, which a bound method cannot take.

    def _warm_up(self) -> None:
        """Does what the first edit would wait for: pygls builds a reader for each kind of message when it meets one."""
        edit = {"textDocument": {"uri": "", "version": 0}, "contentChanges": [{"text": ""}]}
        self.protocol.structure_message({"jsonrpc": "2.0", "method": types.TEXT_DOCUMENT_DID_CHANGE, "params": edit})
        syntax.warm_up()

    def _initialize(self, params: types.InitializeParams) -> None:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        self._session.encoding = Encoding(types.PositionEncodingKind(encoding).value)
        self._folders = [folder.uri for folder in params.workspace_folders or ()]
        if not self._folders and self.workspace.root_uri:
            self._folders = [self.workspace.root_uri]
        self._settings = parse_settings(params.initialization_options)
        self._initial_python = self._settings.python
        self._queries.hint_settings = self._settings.hints
        self._session.show_sizes(self._settings.hints.sizes)
        self._session.configure(self._read_projects())
        if self._client.pulls_diagnostics:
            options = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
            self._handle(types.TEXT_DOCUMENT_DIAGNOSTIC, self._queries.diagnostics, options)
        if params.process_id is not None:
            self._editor_watch = asyncio.create_task(leave_with(params.process_id))

    def _initialized(self, _: types.InitializedParams) -> None:
        if types.TEXT_DOCUMENT_DIAGNOSTIC not in self.protocol.fm.features:  # Not offered, but answered all the same.
            self._handle(types.TEXT_DOCUMENT_DIAGNOSTIC, self._queries.diagnostics)
        self._client.watch_files()
        self._polling = asyncio.create_task(self._disk.run())
        self._announce()

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._open(Buffer(params.text_document.uri, [params.text_document]))

    def _did_open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._open(Notebook(params.notebook_document, params.cell_text_documents))

    def _open(self, buffer: Buffer) -> None:
        self._close(buffer.uri)
        self._disk.opened(buffer.path)
        self._reporter.schedule(self._session.update(buffer))
        self._announce()

    def _close(self, uri: str) -> None:
        if buffer := self._session.buffers.get(uri):
            self._typist.stop()
            self._reporter.closed(buffer)
            self._reporter.schedule(self._session.close(buffer))

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._session.owner(params.text_document.uri):
            self._edit(buffer, params.text_document, params.content_changes)
            self._reporter.schedule(self._session.update(buffer))

    def _did_change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        notebook, changes = self._session.buffers.get(params.notebook_document.uri), params.change.cells
        if isinstance(notebook, Notebook) and changes:
            if notebook.rearrange(changes):
                self._typist.stop()
                self._reporter.rearranged(notebook)
            for content in changes.text_content or ():
                if content.document.uri in notebook.texts:
                    self._edit(notebook, content.document, content.changes)
            self._reporter.schedule(self._session.update(notebook))

    def _edit(
        self,
        buffer: Buffer,
        document: types.VersionedTextDocumentIdentifier,
        events: Sequence[types.TextDocumentContentChangeEvent],
    ) -> None:
        changes = buffer.edit(document, events, self._session.encoding)
        self._typist.edited(buffer, changes)
        self._reporter.edited(buffer, document.uri, changes)

    def _did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        """Editors that watch no files catch up with a new environment here."""
        self._typist.stop()
        self._reporter.schedule(self._session.files_changed([path_of(params.text_document.uri)]))
        self._reconfigure()

    def _did_change_files(self, params: types.DidChangeWatchedFilesParams) -> None:
        self._files_changed([path_of(change.uri) for change in params.changes])

    def _files_changed(self, paths: list[str]) -> None:
        self._reporter.schedule(self._session.files_changed(paths))
        if any(Path(path).match(pattern) for path in paths for pattern in PROJECT_FILES):
            self._reconfigure()

    def _did_change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = {folder.uri for folder in params.event.removed}
        self._folders = [uri for uri in self._folders if uri not in removed]
        self._folders += [folder.uri for folder in params.event.added]
        self._reconfigure()

    async def _did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        section = params.settings.get(SECTION) if isinstance(params.settings, dict) else None
        if section is None and self._client.has_configuration:
            request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            try:
                section = next(iter(await self.workspace_configuration_async(request) or ()), None)
            except JsonRpcException as error:
                log.warning("the editor did not give its settings: %s", error)
        if section is not None:
            self._settings = parse_settings(section, self._initial_python)
            if self._queries.hint_settings.sizes != self._settings.hints.sizes:
                self._reporter.schedule(self._session.show_sizes(self._settings.hints.sizes))
            if self._queries.hint_settings != self._settings.hints:
                self._queries.hint_settings = self._settings.hints
                self._client.refresh_hints()
            self._reconfigure()

    def _read_projects(self) -> Projects:
        paths = map(path_of, self._folders)
        return Projects([Path(path) for path in paths if os.path.isabs(path)], self._settings.python)

    def _reconfigure(self) -> None:
        self._reporter.schedule(self._session.configure(self._read_projects()))
        self._announce()

    def _announce(self) -> None:
        projects = [self._session.projects.of(buffer.path) for buffer in self._session.buffers.values()]
        in_projects = (problem for project in projects for problem in project.problems)
        self._client.complain([*self._registry.problems, *self._settings.problems, *in_projects])
        self._client.log_environments(project.environment.describe() for project in projects)
