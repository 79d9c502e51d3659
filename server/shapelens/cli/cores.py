"""How many processes can run at once."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that this process may run on, or fewer if its container has less CPU time than that."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_quotas(root)])


def _quotas(root: Path) -> Iterator[int]:
    """Those of the process's control group and of each group above it, in both versions of the interface."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        controllers, _, name = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(name.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / controllers / each for each in (group, *group.parents)):
            with suppress(ValueError):
                quota, period = map(int, " ".join(_read(folder / file) for file in files).split())
                if quota > 0 and period > 0:
                    yield math.ceil(quota / period)


def _read(file: Path) -> str:
    with suppress(OSError, ValueError):
        return file.read_text()
    return ""
