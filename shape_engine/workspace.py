"""The engine's facade: text in, plain results out."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from shape_engine.cancel import CancelToken
from shape_engine.results import Hint, Hover, Report


class Workspace:
    """A set of files that import each other. Every method may be called from any thread.

    A path is any string that names a buffer. Only one that is a file's absolute path can be imported.
    A query describes the text as it was when the query began, and raises `Cancelled` once its token is cancelled.
    """

    def __init__(self, registry: object, search_paths: Sequence[Path] = (), stub_paths: Sequence[Path] = ()) -> None:
        raise NotImplementedError

    def set_text(self, path: str, text: str) -> None:
        """Open a buffer or replace its text, which from now on wins over the disk. Does no analysis."""
        raise NotImplementedError

    def close(self, path: str) -> None:
        """Forget a buffer and its results."""
        raise NotImplementedError

    def file_changed(self, path: str) -> None:
        """Note that a file was written, created or deleted on disk."""
        raise NotImplementedError

    def dependents(self, path: str) -> list[str]:
        """The other open buffers whose last analysis read `path`, or looked for it."""
        raise NotImplementedError

    def report(self, path: str, cancel: CancelToken | None = None) -> Report:
        """Analyse a whole buffer. The result is kept until the buffer, or a file that it read, changes."""
        raise NotImplementedError

    def hints(self, path: str, first_line: int, last_line: int, cancel: CancelToken | None = None) -> list[Hint]:
        """The hints on a range of lines. After an edit, this reruns only the functions on those lines if it can."""
        raise NotImplementedError

    def hover(self, path: str, line: int, column: int, cancel: CancelToken | None = None) -> Hover | None:
        raise NotImplementedError
