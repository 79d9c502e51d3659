"""What a function needs of its sizes, as a person would write it."""

from __future__ import annotations

import random
from collections.abc import Iterator

from shape_engine.ide.labels import dim_parts, text_of
from shape_engine.ide.naming import Lens
from shape_engine.infer.views import View
from shape_engine.symbolic import Expr, Role, Size, TooComplex, Truth, evaluate, lone_symbol, symbols_of
from shape_engine.symbolic.conditions import Condition, NonNegative, Not, Zero
from shape_engine.symbolic.division import split_multiples
from shape_engine.symbolic.ranges import Range, Remainders, input_ranges, input_remainders
from shape_engine.symbolic.terms import Compound, all_terms, ordered, term

MAX_TEXT = 60
"""Nobody reads a longer one."""
_TRIALS = 24


def requirements(view: View, lens: Lens) -> tuple[list[str], list[str]]:
    """The tests that are about parameters, or bound an input, and sentences on the inputs that fit.

    The hints already show the rest.
    """
    certain = [test for test in view.log.requirements if view.facts.decide(test, typical=True)]
    ranges, others = input_ranges(certain, lens.size)
    remainders, others = input_remainders(others, lens.size)
    claims = [claim for test in others for claim in _claim(test, lens, view.unit.is_constructor)]
    multiples = {size: pair for op, size in claims if op == "==" and (pair := _as_multiple(size))}
    texts = [_range(found, lens) for found in ranges if len(found.axes) == 1]
    texts += [_remainder(found, lens) for found in remainders]
    sentences = [_sides("To fit", found, lens) for found in ranges if len(found.axes) > 1]
    for test in filter(None, (_keeps_batch(*pair) for pair in multiples.values())):
        fitting = [
            found for found in input_ranges([*certain, test], lens.size)[0] if found.high and found not in ranges
        ]
        sentences += [_sides("To keep its batch size", found, lens) for found in fitting]
    for op, size in claims:
        if op == ">=" and (("==", size) in claims or ("==", -size) in claims):
            continue
        if op != "==" or size not in multiples:
            texts.append(_comparison(op, size, lens))
        elif not _follows(multiples[size], list(multiples.values())):
            texts.append(_divisibility(*multiples[size], lens))
    return [text for text in dict.fromkeys(texts) if "?" not in text and len(text) <= MAX_TEXT], sentences


def _keeps_batch(whole: Size, part: Size) -> Condition | None:
    """`view(-1, part)` only needs a multiple, but is meant to make one row of each sample."""
    batch = next((each for each in ordered(symbols_of(whole)) if each.position and each.position[1] == 0), None)
    try:
        surplus = whole // batch.expr - part if batch else None
    except TooComplex:
        return None
    return Zero(surplus) if isinstance(surplus, Expr) and batch not in surplus.symbols else None


def _claim(test: Truth, lens: Lens, is_constructor: bool) -> Iterator[tuple[str, Expr]]:
    """The test as `size op 0`, unless it is of no use."""
    inner = test.inner if isinstance(test, Not) else test
    if not isinstance(inner, Zero | NonNegative):
        return
    size = lens.size(inner.size)
    op = ">=" if isinstance(inner, NonNegative) else "==" if inner is test else "!="
    size = -size - 1 if op == ">=" and inner is not test else size
    if isinstance(size, int) or any(symbol.role is Role.UNKNOWN and not symbol.name for symbol in size.symbols):
        return
    is_about_lists = all((symbol.name or "").startswith("len(") for symbol in size.symbols)
    is_positive = lone_symbol(size + 1 if op == ">=" else size) is not None and op != "=="
    if not is_positive and (is_constructor or not is_about_lists) and not (op == "==" and _is_always_zero(size)):
        yield op, size


def _is_always_zero(size: Expr) -> bool:
    """The solver does not see every identity, such as that a length which was padded to a multiple is one."""
    numbers = random.Random(0)
    trials = (
        {symbol: numbers.randint(2, 2 ** (2 + i % 8)) for symbol in ordered(size.symbols)} for i in range(_TRIALS)
    )
    outcomes = [evaluate(size, values.get) for values in trials]
    return 0 in outcomes and not any(outcomes)


def _as_multiple(size: Expr) -> tuple[Size, Size] | None:
    """`(a, b)`, if the size is zero just when `b` divides `a`."""
    if isinstance(size.atom, Compound) and size.atom.op == "%":
        return size.atom.left, size.atom.right
    for atom in (atom for monomial, _ in size.terms for atom in monomial):
        if isinstance(atom, Compound) and atom.op == "//":
            times, rest = split_multiples(size, (atom,), 1)
            try:
                pairs = [(atom.left, atom.right)]
                if isinstance(inner := getattr(atom.left, "atom", None), Compound) and inner.op == "//":
                    pairs.append((inner.left, inner.right * atom.right))
                for whole, part in pairs:
                    if times * whole + rest * part == 0:
                        return whole, part
            except TooComplex:
                return None
    return None


def _follows(pair: tuple[Size, Size], known: list[tuple[Size, Size]]) -> bool:
    """If `b` divides `a`, so does `a // b`."""
    return any(a == pair[0] and b != pair[1] and a // b == pair[1] for a, b in known)


def _divisibility(whole: Size, part: Size, lens: Lens) -> str:
    remainder = 0
    if isinstance(whole, Expr) and isinstance(part, int):
        remainder, whole = -whole.const % part, whole - whole.const
    texts = [_text(size, lens) for size in (whole, part)]
    left, right = (f"({text})" if " " in text else text for text in texts)
    return f"{left} % {right} == {remainder}"


def _comparison(op: str, size: Expr, lens: Lens) -> str:
    """What varies most stands on the left: an input's axis before a parameter, and that before a number."""
    left = sum(term(monomial, c) for monomial, c in all_terms(size) if c > 0)
    right = left - size
    if op == ">=" and isinstance(right, Expr) and right.const == 1:
        op, right = ">", right - 1
    if _steadiness(right) < _steadiness(left):
        left, op, right = right, op.replace(">", "<"), left
    return f"{_text(left, lens)} {op} {_text(right, lens)}"


def _steadiness(size: Size) -> int:
    return min((symbol.role for symbol in symbols_of(size)), default=len(Role))


def _range(found: Range, lens: Lens) -> str:
    name = _text(found.axes[0].expr, lens)
    if found.high is None:
        return f"{name} >= {found.low}"
    return f"{name} == {found.low}" if found.low == found.high else f"{found.low} <= {name} <= {found.high}"


def _remainder(found: Remainders, lens: Lens) -> str:
    rest = f"{_text(found.axis.expr, lens)} % {found.period}"
    if found.low == found.high:
        return f"{rest} == {found.low}"
    return f"{found.low} <= " * bool(found.low) + f"{rest} <= {found.high}"


def _sides(purpose: str, found: Range, lens: Lens) -> str:
    low, high = found.low, found.high
    sizes = f"{low}" if low == high else f"{low} or {high}" if high == low + 1 else f"{low} to {high}"
    if len(found.axes) == 1:
        return f"{purpose}, `{_text(found.axes[0].expr, lens)}` must be {sizes}."
    return f"{purpose}, a {'square' if len(found.axes) == 2 else 'cubic'} input must be {sizes} wide."


def _text(size: Size, lens: Lens) -> str:
    return text_of(dim_parts(lens.size(size), lens))
