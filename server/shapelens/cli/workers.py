"""Analyses files in other processes. A worker that dies costs only the file that kills it."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from shapelens.cli.analysis import Analyser, Checked
from shapelens.cli.files import display_path
from shapelens.cli.outcome import Outcome
from shapelens.cli.status import silence_the_engine

MAX_WORKERS = 61  # the most that Windows can wait for
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class _Worker:
    def __init__(self, analyser: Analyser) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"  # A spawned worker must not import from the folder that is being checked.
        context = cast("multiprocessing.context.DefaultContext", multiprocessing.get_context(START_METHOD))
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(analyser, theirs), daemon=True)
        with _interrupts_held():
            self._process.start()
        theirs.close()
        self.path = ""

    def begin(self, path: str) -> None:
        self.path = path
        with suppress(OSError):  # If it is dead, `result` tells.
            self.pipe.send(path)

    def result(self) -> Checked | None:
        """None if it has died."""
        with suppress(EOFError, OSError):
            return cast("Checked", self.pipe.recv())
        return None

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def in_processes(analyser: Analyser, files: Sequence[str], count: int) -> Generator[tuple[str, Checked], None, None]:
    """Hands the files out in the order given, one at a time."""
    waiting = deque(files)
    busy: dict[object, _Worker] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < min(count, MAX_WORKERS):
                worker = _Worker(analyser)
                busy[worker.pipe] = worker
                worker.begin(waiting.popleft())
            for pipe in wait([worker.pipe for worker in busy.values()]):
                worker = busy[pipe]
                path, checked = worker.path, worker.result()
                if checked and waiting:
                    worker.begin(waiting.popleft())
                else:
                    busy.pop(pipe).stop()
                crash = f"{display_path(path)}: its analysis crashed or ran out of memory"
                yield path, checked or Checked(Outcome(failure=crash))
    finally:
        for worker in busy.values():
            worker.stop()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A new process inherits the mask, so Ctrl-C cannot reach it before it is ready to ignore that."""
    if sys.platform == "win32":
        yield
        return
    if START_METHOD == "spawn":
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # To start it would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(analyser: Analyser, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence_the_engine()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(analyser.check(pipe.recv()))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
