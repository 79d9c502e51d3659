"""The part of a rule's context that broadcasts."""

from __future__ import annotations

from typing import cast

from shape_engine.guesses import Guess
from shape_engine.rules.axes import Axes
from shape_engine.symbolic import (
    Dim,
    Expr,
    Role,
    Shape,
    Size,
    Symbol,
    Variadic,
    lone_symbol,
    symbols_of,
    variadic_index,
)
from shape_engine.symbolic.terms import Compound
from shape_engine.values import Tensor, may_be_one

_CODE = "broadcast-mismatch"
_MESSAGE = "{op} cannot broadcast {} with {}: {actual} against {expected}"
_MESSAGE_ONTO = "{op} cannot broadcast {} to {}: {actual} against {expected}"


def _is_lost(size: Size) -> bool:
    symbol = lone_symbol(size)
    return symbol is not None and symbol.role is Role.UNKNOWN and symbol.cases is None


def _is_leftover(size: Size, other: Size) -> bool:
    """Whether it is what a slice left of an unrelated axis, as `pose[..., 3:]` leaves one column."""
    if not isinstance(size, Expr) or size.const >= -1 or not size.symbols.isdisjoint(symbols_of(other)):
        return False
    axis = lone_symbol(size - size.const)
    return axis is not None and axis.role is Role.AXIS


def _is_cut_to(size: Size, other: Size) -> bool:
    """Whether it is what `table[:other]` leaves of a table, for a length that depends on data."""
    atom = size.atom if isinstance(size, Expr) else None
    return isinstance(atom, Compound) and atom.op == "min" and other in (atom.left, atom.right) and _is_lost(other)


def _complexity(size: Size) -> tuple[bool, int]:
    symbols = symbols_of(size)
    return any(symbol.varying or (symbol.role is Role.UNKNOWN and not symbol.name) for symbol in symbols), len(symbols)


def _follows_an_input(shape: Shape) -> bool:
    """Whether a shape of known rank starts with an axis that came from an input, as activations do."""
    first = shape[0] if shape else 1
    return not isinstance(first, Variadic) and any(s.role is not Role.PARAMETER for s in symbols_of(first))


def _is_side_input(shape: Shape) -> bool:
    """Whether it is the whole shape of an input other than the first, such as a time step for each sample."""
    return (
        len(shape) == 1
        and isinstance(axes := shape[0], Variadic)
        and axes.loose
        and not axes.is_any
        and bool(axes.input)
    )


class Broadcasting(Axes):
    __slots__ = ()

    def broadcast(self, *operands: Tensor | Shape) -> Shape:
        """The shape that the operands broadcast to. Two symbolic sizes are equal unless one is 1 at times."""
        result = self.shape(operands[0]) if operands else ()
        for operand in operands[1:]:
            result = self._broadcast_two(self.shape(result), self.shape(operand))
        return result

    def require_broadcasts_to(self, x: Tensor | Shape, target: Tensor | Shape) -> None:
        """Fail unless `x` broadcasts to `target` and leaves it as it is."""
        a, b = self.shape(x), self.shape(target)
        if variadic_index(b) is None and sum(not isinstance(dim, Variadic) for dim in a) > len(b):
            self.fail(_CODE, "{op} cannot broadcast {} to {}", a, b)
        for p, q in zip(reversed(a), reversed(b), strict=False):
            if isinstance(p, Variadic) or isinstance(q, Variadic):
                break
            if (
                not may_be_one(p)
                and not _is_lost(p)
                and (q != 1 or isinstance(p, int))
                and (isinstance(p, int) or self.same(p, q) is not None or self.guess(Guess.EQUAL_SIZES))
            ):
                self.require_equal(p, q, _CODE, _MESSAGE_ONTO, a, b)

    def _broadcast_two(self, a: Shape, b: Shape) -> Shape:
        if a == b or not b:
            return a
        tail: list[Dim] = []
        left, right = a, b
        is_wide = any(len(shape) >= 3 and variadic_index(shape) is None for shape in (a, b))
        while left and right:
            p, q = left[-1], right[-1]
            if p is q:
                tail.append(p)
            elif isinstance(p, Variadic) or isinstance(q, Variadic):
                return (*self._broadcast_open(left, right, is_wide), *reversed(tail))
            else:
                tail.append(self._broadcast_sizes(p, q, a, b))
            left, right = left[:-1], right[:-1]
        return (*(left or right), *reversed(tail))

    def _broadcast_sizes(self, p: Size, q: Size, a: Shape, b: Shape) -> Size:
        p, q = self.resolve(p), self.resolve(q)
        if p == 1 or q == 1:
            return p if q == 1 else q
        if self.same(p, q):
            return p
        if may_be_one(p) and may_be_one(q):
            return self._either(may_be_one=True)
        for weak, other in ((q, p), (p, q)):
            if may_be_one(weak) or _is_leftover(weak, other) or _is_cut_to(weak, other):
                return other
        if _is_lost(p) or _is_lost(q):
            return p if _is_lost(q) else q
        if self.same(p, q) is None and not self.guess(Guess.EQUAL_SIZES):
            return p if isinstance(p, int) else q if isinstance(q, int) else self._either(may_be_one=False)
        self.require_equal(p, q, _CODE, _MESSAGE, a, b)
        return min(self.resolve(p), self.resolve(q), key=_complexity)

    def _either(self, may_be_one: bool) -> Size:
        size = self.fresh("it is not known which of two sizes is broadcast")
        cast("Symbol", lone_symbol(size)).may_be_one = may_be_one
        return size

    def _broadcast_open(self, a: Shape, b: Shape, is_wide: bool) -> Shape:
        """At least one of the two ends with its variadic part."""
        for known, other in ((a, b), (b, a)):
            if variadic_index(known) is None:
                is_ones = all(dim == 1 for dim in known) and (len(known) == 1 or len(other) > 1)
                if is_ones and (len(other) > len(known) or self.guess(Guess.NO_NEW_AXES)):
                    return other
                is_activation = (
                    _follows_an_input(known)
                    and (is_wide or known is a or _is_side_input(other))
                    and len(other) - 1 <= len(known)
                )
                if is_activation and self.guess(Guess.FITS_BATCH if is_wide else Guess.NO_NEW_AXES):
                    return tuple(self._either(True) if may_be_one(cast("Size", dim)) else dim for dim in known)
        for known, other in ((a, b), (b, a)):
            axes = other[-1]
            if not isinstance(known[-1], Variadic) and isinstance(axes, Variadic):
                is_free = len(other) == 1 and axes not in known and not axes.loose and not axes.rigid
                if is_free and axes.offsets[0] == 0 and not may_be_one(known[-1]) and self.guess(Guess.EQUAL_SIZES):
                    self.trailing(other, 1)
                    return self._broadcast_two(self.shape(a), self.shape(b))
                last = known[variadic_index(known) or 0 :]
                sizes = [self._either(True) if may_be_one(d) else d for d in last if not isinstance(d, Variadic)]
                return (self._any_axes(axes), *sizes)
        return (self._any_axes(cast("Variadic", a[-1]), cast("Variadic", b[-1])),)

    def _any_axes(self, *sources: Variadic) -> Variadic:
        axes = self.fresh_axes("an operand has no known shape")
        axes.reason = next((source.reason for source in sources if source.reason), axes.reason)
        return axes
