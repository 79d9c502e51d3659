"""An editor for tests: pytest-lsp's client, speaking to a real server process."""

import asyncio
import sys
from pathlib import Path

from lsprotocol import converters, types
from pygls.protocol import default_converter
from pytest_lsp.client import LanguageClient, register_lsp_features

PATIENCE_S = 60
SERVER = (sys.executable, "-m", "shapelens", "server", "--stdio")
PUSHING = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}, "inlayHint": {}, "publishDiagnostics": {}},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "inlayHint": {"refreshSupport": True},
        "diagnostics": {"refreshSupport": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "notebookDocument": {"synchronization": {}},
    "experimental": {"shapelensStatus": True},
}
PULLING = PUSHING | {"textDocument": PUSHING["textDocument"] | {"diagnostic": {}}}


def span(line, column, end_line=None, end_column=None):
    end = types.Position(line if end_line is None else end_line, column if end_column is None else end_column)
    return types.Range(types.Position(line, column), end)


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


class Editor(LanguageClient):
    """Lines and columns count from 0, as in the protocol."""

    def __init__(self, root: Path):
        super().__init__(converter_factory=default_converter)
        register_lsp_features(self)
        self.root = root
        self.statuses, self.registrations, self.hint_refreshes = [], [], []
        self._version = 0
        self.feature("shapelens/status")(lambda params: self.statuses.append(params))
        self.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registrations.extend(params.registrations))
        self.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: self.hint_refreshes.append(params))

    async def start(self, capabilities=PULLING, options=None, folders=None, env=None, command=SERVER):
        await self.start_io(*command, env=env)
        if isinstance(capabilities, dict):
            capabilities = converters.get_converter().structure(capabilities, types.ClientCapabilities)
        folders = [types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders or [self.root]]
        params = types.InitializeParams(capabilities, workspace_folders=folders, initialization_options=options)
        self.offers = (await self.initialize_session(params)).capabilities

    def open(self, name, text):
        uri = name if ":" in name else (self.root / name).as_uri()
        item = types.TextDocumentItem(uri, "python", self.next_version(), text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def edit(self, uri, text, where=None):
        whole = types.TextDocumentContentChangeWholeDocument(text)
        change = types.TextDocumentContentChangePartial(where, text) if where else whole
        document = types.VersionedTextDocumentIdentifier(self.next_version(), uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, uri):
        self.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def write(self, name, text):
        """Change a file on disk, and say so as a file watcher would."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
        self.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def configure(self, settings):
        self.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))

    def next_version(self):
        self._version += 1
        return self._version

    def ask(self, method, params, request_id=None):
        """Sends at once, and gives a future."""
        reply = self.protocol.send_request_async(method, params, request_id)
        return asyncio.ensure_future(asyncio.wait_for(reply, PATIENCE_S))

    def hints(self, uri, first=0, last=10_000, request_id=None):
        params = types.InlayHintParams(types.TextDocumentIdentifier(uri), span(first, 0, last + 1, 0))
        return self.ask(types.TEXT_DOCUMENT_INLAY_HINT, params, request_id)

    async def labels(self, uri, first=0, last=10_000):
        return ["".join(part.value for part in hint.label) for hint in await self.hints(uri, first, last)]

    def hover(self, uri, line, column):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, column))
        return self.ask(types.TEXT_DOCUMENT_HOVER, params)

    async def pull(self, uri):
        params = types.DocumentDiagnosticParams(types.TextDocumentIdentifier(uri))
        return list((await self.ask(types.TEXT_DOCUMENT_DIAGNOSTIC, params)).items)

    async def codes(self, uri):
        return [diagnostic.code for diagnostic in await self.pull(uri)]

    def actions(self, uri, line, only=None, automatic=False):
        trigger = types.CodeActionTriggerKind.Automatic if automatic else types.CodeActionTriggerKind.Invoked
        context = types.CodeActionContext([], only, trigger)
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), span(line, 0), context)
        return self.ask(types.TEXT_DOCUMENT_CODE_ACTION, params)

    async def fix(self, uri, line, title):
        """Apply the quick fix whose title starts with `title`, and give its edits."""
        action = next(action for action in await self.actions(uri, line) if action.title.startswith(title))
        edits = action.edit.changes[uri]
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            self.edit(uri, edit.new_text, edit.range)
        return edits
