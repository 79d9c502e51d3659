"""Rewriting sizes and shapes by what has been learned."""

from __future__ import annotations

from abc import ABC, abstractmethod

from shape_engine.symbolic.bounds import Prover
from shape_engine.symbolic.conditions import Truth
from shape_engine.symbolic.division import exact_quotient, without
from shape_engine.symbolic.layers import Map
from shape_engine.symbolic.rows import rank_of
from shape_engine.symbolic.terms import (
    Atom,
    Compound,
    Dim,
    Expr,
    Shape,
    Size,
    Symbol,
    Variadic,
    compound,
    extremum,
    power,
    product,
    symbols_of,
    term,
    truncate,
)

_LONG_CHAIN = 16
_SHORTCUTS = 16


class Substitution(ABC):
    """The part of `Facts` that turns a size into its normal form."""

    def __init__(self) -> None:
        self.bindings: Map[Atom, Size] = {}
        self.rows: Map[Variadic, Shape] = {}
        self.multiples: list[tuple[Size, Size]] = []
        """Pairs `(a, b)` where `b` divides `a`."""
        self.inequalities: list[Expr] = []
        """Sizes that are not negative."""
        self._shortcuts: dict[Atom, Size] = {}
        """Where long chains of bindings were last seen to end. Copies share it, so it is replaced and never changed."""
        self._last_provers: dict[bool, Prover] = {}
        """Those of before the last binding, which seldom changes an inequality."""
        self._forget()

    @abstractmethod
    def decide(self, test: Truth) -> bool | None: ...

    def _forget(self) -> None:
        """Drop what was derived from the facts. The caches are replaced, since a copy may share them."""
        self._lasting: dict[Expr, Size] = {}
        """The normal forms that no outcome and no inequality can change."""
        self._divisible: dict[tuple[Size, Size], bool] = {}
        self._provers: dict[bool, Prover] = {}
        self._forget_outcomes()

    def _forget_outcomes(self) -> None:
        self._resolved: dict[Expr, Size] = {}
        self._decided: dict[object, bool | None] = {}
        self._consulted = 0
        """Counts the uses of anything that a new outcome or inequality might change."""

    def prover(self, typical: bool = True) -> Prover:
        self._consulted += 1
        found = self._provers.get(typical)
        if found is None:
            known: list[Expr] = []
            found = self._provers[typical] = Prover(known, typical)
            known += [size for size in map(self._shareable, self.inequalities) if isinstance(size, Expr)]
            last = self._last_provers.get(typical)
            if last is not None and last.can_serve(known):
                found = self._provers[typical] = last
            else:
                self._last_provers = self._last_provers | {typical: found}
        return found

    def _shareable(self, size: Size) -> Size:
        """A form for caches that other paths share, which must not see how a joined size went on this one."""
        consulted = self._consulted
        resolved = self.resolve(size)
        return resolved if consulted == self._consulted else size

    def resolve(self, size: Size) -> Size:
        if isinstance(size, int):
            return size
        found = self._lasting.get(size)
        if found is not None:
            return found
        found = self._resolved.get(size)
        if found is not None:
            self._consulted += 1
            return found
        atom = size.atom
        if type(atom) is Symbol and atom.cases is None and atom.counts is None and atom not in self.bindings:
            self._lasting[size] = size
            return size
        resolved, lasting, consulted = self._resolved, self._lasting, self._consulted
        resolved[size] = size  # A cycle among the facts stops here.
        try:
            found = resolved[size] = self._atom(atom) if atom else self._polynomial(size)
        except ArithmeticError:
            return size
        if consulted == self._consulted:
            lasting[size] = found
        return found

    def shape(self, shape: Shape) -> Shape:
        """The shape with every size resolved, and with what is known of its variadic part spelled out."""
        result: list[Dim] = []
        for dim in shape:
            if type(dim) is Expr:
                result.append(self._lasting.get(dim) or self.resolve(dim))
            elif type(dim) is Variadic and (row := self._row(dim)) is not None:
                result += self.shape(row)
            else:
                result.append(dim)
        return tuple(result)

    def minimum(self, a: Size, b: Size, typical: bool = True) -> Size:
        a, b, prover = self.resolve(a), self.resolve(b), self.prover(typical)
        return a if prover.non_negative(b - a) else b if prover.non_negative(a - b) else extremum("min", a, b)

    def maximum(self, a: Size, b: Size, typical: bool = True) -> Size:
        a, b, prover = self.resolve(a), self.resolve(b), self.prover(typical)
        return a if prover.non_negative(a - b) else b if prover.non_negative(b - a) else extremum("max", a, b)

    def is_multiple(self, a: Size, b: Size) -> bool:
        """Whether `b` was learned to divide `a`. Both are resolved."""
        divisible = self._divisible
        if (a, b) not in divisible:
            divisible[a, b], consulted = False, self._consulted
            divisible[a, b] = any(
                exact_quotient(self._shareable(divisor), b) is not None
                and exact_quotient(a, self._shareable(known)) is not None
                for known, divisor in self.multiples
            ) or (
                # The quotient of an exact division divides the dividend too.
                isinstance(b, Expr)
                and (floor := self.exact_floor(b)) is b.atom
                and floor is not None
                and exact_quotient(a, floor.left) is not None
            )
            self._consulted = consulted
        return divisible[a, b]

    def exact_floor(self, size: Size) -> Compound | None:
        """A floor division in `size` that leaves no remainder."""
        if self.multiples and isinstance(size, Expr):
            for monomial, _ in size.terms:
                for atom in monomial:
                    if isinstance(atom, Compound) and atom.op == "//" and self.is_multiple(atom.left, atom.right):
                        return atom
        return None

    def _row(self, axes: Variadic) -> Shape | None:
        row = self.rows.get(axes)
        if row is None and axes.cases and (outcome := self.decide(axes.cases[0])) is not None:
            return axes.cases[1] if outcome else axes.cases[2]
        return row

    def _polynomial(self, size: Expr) -> Size:
        total: Size = size
        if self._changes(size):
            total = size.const
            for monomial, coefficient in size.terms:
                total = total + product([self.resolve(atom.expr) for atom in monomial]) * coefficient
        if isinstance(total, Expr) and len(total.terms) > 1:
            total = _join_halves(total)
        return self._cancel_floors(total) if self.multiples and isinstance(total, Expr) else total

    def _changes(self, size: Expr) -> bool:
        for monomial, _ in size.terms:
            for atom in monomial:
                if self.resolve(atom.expr) is not atom.expr:
                    return True
        return False

    def _cancel_floors(self, size: Expr) -> Size:
        """Turn `b * (a // b)` into `a` where the division is exact."""
        for monomial, coefficient in size.terms:
            for atom in monomial:
                if isinstance(atom, Compound) and atom.op == "//" and self.is_multiple(atom.left, atom.right):
                    rest = exact_quotient(term(without(monomial, (atom,)) or (), coefficient), atom.right)
                    if rest is not None:
                        return self.resolve(size - term(monomial, coefficient) + rest * atom.left)
        return size

    def _atom(self, atom: Atom) -> Size:
        bound = self.bindings.get(atom)
        if bound is not None:
            return self.resolve(bound) if len(self.bindings) <= _LONG_CHAIN else self._follow(atom, bound)
        if isinstance(atom, Symbol):
            self._consulted += atom.cases is not None or atom.counts is not None
            if atom.cases and (outcome := self.decide(atom.cases[0])) is not None:
                return self.resolve(atom.cases[1] if outcome else atom.cases[2])
            if atom.counts and (row := self._row(atom.counts)) is not None:
                return self.resolve(rank_of(row))
            return atom.expr
        assert isinstance(atom, Compound)
        return self.resolve(self._operation(atom, self.resolve(atom.left), self.resolve(atom.right)))

    def _follow(self, atom: Atom, bound: Size) -> Size:
        """Resolve what `atom` is bound to. A chain of bindings is resolved from its far end, which needs no stack."""
        bound = self._shortcuts.get(atom, bound)
        chain: dict[Symbol, None] = {}
        pending = list(symbols_of(bound))
        while pending:
            symbol = pending.pop()
            is_new = symbol not in chain and symbol.expr not in self._resolved and symbol.expr not in self._lasting
            if is_new and (link := self.bindings.get(symbol)) is not None:
                chain[symbol] = None
                pending += symbols_of(self._shortcuts.get(symbol, link))
        if len(chain) < _LONG_CHAIN:
            return self.resolve(bound)
        consulted = self._consulted
        for symbol in reversed(chain):
            self.resolve(symbol.expr)
        found = self.resolve(bound)
        if consulted == self._consulted:
            self._shortcuts = dict([*self._shortcuts.items(), (atom, found)][-_SHORTCUTS:])
        return found

    def _operation(self, atom: Compound, a: Size, b: Size) -> Size:
        match atom.op:
            case "min":
                return self.minimum(a, b, typical=False)
            case "max":
                return self.maximum(a, b, typical=False)
            case "**":
                return power(a, b)
            case "int":
                return a if isinstance(a, int) else truncate(a) if a.atom else compound("int", a, 0)
            case "%":
                return 0 if self.is_multiple(a, b) else a % b
        inner = self.exact_floor(b)
        if inner is not None and (others := exact_quotient(b, inner.expr)) is not None:
            return (a * inner.right) // (others * inner.left)
        if a == -1 and isinstance(b, Expr) and self.prover().non_negative(b - 1):
            return -1
        if isinstance(a, Expr) and isinstance(b, int) and 0 < a.const < b and self.is_multiple(a - a.const, b):
            return (a - a.const) // b
        return a // b


def _join_halves(size: Expr) -> Size:
    """Turn `(a + 1) // 2 + a // 2` into `a`."""
    for monomial, coefficient in size.terms:
        atom = monomial[0]
        if type(atom) is Compound and atom.right == 2 and atom.op == "//" and len(monomial) == 1:
            lower = (atom.left - 1) // 2
            if isinstance(lower, Expr) and lower.atom and ((lower.atom,), coefficient) in size.terms:
                return size + (atom.left - 1 - atom.expr - lower) * coefficient
    return size
