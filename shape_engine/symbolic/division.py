"""Floor division and remainder, kept in a form that reads as people write it."""

from __future__ import annotations

import math

import shape_engine.symbolic.terms as t


def without(monomial: t.Monomial, factors: t.Monomial) -> t.Monomial | None:
    """`monomial / factors`, if that is a monomial."""
    rest = list(monomial)
    for factor in factors:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


def common_factor(*sizes: t.Size) -> tuple[t.Monomial, int]:
    """The largest monomial and positive coefficient that divide every term."""
    found = [term for size in sizes for term in t.all_terms(size)]
    shared = list(found[0][0]) if found else []
    for monomial, _ in found[1:]:
        if not shared:
            break
        rest, kept = list(monomial), []
        for atom in shared:
            if atom in rest:
                rest.remove(atom)
                kept.append(atom)
        shared = kept
    return tuple(shared), math.gcd(*[c for _, c in found]) or 1


def split_multiples(size: t.Size, monomial: t.Monomial, coefficient: int) -> tuple[t.Size, t.Size]:
    """`(q, r)` with `size = q * coefficient * monomial + r`, where `r` holds the terms that are no multiple."""
    quotient: dict[t.Monomial, int] = {}
    rest: dict[t.Monomial, int] = {}
    for m, c in t.all_terms(size):
        reduced = without(m, monomial) if c % coefficient == 0 else None
        if reduced is None:
            rest[m] = c
        else:
            quotient[reduced] = c // coefficient
    q_const, r_const = quotient.pop((), 0), rest.pop((), 0)
    return t.polynomial(quotient, q_const), t.polynomial(rest, r_const)


def exact_quotient(a: t.Size, b: t.Size) -> t.Size | None:
    """`a / b`, if `b` divides `a` as a polynomial."""
    if b == 0:
        return None
    if a is b:
        return 1
    if not t.symbols_of(b) <= t.symbols_of(a):
        return 0 if a == 0 else None
    divisor = t.all_terms(b)
    if len(divisor) == 1:
        quotient, rest = split_multiples(a, *divisor[0])
        return quotient if rest == 0 else None
    # Long division. Terms are kept in a monomial order, so the last one leads.
    assert isinstance(b, t.Expr)
    quotient, rest = 0, a
    for _ in range(t.MAX_TERMS):
        if isinstance(rest, int):
            return quotient if rest == 0 else None
        step, left = split_multiples(t.term(*rest.terms[-1]), *b.terms[-1])
        if left != 0:
            return None
        quotient, rest = quotient + step, rest - step * b
    return None


def floordiv(a: t.Size, b: t.Size) -> t.Size:
    if isinstance(a, int):
        return a // b if isinstance(b, int) else _by_expression(a, b)
    found = a.memo.get(("//", b))
    if found is None:
        found = a.memo["//", b] = _by_constant(a, int(b)) if isinstance(b, int) else _by_expression(a, b)
    return found


def _is_real(size: t.Size) -> bool:
    return any(isinstance(atom, t.Symbol) and atom.real for monomial, _ in t.all_terms(size) for atom in monomial)


def _by_constant(a: t.Expr, b: int) -> t.Size:
    if b <= 0:
        return floordiv(-a, -b) if b else 1 // b
    if _is_real(a):
        return t.compound("//", a, b)
    whole, remainder = divmod(a.const, b)
    outside, inside = split_multiples(a - a.const, (), b)
    if isinstance(inside, int):
        return outside + whole
    shared = math.gcd(b, *[c for _, c in inside.terms])
    if shared > 1:
        return outside + whole + floordiv(split_multiples(inside, (), shared)[0] + remainder // shared, b // shared)
    for monomial, coefficient in inside.terms:
        inner = monomial[0]
        is_floor = isinstance(inner, t.Compound) and inner.op == "//"
        if coefficient == 1 and len(monomial) == 1 and is_floor:
            assert isinstance(inner, t.Compound)
            if isinstance(inner.right, int):
                others = inside - inner.expr + remainder
                return outside + whole + floordiv(inner.left + others * inner.right, inner.right * b)
    return outside + whole + t.compound("//", inside + remainder, b)


def _by_expression(a: t.Size, b: t.Expr) -> t.Size:
    exact = exact_quotient(a, b)
    if exact is not None and not _is_real(exact):
        return exact
    factor = common_factor(a, b)
    if factor != ((), 1):
        return floordiv(split_multiples(a, *factor)[0], split_multiples(b, *factor)[0])
    if len(b.terms) > 1 and isinstance(a, t.Expr) and len(a.terms) > 1:
        from shape_engine.symbolic.algebra import cancel

        top, bottom = cancel(a, b)
        if bottom is not b:
            return floordiv(top, bottom)
    if len(b.terms) == 1 and b.const == 0 and not _is_real(a):
        outside, inside = split_multiples(a, *b.terms[0])
        # A quotient is taken to be positive, which the `1 // b` left over from `(a * b + 1) // b` is not.
        if outside != 0 and not (isinstance(inside, int) and inside > 0):
            return outside + floordiv(inside, b)
    return t.compound("//", a, b)


def modulo(a: t.Size, b: t.Size) -> t.Size:
    if isinstance(b, int):
        if isinstance(a, int) or b == 0:
            return (a if isinstance(a, int) else 1) % b
        if _is_real(a):
            return t.compound("%", a, b)
        rest = split_multiples(a - a.const, (), b)[1]
        return a.const % b if isinstance(rest, int) else t.compound("%", rest + a.const % b, int(b))
    if exact_quotient(a, b) is not None:
        return 0
    if len(b.terms) == 1 and b.const == 0:
        a = split_multiples(a, *b.terms[0])[1]
    return t.compound("%", a, b)


t.DIVISIONS.update({"//": floordiv, "%": modulo})
