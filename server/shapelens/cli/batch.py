"""Analyses many files on all cores."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from importlib import import_module

from shapelens.cli.analysis import Analyser, Outcome, announce_broken_plugins
from shapelens.cli.files import display_path
from shapelens.cli.status import silence_the_engine

_WORTH_A_PROCESS_BYTES = 30_000
_MAX_WORKERS = 61  # the most that Windows can wait for
_analyser: Analyser


def analyse_all(analyser: Analyser, files: Sequence[str]) -> list[Outcome]:
    """The outcome for each file, in the order given."""
    announce_broken_plugins()
    import_module("shape_engine.workspace")  # Forked workers inherit it.
    gc.freeze()
    sizes = {path: _size(path) for path in files}
    workers = min(_cores(), _MAX_WORKERS, len(files), sum(sizes.values()) // _WORTH_A_PROCESS_BYTES)
    if workers > 1:
        done = _in_processes(analyser, sorted(files, key=sizes.__getitem__), workers)
    else:
        done = ((path, analyser.check(path)) for path in files)
    try:
        outcomes = dict(_with_progress(done, len(files)) if sys.stderr.isatty() and len(files) > 1 else done)
    except BaseException:
        for child in multiprocessing.active_children():
            child.kill()
        raise
    return [outcomes[path] for path in files]


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _with_progress(done: Iterable[tuple[str, Outcome]], total: int) -> Iterator[tuple[str, Outcome]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("Checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    # It has no thread to refresh it, because a process with threads cannot fork safely.
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("", total=total)
        for item in done:
            bar.update(task, advance=1, refresh=True)
            yield item


def _in_processes(analyser: Analyser, waiting: list[str], workers: int) -> Iterator[tuple[str, Outcome]]:
    """Takes files from the end of `waiting`. A worker that dies costs only the file that kills it."""
    while waiting:
        suspects = yield from _until_a_crash(analyser, waiting, workers)
        for path in suspects:
            if (yield from _until_a_crash(analyser, [path], 1)):
                yield path, Outcome(failure=f"{display_path(path)}: its analysis crashed or ran out of memory")


def _until_a_crash(
    analyser: Analyser, waiting: list[str], workers: int
) -> Generator[tuple[str, Outcome], None, list[str]]:
    """Returns the files that were under way when a worker died."""
    os.environ["PYTHONSAFEPATH"] = "1"  # A spawned worker must not import from the folder that is being checked.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (analyser,))
    running: dict[Future[Outcome], str] = {}
    with suppress(BrokenProcessPool):
        while waiting or running:
            while waiting and len(running) < 2 * workers:
                future = pool.submit(_check, waiting[-1])
                running[future] = waiting.pop()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running[future], future.result()
                del running[future]
    pool.shutdown()
    return list(running.values())


def _start_worker(analyser: Analyser) -> None:
    global _analyser
    _analyser = analyser
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence_the_engine()
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check(path: str) -> Outcome:
    return _analyser.check(path)
