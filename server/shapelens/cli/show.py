"""`shapelens show`."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from rich.text import Text

from shape_engine.results import Report
from shape_engine.syntax.limits import MAX_FILE_LINES
from shapelens.cli.analysis import Analyser, announce_broken_plugins, place_of
from shapelens.cli.check import announce_gaps
from shapelens.cli.outcome import Outcome
from shapelens.cli.status import CLEAN, FAILED, complain, count, printable, shell_word
from shapelens.cli.terminal import GUTTER_STYLE, TAB_SIZE, Terminal
from shapelens.findings import known_shapes
from shapelens.inlay import Inlay, inlay, worth_showing
from shapelens.source import Source, Sources, Unreadable, read_source

_KNOWN_STYLE, _PARTIAL_STYLE = "italic magenta", "italic dim magenta"


def run(arguments: Namespace) -> int:
    try:
        source = read_source(os.path.abspath(arguments.file))
    except Unreadable as error:
        complain(f"{arguments.file}: {error}")
        return FAILED
    announce_broken_plugins()
    analyser = Analyser()
    report = analyser.report(source)
    outcome = analyser.outcome(source, report)
    if arguments.format == "json":
        print(json.dumps({"hints": list(_as_json(source, report))}, indent=2))
    else:
        terminal = Terminal()
        terminal.write(_listing(terminal, source, report))
        terminal.write([Text(), _summary(report, outcome, arguments.file)])
        if report.blind is not None:
            where = f"{place_of(report.blind.span, Sources([source]))}: " if report.blind.span else ""
            terminal.write([Text(printable(f"{where}{source.reword(report.blind.message)}."), GUTTER_STYLE)])
    sys.stdout.flush()
    announce_gaps(outcome.problems)
    failures = [*analyser.projects.of(source.path).problems, *filter(None, [outcome.failure])]
    for failure in failures:
        complain(failure)
    return FAILED if failures else CLEAN


def _as_json(source: Source, report: Report) -> Iterator[dict[str, object]]:
    sources = Sources([source])
    for hint in sorted(report.hints, key=lambda hint: hint.span):
        label = hint.label
        yield place_of(hint.span, sources).as_json() | {
            "kind": hint.kind,
            "name": hint.name,
            "label": label.text,
            "shape": label.axes,
            "complete": label.complete,
            "dtype": label.dtype,
            "device": label.device,
        }


def _listing(terminal: Terminal, source: Source, report: Report) -> Iterator[Text]:
    by_line: defaultdict[int, list[tuple[Inlay, str]]] = defaultdict(list)
    for hint in worth_showing(report.hints, source.lines):
        placed = inlay(hint, source.lines)
        partial = hint.label.axes is not None and not hint.label.complete
        by_line[placed.line].append((placed, _PARTIAL_STYLE if partial else _KNOWN_STYLE))
    width = len(str(max((len(cell.lines) for cell in source.cells), default=1))) + 1
    for cell in source.cells:
        if cell.number is not None:
            yield Text(f"{' ' * width} {terminal.symbols('┌─')} cell {cell.number}", GUTTER_STYLE)
        total = len(cell.lines) - (not cell.lines.line(len(cell.lines)))
        shown = min(total, MAX_FILE_LINES)
        for index, line in enumerate(terminal.python([cell.lines.line(number + 1) for number in range(shown)])):
            yield terminal.gutter(index + 1, width) + _with_hints(line, by_line.get(cell.first_line + index, []))
        if shown < total:
            yield Text(f"{count(total - shown, 'more line')} past the limit, not analysed or shown.", GUTTER_STYLE)


def _with_hints(line: Text, hints: list[tuple[Inlay, str]]) -> Text:
    hints = sorted(hints, key=lambda item: item[0].column)
    columns = [min(placed.column, len(line)) for placed, _ in hints]
    if line.spans:
        pieces: list[Text | str] = [*line.divide(columns)]
    else:  # Slicing a string is many times faster.
        pieces = [line.plain[start:end] for start, end in pairwise([0, *columns, len(line)])]
    result = Text.assemble(pieces[0])
    for (placed, style), piece in zip(hints, pieces[1:], strict=True):
        result.append(printable(" " * placed.padded + "".join(part.text for part in placed.parts)), style)
        result.append(piece)
    result.expand_tabs(TAB_SIZE)
    return result


def _summary(report: Report, outcome: Outcome, file: str) -> Text:
    known, total = known_shapes(report)
    summary = Text(f"Complete shapes: {known:,} of {total:,}." if total else "No tensors found.", GUTTER_STYLE)
    if problems := sum(problem.severity != "information" for problem in outcome.problems):
        advice = f" {count(problems, 'problem')} found; run: shapelens check {printable(shell_word(file))}"
        return Text.assemble(summary, (advice, "bold yellow"))
    return summary
