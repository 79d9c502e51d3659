"""`shapelens summary`."""

from __future__ import annotations

import io
import json
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shape_engine.results import Scenario
from shape_engine.sources.stamps import stamp
from shapelens.cache import Store, default_folder
from shapelens.cli.formats import as_json
from shapelens.cli.outcome import Outcome
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain, shell_word
from shapelens.fingerprint import program_fingerprint
from shapelens.project import Projects
from shapelens.source import Unreadable
from shapelens.summary.request import BadRequest, read_scenario, split_target
from shapelens.summary.rows import remark_text

if TYPE_CHECKING:
    from shapelens.summary.data import Json


def run(arguments: Namespace) -> int:
    file, target = split_target(arguments.file)
    path, projects = os.path.abspath(file), Projects([Path.cwd()])
    try:
        scenario = read_scenario(target, arguments.arg, arguments.input, arguments.argv, arguments.dtype)
        result = _result(path, scenario, projects, None if arguments.no_cache else default_folder())
    except BadRequest as error:
        complain(str(error))
        return FAILED
    except Unreadable as error:
        complain(f"{file}: {error}")
        return FAILED
    outcome = Outcome.of_data(result["outcome"])
    failures = [*projects.of(path).problems, *filter(None, [outcome.failure, result["refusal"]])]
    if not result["refusal"]:
        _write(arguments, result, outcome)
    if not (result["calls"] or result["gaps"] or outcome.problems or failures):
        example = f"shapelens summary {shell_word(file)}:CLASS --input 8,3,224,224"
        failures.append(f"found no call of a model in {file}; to build one and call it, run: {example}")
    for gap in result["gaps"]:
        complain(remark_text(gap), "warning")
    for failure in failures:
        complain(failure)
    if failures:
        return FAILED
    return FINDINGS if any(problem.severity != "information" for problem in outcome.problems) else CLEAN


def _result(path: str, scenario: Scenario, projects: Projects, cache: str | None) -> Json:
    """The engine is imported only if the cache lacks the result."""
    project, store = projects.of(path), Store(cache) if cache else None
    program = store and program_fingerprint()
    key = ["summary", program, os.getcwd(), path, repr(scenario), repr(project.paths), project.config.severity]
    entry: Any = store and store.get(key)
    with suppress(TypeError, LookupError, AttributeError):
        if all(stamp(other) == seen for other, seen in entry["stamps"].items()):
            return dict(entry["result"])
    from shapelens.summary.running import summarise

    result, stamps = summarise(path, scenario, projects)
    if store and stamps and program == program_fingerprint():
        store.put(key, {"stamps": stamps, "result": result})
    return result


def _write(arguments: Namespace, result: Json, outcome: Outcome) -> None:
    calls, problems = result["calls"], outcome.problems
    remarks = [f"{each.place}: {each.severity}: {each.message}" for each in problems]
    remarks += map(remark_text, result["gaps"])
    if arguments.format != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments.format == "json":
        diagnostics = json.loads(as_json(problems, ()))["diagnostics"]
        for diagnostic, problem in zip(diagnostics, (p for p in problems if p.severity != "information"), strict=True):
            diagnostic["related"] = [{"message": text, **(at.as_json() if at else {})} for text, at in problem.related]
        print(json.dumps({"calls": calls, "diagnostics": diagnostics, "gaps": result["gaps"]}))
    elif arguments.format == "markdown":
        from shapelens.summary.markdown import as_markdown

        sys.stdout.write(as_markdown(calls, remarks, arguments.depth))
    elif arguments.format == "html":
        from shapelens.summary.html import as_html

        sys.stdout.write(as_html(arguments.file, calls, remarks, arguments.depth))
    else:
        from shapelens.cli.excerpts import print_problems
        from shapelens.summary.text import print_calls

        print_calls(calls, arguments.depth)
        print_problems(problems)
    sys.stdout.flush()
