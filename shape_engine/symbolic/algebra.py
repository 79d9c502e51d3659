"""The door to sympy's sparse polynomial rings. Import it late: sympy takes half a second to load."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from sympy.polys.domains import QQ, ZZ
from sympy.polys.groebnertools import spoly
from sympy.polys.orderings import grevlex
from sympy.polys.rings import ring
from sympy.polys.rootisolation import dup_isolate_real_roots

from shape_engine.symbolic.terms import Atom, Expr, Size, all_terms, polynomial

MAX_ATOMS = 8
MAX_FACTORED_TERMS = 32
MAX_BASIS = 12
MAX_SYSTEM_DEGREE = 6


class _Ring:
    """A ring with one generator for each atom of some expressions."""

    def __init__(self, *sizes: Expr) -> None:
        found = {atom for size in sizes for monomial, _ in size.terms for atom in monomial}
        self.atoms: list[Atom] = sorted(found, key=lambda atom: atom.order)
        self.is_small = len(found) <= MAX_ATOMS and all(len(size.terms) <= MAX_FACTORED_TERMS for size in sizes)

    def element(self, size: Size) -> Any:
        domain = ring([f"x{i}" for i in range(len(self.atoms))], ZZ)[0]
        return domain.from_dict({tuple(m.count(atom) for atom in self.atoms): c for m, c in all_terms(size)})

    def size(self, element: Any) -> Size:
        found = {
            tuple(atom for atom, n in zip(self.atoms, exponents, strict=True) for _ in range(n)): int(coefficient)
            for exponents, coefficient in element.items()
        }
        const = found.pop((), 0)
        return polynomial(found, const)


def cancel(a: Expr, b: Expr) -> tuple[Size, Size]:
    """`a` and `b`, each divided by their greatest common divisor."""
    shared = _Ring(a, b)
    if not shared.is_small:
        return a, b
    divisor, top, bottom = shared.element(a).cofactors(shared.element(b))
    return (a, b) if divisor.is_ground else (shared.size(top), shared.size(bottom))


def remainder(size: Expr, zeros: Sequence[Expr]) -> Size:
    """A positive multiple of what is left of `size` when multiples of `zeros` are taken away."""
    shared = _Ring(size, *zeros)
    degree = max(len(monomial) for each in (size, *zeros) for monomial, _ in each.terms)
    if not shared.is_small or degree > MAX_SYSTEM_DEGREE or len(zeros) > MAX_BASIS:
        return size
    element = shared.element(size)
    field = element.ring.clone(domain=QQ, order=grevlex)
    basis = _basis([shared.element(zero).set_ring(field).monic() for zero in zeros])
    if any(each.is_ground for each in basis):
        return size  # The equalities contradict each other, so that anything would follow.
    rest = element.set_ring(field).rem(basis)
    return shared.size(rest.clear_denoms()[1]) if len(rest) <= MAX_FACTORED_TERMS else size


def _basis(basis: list[Any]) -> list[Any]:
    """Buchberger's algorithm, cut short: sympy's own `groebner` has no bound. What it has found by then still holds."""
    pairs = list(combinations(basis, 2))
    for a, b in pairs:
        if len(basis) >= MAX_BASIS:
            break
        new = spoly(a, b, a.ring).rem(basis)
        if new and len(new) <= MAX_FACTORED_TERMS and sum(new.LM) <= MAX_SYSTEM_DEGREE:
            new = new.monic()
            pairs += [(old, new) for old in basis]
            basis.append(new)
    return basis


def factors(size: Expr) -> tuple[int, list[Size]]:
    """A coefficient and irreducible factors, repeated ones repeated, whose product is `size`."""
    own = _Ring(size)
    if not own.is_small:
        return 1, [size]
    coefficient, found = own.element(size).factor_list()
    return int(coefficient), [own.size(factor) for factor, times in found for _ in range(times)]


def grouped(size: Expr, atom: Atom) -> tuple[Size, Size, Size] | None:
    """`(a, b, rest)` with `size = a * b + rest`, where `a` and `b` are sums and `a` holds `atom`."""
    own = _Ring(size)
    if not own.is_small:
        return None
    element, index = own.element(size), own.atoms.index(atom)
    weight = element.coeff_wrt(index, 1).primitive()[1]
    if element.degree(index) != 1 or len(weight) < 2:
        return None
    weight = -weight if weight.LC < 0 else weight
    quotient, rest = element.div(weight)
    is_shorter = len(quotient) > 1 and len(rest) < len(element)
    return (own.size(quotient), own.size(weight), own.size(rest)) if is_shorter else None


def near_roots(coefficients: Sequence[int]) -> tuple[int, ...]:
    """Integers among which is the floor of each real root of a polynomial. Its leading coefficient comes first."""
    intervals = dup_isolate_real_roots([ZZ(c) for c in coefficients], ZZ, eps=QQ(1, 2), fast=True)
    return tuple(int(end.numerator // end.denominator) for ends, _ in intervals for end in ends)
