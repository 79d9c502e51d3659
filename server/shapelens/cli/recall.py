"""The outcomes of earlier runs. One is reused only if everything that it was made from is still the same."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from typing import Any

from shape_engine.sources.stamps import stamp
from shapelens.cache import Store
from shapelens.cli.outcome import Outcome
from shapelens.fingerprint import program_fingerprint
from shapelens.project import Projects


class Recall:
    """The key holds what is known before an analysis, and the entry the stamps of what that went on to read."""

    def __init__(self, store: Store, projects: Projects, report_unused: bool) -> None:
        self._store = store
        self._projects = projects
        self._program = program_fingerprint()
        self._run = [self._program, os.getcwd(), report_unused]
        self._stamp = cache(stamp)

    def is_current(self) -> bool:
        """False if shapelens was edited or upgraded since this was made."""
        return program_fingerprint() == self._program

    def get(self, path: str) -> Outcome | None:
        entry: Any = self._store.get(self._key(path, self._stamp(path)))
        with suppress(TypeError, ValueError, LookupError, AttributeError):
            if all(self._stamp(other) == seen for other, seen in entry["stamps"].items()):
                return Outcome.of_data(entry["outcome"])
        return None

    def put(self, path: str, outcome: Outcome, stamps: dict[str, str]) -> None:
        self._store.put(self._key(path, stamps[path]), {"stamps": stamps, "outcome": outcome.as_data()})

    def _key(self, path: str, content: str) -> object:
        project = self._projects.of(path)
        return [*self._run, path, content, repr(project.paths), project.config.severity]
