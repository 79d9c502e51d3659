"""What is known about sizes and conditions on one path through the code."""

from __future__ import annotations

from collections.abc import Iterable

from shape_engine.symbolic.conditions import Condition
from shape_engine.symbolic.layers import SMALL, is_within, meet, shareable, since, unshared
from shape_engine.symbolic.learning import MAX_REMEMBERED, Learning
from shape_engine.symbolic.rows import close, sizes_of
from shape_engine.symbolic.terms import (
    Atom,
    Role,
    Symbol,
    symbols_of,
)


class Facts(Learning):
    """Adds what paths need of them: copies, joins and comparisons."""

    def copy(self) -> Facts:
        other = Facts.__new__(Facts)
        other.become(self)
        return other

    def supposing(self, test: Condition, outcome: bool) -> Facts:
        other = self.copy()
        other.assume(test, outcome)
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
