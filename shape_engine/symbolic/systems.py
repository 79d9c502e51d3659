"""What follows from equalities that could not be solved for any one symbol."""

from __future__ import annotations

from collections.abc import Iterable

from shape_engine.symbolic.division import exact_quotient
from shape_engine.symbolic.terms import Atom, Expr, Size


def atoms_of(size: Expr) -> set[Atom]:
    return {atom for monomial, _ in size.terms for atom in monomial}


def reduced(size: Expr, zeros: Iterable[Size]) -> Size:
    """A positive multiple of `size`, given that all of `zeros` are zero, in as simple a form as they allow."""
    wanted = atoms_of(size)
    system = _linked(wanted, [zero for zero in zeros if isinstance(zero, Expr)])
    if not wanted <= {atom for zero in system for atom in atoms_of(zero)}:
        return size
    for zero in system:
        if exact_quotient(size, zero) is not None:
            return 0
        if isinstance(times := exact_quotient(size - size.const, zero - zero.const), int):
            return size.const - times * zero.const
    if len(system) < 2:
        return size
    key = ("remainder", size, *system)
    table = max((symbol for zero in system for symbol in zero.symbols), key=lambda symbol: symbol.order).table
    found = table.get(key)
    if not isinstance(found, int | Expr):
        from shape_engine.symbolic.algebra import remainder

        found = table[key] = remainder(size, system)
    return found


def _linked(atoms: set[Atom], zeros: list[Expr]) -> list[Expr]:
    """Those that share an atom with `atoms`, or with one that does."""
    reached = set(atoms)
    found: list[Expr] = []
    while more := [zero for zero in zeros if zero not in found and not reached.isdisjoint(atoms_of(zero))]:
        found += dict.fromkeys(more)
        reached.update(*map(atoms_of, more))
    return found
