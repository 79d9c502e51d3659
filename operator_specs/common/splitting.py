"""Cutting one axis into pieces, for tensors and arrays alike."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from operator_specs.common.layout import narrowed_layout, part_of
from operator_specs.common.slicing import slice_length
from shape_engine.rules import Context, Many, Size, Tensor, Value, divides, exact_quotient

MAX_PIECES = 256
"""A longer run of equal pieces is one `Many`."""


class Cutter:
    """Makes pieces of a tensor along one axis."""

    def __init__(self, ctx: Context, x: Tensor, dim: int) -> None:
        self.ctx, self.x = ctx, x
        self.shape, self.axis = ctx.axis(x, dim)
        self.size = cast("Size", self.shape[self.axis])

    def piece(self, length: Size) -> Tensor:
        length = self.ctx.resolve(length)
        shape = (*self.shape[: self.axis], length, *self.shape[self.axis + 1 :])
        return part_of(self.x, shape, narrowed_layout(self.ctx, self.x.layout, self.shape, self.axis, length))

    def run(self, length: Size, count: Size) -> tuple[Value, ...]:
        return repeated(self.piece(length), self.ctx.resolve(count))

    def by_length(self, length: Size) -> tuple[Value, ...]:
        """Pieces of this length, and a shorter last one for what is left."""
        if self.size == 0:
            return (self.piece(0),)
        count = exact_quotient(self.size, length)
        if count is not None or self.ctx.decide(divides(length, self.size)):
            return self.run(length, self.size // length if count is None else count)
        full = self.ctx.resolve((self.size - 1) // length)
        return (*self.run(length, full), self.piece(self.size - full * length))

    def by_count(self, count: Size) -> tuple[Value, ...]:
        """So many pieces, whose lengths differ by one at most."""
        if self.ctx.decide(divides(count, self.size)):
            return self.run(self.size // count, count)
        if isinstance(count, int) and count <= MAX_PIECES:
            return tuple(self.piece((self.size + count - 1 - index) // count) for index in range(count))
        longer = self.size % count
        return (*self.run(self.size // count + 1, longer), *self.run(self.size // count, count - longer))

    def at(self, positions: Sequence[Size]) -> tuple[Value, ...]:
        bounds = pairwise([None, *positions, None])
        return tuple(self.piece(slice_length(self.ctx, self.size, slice(start, stop))) for start, stop in bounds)

    def unknown_pieces(self, why: str) -> tuple[Value, ...]:
        return self.run(self.ctx.fresh(why, low=0), self.ctx.fresh(why))


def repeated(item: Value, count: Size) -> tuple[Value, ...]:
    return (item,) * count if isinstance(count, int) and count <= MAX_PIECES else (Many((item,), count),)


def require_positive(ctx: Context, count: Size) -> None:
    if isinstance(count, int) and count <= 0:
        ctx.fail("invalid-argument", "{op} needs a positive number, and gets {}", count)
