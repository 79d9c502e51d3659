"""`shapelens check`."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shapelens.cache import Store, default_folder
from shapelens.cli import formats
from shapelens.cli.files import Selection
from shapelens.cli.outcome import Outcome, Problem
from shapelens.cli.recall import Recall
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain, count
from shapelens.project import Projects

_GAPS = ("limit-reached", "internal-error")


@dataclass(frozen=True)
class Options:
    report_unused: bool = False
    force_exclude: bool = False
    cache: str | None = None
    """The cache's folder."""
    jobs: int | None = None
    verbose: bool = False
    runs_scenarios: bool = False


def analyse_paths(paths: Sequence[str], options: Options) -> tuple[list[Outcome], list[str]]:
    """The outcome for each file, and everything that kept the run from doing its whole job."""
    projects = Projects([Path.cwd()])
    selection = Selection(paths, projects, options.force_exclude)
    for warning in selection.warnings:
        complain(warning, "warning")
    if not selection.files and not options.force_exclude:
        complain(f"there is no Python file or notebook to check in {', '.join(paths)}", "warning")
    if options.verbose:
        _describe_projects(selection.files, projects)
    outcomes = _outcomes(selection.files, projects, options)
    failures = [*selection.failures, *(outcome.failure for outcome in outcomes if outcome.failure)]
    for index, path in enumerate(selection.files if options.runs_scenarios else ()):
        for named in (each for each in projects.of(path).config.scenarios if each.path == path):
            from shapelens.summary.results import check_scenario

            found = check_scenario(named, projects, options.cache)
            outcomes[index] = _with_problems(outcomes[index], found.problems)
            failures += filter(None, [found.failure])
    return outcomes, failures


def _with_problems(outcome: Outcome, problems: Iterable[Problem]) -> Outcome:
    """A scenario knows the real sizes, so its word on a place replaces the view's."""
    by_place = {problem.place: problem for problem in problems}
    others = [problem for problem in outcome.problems if problem.place not in by_place]
    ordered = sorted([*others, *by_place.values()], key=lambda p: (p.place.cell or 0, p.place.line, p.place.column))
    return replace(outcome, problems=tuple(ordered))


def _outcomes(files: Sequence[str], projects: Projects, options: Options) -> list[Outcome]:
    """In the order of the files. The engine is imported only if the cache lacks one."""
    recall = Recall(Store(options.cache), projects, options.report_unused) if options.cache else None
    known = {path: outcome for path in files if recall and (outcome := recall.get(path))}
    cached, skipped = len(known), 0
    if left := [path for path in files if path not in known]:
        from shapelens.cli.analysis import Analyser
        from shapelens.cli.batch import analyse_all, load_engine

        analyser = Analyser(projects, options.report_unused)
        load_engine()
        recall = recall if recall and recall.is_current() else None
        for path, checked in analyse_all(analyser, left, options.jobs):
            known[path] = checked.outcome
            skipped += checked.is_skipped
            if recall and checked.stamps:
                recall.put(path, checked.outcome, checked.stamps)
    if options.verbose:
        complain(f"cache: {options.cache or 'none'}", "info")
        tally = f"{len(left) - skipped:,} analysed, {skipped:,} without tensors, {cached:,} from the cache"
        complain(f"{count(len(files), 'file')}: {tally}", "info")
    return [known[path] for path in files]


def _describe_projects(files: Sequence[str], projects: Projects) -> None:
    for project in {id(project): project for project in map(projects.of, files or [""])}.values():
        complain(f"configuration: {project.config.file or 'none'}", "info")
        complain(f"environment: {project.environment.describe()}", "info")
        renamed = (f"{folder} as {name}" for name, folder in project.paths.packages)
        complain(f"imports from: {', '.join([*map(str, project.paths.search), *renamed])}", "info")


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
    cache = None if arguments.no_cache else os.path.expanduser(arguments.cache_dir or default_folder() or "")
    options = Options(
        arguments.report_unused_ignores, arguments.force_exclude, cache, arguments.jobs, arguments.verbose
    )
    outcomes, failures = analyse_paths(arguments.paths, replace(options, runs_scenarios=True))
    problems = _without_echoes([problem for outcome in outcomes for problem in outcome.problems])
    if arguments.format == "text":
        from shapelens.cli.excerpts import print_problems, print_summary

        print_problems(problems)
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Its reader expects UTF-8, whatever the console's code page.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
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
