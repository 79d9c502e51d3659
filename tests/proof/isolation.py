"""Running torch on input that may crash or hang it. Each job gets a forked process."""

import mmap
import os
import pickle
import resource
import signal
import struct
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
CPU_SECONDS_PER_CALL = 5
MAX_RESTARTS = 25


class Guard:
    """Numbers the risky calls of a job, so that a rerun can leave out those that killed its process."""

    def __init__(self) -> None:
        self._latest = mmap.mmap(-1, 8)
        self._count = 0
        self.fatal: set[int] = set()

    @property
    def latest(self) -> int:
        return struct.unpack("q", self._latest[:8])[0]

    @contextmanager
    def risky(self) -> Iterator[bool]:
        """Yields False if this call must be left out."""
        self._count += 1
        if self._count in self.fatal:
            yield False
            return
        self._latest[:8] = struct.pack("q", self._count)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_CALL)
        try:
            yield True
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


def isolated(work: Callable[[Guard], T]) -> T:
    """The result of `work`, which must make the same calls in the same order each time that it is run."""
    guard = Guard()
    for _ in range(MAX_RESTARTS):
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            _serve(work, guard, writer)
        os.close(writer)
        with open(reader, "rb") as pipe:
            answer = pipe.read()
        if os.waitpid(child, 0)[1] == 0:
            result, problem = pickle.loads(answer)
            if problem:
                raise RuntimeError(problem)
            return result
        guard.fatal.add(guard.latest)
    raise RuntimeError(f"the process died {MAX_RESTARTS} times")


def _serve(work: Callable[[Guard], object], guard: Guard, writer: int) -> None:
    try:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        quiet = os.open(os.devnull, os.O_WRONLY)  # LAPACK and torch's C++ write their complaints to both.
        os.dup2(quiet, 1)
        os.dup2(quiet, 2)
        try:
            answer = work(guard), None
        except Exception:
            answer = None, traceback.format_exc()
        with open(writer, "wb") as pipe:
            pickle.dump(answer, pipe)
        os._exit(0)
    finally:
        os._exit(1)
