"""Analyses many files on all cores."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module

from shapelens.cli.analysis import Analyser, Checked, announce_broken_plugins
from shapelens.cli.cores import usable_cores

_WORTH_A_PROCESS_BYTES = 30_000


def load_engine() -> None:
    """Forked workers inherit it."""
    announce_broken_plugins()
    import_module("shape_engine.workspace")
    gc.freeze()


def analyse_all(analyser: Analyser, files: Sequence[str], jobs: int | None) -> Iterator[tuple[str, Checked]]:
    """Gives each result as it comes. The largest files go first, so that no worker is left with one at the end."""
    sizes = {path: _size(path) for path in files}
    workers = min(len(files), jobs or min(usable_cores(), sum(sizes.values()) // _WORTH_A_PROCESS_BYTES))
    done: Iterator[tuple[str, Checked]]
    if workers > 1:
        from shapelens.cli.workers import in_processes

        done = in_processes(analyser, sorted(files, key=sizes.__getitem__, reverse=True), workers)
    else:
        done = ((path, analyser.check(path)) for path in files)
    return _with_progress(done, sizes) if sys.stderr.isatty() and len(files) > 1 else done


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def _with_progress(done: Iterable[tuple[str, Checked]], sizes: dict[str, int]) -> Iterator[tuple[str, Checked]]:
    """The bar counts bytes, which tell the time that is left better than files do."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = ("Checking", BarColumn(), f"{{task.fields[files]}}/{len(sizes)} files", TimeElapsedColumn())
    # It has no thread to refresh it, because a process with threads cannot fork safely.
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        bar.console.show_cursor()  # Ctrl-C leaves no time to bring it back.
        task = bar.add_task("", total=sum(sizes.values()) + len(sizes), files=0)
        for number, (path, checked) in enumerate(done, 1):
            bar.update(task, advance=sizes[path] + 1, files=number, refresh=True)
            yield path, checked
