"""The fixes for one problem: candidates from the code around it, each tried, and those that work in order."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import replace

from shape_engine.cancel import CancelToken
from shapelens.fixes.causes import cause_candidates
from shapelens.fixes.fix import Candidate, Edits, Evidence, Fix
from shapelens.fixes.layers import layer_candidates
from shapelens.fixes.operands import operand_candidates
from shapelens.fixes.problem import Problem
from shapelens.fixes.trials import Trials

_BUDGET_S = 5.0
"""Processor time for the trials after the first. In a very large file, the unlikely candidates go untried."""
_ABOUT_AXES = ("-mismatch", "-size", "-axes", "-broadcast", "-batch", "-keepdim")
_ABOUT_OTHER_THINGS = ("dtype-mismatch", "device-mismatch")


def repairs(problem: Problem, trials: Trials, cancel: CancelToken) -> list[Fix]:
    """The first is preferred if more speaks for it than for any other."""
    diagnostic, path = problem.diagnostic, problem.diagnostic.span.path
    unique: dict[Edits, Candidate] = {}
    for candidate in sorted(_candidates(problem), key=lambda candidate: candidate.evidence):
        unique.setdefault(candidate.edits, candidate)
    working: list[tuple[tuple[int, int, Evidence], Candidate]] = []
    deadline, best_untried = None, Evidence.GUESS
    for candidate in unique.values():
        if deadline and time.thread_time() > deadline:
            best_untried = candidate.evidence
            break
        outcome = trials.outcome(path, candidate.edits, cancel)
        deadline = deadline or time.thread_time() + _BUDGET_S
        if outcome and any((each.span, each.code) == (diagnostic.span, diagnostic.code) for each in outcome.solved):
            working.append(((-len(outcome.solved), outcome.new_remarks, candidate.evidence), candidate))
    working.sort(key=lambda pair: pair[0])
    fixes = [Fix(_title(candidate, path), candidate.edits, diagnostic) for _, candidate in working]
    if working and working[0][1].evidence < best_untried and all(rank > working[0][0] for rank, _ in working[1:]):
        fixes[0] = replace(fixes[0], preferred=True)
    return fixes


def _candidates(problem: Problem) -> Iterator[Candidate]:
    diagnostic, suspect = problem.diagnostic, False
    if diagnostic.code.endswith(_ABOUT_AXES) and diagnostic.code not in _ABOUT_OTHER_THINGS:
        causes = list(cause_candidates(problem))
        suspect = any(candidate.evidence is Evidence.SLIP for candidate in causes)
        yield from causes
        yield from operand_candidates(problem)
        yield from layer_candidates(problem, suspect)
    if fix := diagnostic.fix:
        yield Candidate(fix.title, ((fix.span, fix.text),), Evidence.GUESS if suspect else Evidence.PLAUSIBLE)


def _title(candidate: Candidate, path: str) -> str:
    others = sorted({os.path.basename(span.path) for span, _ in candidate.edits if span.path != path})
    return f"{candidate.title} ({', '.join(others)})" if others else candidate.title
