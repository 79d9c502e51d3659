"""Notices changes on disk that no editor reports.

Some editors watch no files. The others miss moved folders, and whatever lies outside the workspace.
"""

from __future__ import annotations

import asyncio
import logging
import os
import stat
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from shape_engine.sources.stamps import stamp
from shape_engine.workspace import Workspace
from shapelens.config import FILE_NAME
from shapelens.lsp.session import Session

_INTERVAL_S = 1.0
_SHARE_OF_TIME = 0.01
log = logging.getLogger(__name__)

_Signature = tuple[int, ...]


class DiskPoller:
    """Looks only at the paths that analyses read or looked for, and at the places for their configuration."""

    def __init__(self, session: Session, changed: Callable[[list[str]], None]) -> None:
        self._session = session
        self._changed = changed
        self._seen: dict[str, _Signature] = {}

    def opened(self, path: str) -> None:
        for file in _configurations([path]):
            self._seen.setdefault(file, _signature(file))

    async def run(self) -> None:
        cost = 0.0
        while True:
            await asyncio.sleep(max(_INTERVAL_S, cost / _SHARE_OF_TIME))
            opened = [buffer.path for buffer in self._session.buffers.values()]
            if opened and self._session.is_idle:
                try:
                    paths, cost = await asyncio.to_thread(self._look, self._session.workspaces, opened)
                    if paths:
                        self._changed(paths)
                except Exception:
                    log.exception("could not look for changes on disk")

    def _look(self, workspaces: list[Workspace], opened: list[str]) -> tuple[list[str], float]:
        start = time.thread_time()
        readers: dict[str, Workspace | None] = dict.fromkeys(_configurations(opened))
        readers |= {path: each for each in workspaces for buffer in opened for path in each.dependencies(buffer)}
        before, now = self._seen.copy(), {path: _signature(path) for path in readers}
        self._seen.update(now)

        def has_changed(path: str, reader: Workspace | None) -> bool:
            if path in before:
                return before[path] != now[path]
            return reader is not None and reader.stamp(path) != stamp(path)  # It may have since it was read.

        changed = [path for path, reader in readers.items() if path not in opened and has_changed(path, reader)]
        return changed, time.thread_time() - start


def _configurations(paths: Iterable[str]) -> set[str]:
    return {str(folder / FILE_NAME) for path in paths if os.path.isabs(path) for folder in Path(path).parents}


def _signature(path: str) -> _Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    if stat.S_ISDIR(status.st_mode) and not path.endswith(os.sep):
        return (status.st_ino,)
    return status.st_ino, status.st_size, status.st_mtime_ns
