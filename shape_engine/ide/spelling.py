"""Writing a size as people do."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from shape_engine.results import Part
from shape_engine.symbolic import Expr, Size, Symbol, TooComplex
from shape_engine.symbolic.division import split_multiples
from shape_engine.symbolic.factoring import Factoring, factorings
from shape_engine.symbolic.terms import Atom, Compound, Monomial, Order, all_terms

MAX_PARTS = 2_000
"""Each sum is tried in several spellings, so the work can double with each level of a size."""
_SHORT_FACTOR = 3
SUM, PRODUCT, POWER, ATOM = range(4)
Names = Callable[[Expr], Part | None]


class Unnamed(Exception):
    """The size holds a symbol that has no name."""


class _Text(NamedTuple):
    parts: list[Part]
    binding: int

    def within(self, binding: int) -> list[Part]:
        return self.parts if self.binding >= binding else [Part("("), *self.parts, Part(")")]


class _Names:
    def __init__(self, names: Names, formulas: Sequence[Expr]) -> None:
        self.formulas = formulas
        self._names = names
        self._asked = itertools.count()

    def __call__(self, part: Expr) -> Part | None:
        if next(self._asked) > MAX_PARTS:
            raise TooComplex
        return self._names(part)


def spell(size: Size, names: Names, formulas: Sequence[Expr] = ()) -> list[Part]:
    """`names` gives the name of a symbol, and of any expression that has one. `formulas` are such expressions."""
    return _size(size, _Names(names, formulas)).parts


def _size(size: Size, names: _Names) -> _Text:
    if isinstance(size, int):
        text = str(int(size)) if size.bit_length() < 200 else f"2 ** {size.bit_length() - 1} + ?"
        return _Text([Part(text)], ATOM if size >= 0 else SUM)
    if (name := names(size)) is not None:
        return _Text([name], ATOM)
    if size.atom is not None:
        return _atom(size.atom, names)
    (monomial, coefficient), first = size.terms[0], size.terms[0][0][0]
    is_short = (
        len(size.terms) == 1 and (coefficient, len(monomial)) == (1, 1) and size.const < 0 and not names(first.expr)
    )
    if is_short and isinstance(first, Compound) and first.op == "//" and isinstance(first.right, int):
        return _operation(first.left + size.const * first.right, " // ", first.right, names)
    for formula in names.formulas:
        if formula.symbols <= size.symbols and (found := _around(formula, size)) and names(formula):
            return _factored(found, names)
    options = [_sum(size, names), *[_factored(found, names) for found in factorings(size)]]
    return min(options, key=_length)


def _length(text: _Text) -> int:
    return sum(len(part.text) for part in text.parts)


def _around(formula: Expr, size: Expr) -> Factoring | None:
    """The size as a multiple of the formula and a rest, if all of the formula is in it."""
    times, _ = split_multiples(size, *formula.terms[-1])
    if formula.atom is not None or times == 0 or len(all_terms(times)) > 1:
        return None
    rest = size - times * formula
    (monomial, coefficient), *_ = all_terms(times)
    if coefficient < 0 or len(all_terms(rest)) > len(all_terms(size)) - len(all_terms(formula)):
        return None
    return Factoring(coefficient, (*[atom.expr for atom in monomial], formula), rest)


def _sum(size: Expr, names: _Names) -> _Text:
    terms = sorted(size.terms, key=lambda term: (term[1] < 0, not _follows_input(term[0]), term[0][0].order))
    signed = [
        (coefficient < 0, _product(abs(coefficient), [_size(a.expr, names) for a in m])) for m, coefficient in terms
    ]
    if size.const:
        constant = (size.const < 0, _size(abs(size.const), names))
        signed.insert(0 if signed[0][0] and size.const > 0 else len(signed), constant)
    if len(signed) == 1 and not signed[0][0]:
        return signed[0][1]
    parts: list[Part] = []
    for is_negative, text in signed:
        sign = (" - " if is_negative else " + ") if parts else "-" if is_negative else ""
        parts += [Part(sign), *text.within(ATOM if sign == "-" else PRODUCT)] if sign else text.within(PRODUCT)
    return _Text(parts, SUM)


def _follows_input(monomial: Monomial) -> bool:
    return any(symbol.position is not None for atom in monomial for symbol in atom.symbols)


def _factored(found: Factoring, names: _Names) -> _Text:
    coefficient, factors = found.coefficient, found.factors
    upright = [-factor if _leads_negative(factor) else factor for factor in factors]
    if (signed := coefficient * (-1) ** sum(map(_leads_negative, factors))) > 0:
        coefficient, factors = signed, tuple(upright)
    factors = tuple(sorted(factors, key=lambda factor: (not (isinstance(factor, Expr) and factor.atom), _age(factor))))
    text = _product(coefficient, [_size(factor, names) for factor in factors])
    if found.rest == 0:
        return text
    if all(c < 0 for _, c in all_terms(found.rest)):
        return _Text([*text.parts, Part(" - "), *_size(-found.rest, names).within(PRODUCT)], SUM)
    return _Text([*text.parts, Part(" + "), *_size(found.rest, names).parts], SUM)


def _leads_negative(size: Size) -> bool:
    return isinstance(size, Expr) and max(size.terms, key=lambda term: _follows_input(term[0]))[1] < 0


def _age(size: Size) -> Order:
    return size.terms[0][0][0].order if isinstance(size, Expr) else (-1, "", -1)


def _product(coefficient: int, factors: list[_Text]) -> _Text:
    runs = [(factor, len(list(run))) for factor, run in itertools.groupby(factors)]
    factors = [text for factor, count in runs for text in _repeated(factor, count)]
    if coefficient == 1 and len(factors) == 1:
        return factors[0]
    parts = [] if coefficient == 1 else [Part(str(coefficient))]
    for factor in factors:
        parts += [Part(" * "), *factor.within(POWER)] if parts else factor.within(POWER)
    return _Text(parts, PRODUCT)


def _repeated(factor: _Text, count: int) -> list[_Text]:
    """`N * N` is plainer than a power, and a long factor is better written once."""
    if count == 1 or (count == 2 and _length(factor) <= _SHORT_FACTOR):
        return [factor] * count
    return [_Text([*factor.within(ATOM), Part(f" ** {count}")], POWER)]


def _atom(atom: Atom, names: _Names) -> _Text:
    if isinstance(atom, Symbol):
        raise Unnamed
    assert isinstance(atom, Compound)
    if atom.op == "//" and atom.right == 2 and not names(cast("Expr", atom.left)):
        return _operation(_unpadded(cast("Expr", atom.left)), " // ", 2, names)
    if atom.op in ("//", "%", "**"):
        return _operation(atom.left, f" {atom.op} ", atom.right, names)
    second = [] if atom.op == "int" else [Part(", "), *_size(atom.right, names).parts]
    return _Text([Part(f"{atom.op}("), *_size(atom.left, names).parts, *second, Part(")")], ATOM)


def _unpadded(size: Expr) -> Size:
    """`H + 1` for `H + H % 2`, since both have the same half."""
    for (first, *others), coefficient in size.terms:
        if coefficient == 1 and not others and isinstance(first, Compound) and first.op == "%":
            rest = size - first.expr
            if rest % 2 is first.expr:
                return rest + 1
    return size


def _operation(left: Size, op: str, right: Size, names: _Names) -> _Text:
    binding = POWER if op == " ** " else PRODUCT
    a, b = _size(left, names), _size(right, names)
    return _Text([*a.within(ATOM if binding == POWER else PRODUCT), Part(op), *b.within(binding + 1)], binding)
