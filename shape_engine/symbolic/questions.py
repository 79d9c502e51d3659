"""Deciding a test from what is known."""

from __future__ import annotations

import math
from abc import abstractmethod

from shape_engine.guesses import Ledger
from shape_engine.symbolic.conditions import All, Condition, Flag, NonNegative, Not, Truth, Zero, eq
from shape_engine.symbolic.division import common_factor, split_multiples
from shape_engine.symbolic.evaluation import exactly
from shape_engine.symbolic.layers import Map
from shape_engine.symbolic.substitution import Substitution
from shape_engine.symbolic.systems import reduced
from shape_engine.symbolic.terms import (
    Atom,
    Expr,
    Role,
    Shape,
    Size,
    TooComplex,
    Variadic,
    ordered,
    symbols_of,
)

MAX_CASE_SPLITS = 2


class Questions(Substitution):
    """Every question has three answers: True (proven), False (refuted) and None (undecided)."""

    def __init__(self, ledger: Ledger | None = None) -> None:
        super().__init__()
        self.ledger = ledger or Ledger()
        self.outcomes: Map[Condition, bool] = {}
        self.choices: Map[Flag, frozenset[Flag]] = {}
        """For a family of flags, the only ones that may be true. Copies share it, so it is never changed."""
        self.equations: list[Expr] = []
        """Sizes that are zero, and that could not be solved for any symbol."""
        self.asked: list[Condition] = []
        """The outcomes that were looked up, on this path or on any other of the same run."""

    @abstractmethod
    def supposing(self, test: Condition, outcome: bool) -> Questions:
        """These facts, and one more."""

    def equal(self, a: Size, b: Size) -> bool | None:
        """Whether two sizes are equal, sizes being positive."""
        if a is b:
            return True
        a, b = self.resolve(a), self.resolve(b)
        if isinstance(a, int) and isinstance(b, int):
            return a == b
        difference = self.resolve(a - b)
        answer = self._is_zero(difference, True, MAX_CASE_SPLITS)
        return None if answer is False and _vanishes_with_an_offset(difference, a, b) else answer

    def basis_of(self, shape: Shape) -> int:
        """The guesses behind what has been learned about a shape."""
        grounds, basis = self.ledger.grounds, 0
        for dim in shape if grounds else ():
            if type(dim) is Variadic and (row := self.rows.get(dim)) is not None:
                basis |= grounds.get(dim, 0) | self.basis_of(row)
            elif type(dim) is Expr and dim.atom in grounds and dim.atom in self.bindings:
                basis |= grounds[dim.atom]
        return basis

    def decide(self, test: Truth, typical: bool = False) -> bool | None:
        """The outcome of a test. See `Prover` for `typical`."""
        if type(test) is bool:
            return test
        known = self.outcomes.get(test)
        if known is not None:
            self.asked.append(test)
            return known
        if type(test) is Not:
            known = self.decide(test.inner, typical)
            return None if known is None else not known
        if type(test) is Flag:
            if test.family is None or not self._rules_out(test):
                return None
            self.asked.append(test)
            return False
        key, decided = (test,) if typical else test, self._decided
        if key not in decided:
            decided[key] = self._derive(test, typical)
        return decided[key]

    def _derive(self, test: Condition, typical: bool) -> bool | None:
        if type(test) is All:
            outcomes = [self.decide(part, typical) for part in test.parts]
            return False if False in outcomes else None if None in outcomes else True
        if type(test) is Zero:
            return self._is_zero(self.resolve(test.size), typical, 0)
        assert type(test) is NonNegative
        size = exactly(self.resolve(test.size))
        answer = self._is_non_negative(size, typical)
        if answer is None and self.equations and (rest := self._reduced(size)) is not size:
            return self._is_non_negative(rest, typical)
        return answer

    def _is_non_negative(self, size: Size, typical: bool) -> bool | None:
        prover = self.prover(typical)
        return True if prover.non_negative(size) else False if prover.non_negative(-size - 1) else None

    def _reduced(self, size: Size) -> Size:
        """A size with the sign of the resolved `size`, by the equalities that were not solved."""
        if isinstance(size, int) or any(symbol.real or symbol.varying for symbol in size.symbols):
            return size
        try:
            return reduced(size, map(self.resolve, self.equations))
        except TooComplex:
            return size

    def simplest(self, difference: Size) -> Size:
        """A size that is zero exactly when the resolved `difference` is, with factors and exact floors taken out."""
        for _ in range(3):
            floor = self.exact_floor(difference)
            if floor is None:
                break
            times, rest = split_multiples(difference, (floor,), 1)
            difference = self.resolve(times * floor.left + rest * floor.right)
        if isinstance(difference, int) or difference.atom:
            return difference
        shared, coefficient = common_factor(difference)
        shared = tuple(atom for atom in shared if len(difference.terms) > 1 and self.prover().low(atom.expr))
        return split_multiples(difference, shared, coefficient)[0]

    def _is_zero(self, size: Size, typical: bool, splits: int) -> bool | None:
        size = exactly(size)
        if typical:
            size = self.simplest(size)
        if isinstance(size, int):
            return size == 0
        if self.outcomes and (known := self.outcomes.get(as_condition(eq(size, 0)))) is not None:
            return known
        if any(symbol.varying for symbol in size.symbols):
            return None
        prover = self.prover(typical)
        if prover.non_negative(size - 1) or prover.non_negative(-size - 1):
            return False
        if size.const % math.gcd(*[c for _, c in size.terms]) and not any(symbol.real for symbol in size.symbols):
            return False
        if self.equations and (rest := self._reduced(size)) is not size:
            if isinstance(rest, int):
                return rest == 0
            if prover.non_negative(rest - 1) or prover.non_negative(-rest - 1):
                return False
        joined = [symbol for symbol in ordered(size.symbols) if symbol.cases] if splits else []
        if joined and joined[-1].cases:
            answers = set()
            for outcome in (True, False):
                branch = self.supposing(joined[-1].cases[0], outcome)
                answers.add(branch._is_zero(branch.resolve(size), typical, splits - 1))
                if None in answers:
                    return None
            return answers.pop() if len(answers) == 1 else None
        return None

    def _rules_out(self, test: Condition) -> bool:
        flags = self.choices.get(test.family) if type(test) is Flag and test.family is not None else None
        return flags is not None and test not in flags

    def _outcome(self, test: Condition) -> bool | None:
        known = self.outcomes.get(test)
        return False if known is None and self._rules_out(test) else known


def as_condition(test: Truth) -> Condition:
    return test if isinstance(test, Condition) else Flag()


def _vanishes_with_an_offset(difference: Size, a: Size, b: Size) -> bool:
    """Whether `a` is `b` plus parameters that may well be zero, as in `n + extra` against `n`."""
    if isinstance(difference, int) or difference.const:
        return False
    shared = symbols_of(a) & symbols_of(b)

    def may_be_zero(atom: Atom) -> bool:
        return any(s.role is Role.PARAMETER and not s.default and s not in shared for s in atom.symbols)

    return a != 0 and b != 0 and all(any(map(may_be_zero, monomial)) for monomial, _ in difference.terms)
