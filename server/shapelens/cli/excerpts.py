"""Problems as a person reads them: each with the source lines that it is about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from shapelens.cli.outcome import Place, Problem
from shapelens.cli.status import count, printable
from shapelens.cli.terminal import GUTTER_STYLE, SEVERITY_STYLES, TAB_SIZE, Terminal

_MAX_LINE = 160
_CONTEXT = 40
_RELATED_STYLE = "blue"
_DETAIL = re.compile(r"\n  (?!\s*::)")
"""Any other line break is the user's, and stays inside its line: a CI runner obeys a line that starts with `::`."""


def print_problems(problems: Sequence[Problem]) -> None:
    terminal = Terminal()
    for problem in problems:
        terminal.write([*_problem(terminal, problem), Text()])


def print_summary(problems: Sequence[Problem], checked: int, unchecked: int, failed: bool) -> None:
    terminal = Terminal()
    tally = Counter[str](problem.severity for problem in problems)
    found = [
        Text(count(tally[severity], "note" if severity == "information" else severity), style)
        for severity, style in SEVERITY_STYLES.items()
        if severity in tally
    ]
    lines = []
    if found:
        files = count(len({problem.place.path for problem in problems}), "file")
        scope = f" (checked {checked:,})." if checked > 1 else "."
        lines.append(Text.assemble("Found ", Text(", ").join(found), f" in {files}{scope}"))
    elif checked:
        mark = "" if failed else terminal.symbols("✓ ")
        lines.append(Text(f"{mark}No problems in {count(checked, 'file')}.", "" if failed else "bold green"))
    if unchecked:
        lines.append(Text(f"{count(unchecked, 'file')} could not be checked in full.", SEVERITY_STYLES["error"]))
    if problems:
        lines.append(Text(f"To learn more, run: shapelens explain {problems[0].code}", GUTTER_STYLE))
    terminal.write(lines)


def _problem(terminal: Terminal, problem: Problem) -> Iterator[Text]:
    style = SEVERITY_STYLES[problem.severity]
    places = [problem.place, *(place for _, place in problem.related if place)]
    width = max(len(str(place.line + len(place.excerpt))) for place in places) + 1
    margin = " " * (width + 1)
    headline, *details = _DETAIL.split(problem.message)
    yield Text.assemble((f"{problem.severity}[{problem.code}]", style), (f": {printable(headline)}", "bold"))
    in_excerpts = tuple(message for message, place in problem.related if place and place.excerpt)
    details = [detail.strip() for detail in details]
    yield from (Text(margin + printable(detail)) for detail in details if not detail.startswith(in_excerpts))

    def heading(place: Place) -> Text:
        return Text.assemble((margin + terminal.symbols("┌─ "), GUTTER_STYLE), printable(str(place)))

    previous = problem.place
    yield heading(previous)
    yield terminal.gutter("", width)
    yield from _excerpt(terminal, previous, width, "^", style)
    notes = []
    for message, place in problem.related:
        if place is None or not place.excerpt:
            notes.append(("note", f"{message} ({place})" if place else message))
            continue
        if (place.path, place.cell) != (previous.path, previous.cell):
            yield from (terminal.gutter("", width), heading(place), terminal.gutter("", width))
        elif place.line not in (previous.line, previous.line + 1):
            yield Text(margin + terminal.symbols("·"), GUTTER_STYLE)
        repeated = (place.path, place.cell, place.line) == (previous.path, previous.cell, previous.end_line)
        rows = list(_excerpt(terminal, place, width, terminal.symbols("─"), _RELATED_STYLE, message))
        yield from rows[1:] if repeated and len(place.excerpt[0]) <= _MAX_LINE else rows
        previous = place
    for kind, note in [*notes, *([("fix", problem.fix)] if problem.fix else [])]:
        yield Text.assemble(
            (f"{margin}= ", GUTTER_STYLE), (kind, "bold green" if kind == "fix" else "bold"), f": {printable(note)}"
        )


def _excerpt(terminal: Terminal, place: Place, width: int, mark: str, style: str, label: str = "") -> Iterator[Text]:
    """A labelled place is shown by its first line alone."""
    lines = terminal.python(place.excerpt[:1] if label else place.excerpt)
    for number, line in enumerate(lines, place.line):
        start = place.column - 1 if number == place.line else len(line.plain) - len(line.plain.lstrip())
        end = place.end_column - 1 if number == place.end_line else len(line.plain.rstrip())
        underlined = line.plain[start:end]
        if len(line) > _MAX_LINE:
            first, ellipsis = max(start - _CONTEXT, 0), terminal.symbols("…")
            lead, tail = ellipsis * (first > 0), ellipsis * (first + _MAX_LINE < len(line))
            line = Text.assemble(lead, line[first : first + _MAX_LINE], tail)
            start, end = start - first + len(lead), end - first + len(lead)
        left, right = (cell_len(line.plain[:column].expandtabs(TAB_SIZE)) for column in (start, end))
        line.expand_tabs(TAB_SIZE)
        yield terminal.gutter(number, width) + line
        label = label.replace(f"from `{underlined}`", "from here")
        underline = f"{mark * max(right - left, 1)} {printable(label)}"
        yield Text.assemble(terminal.gutter("", width), " " * left, (underline, style))
