"""The formats of `check` that other programs read."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from shapelens.cli.outcome import Place, Problem
from shapelens.cli.repository import repository_path
from shapelens.cli.status import printable
from shapelens.version import version

_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def as_json(problems: Sequence[Problem], _failures: Sequence[str]) -> str:
    diagnostics = [
        problem.place.as_json() | {"severity": problem.severity, "code": problem.code, "message": problem.message}
        for problem in problems
        if problem.severity != "information"
    ]
    return json.dumps({"diagnostics": diagnostics}, indent=2) + "\n"


def as_github(problems: Sequence[Problem], failures: Sequence[str]) -> str:
    commands = []
    for problem in problems:
        place = problem.place
        file = Path(repository_path(place.path)).as_posix()
        properties: dict[str, object] = {"title": f"shapelens ({problem.code})", "file": file}
        if place.cell is None:
            properties |= {"line": place.line, "endLine": place.end_line}
            if place.line == place.end_line:  # GitHub takes columns only on one line.
                properties |= {"col": place.column, "endColumn": place.end_column}
        level = "notice" if problem.severity == "information" else problem.severity
        settings = ",".join(f"{key}={_escaped(str(value), _GITHUB_PROPERTY)}" for key, value in properties.items())
        related = (f"{where}: {message}" if where else message for message, where in problem.related)
        message = "\n".join([f"{place}: {problem.message}", *related])
        commands.append(f"::{level} {settings}::{_escaped(message, _GITHUB_DATA)}\n")
    commands += (f"::error title=shapelens::{_escaped(failure, _GITHUB_DATA)}\n" for failure in failures)
    return "".join(commands)


def _escaped(text: str, escapes: dict[int, str]) -> str:
    return printable(text.translate(escapes))


def as_sarif(problems: Sequence[Problem], failures: Sequence[str]) -> str:
    from shapelens.explanations import explanations

    codes = sorted({problem.code for problem in problems})
    known = explanations()
    rules = [
        {"id": code} | ({"shortDescription": _sarif_message(known[code].summary)} if code in known else {})
        for code in codes
    ]
    results = [
        {
            "ruleId": problem.code,
            "ruleIndex": codes.index(problem.code),
            "level": "note" if problem.severity == "information" else problem.severity,
            "message": _sarif_message(problem.message, problem.place),
            "locations": [_sarif_location(problem.place)],
            "relatedLocations": [
                {"id": number, "message": _sarif_message(message, place), **_sarif_location(place)}
                for number, (message, place) in enumerate(problem.related)
                if place
            ],
        }
        for problem in problems
    ]
    notifications = [{"level": "error", "message": _sarif_message(failure)} for failure in failures]
    run = {
        "tool": {"driver": {"name": "shapelens", "version": version(), "rules": rules}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_message(text: str, place: Place | None = None) -> dict[str, str]:
    """In SARIF, braces mark a placeholder and `[text](target)` is a link."""
    if place and place.cell is not None:
        text = f"cell {place.cell}, line {place.line}: {text}"
    text = text.replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text}


def _sarif_location(place: Place) -> dict[str, object]:
    path = Path(repository_path(place.path))
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    # A line of a cell is not a line of the notebook's file.
    region = {"startLine": 1}
    if place.cell is None:
        region = {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


WRITERS: dict[str, Callable[[Sequence[Problem], Sequence[str]], str]] = {
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
}
