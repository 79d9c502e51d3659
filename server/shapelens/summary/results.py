"""The result of a scenario, from the cache if everything that it was made from is still the same."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from shape_engine.results import UNASKED_STEPS, Program, Scenario
from shape_engine.sources.stamps import stamp
from shapelens.cache import Store
from shapelens.cli.outcome import Outcome
from shapelens.fingerprint import program_fingerprint
from shapelens.project import Projects
from shapelens.source import Unreadable

if TYPE_CHECKING:
    from shapelens.summary.data import Json


def result_of(path: str, scenario: Scenario, projects: Projects, cache: str | None) -> Json:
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


def check_scenario(named: Program, projects: Projects, cache: str | None) -> Outcome:
    """What `check` reports of a scenario of the configuration. It reads the file itself too, for syntax errors."""
    try:
        result = result_of(named.path, replace(named.scenario, steps=UNASKED_STEPS), projects, cache)
    except Unreadable:
        return Outcome()
    problems = Outcome.of_data(result["outcome"]).problems
    told = tuple(replace(each, message=f"{each.message}\n  in the scenario {named.name}") for each in problems)
    return Outcome(told, result["refusal"] and f"the scenario {named.name}: {result['refusal']['message']}")
