"""What is known about sizes and conditions on one path through the code."""

from __future__ import annotations

import math
from collections.abc import Iterable

from shape_engine.guesses import Ledger
from shape_engine.symbolic.conditions import All, Condition, Flag, NonNegative, Not, Truth, Zero, eq, ge, negate
from shape_engine.symbolic.division import common_factor, split_multiples, without
from shape_engine.symbolic.layers import SMALL, Map, is_within, meet, shareable, since, unshared
from shape_engine.symbolic.rows import COUNT, close, element_count, sizes_of
from shape_engine.symbolic.substitution import Substitution
from shape_engine.symbolic.systems import reduced
from shape_engine.symbolic.terms import (
    Atom,
    Compound,
    Expr,
    Role,
    Shape,
    Size,
    Symbol,
    TooComplex,
    Variadic,
    all_terms,
    lone_symbol,
    ordered,
    origins,
    symbols_of,
    term,
)

MAX_CASE_SPLITS = 2
MAX_SOLVED_TERMS = 10
MAX_REMEMBERED = 32
"""How many inequalities, divisibilities and unsolved equalities are kept, of each. The oldest go first."""


class Facts(Substitution):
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

    def copy(self) -> Facts:
        other = Facts.__new__(Facts)
        other.become(self)
        return other

    def become(self, other: Facts) -> None:
        if len(other.bindings) + len(other.rows) + len(other.outcomes) > SMALL:
            other.bindings, other.rows = shareable(other.bindings), shareable(other.rows)
            other.outcomes = shareable(other.outcomes)
        self.bindings, self.rows, self.outcomes = other.bindings.copy(), other.rows.copy(), other.outcomes.copy()
        self.multiples, self.inequalities, self.equations = other.multiples, other.inequalities, other.equations
        self._lasting, self._divisible, self._provers = other._lasting, other._divisible, other._provers
        self._resolved, self._decided, self._consulted = other._resolved, other._decided, 0
        self.ledger = other.ledger
        self.asked, self.choices, self._shortcuts = other.asked, other.choices, other._shortcuts
        self._last_provers = other._last_provers

    def common(self, a: Facts, b: Facts) -> Facts:
        """What holds on both of two paths that started from these facts."""
        result = self.copy()
        if len(a.bindings) > len(self.bindings):
            result.bindings, bindings = meet(self.bindings, a.bindings, b.bindings)
            for atom, size in bindings:
                if b.resolve(atom.expr) == b.resolve(size):
                    result.bindings[atom] = size
        if len(a.rows) > len(self.rows):
            result.rows, rows = meet(self.rows, a.rows, b.rows)
            for axes, row in rows:
                sizes = sizes_of(a.shape(row)) if axes in b.rows else None
                if sizes and len(sizes_of(b.shape((axes,))) or ()) == len(sizes):
                    close(result, (axes,), len(sizes))
        result.outcomes, outcomes = meet(self.outcomes, a.outcomes, b.outcomes)
        if a.choices is not self.choices or b.choices is not self.choices:
            result._join_choices(a, b, outcomes, len(self.outcomes))
        if a.multiples is not self.multiples and b.multiples is not self.multiples:
            result.multiples = [pair for pair in a.multiples if pair in b.multiples]
        if a.inequalities is not self.inequalities and b.inequalities is not self.inequalities:
            result.inequalities = [size for size in a.inequalities if size in b.inequalities]
        if a.equations is not self.equations and b.equations is not self.equations:
            result.equations = [size for size in a.equations if size in b.equations]
        if result._extent() != self._extent():
            result._forget()
        elif (len(result.outcomes), len(result.rows)) != (len(self.outcomes), len(self.rows)) or (
            result.choices is not self.choices
        ):
            result._forget_outcomes()
        return result

    def _join_choices(self, a: Facts, b: Facts, only_in_a: list[tuple[Condition, bool]], old: int) -> None:
        """Keep the flags that both paths rule out, be it by an outcome or by the choice of another flag."""
        for test, outcome in only_in_a:
            if not outcome and b._rules_out(test):
                self.outcomes[test] = False
        if a.choices is not self.choices:
            for test, outcome in unshared(b.outcomes, self.outcomes, old):
                if not outcome and a._rules_out(test):
                    self.outcomes[test] = False
            for family, flags in unshared(a.choices, self.choices):
                others = b.choices.get(family)
                if others is not None and len(flags | others) <= MAX_REMEMBERED:
                    self._choose(family, flags | others)

    def _choose(self, family: Flag, flags: frozenset[Flag]) -> None:
        if self.choices.get(family) != flags:
            self.choices = shareable(self.choices).copy()
            self.choices[family] = flags

    def _rules_out(self, test: Condition) -> bool:
        flags = self.choices.get(test.family) if type(test) is Flag and test.family is not None else None
        return flags is not None and test not in flags

    def _outcome(self, test: Condition) -> bool | None:
        known = self.outcomes.get(test)
        return False if known is None and self._rules_out(test) else known

    def _repeats(self, earlier: Facts, asked: Iterable[Condition]) -> bool:
        """Whether those of these tests that had an outcome in `earlier` have the same one here."""
        return all((outcome := earlier._outcome(test)) is None or self._outcome(test) is outcome for test in asked)

    def watch(self) -> Facts:
        """A copy of the facts as they are. From now on, every use of an outcome shows in `asked`."""
        self._forget_outcomes()
        return self.copy()

    def covers(self, earlier: Facts, asked: Iterable[Condition]) -> bool:
        """Whether all that was drawn from `earlier`, by way of these of its outcomes, holds here too."""
        return (
            is_within(earlier.bindings, self.bindings)
            and is_within(earlier.rows, self.rows)
            and self._repeats(earlier, asked)
            and (earlier.equations is self.equations or set(earlier.equations) <= set(self.equations))
            and (earlier.multiples is self.multiples or set(earlier.multiples) <= set(self.multiples))
            and (earlier.inequalities is self.inequalities or set(earlier.inequalities) <= set(self.inequalities))
        )

    def agrees_with(self, earlier: Facts, asked: Iterable[Condition]) -> bool:
        """Like `covers`, but only as far as parameters go."""
        return self._repeats(earlier, asked) and all(
            self.bindings.get(atom) == size
            or not all(x.role is Role.PARAMETER or x.cases for x in atom.symbols)
            or any(s.role is Role.AXIS for s in symbols_of(size))
            for atom, size in unshared(earlier.bindings, self.bindings)
        )

    def is_level_with(self, earlier: Facts) -> bool:
        """Whether nothing has been learned since."""
        return (
            self._extent() == earlier._extent()
            and self.choices is earlier.choices
            and (len(self.outcomes), len(self.rows)) == (len(earlier.outcomes), len(earlier.rows))
            and is_within(self.outcomes, earlier.outcomes)
            and is_within(self.rows, earlier.rows)
        )

    def catch_up(self, before: Facts, after: Facts) -> None:
        """Learn what another path learned between two moments."""
        if after.is_level_with(before):
            return
        self.multiples = list(dict.fromkeys(self.multiples + after.multiples))
        self.inequalities = list(dict.fromkeys(self.inequalities + after.inequalities))
        self.equations = list(dict.fromkeys(self.equations + after.equations))
        for family, flags in unshared(after.choices, before.choices):
            if before.choices.get(family) != flags and family not in self.choices:
                self._choose(family, flags)
        for axes, row in since(after.rows, len(before.rows)):
            self.rows.setdefault(axes, row)
        for test, outcome in since(after.outcomes, len(before.outcomes)):
            self.outcomes.setdefault(test, outcome)
        is_level = len(self.bindings) == len(before.bindings)
        self._forget()
        for atom, size in since(after.bindings, len(before.bindings)):
            if is_level:
                self.bindings[atom] = size
            else:
                self.learn_equal(atom.expr, size)

    def about_inputs(self) -> Facts:
        """Only what the axes of inputs turned out to be, under which the other facts can be stated as requirements."""
        result = Facts()
        result.rows = self.rows
        result.bindings = {a: s for a, s in self.bindings.items() if isinstance(a, Symbol) and a.role <= Role.AXIS}
        return result

    def unbinding(self, atoms: set[Atom]) -> Facts:
        """A copy that has not learned what these atoms are."""
        result = self.copy()
        result.bindings = {atom: size for atom, size in self.bindings.items() if atom not in atoms}
        result._forget()
        return result

    def _extent(self) -> tuple[int, ...]:
        return len(self.bindings), id(self.multiples), id(self.inequalities), id(self.equations)

    # Questions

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
        size = self.resolve(test.size)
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
        if typical:
            size = self.simplest(size)
        if isinstance(size, int):
            return size == 0
        if self.outcomes and (known := self.outcomes.get(_as_condition(eq(size, 0)))) is not None:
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
                branch = self.copy()
                branch.assume(joined[-1].cases[0], outcome)
                answers.add(branch._is_zero(branch.resolve(size), typical, splits - 1))
                if None in answers:
                    return None
            return answers.pop() if len(answers) == 1 else None
        return None

    # Learning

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
        if axes not in row:
            self.rows[axes] = row
            self.ledger.learned(axes)
            if COUNT in axes.splits and (count := lone_symbol(axes.splits[COUNT][0])) is not None:
                self.bindings.setdefault(count, element_count(row))
                self._forget()
            self._forget_outcomes()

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
            self.outcomes[_as_condition(eq(simple, 0))] = True
            if isinstance(simple, Expr) and simple not in self.equations:
                self.equations = [*self.equations[-MAX_REMEMBERED:], simple]
        self._forget()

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


def _as_condition(test: Truth) -> Condition:
    return test if isinstance(test, Condition) else Flag()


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


def _vanishes_with_an_offset(difference: Size, a: Size, b: Size) -> bool:
    """Whether `a` is `b` plus parameters that may well be zero, as in `n + extra` against `n`."""
    if isinstance(difference, int) or difference.const:
        return False
    shared = symbols_of(a) & symbols_of(b)

    def may_be_zero(atom: Atom) -> bool:
        return any(s.role is Role.PARAMETER and not s.default and s not in shared for s in atom.symbols)

    return a != 0 and b != 0 and all(any(map(may_be_zero, monomial)) for monomial, _ in difference.terms)
