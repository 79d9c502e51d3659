"""Measures shapelens on generated models. Run it from the repository's root, on Linux or macOS:

    .venv/bin/python -m benchmarks [latency] [pause] [cold] [check] [memory] [growth] [--files FILE ...]

With no argument it measures all six. Times are CPU time, which a busy machine disturbs less than the clock. Latency is
the engine's, from a new text to the hints for the 60 lines around the edit, without the protocol. `pause` is from there
to the diagnostics, in a long generated file and in any `--files`. The exit status is 1 if ten times the input costs
more than `MOST_FOR_TENFOLD` times as much, if diagnostics take over `MOST_AFTER_PAUSE_S`, or if memory grows while
editing.
"""

from __future__ import annotations

import argparse
import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import models, pauses, programs
from operator_specs import load_registry
from shape_engine import syntax
from shape_engine.workspace import Workspace

USUAL_MODELS = 10
USUAL_FILES = 4
USUAL_STEPS = 250
KEYSTROKES = 20
MEMORY_EDITS = 5_000
MOST_FOR_TENFOLD = 12
MOST_AFTER_PAUSE_S = 0.5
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


def command_cost(*arguments: str | Path) -> tuple[float, float]:
    """Its seconds and its most megabytes."""
    process = subprocess.Popen([sys.executable, "-m", "shapelens", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"`shapelens {arguments[0]}` failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def latency(folder: Path) -> bool:
    sizes = USUAL_MODELS, 10 * USUAL_MODELS
    print(f"Median edit, in a file of {lines_in(sizes[0]):,} lines and one of {lines_in(sizes[1]):,}")
    editors = [Editor(folder / str(size), size) for size in sizes]
    verdicts = []
    for kind in models.EDITS:
        usual, tenfold = (statistics.median(e.type(kind, 1000 + n) for n in range(KEYSTROKES)) for e in editors)
        verdicts.append(compare(kind, 1000 * usual, 1000 * tenfold, "ms"))
    return all(verdicts)


def pause(folder: Path, files: Sequence[Path] = ()) -> bool:
    print("Diagnostics after a new line at the top of a file's longest `forward` and `__init__`")
    verdicts = []
    for path in (*models.write_project(folder / "pause", 1, 10 * USUAL_MODELS), *files):
        print(f"  {path.name}")
        for edit, seconds, is_exact in pauses.measure(path.resolve()):
            print(f"    {edit:40} {1000 * seconds:6.0f} ms{'' if is_exact else ', not those of a fresh start'}")
            verdicts.append(is_exact and seconds <= MOST_AFTER_PAUSE_S)
    return all(verdicts)


def cold(folder: Path) -> bool:
    (path,) = models.write_project(folder / "cold", 1, USUAL_MODELS)
    seconds = min(command_cost("show", path)[0] for _ in range(3))
    print(f"Cold start: `shapelens show` on {lines_in(USUAL_MODELS):,} lines takes {seconds:.2f} s")
    return True


def check(folder: Path) -> bool:
    def cost(files: int, size: int) -> tuple[float, float]:
        project = folder / f"{files}_of_{size}"
        models.write_project(project, files, size)
        return command_cost("check", "--no-cache", "--jobs", "1", project)

    lines = lines_in(USUAL_MODELS) * USUAL_FILES
    print(f"`shapelens check` on {USUAL_FILES} files with {lines:,} lines in all, and on ten times that")
    usual = cost(USUAL_FILES, USUAL_MODELS)
    larger = {"longer files": cost(USUAL_FILES, 10 * USUAL_MODELS), "more files": cost(10 * USUAL_FILES, USUAL_MODELS)}
    verdicts = []
    for name, tenfold in larger.items():
        verdicts += [compare(name, usual[0], tenfold[0], "s"), compare("", usual[1], tenfold[1], "MB")]
    print(f"  {10 * lines / larger['more files'][0]:,.0f} lines a second")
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


MEASURES: dict[str, Callable[[Path], bool]] = {
    each.__name__: each for each in (latency, pause, cold, check, memory, growth)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--files", nargs="+", type=Path, default=(), metavar="FILE", help="real models, for `pause`")
    arguments = parser.parse_args()
    names, measures = arguments.measures or list(MEASURES), MEASURES | {"pause": partial(pause, files=arguments.files)}
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure {unknown[0]!r}; choose from {', '.join(MEASURES)}")
    gc.set_threshold(200_000)  # as the server does
    with tempfile.TemporaryDirectory() as folder:
        failed = [name for name in dict.fromkeys(names) if not measures[name](Path(folder))]
    if failed:
        print("Over its bound:", ", ".join(failed))
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
