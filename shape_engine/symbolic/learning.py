"""Taking in an equality, a divisibility or the outcome of a test."""

from __future__ import annotations

from shape_engine.symbolic.conditions import All, Flag, NonNegative, Not, Truth, Zero, eq, ge, negate
from shape_engine.symbolic.division import common_factor, split_multiples, without
from shape_engine.symbolic.layers import shareable
from shape_engine.symbolic.questions import Questions, as_condition
from shape_engine.symbolic.rows import COUNT, close, element_count
from shape_engine.symbolic.terms import (
    Atom,
    Compound,
    Expr,
    Role,
    Shape,
    Size,
    Symbol,
    Variadic,
    all_terms,
    lone_symbol,
    origins,
    symbols_of,
    term,
)

MAX_SOLVED_TERMS = 10


MAX_REMEMBERED = 32
"""How many inequalities, divisibilities and unsolved equalities are kept, of each. The oldest go first."""


class Learning(Questions):
    def assume(self, test: Truth, outcome: bool = True) -> None:
        if isinstance(test, bool):
            return
        if type(test) is Not:
            test, outcome = test.inner, not outcome
        if type(test) is Flag:
            if outcome:
                for other in test.excludes:
                    self.outcomes[other] = False
                if test.family is not None:
                    self._choose(test.family, frozenset((test,)))
        elif type(test) is All:
            if outcome:
                for part in test.parts:
                    self.assume(part)
            elif len(open_parts := [part for part in test.parts if self.decide(part) is not True]) == 1:
                self.assume(negate(open_parts[0]))
        elif type(test) is Zero:
            if outcome:
                self.learn_equal(test.size, 0, rigid_too=True)
            else:
                for side in (test.size, -test.size):
                    if self.prover(False).non_negative(self.resolve(side)):
                        self.assume(ge(side, 1))
        elif type(test) is NonNegative:
            bound = test.size if outcome else -test.size - 1
            if isinstance(bound, Expr) and not any(symbol.varying for symbol in bound.symbols):
                self.inequalities = [*self.inequalities[-MAX_REMEMBERED:], bound]
                self._provers = {}
        self.outcomes[test] = outcome
        self._forget_outcomes()

    def bind_axes(self, axes: Variadic, row: Shape) -> None:
        if not self._holds(row, axes):
            self.rows[axes] = row
            self.ledger.learned(axes)
            if COUNT in axes.splits and (count := lone_symbol(axes.splits[COUNT][0])) is not None:
                self.bindings.setdefault(count, element_count(row))
                self._forget()
            self._forget_outcomes()

    def _holds(self, row: Shape, axes: Variadic) -> bool:
        """Whether spelling the row out could lead back to these axes."""
        pending, seen = [dim for dim in row if isinstance(dim, Variadic)], set[Variadic]()
        while pending:
            if (other := pending.pop()) not in seen:
                seen.add(other)
                bound = self.rows.get(other)
                rows = (bound,) if bound is not None else other.cases[1:] if other.cases else ()
                pending += [dim for inner in rows for dim in inner if isinstance(dim, Variadic)]
        return axes in seen

    def learn_multiple(self, a: Size, b: Size) -> None:
        """`b` divides `a`."""
        a, b = self.resolve(a), self.resolve(b)
        if b != 0 and a % b != 0 and not self.is_multiple(a, b):
            self.multiples = [*self.multiples[-MAX_REMEMBERED:], (a, b)]
            self._forget()
            if (factor := common_factor(a, b)) != ((), 1):
                self.learn_multiple(split_multiples(a, *factor)[0], split_multiples(b, *factor)[0])

    def learn_equal(self, a: Size, b: Size, rigid_too: bool = False) -> None:
        raw = self.resolve(self.resolve(a) - self.resolve(b))
        if isinstance(raw, int) or any(symbol.varying for symbol in raw.symbols):
            return
        if isinstance(raw.atom, Compound) and raw.atom.op == "%":
            self.learn_multiple(raw.atom.left, raw.atom.right)
            return
        if self._learn_case(raw):
            self.learn_equal(a, b, rigid_too)
            return
        if self._learn_exact_floor(raw) and self.resolve(raw) == 0:
            return
        strongest = Role.RIGID if rigid_too else Role.PARAMETER
        simple = self.simplest(raw)
        if not (self._eliminate(raw, Role.AXIS, divide=False) or self._eliminate(simple, strongest, divide=True)):
            self.outcomes[as_condition(eq(simple, 0))] = True
            if isinstance(simple, Expr) and simple not in self.equations:
                self.equations = [*self.equations[-MAX_REMEMBERED:], simple]
        self._forget()

    def _choose(self, family: Flag, flags: frozenset[Flag]) -> None:
        if self.choices.get(family) != flags:
            self.choices = shareable(self.choices).copy()
            self.choices[family] = flags

    def _learn_case(self, difference: Expr) -> bool:
        """If a size that was joined from two branches cannot be what it must in one of them, it was the other."""
        for monomial, coefficient in difference.terms:
            symbol = monomial[0]
            if len(monomial) == 1 and isinstance(symbol, Symbol) and symbol.cases and len(difference.terms) <= 2:
                rest = difference - coefficient * symbol.expr
                fits = [self._is_zero(self.resolve(rest + coefficient * case), False, 0) for case in symbol.cases[1:]]
                if fits.count(False) == 1 and self.decide(symbol.cases[0]) is None:
                    self.assume(symbol.cases[0], fits[1] is False)
                    return True
        return False

    def _learn_exact_floor(self, difference: Expr) -> bool:
        """From `k * b * (a // b) == k * a`, learn that `b` divides `a`. Likewise from a quotient that is rounded up."""
        for monomial, coefficient in difference.terms:
            for atom in monomial:
                if isinstance(atom, Compound) and atom.op == "//":
                    weight = term(without(monomial, (atom,)) or (), coefficient)
                    rest = difference - weight * atom.expr
                    if rest * atom.right + weight * atom.left == 0:
                        self.learn_multiple(atom.left, atom.right)
                        return True
                    whole = atom.left - atom.right + 1
                    if rest * atom.right + weight * whole == 0 or rest + weight * (whole // atom.right) == 0:
                        self.learn_multiple(whole, atom.right)
                        return True
        return False

    def _eliminate(self, difference: Size, strongest: Role, divide: bool) -> bool:
        """Solve `difference == 0` for its weakest atom, and bind that."""
        if isinstance(difference, int) or len(difference.terms) > MAX_SOLVED_TERMS:
            return False
        weakest = min(symbol.role for symbol in difference.symbols)
        options: list[tuple[tuple[int, ...], Atom, Size, Size]] = []
        for monomial, coefficient in difference.terms:
            is_unit = len(monomial) == 1 and coefficient in (1, -1)
            for atom in monomial if is_unit or divide else ():
                role = min(symbol.role for symbol in atom.symbols)
                if role > strongest or (role > weakest and role >= Role.PARAMETER):
                    continue
                if all(symbol.value is not None for symbol in atom.symbols):
                    continue
                rest, weight = (
                    difference - term(monomial, coefficient),
                    term(without(monomial, (atom,)) or (), coefficient),
                )
                if _mentions(rest, atom):
                    continue
                if not is_unit and not (divide and _can_divide(atom, weight, rest) and self._is_never_zero(weight)):
                    continue
                joined = isinstance(atom, Symbol) and atom.cases is not None and atom.name is not None
                rank = (not is_unit, isinstance(atom, Compound), role + joined, -atom.order[0])
                options.append((rank, atom, weight, rest))
        if not options:
            return False
        _, atom, weight, rest = min(options, key=lambda option: option[0])
        if self.prover().non_negative(-weight):
            weight, rest = -weight, -rest
        self.learn_multiple(-rest, weight)
        solution = self.bindings[atom] = -rest // weight
        self.ledger.learned(atom)
        if isinstance(atom, Symbol) and atom.counts and isinstance(solution, int):
            close(self, (atom.counts,), solution)
        return True

    def _is_never_zero(self, weight: Size) -> bool:
        """For a product of parameters, which are taken to be positive. A remainder of two of them may well be zero."""
        atoms = (atom for monomial, _ in all_terms(weight) for atom in monomial)
        return all(isinstance(atom, Symbol) or self.prover().low(atom.expr) for atom in atoms)


def _mentions(size: Size, atom: Atom) -> bool:
    return atom.symbols <= origins(size)


def _can_divide(atom: Atom, weight: Size, rest: Size) -> bool:
    """Whether `atom = -rest // weight` states an input's axis in terms of parameters, which is worth knowing."""
    others = symbols_of(weight) | symbols_of(rest)
    return (
        isinstance(atom, Symbol)
        and atom.role <= Role.AXIS
        and rest != 0
        and atom not in others
        and all(symbol.role >= Role.PARAMETER for symbol in symbols_of(weight))
    )
