"""Numbers that remember the option or the data set that they came from. To Python they are plain ints."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from shape_engine.symbolic.terms import Role, Size, Symbol, Traced

if TYPE_CHECKING:
    from shape_engine.results import Span

MAX_SOURCES = 6
MAX_FORMULA = 400
"""The operations that a number remembers. After more, it knows only its sources."""


@dataclass(eq=False)
class Source:
    """Where a number entered the program."""

    value: int
    text: str
    """What a message says that it comes from, such as `MNIST`."""
    span: Span | None
    name: str | None = None
    """What hints call it."""
    unit: str = ""
    """What it counts, in the singular."""
    is_option: bool = False
    """It is a default, which whoever starts the program may change."""

    @cached_property
    def symbol(self) -> Symbol:
        return Symbol(self.name, Role.PARAMETER, low=min(self.value, 1))


Step = tuple[Callable[[Any, Any], Any], int, int]


def _operation(apply: Callable[[int, int], Any], symbolic: Callable[[Any, Any], Any], is_right: bool) -> Any:
    def method(self: Sourced, other: object) -> object:
        if not isinstance(other, int):
            return NotImplemented
        a, b = (other, self) if is_right else (self, other)
        value = apply(a, b)
        if type(value) is not int:
            return value
        result = Sourced(value)
        result.sources, result.weight = self.sources, self.weight + 1
        if isinstance(other, Sourced):
            result.weight += other.weight
            if other.sources != self.sources:
                result.sources = tuple(dict.fromkeys(sources_of(a) + sources_of(b)))[:MAX_SOURCES]
        if result.weight <= MAX_FORMULA:
            result.step = symbolic, a, b
        return result

    return method


def _both(name: str) -> tuple[Any, Any]:
    apply, symbolic = getattr(int, f"__{name}__"), getattr(operator, name)
    return _operation(apply, symbolic, False), _operation(apply, symbolic, True)


class Sourced(Traced):
    """A number that is a source, or was computed from some. It has a `place` once it is the axis of a tensor."""

    sources: tuple[Source, ...]
    step: Step | None = None
    """The operation that gave it."""
    weight = 0
    """How many operations lie between it and its sources."""

    __add__, __radd__ = _both("add")
    __sub__, __rsub__ = _both("sub")
    __mul__, __rmul__ = _both("mul")
    __floordiv__, __rfloordiv__ = _both("floordiv")
    __mod__, __rmod__ = _both("mod")
    __pow__, __rpow__ = _both("pow")

    def __neg__(self) -> int:
        return cast("int", 0 - self)

    def copy(self) -> Sourced:
        other = Sourced(self)
        other.sources, other.step, other.weight = self.sources, self.step, self.weight
        return other


def sourced(source: Source) -> Sourced:
    number = Sourced(source.value)
    number.sources = (source,)
    return number


def sources_of(size: object) -> tuple[Source, ...]:
    return size.sources if isinstance(size, Sourced) else ()


def formula_of(size: Size, is_variable: Callable[[Source], bool]) -> Size | None:
    """The size in the symbols of some of its sources, the others being numbers. None if that is too long to know."""

    def formula(part: Size) -> Size:
        if not isinstance(part, Sourced):
            return part
        if not any(map(is_variable, part.sources)):
            return int(part)
        if part.step is None:
            if part.weight:
                raise OverflowError
            return part.sources[0].symbol.expr
        apply, a, b = part.step
        result: Size = apply(formula(a), formula(b))
        return result

    try:
        return formula(size)
    except ArithmeticError:
        return None
