"""A guess is not a fact: each finding is held against runs that do without the guesses.

| The finding | Verdict |
|---|---|
| Stands with no guess at all | It is reported as it is |
| Needs a weak guess, or one that the code belies | The guess is dropped, and the hints do without it |
| Needs only guesses that the author backs | It is a warning that names them |
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import replace

from shape_engine.guesses import BACKED, EVERY_GUESS, USUAL, WEAK, Guess, words_of
from shape_engine.infer.inputs import Lessons
from shape_engine.infer.passes import converged, input_shapes
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View
from shape_engine.machine.findings import Finding
from shape_engine.places import Place
from shape_engine.symbolic import Shape, variadic_index
from shape_engine.values import Opaque

_RESTS_ON_A_GUESS = "default-size-mismatch"
_MAX_RIVALS = 2
Test = Callable[[Place], bool]


def analyse(runner: Runner, unit: Unit, is_reached: Test, is_told: Test) -> View:
    """The view to show, with the findings that are believed.

    `is_reached` says whether a caller ran an operation, and `is_told` whether another view has a finding for it.
    """
    trial = _Trial(runner, unit, is_reached)
    view = trial.trusting(EVERY_GUESS)
    if all(_is_echo(finding, is_told) for finding in view.log.findings):
        view.has_echoes, view.log.findings = bool(view.log.findings), []
        return view
    return trial.verdict()


def _places(view: View) -> set[object]:
    return {finding.stack[0].node for finding in view.log.findings}


def _fails_elsewhere(view: View, other: View) -> bool:
    """Whether the other run has an error that this one lacks. It may have warnings only because it got further."""
    places = _places(view)
    return any(finding.message.is_error and finding.stack[0].node not in places for finding in other.log.findings)


def _is_echo(finding: Finding, is_told: Test) -> bool:
    """The best words for a fault come from its own function, or from a call with real sizes."""
    return len(finding.stack) > 1 and not finding.has_numbers and is_told(finding.stack[0])


def _basis(findings: Iterable[Finding]) -> int:
    return functools.reduce(operator.or_, (finding.basis for finding in findings), 0)


def _is_relieved(accused: list[Finding], view: View, other: View) -> bool:
    """Whether the other run lacks one of these findings. If it fails somewhere else instead, no guess was to blame."""
    return not _fails_elsewhere(view, other) and any(each.stack[0].node not in _places(other) for each in accused)


class _Trial:
    def __init__(self, runner: Runner, unit: Unit, is_reached: Test) -> None:
        self._runner = runner
        self._unit = unit
        self._is_reached = is_reached
        self._lessons = Lessons()
        self._runs = {EVERY_GUESS: converged(runner, unit, self._lessons, EVERY_GUESS)}

    def trusting(self, trusted: int) -> View:
        """A run that makes no other guesses than these. One that happened to make no others will do."""
        for allowed, view in self._runs.items():
            if view.guesses & ~trusted == 0 and trusted & ~allowed == 0:
                return view
        self._runs[trusted] = converged(self._runner, self._unit, self._lessons.without_guesses(), trusted)
        return self._runs[trusted]

    def verdict(self) -> View:
        trusted, view = EVERY_GUESS, self._runs[EVERY_GUESS]
        while wrong := self._wrong_guesses(view, trusted):
            trusted &= ~wrong
            view = self.trusting(trusted)
        findings = [self._judged(finding, view) for finding in view.log.findings]
        view.log.findings = [finding for finding in findings if finding is not None]
        return view

    def _wrong_guesses(self, view: View, trusted: int) -> int:
        """Those that a finding rests on, and that the function is better off without."""
        findings = view.log.findings
        if not findings:
            return 0
        errors = [finding for finding in findings if finding.message.is_error]
        if len(errors) == len(findings) and _places(view) <= _places(self.trusting(0)):
            return 0
        for accused, weights in ((errors, WEAK | USUAL), (findings if findings != errors else [], WEAK)):
            # Plain numbers and the choice of a branch carry no basis, so any guess that was made may be to blame.
            made = view.guesses & weights
            if accused and made and _is_relieved(accused, view, self.trusting(trusted & ~made)):
                named = _basis(accused) & made
                return named if named and _is_relieved(accused, view, self.trusting(trusted & ~named)) else made
        suspects = view.guesses & (Guess.DOCUMENTED.bit | Guess.INPUT_NAMES.bit)
        return suspects if suspects and self._has_other_ranks(view, self.trusting(trusted & ~suspects)) else 0

    def _has_other_ranks(self, view: View, bare: View) -> bool:
        """Whether the inputs were described with a wrong rank: the code forces another, or works with the next."""
        if not _is_relieved(view.log.findings, view, bare):
            return False
        stated = {name: value.tensor for name, value in view.arguments.items() if isinstance(value, Opaque)}
        if any(_contradicts(shape, x.shape) for name, shape in input_shapes(bare).items() if (x := stated.get(name))):
            return True
        lines = " ".join(view.module.source.lines[finding.stack[-1].node.lineno - 1] for finding in view.log.findings)
        suspects = sorted(self._lessons.documented, key=lambda name: (name not in lines, name))[:_MAX_RIVALS]
        ranks = {name: len(input_shapes(view).get(name, ())) for name in suspects}
        rivals = [{name: other} for name, rank in ranks.items() for other in (rank + 1, rank - 1) if rank and other]
        runs = (converged(self._runner, self._unit, Lessons(ranks=rival), EVERY_GUESS) for rival in rivals)
        # Where one description is stale, others may be too: to mend some findings and add none is enough.
        found = _places(view)
        return any((left := _places(run)) <= _places(bare) or left < found for run in runs)

    def _judged(self, finding: Finding, view: View) -> Finding | None:
        node = finding.stack[0].node
        # What callers pass says nothing about a branch that none of them takes.
        is_aside = finding.path and not self._is_reached(finding.stack[0])
        if is_aside and node not in _places(self.trusting(EVERY_GUESS & ~Guess.CALLERS.bit)):
            return None
        if not finding.message.is_error or node in _places(certain := self.trusting(0)):
            return finding
        if _fails_elsewhere(view, certain):
            return finding
        needed = " and ".join(words_of(finding.basis & BACKED or view.guesses & BACKED)[:2])
        template = f"{finding.message.template}, assuming that {needed}"
        return replace(
            finding, message=replace(finding.message, code=_RESTS_ON_A_GUESS, template=template), is_assumed=True
        )


def _contradicts(forced: Shape, stated: Shape) -> bool:
    if variadic_index(stated) is not None:
        return False
    index = variadic_index(forced)
    if index is None:
        pairs = list(zip(forced, stated, strict=False))
    else:
        pairs = [*zip(forced[:index], stated, strict=False), *zip(forced[:index:-1], stated[::-1], strict=False)]
    fits = len(forced) == len(stated) if index is None else len(forced) - 1 <= len(stated)
    return not fits or any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs)
