"""The engine's facade: text in, plain results out."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from shape_engine import syntax
from shape_engine.cancel import CancelToken
from shape_engine.ide import layer_notes
from shape_engine.ide.document import Document
from shape_engine.ide.runs import Runs
from shape_engine.ide.scenarios import summary_of
from shape_engine.results import Hint, Hover, Model, Program, Report, Scenario, Sizes, Summary
from shape_engine.rules import Registry
from shape_engine.scenario.models import models_of
from shape_engine.scenario.program import run_scenario
from shape_engine.sources.files import Files
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

RECURSION_LIMIT = 8000
T = TypeVar("T")


def _with_room(query: Callable[..., T], *arguments: object) -> T:
    """CPython keeps frames in chunks of 16 kB, and asks the system for a new one at each call across the end of one.

    That can double the time of a deeply recursive analysis. A huge frame gets a huge chunk, with room for the rest.
    """
    return query(*arguments)


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=1 << 16)


class Workspace:
    """A set of files that import each other. Every method may be called from any thread.

    A path is any string that names a buffer. Only one that is a file's absolute path can be imported.
    A query describes the text as it was when the query began, and raises `Cancelled` once its token is cancelled.
    """

    def __init__(
        self,
        registry: Registry,
        search_paths: Sequence[Path] = (),
        stub_paths: Sequence[Path] = (),
        packages: Sequence[tuple[str, Path]] = (),
        programs: Sequence[Program] = (),
    ) -> None:
        """`packages` gives the folder of each package whose folder has another name. `programs` have names."""
        self._registry = registry
        self._search_paths = [str(path) for path in search_paths]
        self._stub_paths = [str(path) for path in stub_paths]
        self._packages = {name: str(folder) for name, folder in packages}
        self._files = Files()
        self._documents: dict[str, Document] = {}
        self._models: dict[str, tuple[Module, int, tuple[Model, ...], set[str]]] = {}
        """Each with the text that it is for, the time, and the files that were read."""
        self._runs = Runs(self._files, registry, self._loader, programs)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))

    def set_text(self, path: str, text: str) -> None:
        """Open a buffer or replace its text, which from now on wins over the disk. Does no analysis."""
        self._files.set_text(path, text)
        self._documents.setdefault(path, Document(path, self._files, self._registry, self._loader))

    def close(self, path: str) -> None:
        """Forget a buffer and its results."""
        self._documents.pop(path, None)
        self._runs.close(path)
        self._models.pop(path, None)
        self._files.close(path)

    def file_changed(self, path: str) -> None:
        """Note that a file was written, created or deleted on disk."""
        self._files.changed_on_disk(path)
        self._runs.finder.forget(path)

    def dependents(self, path: str) -> list[str]:
        """The other open buffers whose last analysis read `path`, or looked for it."""
        links = self._files.links
        related = links.spellings(path)
        if self._files.text(path) is None:
            related = links.within(path).union(*(links.spellings(str(folder)) for folder in Path(path).parents))
        others = [other for other in list(self._documents) if other != path]
        return [other for other in others if not related.isdisjoint(self.dependencies(other))]

    def dependencies(self, path: str) -> set[str]:
        """The files and folders that the last analysis of a buffer read, or looked for."""
        document = self._documents.get(path)
        return document.dependencies | self._runs.dependencies(path) if document else set()

    def loader(self, path: str) -> Loader:
        """Follows the imports of a buffer as an analysis of it would."""
        return self._loader(self._files.module(path) or Module(path, syntax.parse("")))

    def stamp(self, path: str) -> str:
        """What analyses saw on disk at a path, in the terms of `shape_engine.sources.stamps`."""
        return self._files.stamp(path)

    def report(self, path: str, cancel: CancelToken | None = None, runs: bool = True) -> Report:
        """Analyse a whole buffer. The result is kept until the buffer, or a file that it read, changes.

        Unless it `runs` the buffer's programs, it has only what `prepare` has found for the present text.
        """
        document = self._documents.get(path)
        if document is None:
            return Report()
        report = _with_room(document.report, cancel or CancelToken())
        if runs:
            self.prepare(path, cancel)
        return self._runs.added_to(report, path)

    def hints(self, path: str, first_line: int, last_line: int, cancel: CancelToken | None = None) -> list[Hint]:
        """The hints on a range of lines. After an edit, this reruns only the functions on those lines if it can.

        It never runs a program, and has real sizes only if one has run on the present text.
        """
        document = self._documents.get(path)
        found = _with_room(document.hints, first_line, last_line, cancel or CancelToken()) if document else []
        real = self._runs.real_sizes(path)
        return real.hints(found, first_line, last_line) if real else found

    def hover(
        self, path: str, line: int, column: int, cancel: CancelToken | None = None, runs: bool = True
    ) -> Hover | None:
        document = self._documents.get(path)
        found = _with_room(document.hover, line, column, cancel or CancelToken()) if document else None
        if runs:
            self.prepare(path, cancel)
        if real := self._runs.real_sizes(path, at_a_glance=True):
            found = real.hover(found, line, column)
        if found is None or found.built is None:
            return found
        outcome = self._runs.finished(path)
        calls = outcome and layer_notes.in_program(found.built, outcome.summary, outcome.title_in(path))
        return replace(
            found, calls=calls or found.calls + layer_notes.by_default(found.built, self.models(path, cancel))
        )

    def models(self, path: str, cancel: CancelToken | None = None) -> tuple[Model, ...]:
        """The model classes of a buffer, with the parameters that each has by default."""
        module, clock = self._files.module(path), self._files.clock
        if module is None:
            return ()
        kept = self._models.get(path)
        if kept is None or kept[0] is not module or not self._files.changed_since(kept[1]).isdisjoint(kept[3]):
            found = _with_room(models_of, self._registry, self._loader, module, cancel or CancelToken())
            kept = self._models[path] = module, clock, *found
        return kept[2]

    def prepare(self, path: str, cancel: CancelToken | None = None, root: Path | None = None) -> None:
        """Run a buffer's programs, if they have not run on the present text. Scripts are looked for in `root`."""
        if path in self._documents:
            if root is not None:
                self._runs.roots[path] = str(root)
            _with_room(self._runs.run, path, list(self._documents), cancel or CancelToken())

    def glance(self, path: str, line: int, cancel: CancelToken | None = None) -> bool:
        """Prepare only a hover on one line of a model that a script imports. False if that takes a whole run."""
        return _with_room(self._runs.glance, path, line, cancel or CancelToken())

    def run(self, path: str, cancel: CancelToken | None = None) -> Summary | None:
        """What happens in the program that gives a buffer its sizes. Hints, hovers and reports share the run."""
        self.prepare(path, cancel)
        outcome = self._runs.finished(path)
        return outcome.summary if outcome else None

    def is_script(self, path: str) -> bool:
        return self._runs.finder.is_program(path)

    def program(self, path: str) -> Program | None:
        """The one that has given the present text of a buffer its sizes."""
        outcome = self._runs.finished(path)
        return outcome.program if outcome else None

    def programs(self, path: str, cancel: CancelToken | None = None) -> list[Program]:
        """All that may: the file itself, its named scenarios, and the scripts that import it."""
        return self._runs.programs(path, cancel or CancelToken())

    def choose(self, path: str, program: Program | None) -> None:
        """Take a buffer's sizes from this program. With None, from the first of its `programs` that reaches it."""
        self._runs.choose(path, program)

    def show_sizes(self, sizes: Sizes) -> None:
        """Whether models show their names, a program's numbers, or numbers where a script has no names."""
        self._runs.sizes = sizes

    def summary(self, path: str, scenario: Scenario | None = None, cancel: CancelToken | None = None) -> Summary:
        """Follow a buffer as a program, or run one of its models, and describe each outermost call of a model."""
        module = self._files.module(path)
        if module is None:
            return Summary()
        arguments = self._registry, self._loader, module, scenario or Scenario(), cancel or CancelToken()
        return summary_of(_with_room(run_scenario, *arguments), self._registry)

    def _loader(self, module: Module) -> Loader:
        return Loader(self._files, module, self._search_paths, self._stub_paths, self._packages)
