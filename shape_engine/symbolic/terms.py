"""Sizes: plain ints, or polynomials with integer coefficients over symbols and a few opaque operations.

Expressions are interned, so two are the same polynomial exactly when they are the same object. The intern tables and
the memos hang off the symbols, so all of it is freed with the analysis that made them.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from shape_engine.places import Place, Reason
    from shape_engine.symbolic.conditions import Condition

MAX_TERMS = 64
MAX_DEGREE = 40
MAX_BITS = 4096
MAX_OUTCOMES = 256
MAX_OPERATIONS = 200
"""How many floors, remainders, powers and extrema one of them may hold when it is written out in full."""

_DEGREE = f"{MAX_DEGREE} factors in one product of sizes"
_serials = itertools.count()
next_serial = _serials.__next__
Order: TypeAlias = tuple[int, str, int]


class TooComplex(ArithmeticError):
    """An expression or an integer outgrew the limits above. The message names the limit."""

    def __init__(self, limit: str = f"integers of {MAX_BITS:,} bits") -> None:
        super().__init__(limit)


class Role(IntEnum):
    """Where a symbol comes from. An equality eliminates the symbol with the lowest role."""

    UNKNOWN = 0
    """A size that depends on data, on a branch, or on code that was not understood."""
    AXIS = 1
    """An axis of an input."""
    PARAMETER = 2
    """An argument of a function or constructor, or a field of a config."""
    RIGID = 3
    """A parameter of an annotation."""


class Atom:
    """A factor of a monomial."""

    __slots__ = ("expr", "newest", "order", "symbols")
    expr: Expr
    newest: Symbol
    order: Order
    symbols: frozenset[Symbol]


class Symbol(Atom):
    __slots__ = (
        "agreed", "cases", "counts", "default", "derived", "high", "is_entry", "is_setting", "low", "may_be_one",
        "may_be_real", "name", "outcomes", "path", "place", "position", "real", "reason", "role", "table", "value",
        "varying",
    )  # fmt: skip

    def __init__(
        self,
        name: str | None = None,
        role: Role = Role.UNKNOWN,
        *,
        low: int | None = 1,
        place: Place | None = None,
        reason: Reason | None = None,
        rank: tuple[int, str] | None = None,
    ) -> None:
        """Symbols are ordered by age, or by `rank` if they are made whenever they are first needed."""
        self.name = name
        self.path = name
        """A longer name, for when the short one is taken: `config.vision.width`."""
        self.role = role
        self.low = low
        self.high: Size | None = None
        self.place = place
        self.reason = reason
        self.default: int | float | None = None
        self.agreed: int | None = None
        """The value to take where only a constant will do, as for an axis number: what default and callers give."""
        self.value: int | None = None
        """The number that it is. That decides every test, while formulas keep the name."""
        self.real = False
        self.may_be_real = False
        """It stands for a number of which it is not known whether it is an int or a float."""
        self.derived = False
        """A parameter that code elsewhere computes from others, so that it is not independent of them."""
        self.is_entry = False
        """It is named after the key that it was read by, and so is a size that falls back on a number without it."""
        self.is_setting = False
        """A type parameter of a class, which is fixed when an object is built."""
        self.may_be_one = False
        """Known to be 1 at times, so that broadcasting says nothing about it."""
        self.varying = False
        """Differs between the layers of a list that was built in a loop, so that nothing may be learned about it."""
        self.cases: tuple[Condition, Size, Size] | None = None
        """For a size that was joined from two branches: the test, and the size in each."""
        self.outcomes = 1
        self.counts: Variadic | None = None
        """The axes whose number this is."""
        self.position: tuple[str, int] | None = None
        """For an axis of an input: the input's name and the axis, negative if counted from the end."""
        self.table: dict[object, object] = {}
        serial = next_serial()
        self.order = (*(rank or (serial, "")), serial)
        self.newest = self
        self.symbols = frozenset((self,))
        self.expr = _intern((((self,), 1),), 0)

    def split(self, test: Condition, if_true: Size, if_false: Size) -> None:
        """Sets `cases`, unless they hold too many of their own: each join can double the work of walking them."""
        outcomes = sum(sum(inner.outcomes for inner in symbols_of(side)) or 1 for side in (if_true, if_false))
        if outcomes <= MAX_OUTCOMES:
            self.cases, self.outcomes = (test, if_true, if_false), outcomes

    def __repr__(self) -> str:
        return self.name or f"?{self.order[0]}"


Operation: TypeAlias = Literal["//", "%", "**", "min", "max", "int"]


class Compound(Atom):
    """An operation that is no polynomial in its operands."""

    __slots__ = ("left", "op", "operations", "right")

    def __init__(self, op: Operation, left: Size, right: Size, symbols: frozenset[Symbol], newest: Symbol) -> None:
        inner = [atom for size in (left, right) for monomial, _ in all_terms(size) for atom in monomial]
        self.operations: int = 1 + sum(atom.operations for atom in inner if isinstance(atom, Compound))
        if self.operations > MAX_OPERATIONS:
            raise TooComplex(f"{MAX_OPERATIONS} nested operations in one size")
        self.op = op
        self.left = left
        self.right = right
        self.symbols = symbols
        self.newest = newest
        self.order = (*newest.order[:2], next_serial())
        self.expr = _intern((((self,), 1),), 0)

    def __repr__(self) -> str:
        return f"{self.op}({self.left!r}, {self.right!r})"


Monomial: TypeAlias = tuple[Atom, ...]
Terms: TypeAlias = tuple[tuple[Monomial, int], ...]


class Expr:
    """`const` plus a sum of terms. There is always at least one term: a constant is a plain int."""

    __slots__ = ("atom", "const", "memo", "symbols", "terms", "tests")

    def __init__(self, terms: Terms, const: int) -> None:
        self.terms = terms
        self.const = const
        monomial, coefficient = terms[0]
        alone = len(terms) == 1 and const == 0 and coefficient == 1 and len(monomial) == 1
        self.atom: Atom | None = monomial[0] if alone else None
        self.symbols: frozenset[Symbol] = (
            monomial[0].symbols if alone else frozenset().union(*[a.symbols for m, _ in terms for a in m])
        )
        self.memo: dict[tuple[str, Size], Size] = {}
        self.tests: dict[type, Condition] = {}

    def __add__(self, other: Size) -> Size:
        if isinstance(other, int):
            if not other:
                return self
            found = self.memo.get(("+", other))
            if found is None:
                found = self.memo["+", int(other)] = _intern(self.terms, self.const + int(other))
            return found
        found = self.memo.get(("+", other))
        if found is None:
            total = dict(self.terms)
            for monomial, coefficient in other.terms:
                total[monomial] = total.get(monomial, 0) + coefficient
            found = self.memo["+", other] = polynomial(total, self.const + other.const)
        return found

    def __mul__(self, other: Size) -> Size:
        if other == 1:
            return self
        found = self.memo.get(("*", other))
        if found is None and other == -1:
            found = self.memo["*", -1] = _intern(tuple([(m, -c) for m, c in self.terms]), -self.const)
        elif found is None:
            total: dict[Monomial, int] = {}
            for left, a in all_terms(self):
                for right, b in all_terms(other):
                    monomial = tuple(sorted(left + right, key=_atom_order)) if left and right else left or right
                    total[monomial] = total.get(monomial, 0) + a * b
            const = total.pop((), 0)
            found = self.memo["*", other] = polynomial(total, const)
        return found

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Size:
        return self.memo.get(("*", -1)) or self * -1

    def __sub__(self, other: Size) -> Size:
        return 0 if other is self else self + -other

    def __rsub__(self, other: Size) -> Size:
        return -self + other

    def __floordiv__(self, other: Size) -> Size:
        return DIVISIONS["//"](self, other)

    def __rfloordiv__(self, other: Size) -> Size:
        return DIVISIONS["//"](other, self)

    def __mod__(self, other: Size) -> Size:
        return DIVISIONS["%"](self, other)

    def __rmod__(self, other: Size) -> Size:
        return DIVISIONS["%"](other, self)

    def __pow__(self, other: Size) -> Size:
        return power(self, other)

    def __rpow__(self, other: Size) -> Size:
        return power(other, self)

    def __repr__(self) -> str:
        return " + ".join("*".join(map(repr, m if c == 1 and m else (c, *m))) for m, c in all_terms(self))


Size: TypeAlias = int | Expr

DIVISIONS: dict[str, Callable[[Size, Size], Size]] = {}
"""`//` and `%`. The module `division` builds them on this one, and puts them here."""


class Traced(int):
    """A concrete axis of a tensor. It remembers where it arose, and its identity tells it from others of its size."""

    place: Place | None = None


class Variadic:
    """Any number of axes. A shape holds at most one."""

    __slots__ = ("cases", "input", "is_any", "loose", "name", "offsets", "origin", "place", "reason", "rigid", "splits")

    def __init__(self, name: str | None = None, *, place: Place | None = None, reason: Reason | None = None) -> None:
        self.name = name
        self.place = place
        self.reason = reason
        self.rigid = False
        self.is_any = False
        """The author says that there may be any number of them, so that it is more than a lack of knowledge."""
        self.input: str | None = None
        """The name of the input whose axes these are."""
        self.loose = False
        """Any of these axes may be 1 and rely on broadcasting, as a mask's do."""
        self.origin: tuple[Variadic, Shape] | None = None
        """The axes that these are the rest of, and how those were taken apart."""
        self.offsets = (0, 0)
        """How many of that input's axes stand before and after these."""
        self.cases: tuple[Condition, Shape, Shape] | None = None
        self.splits: dict[object, Shape] = {}
        """The ways it has been taken apart, kept so that two branches come by the same symbols."""

    def __repr__(self) -> str:
        return f"*{self.name}" if self.name else "..."


Dim: TypeAlias = Size | Variadic
Shape: TypeAlias = tuple[Dim, ...]


def _atom_order(atom: Atom) -> Order:
    return atom.order


def _term_order(term: tuple[Monomial, int]) -> list[Order]:
    return [atom.order for atom in reversed(term[0])]


def _intern(terms: Terms, const: int) -> Expr:
    table = terms[-1][0][-1].newest.table
    found = table.get((terms, const))
    if not isinstance(found, Expr):
        found = table[terms, const] = Expr(terms, const)
    return found


def polynomial(terms: dict[Monomial, int], const: int) -> Size:
    kept = [term for term in terms.items() if term[1]]
    if not kept:
        return const
    if len(kept) > MAX_TERMS:
        raise TooComplex(f"{MAX_TERMS} terms in one size")
    for monomial, coefficient in kept:
        if len(monomial) > MAX_DEGREE:
            raise TooComplex(_DEGREE)
        if coefficient.bit_length() > MAX_BITS:
            raise TooComplex
    if len(kept) > 1:
        kept.sort(key=_term_order)
    return _intern(tuple(kept), const)


def term(monomial: Monomial, coefficient: int = 1) -> Size:
    return polynomial({monomial: coefficient}, 0) if monomial else coefficient


def all_terms(size: Size) -> Terms:
    """The terms, with a constant as the term of the empty monomial."""
    if isinstance(size, int):
        return (((), int(size)),) if size else ()
    return (*size.terms, ((), size.const)) if size.const else size.terms


def compound(op: Operation, left: Size, right: Size) -> Expr:
    symbols = symbols_of(left) | symbols_of(right)
    newest = max(symbols, key=_atom_order)
    found = newest.table.get((op, left, right))
    if not isinstance(found, Compound):
        found = newest.table[op, left, right] = Compound(op, left, right, symbols, newest)
    return found.expr


def symbols_of(size: Size) -> frozenset[Symbol]:
    return frozenset() if isinstance(size, int) else size.symbols


def origins(size: Size) -> set[Symbol]:
    """The symbols of a size, and those of the branches that any of them was joined from."""
    found: set[Symbol] = set()
    pending = list(symbols_of(size))
    while pending:
        if (symbol := pending.pop()) not in found:
            found.add(symbol)
            pending += [inner for case in (symbol.cases or ())[1:] for inner in symbols_of(case)]
    return found


def ordered(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Oldest first, so that nothing depends on the order of a set."""
    return sorted(symbols, key=_atom_order)


def lone_symbol(size: object) -> Symbol | None:
    return size.atom if isinstance(size, Expr) and isinstance(size.atom, Symbol) else None


def product(sizes: Iterable[Size]) -> Size:
    result: Size = 1
    for size in sizes:
        result = result * size
    return result


def power(base: Size, exponent: Size) -> Size:
    if isinstance(exponent, Expr):
        if base == 1:
            return 1
        if isinstance(base, int) and base != 0 and 0 < exponent.const <= MAX_DEGREE:
            return power(base, exponent.const) * compound("**", base, exponent - exponent.const)
        return compound("**", base, exponent)
    if exponent < 0:
        raise ArithmeticError("a negative power is no size")
    if isinstance(base, int):
        if abs(base) > 1 and base.bit_length() * exponent > MAX_BITS:
            raise TooComplex
        result: int = base**exponent
        return result
    if exponent > MAX_DEGREE:
        raise TooComplex(_DEGREE)
    return product([base] * exponent)


def extremum(op: Literal["min", "max"], a: Size, b: Size) -> Size:
    """`min` or `max` without any knowledge of bounds. `Facts.minimum` and `Facts.maximum` use them."""
    difference = a - b
    if isinstance(difference, int):
        return a if (difference <= 0) == (op == "min") else b
    return compound(op, a, b) if difference.terms[-1][1] < 0 else compound(op, b, a)


def truncate(size: Size) -> Size:
    """`int(size)`. A product of parameters keeps the call, since one of them may be a ratio."""
    if isinstance(size, int):
        return size
    for monomial, _ in size.terms:
        parameters = [a for a in monomial if isinstance(a, Symbol) and a.role is Role.PARAMETER]
        if any(p.real for p in parameters) or (parameters and len(monomial) > 1):
            return compound("int", size, 0)
    return size
