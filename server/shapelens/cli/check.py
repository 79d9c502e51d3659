"""`shapelens check`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence

from shapelens.cli import formats
from shapelens.cli.analysis import Analyser, Outcome, Problem
from shapelens.cli.batch import analyse_all
from shapelens.cli.files import Selection
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain

_GAPS = ("limit-reached", "internal-error")


def analyse_paths(
    paths: Sequence[str], report_unused: bool = False, force_exclude: bool = False
) -> tuple[list[Outcome], list[str]]:
    """The outcome for each file, and everything that kept the run from doing its whole job."""
    analyser = Analyser(report_unused)
    selection = Selection(paths, analyser.projects, force_exclude)
    if not selection.files and not force_exclude:
        complain(f"there is no Python file or notebook to check in {', '.join(paths)}", "warning")
    outcomes = analyse_all(analyser, selection.files)
    return outcomes, [*selection.failures, *(outcome.failure for outcome in outcomes if outcome.failure)]


def announce_gaps(problems: Iterable[Problem]) -> None:
    """Say on standard error where the analysis stopped short, for output that has no room for it."""
    for problem in problems:
        if problem.code in _GAPS:
            complain(f"{problem.place}: {problem.message} [{problem.code}]", "warning")


def _without_echoes(problems: list[Problem]) -> list[Problem]:
    """An operation that is reported in its own file is not reported again at each call from another."""
    reported = {(problem.code, problem.place) for problem in problems}

    def is_echo(problem: Problem) -> bool:
        elsewhere = (place for _, place in problem.related if place and place.path != problem.place.path)
        return any((problem.code, place) in reported for place in elsewhere)

    return [problem for problem in dict.fromkeys(problems) if not is_echo(problem)]


def run(arguments: Namespace) -> int:
    outcomes, failures = analyse_paths(arguments.paths, arguments.report_unused_ignores, arguments.force_exclude)
    problems = _without_echoes([problem for outcome in outcomes for problem in outcome.problems])
    if arguments.format == "text":
        from shapelens.cli.excerpts import print_problems, print_summary

        print_problems(problems)
    else:
        sys.stdout.write(formats.WRITERS[arguments.format](problems, failures))
        announce_gaps(problems)
    sys.stdout.flush()
    for failure in failures:
        complain(failure)
    if arguments.format == "text":
        unchecked = sum(outcome.failure is not None for outcome in outcomes)
        print_summary(problems, len(outcomes) - unchecked, unchecked, failed=bool(failures))
    if failures:
        return FAILED
    return FINDINGS if any(problem.severity != "information" for problem in problems) else CLEAN
