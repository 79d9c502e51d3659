"""Whether the undecided tests that lead to an operation can all hold together."""

from __future__ import annotations

import ast
import functools
import itertools
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING

from shape_engine.guesses import Guess
from shape_engine.symbolic import Condition, Flag, negate
from shape_engine.symbolic.conditions import NonNegative, Zero, simple_tests
from shape_engine.symbolic.evaluation import holds_by_default
from shape_engine.values import is_traceable

if TYPE_CHECKING:
    from shape_engine.machine.state import Frame, Run


def _is_free(test: Condition) -> bool:
    """Whether callers pick the outcome of a simple test."""
    if isinstance(test, Flag):
        return test.is_free
    return isinstance(test, (Zero, NonNegative)) and is_traceable(test.size)


def _counts_turns(test: Condition) -> bool:
    return isinstance(test, (Zero, NonNegative)) and any(symbol.varying for symbol in test.size.symbols)


def depends_on_turn(path: Sequence[Condition]) -> bool:
    return any(_counts_turns(part) for test in path for part in simple_tests(test))


def is_taken_in_time(run: Run) -> bool:
    """Whether a program that goes on for long enough comes this way: into its loops, and past tests of its progress."""
    return not run.splits and all(_is_progress(run, test) for test in run.path)


def _is_progress(run: Run, test: Condition) -> bool:
    """A test of a loop's counter, or one of chance, such as `random() < epsilon`."""
    if all(_counts_turns(part) or (isinstance(part, Flag) and part.is_entry) for part in simple_tests(test)):
        return True
    place = run.tests.get(test) or run.tests.get(negate(test))
    return place is not None and isinstance(place.node, ast.Compare) and _is_random(place.node)


def _is_random(test: ast.Compare) -> bool:
    calls = (side.func for side in (test.left, *test.comparators) if isinstance(side, ast.Call))
    return any(getattr(callee, "attr", getattr(callee, "id", "")) in ("random", "rand", "uniform") for callee in calls)


def basis(frame: Frame) -> int:
    """Empty if a line that fails here fails whenever it is reached, or for options that a caller is free to pick."""
    run, frames = frame.run, list(frame.chain())
    tests = [part for test in run.path for part in simple_tests(test)]
    # Two tests that look unrelated may be one, so that an alternative of a value never meets this branch.
    is_guess = run.splits > 0 and (len(run.path) > 1 or not all(map(_is_free, tests)))
    is_guess |= any(map(_counts_turns, tests))
    if len(frames) > 1:
        # A callee's branch may be there for other callers than this one.
        inside = run.path[frames[-2].path_depth :]
        is_guess |= not all(_is_free(part) for test in inside for part in simple_tests(test))
    if frame.module is not run.main:
        entry = next((inner for inner, outer in itertools.pairwise(frames) if outer.module is run.main), frame)
        is_guess |= entry.path_depth < len(run.path) or any(holds_by_default(test) is False for test in run.path)
    picks = [test.basis for test in tests if isinstance(test, Flag)]
    return functools.reduce(operator.or_, picks, Guess.REACHABLE.bit if is_guess else 0)
