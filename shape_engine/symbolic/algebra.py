"""Polynomial gcd and factoring, by sympy's sparse rings. Import it late: sympy takes half a second to load."""

from __future__ import annotations

from typing import Any

from sympy.polys.domains import ZZ
from sympy.polys.rings import ring

from shape_engine.symbolic.terms import Atom, Expr, Size, all_terms, polynomial

MAX_ATOMS = 8
MAX_FACTORED_TERMS = 32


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


def factors(size: Expr) -> tuple[int, list[Size]]:
    """A coefficient and irreducible factors, repeated ones repeated, whose product is `size`."""
    own = _Ring(size)
    if not own.is_small:
        return 1, [size]
    coefficient, found = own.element(size).factor_list()
    return int(coefficient), [own.size(factor) for factor, times in found for _ in range(times)]
