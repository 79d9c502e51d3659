"""Judging a rule's result by the library's."""

from enum import IntEnum

import numpy as np
import torch

from shape_engine.symbolic import Condition, Expr, Facts, Symbol, Variadic, evaluate, lone_symbol, variadic_index
from shape_engine.symbolic.conditions import All, NonNegative, Not, Zero
from shape_engine.values import ARRAY, Choice, ListValue, Many, Opaque, Record, Tensor, alternatives
from tests.proof.values import Array, dtype_name


class Verdict(IntEnum):
    """From best to worst. The last three are faults."""

    EXACT = 0
    REPORTED = 1
    """The library raises, and so does the rule."""
    MISSED = 2
    """The library raises, and the rule is silent."""
    PARTIAL = 3
    UNKNOWN = 4
    WRONG = 5
    FALSE_ERROR = 6
    CRASH = 7


class Judge:
    """`numbers` holds what each symbol of the inputs stands for.

    A size with no number is partial, unless `data_dependent` says that it depends on the tensors' values.
    """

    def __init__(self, facts: Facts, numbers: dict[Symbol, int], data_dependent: bool = False) -> None:
        self.facts = facts
        self.numbers = numbers
        self.data_dependent = data_dependent

    def learned_truly(self) -> bool:
        """Whether the equalities that the rule has learned hold for the real sizes."""
        return all(self.number(symbol.expr) in (number, None) for symbol, number in self.numbers.items())

    def number(self, size):
        return evaluate(self.facts.resolve(size), self._symbol)

    def verdict(self, got, real) -> Verdict:
        if isinstance(got, Choice):
            outcome = self._holds(got.test)
            if outcome is not None:
                return self.verdict(got.if_true if outcome else got.if_false, real)
            best = min(self.verdict(option, real) for option in alternatives(got))
            return best if self.data_dependent else max(best, Verdict.PARTIAL)
        if isinstance(real, np.generic):
            real = np.asarray(real) if isinstance(got, Tensor) else real.item()
        if isinstance(got, Opaque):
            is_number = isinstance(real, int | float | complex) and got.type in ("int", "float", "number", "bool")
            return Verdict.EXACT if is_number else Verdict.UNKNOWN
        if isinstance(real, Array):
            return self._tensor(got, real) if isinstance(got, Tensor) else Verdict.WRONG
        if isinstance(real, tuple | list):
            return self._sequence(got, real)
        if isinstance(got, Expr | Condition):
            value = self.number(got) if isinstance(got, Expr) else self._holds(got)
            return Verdict.EXACT if value in (real, None) else Verdict.WRONG
        return Verdict.EXACT if got == real else Verdict.WRONG

    def _symbol(self, symbol: Symbol):
        if symbol.cases is None:
            return self.numbers.get(symbol)
        test, if_true, if_false = symbol.cases
        outcome = self._holds(test)
        return None if outcome is None else self.number(if_true if outcome else if_false)

    def _holds(self, test) -> bool | None:
        match test:
            case Zero(size) | NonNegative(size):
                value = self.number(size)
                return None if value is None else value == 0 if isinstance(test, Zero) else value >= 0
            case Not(inner):
                outcome = self._holds(inner)
                return None if outcome is None else not outcome
            case All(parts):
                outcomes = [self._holds(part) for part in parts]
                return False if False in outcomes else None if None in outcomes else True
        return self.facts.decide(test)

    def _sequence(self, got, real) -> Verdict:
        if not isinstance(got, tuple | ListValue | list):
            return Verdict.WRONG
        if isinstance(got, Record) and any(getattr(real, f, None) is not x for f, x in zip(got.fields, real)):  # noqa: B905
            return Verdict.WRONG
        items = self._spelled_out(got.items if isinstance(got, ListValue) else got)
        if items is None:
            return Verdict.EXACT if self.data_dependent else Verdict.PARTIAL
        if len(items) != len(real):
            return Verdict.WRONG
        return max(map(self.verdict, items, real), default=Verdict.EXACT)

    def _spelled_out(self, items) -> list | None:
        result = []
        for item in items:
            if isinstance(item, Variadic):
                return None
            if isinstance(item, Many):
                count = self.number(item.count) if item.guard is None else self._holds(item.guard)
                inner = self._spelled_out(item.items)
                if count is None or inner is None:
                    return None
                result += inner * int(count)
            else:
                result.append(item)
        return result

    def _tensor(self, got: Tensor, real: Array) -> Verdict:
        if (got.kind == ARRAY) != isinstance(real, np.ndarray):
            return Verdict.WRONG
        if got.dtype is not None and got.dtype.name != dtype_name(real.dtype):
            return Verdict.WRONG
        if isinstance(real, torch.Tensor) and not _is_placed_truly(got, real):
            return Verdict.WRONG
        verdict = self._shape(self.facts.shape(got.shape), tuple(real.shape))
        return verdict if got.dtype else max(verdict, Verdict.PARTIAL)

    def _shape(self, shape, real: tuple[int, ...]) -> Verdict:
        gap = variadic_index(shape)
        if gap is None:
            same_rank = len(shape) == len(real)
            return max(map(self._size, shape, real), default=Verdict.EXACT) if same_rank else Verdict.WRONG
        if len(shape) - 1 > len(real):
            return Verdict.WRONG
        ends = [*map(self._size, shape[:gap], real), *map(self._size, shape[:gap:-1], real[::-1])]
        return max(Verdict.PARTIAL, *ends) if ends else Verdict.UNKNOWN

    def _size(self, size, real: int) -> Verdict:
        number = self.number(size)
        if number is not None:
            return Verdict.EXACT if number == real else Verdict.WRONG
        if not self.data_dependent:
            return Verdict.PARTIAL
        symbol = lone_symbol(size)
        return Verdict.WRONG if symbol is not None and (symbol.low or 0) > real else Verdict.EXACT


def _is_placed_truly(got: Tensor, real: torch.Tensor) -> bool:
    """Whether the device and the contiguity are right, where the rule states them."""
    if got.device is not None and got.device.type != real.device.type:
        return False
    if got.layout is None or real.layout is not torch.strided or min(real.shape, default=0) < 2:
        return True
    order, gaps = got.layout
    return (not gaps and list(order) == sorted(order)) == real.is_contiguous()
