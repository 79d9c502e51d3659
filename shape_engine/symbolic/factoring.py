"""Other ways to write a sum, among which the shortest spelling is chosen."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple, cast

from shape_engine.symbolic.division import common_factor, split_multiples
from shape_engine.symbolic.terms import Expr, Size, TooComplex, all_terms


class Factoring(NamedTuple):
    """`coefficient` times the product of `factors`, plus `rest`."""

    coefficient: int
    factors: tuple[Size, ...]
    rest: Size = 0


def factorings(size: Expr) -> tuple[Factoring, ...]:
    """The size as a product, or failing that as a product of sums and a rest: `(H - 3) * (W - 3) + 1`."""
    table = size.terms[-1][0][-1].newest.table
    if ("factorings", size) not in table:
        try:
            table["factorings", size] = _factorings(size)
        except TooComplex:
            table["factorings", size] = ()
    return cast("tuple[Factoring, ...]", table["factorings", size])


def _factorings(size: Expr) -> tuple[Factoring, ...]:
    if len(all_terms(size)) < 2 or all(len(monomial) == 1 for monomial, _ in size.terms):
        return ()
    shared, coefficient = common_factor(size)
    outside, inside = tuple(atom.expr for atom in shared), split_multiples(size, shared, coefficient)[0]
    assert isinstance(inside, Expr)
    plain = (Factoring(coefficient, (*outside, inside)),) if inside is not size else ()
    # In a product of sums every atom occurs in two terms. Testing that saves most calls of sympy.
    counts = Counter(atom for monomial, _ in inside.terms for atom in set(monomial))
    repeated = sorted((atom for atom in counts if counts[atom] > 1), key=lambda atom: atom.order)
    is_candidate = len(repeated) == len(counts)
    has_product = any(len(monomial) > 1 and set(monomial) <= set(repeated) for monomial, _ in inside.terms)
    if len(all_terms(inside)) < 3 or not has_product or (plain and not is_candidate):
        return plain
    from shape_engine.symbolic import algebra

    if is_candidate:
        sign, factors = algebra.factors(inside)
        if len(factors) > 1:
            return (Factoring(coefficient * sign, (*outside, *factors)), *plain)
    if plain:
        return plain
    found = (algebra.grouped(size, atom) for atom in repeated[:2])
    return tuple(Factoring(1, (a, b), rest) for a, b, rest in filter(None, found))
