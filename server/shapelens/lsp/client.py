"""What the editor can do, and what the server says to it unasked."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from shapelens.config import FILE_NAME

STATUS = "shapelens/status"
PROJECT_FILES = (FILE_NAME, "pyvenv.cfg", "*.pth")
_WATCHED = ("*.py", "*.pyi", *PROJECT_FILES)


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._complaints: set[str] = set()
        self._environments: set[str] = set()

    def _capability(self, name: str) -> Any:
        value: Any = self._server.client_capabilities
        for key in name.split("."):
            value = getattr(value, key, None)
        return value

    @property
    def pulls_diagnostics(self) -> bool:
        """An editor that cannot be told to pull again would miss what other files cause, so it is pushed to."""
        takes_pushes = self._capability("text_document.publish_diagnostics") is not None
        pulls = self._capability("text_document.diagnostic") is not None
        return pulls and (self.refreshes_diagnostics or not takes_pushes)

    @property
    def refreshes_diagnostics(self) -> bool:
        return bool(self._capability("workspace.diagnostics.refresh_support"))

    @property
    def refreshes_hints(self) -> bool:
        return bool(self._capability("workspace.inlay_hint.refresh_support"))

    @property
    def asks_for_fixes(self) -> bool:
        return self._capability("text_document.code_action") is not None

    @property
    def shows_progress(self) -> bool:
        return bool(self._capability("window.work_done_progress"))

    @property
    def has_configuration(self) -> bool:
        return bool(self._capability("workspace.configuration"))

    @property
    def renders_markdown(self) -> bool:
        return types.MarkupKind.Markdown in (self._capability("text_document.hover.content_format") or ())

    def complain(self, problems: Iterable[str]) -> None:
        """Show those of the current problems that are new."""
        current = dict.fromkeys(problems)
        for problem in current:
            if problem not in self._complaints:
                message = types.ShowMessageParams(types.MessageType.Warning, f"shapelens: {problem}")
                self._server.window_show_message(message)
        self._complaints = set(current)

    def log_environments(self, descriptions: Iterable[str]) -> None:
        """Log those of the environments in use that are new."""
        current = set(descriptions)
        for description in sorted(current - self._environments):
            message = types.LogMessageParams(types.MessageType.Info, f"Imports are read from {description}")
            self._server.window_log_message(message)
        self._environments = current or self._environments

    def watch_files(self) -> None:
        if self._capability("workspace.did_change_watched_files.dynamic_registration"):
            options = {"watchers": [{"globPattern": f"**/{name}"} for name in _WATCHED]}
            watch = types.Registration("shapelens-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._server.client_register_capability(types.RegistrationParams([watch]))

    def publish(self, uri: str, version: int | None, diagnostics: list[types.Diagnostic]) -> None:
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def refresh_hints(self) -> None:
        if self.refreshes_hints:
            self._server.workspace_inlay_hint_refresh(None)

    def refresh_lenses(self) -> None:
        if self._capability("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def refresh_diagnostics(self) -> None:
        if self.refreshes_diagnostics:
            self._server.workspace_diagnostic_refresh(None)

    def status(self, uri: str, known: int, total: int, environment: str, blind: str | None) -> None:
        match self._capability("experimental"):
            case {"shapelensStatus": True}:
                status = {"uri": uri, "known": known, "total": total, "environment": environment, "blind": blind}
                self._server.protocol.notify(STATUS, status)
