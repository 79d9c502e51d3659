"""The checks that every proof makes."""

import traceback
from random import Random

import numpy as np
import torch

from operator_specs import load_registry
from shape_engine.sandbox import Sandbox
from tests.proof import mutations
from tests.proof.calls import Call
from tests.proof.isolation import Guard
from tests.proof.tally import BLIND, CHANGED, CONCRETE, RETYPED, SYMBOLIC, Tally
from tests.proof.values import Translator, arrays, describe, mapped
from tests.proof.verdicts import Judge, Verdict

NOT_ABOUT_SHAPES = (torch.linalg.LinAlgError, NotImplementedError, MemoryError)


class Hidden:
    """Stands for an argument of which the engine is told nothing."""

    def __repr__(self) -> str:
        return "?"


class Prover:
    """Checks the calls of one operator."""

    def __init__(self, tally: Tally, guard: Guard) -> None:
        self.tally = tally
        self.random = Random(tally.name)
        self._guard = guard

    def valid(self, call: Call) -> bool:
        """Compare the results, with numbers and with symbols for sizes. False if the library rejects the call."""
        try:
            real = _run(call)
        except Exception:
            return False
        self._compare(CONCRETE, call, real)
        self._compare(SYMBOLIC, call, real)
        return True

    def mutate(self, call: Call) -> None:
        """Check some changed versions of a valid call. Torch skips many of its checks on an empty tensor."""
        if _has_empty(call):
            return
        for changed in mutations.changes(call, self.random):
            self.changed(changed)
        for changed in mutations.retyped(call, self.random):
            self.changed(changed, RETYPED)

    def changed(self, call: Call, check: str = CHANGED) -> None:
        """The rule must report a call that the library rejects whatever the tensors hold, and no other."""
        problems = []
        with self._guard.risky() as may_run:
            if not may_run:
                self.tally.fatal += 1
                return
            for filling in (None, 0, 1):
                try:
                    real = _run(call if filling is None else mutations.refilled(call, filling))
                    break
                except Exception as problem:
                    problems.append(problem)
        if len(problems) < 3:
            self._compare(check, call, real)
        elif check == CHANGED and not any(isinstance(problem, NOT_ABOUT_SHAPES) for problem in problems):
            outcome, _ = self._model(check, call)
            if outcome is not None:
                verdict = Verdict.REPORTED if outcome.errors else Verdict.MISSED
                self._record(check, verdict, call, f"raises: {str(problems[0]).strip()[:160]}")

    def blind(self, call: Call) -> None:
        """Hide each argument of a valid call in turn. The rule must neither raise nor report an error."""
        if _has_empty(call):
            return
        args, kwargs = call.arguments
        hidden = [((*args[:i], Hidden(), *args[i + 1 :]), kwargs) for i in range(len(args))]
        for arguments in hidden + [(args, kwargs | {name: Hidden()}) for name in kwargs]:
            other = call.with_arguments(arguments)
            outcome, _ = self._model(BLIND, other)
            if outcome is not None and outcome.errors:
                self._record(BLIND, Verdict.FALSE_ERROR, other, str(outcome.errors))

    def _model(self, check: str, call: Call):
        sandbox = Sandbox(load_registry())
        translate = Translator(sandbox, symbolic=check == SYMBOLIC)
        try:
            outcome = call.model(sandbox, translate)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self._record(check, Verdict.CRASH, call, f"{error!r} at {frame.filename}:{frame.lineno}")
            return None, None
        return outcome, Judge(sandbox.facts, translate.numbers, call.data_dependent)

    def _compare(self, check: str, call: Call, real) -> None:
        outcome, judge = self._model(check, call)
        if outcome is None:
            return
        if outcome.errors:
            self._record(check, Verdict.FALSE_ERROR, call, str(outcome.errors))
        elif not judge.learned_truly():
            self._record(check, Verdict.WRONG, call, f"learns {judge.facts.bindings}")
        elif (verdict := judge.verdict(outcome.value, real)) is Verdict.EXACT:
            self.tally.counts[check, verdict] += 1
        else:
            layout = getattr(outcome.value, "layout", None)
            detail = f"gives {describe(real)}, not {outcome.value!r}" + (f" with {layout}" if layout else "")
            self._record(check, verdict, call, detail)

    def _record(self, check: str, verdict: Verdict, call: Call, detail: str) -> None:
        self.tally.counts[check, verdict] += 1
        if verdict is not Verdict.REPORTED:
            self.tally.misses.append((verdict, " ".join(f"{verdict.name} {check} {call} {detail}".split())[:600]))


def _has_empty(call: Call) -> bool:
    return any(0 in x.shape for _, x in arrays(call.arguments))


def _run(call: Call):
    def copy(_, x):
        if isinstance(x, np.ndarray):
            return x.copy(order="K")
        is_changed_in_place = call.name.endswith("_") or call.kwargs.get("inplace")
        return x.clone() if torch.is_tensor(x) and is_changed_in_place else x

    return call.with_arguments(mapped(call.arguments, copy)).real()
