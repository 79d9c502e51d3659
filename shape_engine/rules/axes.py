"""The part of a rule's context that takes shapes apart. Whatever a rule asks of an open shape, it also teaches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from shape_engine.guesses import Guess
from shape_engine.rules.checks import Checks
from shape_engine.symbolic import Role, Shape, Size, eq, lone_symbol, sizes_of, variadic_index
from shape_engine.symbolic.rows import close, element_count, expose, rank_of
from shape_engine.values import Tensor

OPEN_RANK = "the number of axes is not known"


class Axes(Checks):
    __slots__ = ()

    def shape(self, x: Tensor | Shape) -> Shape:
        """The shape, given all that has been learned. It may hold one `Variadic`."""
        return self._host.facts.shape(x.shape if isinstance(x, Tensor) else x)

    def rank(self, x: Tensor | Shape) -> int | None:
        shape = self.shape(x)
        return len(shape) if variadic_index(shape) is None else None

    def dims(self, x: Tensor | Shape, rank: int | Sequence[int] | None = None, names: str = "") -> tuple[Size, ...]:
        """The sizes of a tensor that must have this rank, or one of these. With no rank, gives up on an open shape.

        An open shape takes the last of several ranks, so put the batched one last. `names`, such as `"B C H W"`, name
        the axes of an input that the user has not named, counting from the end. `_` passes over one.
        """
        shape = self.shape(x)
        sizes = sizes_of(shape)
        if rank is None:
            return self.give_up(OPEN_RANK) if sizes is None else sizes
        ranks = (rank,) if isinstance(rank, int) else rank
        if sizes is None:
            sizes = close(self._host.facts, shape, self._rank_among(shape, ranks))
        if sizes is None or len(sizes) not in ranks:
            wanted = " or ".join(map(str, ranks))
            self.fail("rank-mismatch", "{op} expects a tensor of rank {} but gets {}", wanted, shape)
        for size, name in zip(reversed(sizes), reversed(names.split()), strict=False):
            symbol = lone_symbol(size)
            if symbol is not None and symbol.name is None and symbol.role is Role.AXIS and name != "_":
                symbol.name = name
        return sizes

    def _rank_among(self, shape: Shape, ranks: Sequence[int]) -> int:
        """The usual one of the ranks that an open shape may have, or else each of them in turn."""
        possible = [rank for rank in ranks if rank >= len(shape) - 1] or ranks
        if len(possible) > 1 and not self.guess(Guess.USUAL_RANK):
            return next((rank for rank in possible[:0:-1] if self.choose(eq(rank_of(shape), rank))), possible[0])
        return possible[-1]

    def trailing(self, x: Tensor | Shape, count: int) -> tuple[Shape, tuple[Size, ...]]:
        """The leading axes, however many, and the last `count` sizes."""
        shape = self._exposed(x, 0, count)
        split = len(shape) - count
        return shape[:split], cast("tuple[Size, ...]", shape[split:])

    def leading(self, x: Tensor | Shape, count: int) -> tuple[tuple[Size, ...], Shape]:
        """The first `count` sizes, and the axes after them, however many."""
        shape = self._exposed(x, count, 0)
        return cast("tuple[Size, ...]", shape[:count]), shape[count:]

    def around(self, x: Tensor | Shape, front: int, back: int) -> Shape:
        """The shape with `front` explicit axes at its start and `back` others at its end, which it must have."""
        shape = expose(self._host.facts, x.shape if isinstance(x, Tensor) else x, front, back, apart=True)
        return self.give_up(OPEN_RANK) if shape is None else shape

    def axis(self, x: Tensor | Shape, dim: int) -> tuple[Shape, int]:
        """The shape, opened far enough that axis `dim` is explicit, and that axis's index in it."""
        shape, (index,) = self.axes(x, (dim,))
        return shape, index

    def axes(self, x: Tensor | Shape, dims: Sequence[int]) -> tuple[Shape, tuple[int, ...]]:
        """Like `axis`, for several. A scalar has no axis: a rule that accepts `dim=0` on one tests for it first."""
        front = max([dim + 1 for dim in dims if dim >= 0], default=0)
        back = max([-dim for dim in dims if dim < 0], default=0)
        shape = expose(self._host.facts, x.shape if isinstance(x, Tensor) else x, front, back)
        if shape is None:
            self.give_up(OPEN_RANK)
        for dim in dims:
            if not -len(shape) <= dim < len(shape):
                self.fail("axis-out-of-range", "{op} asks for axis {} of {}", dim, shape)
        return shape, tuple([dim % len(shape) for dim in dims])

    def size(self, x: Tensor | Shape, dim: int) -> Size:
        shape, index = self.axis(x, dim)
        return cast("Size", shape[index])

    def numel(self, x: Tensor | Shape) -> Size:
        """The number of elements, also of an open shape."""
        return self.resolve(element_count(self.shape(x)))

    def require_same_shape(
        self,
        actual: Tensor | Shape,
        expected: Tensor | Shape,
        code: str = "size-mismatch",
        message: str = "{op} expects the shape {} but gets {}",
    ) -> Shape:
        """Like `require_equal`, for whole shapes. The message's two `{}` are the expected and the actual shape."""
        facts = self._host.facts
        a, b = self.shape(actual), self.shape(expected)
        shown = (b, a)
        rank = self.rank(a) if self.rank(a) is not None else self.rank(b)
        if rank is not None:
            left, right = close(facts, a, rank), close(facts, b, rank)
            if left is None or right is None:
                self.fail("rank-mismatch" if code == "size-mismatch" else code, message, *shown)
            a, b = left, right
        for end in (0, -1):
            while a and b and variadic_index((a[end], b[end])) is None:
                self.require_equal(cast("Size", a[end]), cast("Size", b[end]), code, message, *shown)
                a, b = (a[1:], b[1:]) if end == 0 else (a[:-1], b[:-1])
        if a != b:
            self._bind_rows(a, b)
        return self.shape(expected)

    def _bind_rows(self, a: Shape, b: Shape) -> None:
        """Learn that two open shapes are one, where one of them is nothing but its variadic part."""
        lone = [(row[0], other) for row, other in ((a, b), (b, a)) if len(row) == 1]
        free = [(axes, other) for axes, other in lone if not isinstance(axes, Size) and not axes.rigid]
        if free:
            self._host.facts.bind_axes(*min(free, key=lambda pair: pair[0].input is not None))

    def _exposed(self, x: Tensor | Shape, front: int, back: int) -> Shape:
        shape = expose(self._host.facts, x.shape if isinstance(x, Tensor) else x, front, back)
        if shape is None:
            self.give_up(OPEN_RANK)
        if len(shape) < front + back:
            self.fail("rank-mismatch", "{op} expects a tensor of rank {} or more but gets {}", front + back, shape)
        return shape
