"""Measures shapelens on generated models. Run it from the repository's root, on Linux or macOS:

    .venv/bin/python -m benchmarks [latency] [cold] [check] [memory] [growth]

With no argument it measures all five. Times are CPU time, which a busy machine disturbs less than the clock. Latency is
the engine's, from a new text to the hints for the 60 lines around the edit, without the protocol. The exit status is 1
if ten times the input costs more than `MOST_FOR_TENFOLD` times as much, or if memory grows while editing.
"""

from __future__ import annotations

import argparse
import gc
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks import models, programs
from operator_specs import load_registry
from shape_engine import syntax
from shape_engine.workspace import Workspace

USUAL_MODELS = 10
USUAL_FILES = 4
USUAL_STEPS = 250
KEYSTROKES = 20
MEMORY_EDITS = 5_000
MOST_FOR_TENFOLD = 15
MOST_MEMORY_GROWTH = 1.05


class Editor:
    """One open file."""

    def __init__(self, folder: Path, size: int) -> None:
        (path,) = models.write_project(folder, 1, size)
        self.path, self.text = str(path), path.read_text()
        self.workspace = Workspace(load_registry())
        self.workspace.set_text(self.path, self.text)
        self.workspace.report(self.path)
        syntax.parse("1", syntax.parse(""))  # loads libcst, as an idle server does

    def type(self, kind: str, size: int) -> float:
        """The seconds from an edit to the hint that shows it."""
        text, line = models.EDITS[kind](self.text, size)
        start = time.process_time()
        self.workspace.set_text(self.path, text)
        hints = self.workspace.hints(self.path, line - 30, line + 30)
        seconds = time.process_time() - start
        if not any(hint.span.line == line and str(size) in hint.label.text for hint in hints):
            raise SystemExit(f"no hint shows the edit where {kind}")
        return seconds


def lines_in(size: int) -> int:
    return models.source(size).count("\n")


def compare(name: str, usual: float, tenfold: float, unit: str) -> bool:
    print(f"  {name:24} {usual:8.2f} {unit:2} {tenfold:8.2f} {unit:2} {tenfold / usual:6.1f} times")
    return tenfold / usual <= MOST_FOR_TENFOLD


def command_seconds(command: str, target: Path) -> float:
    """With the processes that it starts."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    subprocess.run([sys.executable, "-m", "shapelens", command, target], check=True, capture_output=True)
    return spent() - start


def latency(folder: Path) -> bool:
    sizes = USUAL_MODELS, 10 * USUAL_MODELS
    print(f"Median edit, in a file of {lines_in(sizes[0]):,} lines and one of {lines_in(sizes[1]):,}")
    editors = [Editor(folder / str(size), size) for size in sizes]
    verdicts = []
    for kind in models.EDITS:
        usual, tenfold = (statistics.median(e.type(kind, 1000 + n) for n in range(KEYSTROKES)) for e in editors)
        verdicts.append(compare(kind, 1000 * usual, 1000 * tenfold, "ms"))
    return all(verdicts)


def cold(folder: Path) -> bool:
    (path,) = models.write_project(folder / "cold", 1, USUAL_MODELS)
    seconds = min(command_seconds("show", path) for _ in range(3))
    print(f"Cold start: `shapelens show` on {lines_in(USUAL_MODELS):,} lines takes {seconds:.2f} s")
    return True


def check(folder: Path) -> bool:
    def seconds(files: int, size: int) -> float:
        project = folder / f"{files}_of_{size}"
        models.write_project(project, files, size)
        return command_seconds("check", project)

    lines = lines_in(USUAL_MODELS) * USUAL_FILES
    print(f"`shapelens check` on {USUAL_FILES} files with {lines:,} lines in all, and on ten times that")
    usual = seconds(USUAL_FILES, USUAL_MODELS)
    longer, more = seconds(USUAL_FILES, 10 * USUAL_MODELS), seconds(10 * USUAL_FILES, USUAL_MODELS)
    verdicts = [compare("longer files", usual, longer, "s"), compare("more files", usual, more, "s")]
    print(f"  {10 * lines / more:,.0f} lines a second")
    return all(verdicts)


def memory(folder: Path) -> bool:
    editor, kinds = Editor(folder / "memory", 2), list(models.EDITS)
    blocks = []
    for count in range(1, MEMORY_EDITS + 1):
        editor.type(kinds[count // 25 % len(kinds)], 1000 + count)
        if count % 100 == 0:
            editor.workspace.report(editor.path)
        if count % 1000 == 0:
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    print("Blocks of memory in use after each 1,000 edits:", ", ".join(f"{count:,}" for count in blocks))
    return blocks[-1] <= MOST_MEMORY_GROWTH * blocks[0]


def growth(folder: Path) -> bool:
    registry, path = load_registry(), str(folder / "long.py")

    def analyse(text: str) -> None:
        workspace = Workspace(registry)
        workspace.set_text(path, text)
        workspace.report(path)

    def cost(text: str) -> tuple[float, float]:
        """Seconds, and the most megabytes. Tracing memory is slow, so it has a run of its own."""
        gc.collect()
        start = time.process_time()
        analyse(text)
        seconds = time.process_time() - start
        tracemalloc.start()
        analyse(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return seconds, peak / 2**20

    print(f"One function with {USUAL_STEPS:,} asserts or branches, and one with ten times as many")
    verdicts = []
    for name, program in programs.LONG_FUNCTIONS.items():
        usual, tenfold = cost(program(USUAL_STEPS)), cost(program(10 * USUAL_STEPS))
        verdicts += [compare(name, usual[0], tenfold[0], "s"), compare("", usual[1], tenfold[1], "MB")]
    return all(verdicts)


MEASURES: dict[str, Callable[[Path], bool]] = {each.__name__: each for each in (latency, cold, check, memory, growth)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    names = parser.parse_args().measures or list(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure {unknown[0]!r}; choose from {', '.join(MEASURES)}")
    gc.set_threshold(200_000)  # as the server does
    with tempfile.TemporaryDirectory() as folder:
        failed = [name for name in dict.fromkeys(names) if not MEASURES[name](Path(folder))]
    if failed:
        print("Not linear, or not flat:", ", ".join(failed))
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
