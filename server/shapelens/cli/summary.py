"""`shapelens summary`."""

from __future__ import annotations

import io
import json
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from shape_engine.results import Scenario
from shapelens.cache import default_folder
from shapelens.cli.formats import as_json
from shapelens.cli.outcome import Outcome
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain, shell_word
from shapelens.config import FILE_NAME
from shapelens.project import Projects
from shapelens.source import Unreadable
from shapelens.summary.request import BadRequest, read_scenario, split_target
from shapelens.summary.results import result_of
from shapelens.summary.rows import remark_text

if TYPE_CHECKING:
    from shapelens.summary.data import Json


def run(arguments: Namespace) -> int:
    file, projects = arguments.file, Projects([Path.cwd()])
    try:
        file, scenario = _request(arguments, projects)
        path = os.path.abspath(file)
        result = result_of(path, scenario, projects, None if arguments.no_cache else default_folder())
    except BadRequest as error:
        complain(str(error))
        return FAILED
    except Unreadable as error:
        for problem in (*projects.of(os.path.abspath(FILE_NAME)).problems, f"{file}: {error}"):
            complain(problem)
        return FAILED
    outcome = Outcome.of_data(result["outcome"])
    failures = [
        *projects.of(path).problems,
        *filter(None, [outcome.failure, result["refusal"] and _advice(result["refusal"])]),
    ]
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


def _request(arguments: Namespace, projects: Projects) -> tuple[str, Scenario]:
    """The file and what to run of it. A word that is no file may name a scenario of the configuration."""
    file, target = split_target(arguments.file)
    config = projects.of(os.path.abspath(FILE_NAME)).config
    named = next((each for each in config.scenarios if each.name == file and not os.path.isfile(file)), None)
    if named is None or target is not None:
        return file, read_scenario(target, arguments.arg, arguments.input, arguments.argv, arguments.dtype)
    kept = named.scenario
    given = read_scenario(kept.target, arguments.arg, arguments.input, arguments.argv, arguments.dtype)
    pairs, argv = tuple(dict((*kept.arguments, *given.arguments)).items()), (*kept.argv, *given.argv)
    return named.path, Scenario(kept.target, pairs, given.inputs or kept.inputs, argv, given.dtype or kept.dtype)


def _advice(refusal: Json) -> str:
    message: str = refusal["message"]
    if refusal["missing_argument"]:
        return f"{message}; add --arg {refusal['missing_argument']}=VALUE"
    examples = "--input 8,3,224,224 or --input 8,256:int64"
    return f"{message}; add --input SIZES[:DTYPE], such as {examples}" if refusal["missing_input"] else message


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
