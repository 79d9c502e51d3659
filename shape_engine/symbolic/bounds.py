"""Proofs that a size is not negative."""

from __future__ import annotations

from collections.abc import Iterator

from shape_engine.symbolic.division import without
from shape_engine.symbolic.terms import Atom, Compound, Expr, Monomial, Role, Size, Symbol, term

MAX_STEPS = 4
_KEPT_ANSWERS = 500


def _has_positive_term(size: Size) -> bool:
    return isinstance(size, Expr) and any(coefficient > 0 for _, coefficient in size.terms)


def _is_plain_sum(size: Expr) -> bool:
    """Whether it is linear in symbols that have no upper bound, which leaves nothing to relax."""
    for monomial, _ in size.terms:
        atom = monomial[0]
        if len(monomial) > 1 or type(atom) is not Symbol or atom.high is not None:
            return False
    return True


class Prover:
    """Works from the lower bounds of symbols and from expressions that are known not to be negative.

    A `typical` prover takes sizes to be positive, parameters and quotients included. That suits the checks on a call.
    It does not suit the choice of a branch, since code tests for the zero that it is prepared to get.
    """

    def __init__(self, known: list[Expr], typical: bool) -> None:
        self._known = known
        self._typical = typical
        self._answers: dict[Expr, bool] = {}
        self._lows: dict[Atom, int | None] = {}

    def can_serve(self, known: list[Expr]) -> bool:
        """Whether its answers hold under `known`, and are few enough to keep."""
        return self._known == known and len(self._answers) + len(self._lows) < _KEPT_ANSWERS

    def non_negative(self, size: Size) -> bool:
        if isinstance(size, int):
            return size >= 0
        answer = self._answers.get(size)
        if answer is None:
            self._answers[size] = False
            answer = self._prove(size, MAX_STEPS)
            for fact in () if answer else self._known:
                if answer := fact.symbols <= size.symbols and self._prove(size - fact, 1):
                    break
            self._answers[size] = answer
        return answer

    def low(self, size: Size) -> int | None:
        """A lower bound that needs no reasoning across terms."""
        if isinstance(size, int):
            return size
        total = size.const
        for monomial, coefficient in size.terms:
            bound = self._monomial_low(monomial) if coefficient > 0 else None
            if bound is None:
                return None
            total += coefficient * bound
        return total

    def _monomial_low(self, monomial: Monomial) -> int | None:
        result = 1
        for atom in monomial:
            if atom not in self._lows:
                self._lows[atom] = None
                self._lows[atom] = self._atom_low(atom)
            bound = self._lows[atom]
            if bound is None or bound < 0:
                return None
            result *= bound
        return result

    def _atom_low(self, atom: Atom) -> int | None:
        own = self._symbol_low(atom) if isinstance(atom, Symbol) else self._compound_low(atom)
        for fact in self._known:
            if fact.terms == atom.expr.terms and (own is None or -fact.const > own):
                own = -fact.const
        return own

    def _symbol_low(self, symbol: Symbol) -> int | None:
        if symbol.cases:
            a, b = self.low(symbol.cases[1]), self.low(symbol.cases[2])
            if a is not None and b is not None:
                return min(a, b)
        return None if symbol.role is Role.PARAMETER and not self._typical else symbol.low

    def _compound_low(self, atom: Atom) -> int | None:
        assert isinstance(atom, Compound)
        left, right = self.low(atom.left), self.low(atom.right)
        match atom.op:
            case "min":
                return None if left is None or right is None else min(left, right)
            case "max":
                return max((bound for bound in (left, right) if bound is not None), default=None)
            case "%":
                return 0 if right is not None and right >= 0 else None
            case "**":
                return 1 if left is not None and left >= 1 and (self._typical or right is not None) else None
            case "int":
                return None if left is None else min(left, 1)
        if right is None or right < 0:
            return None
        if left is None or left < 0:
            return 0 if self._typical and isinstance(atom.right, Expr) and _has_positive_term(atom.left) else None
        exact = left // atom.right if isinstance(atom.right, int) else 0
        return max(exact, int(self._typical and left >= 1))

    def _prove(self, size: Size, steps: int) -> bool:
        bound = self.low(size)
        if bound is not None and bound >= 0:
            return True
        if isinstance(size, int) or steps == 0 or len(size.terms) > 8 or _is_plain_sum(size):
            return False
        needs = next(self._relaxations(size), None)
        return needs is not None and any(all(self._prove(s, steps - 1) for s in option) for option in needs)

    def _relaxations(self, size: Expr) -> Iterator[list[list[Size]]]:
        """Alternative lists of simpler sizes. If all of one list are not negative, nor is `size`."""
        for monomial, coefficient in sorted(size.terms, key=lambda found: found[1]):
            for atom in monomial:
                others = without(monomial, (atom,)) or ()
                is_capped = isinstance(atom, Symbol) and coefficient < 0 and self._monomial_low(others) is not None
                if is_capped and isinstance(atom, Symbol) and atom.high is not None:
                    yield [[size + term(others, coefficient) * (atom.high - atom.expr)]]
                if isinstance(atom, Compound) and self._monomial_low(others) is not None:
                    weight = term(others, coefficient)
                    options = self._bound(atom, size - weight * atom.expr, weight, upper=coefficient < 0)
                    if options:
                        yield options
        for small, coefficient in size.terms:
            if coefficient < 0 and self._monomial_low(small) is not None:
                for large, times in size.terms:
                    extra = without(large, small) if times > 0 else None
                    if extra and (least := self._monomial_low(extra)):
                        yield [[size - term(large, times) + term(small, times * least)]]

    def _bound(self, atom: Compound, rest: Size, weight: Size, upper: bool) -> list[list[Size]]:
        """Relaxations of `rest + weight * atom`."""
        a, b = atom.left, atom.right
        if atom.op in ("min", "max"):
            first, second = rest + weight * a, rest + weight * b
            return [[first], [second]] if upper == (atom.op == "min") else [[first, second]]
        if atom.op == "//" and isinstance(b, int):
            # The size is an integer, so it is enough to show that it is above -1.
            return [[rest * b + weight * (a if upper else a - b + 1) + b - 1]]
        if atom.op == "//" and upper and (self.low(b) or 0) >= 1:
            return [[rest * b + weight * a]]
        if atom.op == "%" and upper and (self.low(b) or 0) >= 1:
            return [[rest + weight * (b - 1)], [rest + weight * a, a]]
        return []
