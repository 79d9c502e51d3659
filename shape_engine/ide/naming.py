"""The names by which one function knows its sizes. One name never stands for two of them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from shape_engine.ide.spans import span_of
from shape_engine.infer.views import View
from shape_engine.places import Place
from shape_engine.results import Part
from shape_engine.rules import Conventions, is_parametric
from shape_engine.symbolic import Condition, Expr, Facts, Role, Shape, Size, Symbol, lone_symbol, symbols_of
from shape_engine.symbolic.terms import ordered
from shape_engine.values import Instance, Opaque, Tensor, Value


class _Alias(NamedTuple):
    """A variable or an attribute that holds a size."""

    name: str
    size: Expr
    place: Place | None
    path: tuple[Condition, ...] = ()
    is_attribute: bool = False


def _size_in(value: Value) -> Expr | None:
    if isinstance(value, Opaque):
        return value.symbol.expr if value.symbol is not None and value.tensor is None else None
    return value if isinstance(value, Expr) else None


class Namer:
    def __init__(self, view: View, conventions: Conventions) -> None:
        self._view = view
        self._conventions = conventions
        self._aliases: dict[str, _Alias] = {}
        self._reserved: set[str] = set()
        self._given: dict[Symbol, Part] = {}
        self._lenses: dict[tuple[int, bool], Lens] = {}
        for alias in self._find_aliases():
            self._aliases.setdefault(alias.name, alias)
        self._taken: set[str] = set()
        self._name_inputs()

    def lens(self, facts: Facts, in_hindsight: bool = True) -> Lens:
        """How sizes read at a point with these facts, with or without what the function learned after it."""
        key = (id(facts), in_hindsight)
        if key not in self._lenses:
            final = self._view.facts if in_hindsight and self._view.facts is not facts else None
            self._lenses[key] = Lens(self, facts, final, list(self._aliases.values()))
        return self._lenses[key]

    def outer_lens(self, facts: Facts) -> Lens:
        """How sizes read in the signature, where a variable can lend its name only to an axis of an input."""
        symbols = [(alias, lone_symbol(facts.resolve(alias.size))) for alias in self._aliases.values()]
        return Lens(self, facts, None, [alias for alias, symbol in symbols if symbol and symbol.role is Role.AXIS])

    def _find_aliases(self) -> Iterator[_Alias]:
        view = self._view
        for sighting in view.log.sightings:
            node = sighting.node
            if sighting.kind in ("binding", "parameter") and isinstance(node, ast.Name | ast.arg):
                name = node.id if isinstance(node, ast.Name) else node.arg
                if (size := _size_in(sighting.value)) is not None and name.strip("_"):
                    yield _Alias(name, size, Place(view.module, node), sighting.path)
                elif isinstance(sighting.value, int):
                    self._reserved.add(name)
        for attribute, value in view.receiver.cells.items() if isinstance(view.receiver, Instance) else ():
            if isinstance(value, Expr) and isinstance(attribute, str) and attribute not in self._reserved:
                yield _Alias(attribute, value, None, is_attribute=True)

    def _name_inputs(self) -> None:
        """Name the axes of the inputs first, so that they get the plainest names."""
        lens = self.lens(self._view.facts)
        shapes = [lens.shape(tensor.shape) for value in self._view.arguments.values() for tensor in _tensors_in(value)]
        # A parameter of the model has a better claim to its name than an axis that was named after it.
        bound = [s.value.shape for s in self._view.log.sightings if s.kind == "binding" and isinstance(s.value, Tensor)]
        for size in dict.fromkeys(dim for shape in (*shapes, *bound) for dim in shape if isinstance(dim, Expr)):
            for parameter in ordered(symbols_of(lens.size(size))):
                if parameter.role >= Role.PARAMETER and not parameter.varying:
                    self.name(parameter)
        for needs_name in (False, True):
            for shape in shapes:
                symbols = [lone_symbol(dim) for dim in shape]
                for index, symbol in enumerate(symbols):
                    if symbol is None or symbol.role is not Role.AXIS or lens.alias(symbol.expr) is not None:
                        continue
                    if needs_name and symbol not in self._given:
                        self._give(symbol, self._usual_names(shape, symbols, index))
                    elif symbol.name is not None:
                        self.name(symbol)

    def _usual_names(self, shape: Shape, symbols: list[Symbol | None], index: int) -> list[str]:
        by_rank = self._conventions.axis_names
        usual = by_rank.get(len(shape), "").split() if all(isinstance(dim, Size) for dim in shape) else []
        # The usual names for images would mislead where the named axes show that it is none.
        named = [s.name for s, name in zip(symbols[2:], usual[2:], strict=False) if s and s.name and s.name != name]
        if usual and (len(shape) <= 3 or index == 0 or not named):
            return [usual[index]]
        return ["B" if index == 0 else "D" if index == len(shape) - 1 else "N"]

    def name(self, symbol: Symbol) -> Part | None:
        if symbol in self._given:
            return self._given[symbol]
        if symbol.name is None:
            return self._give(symbol, ["N"]) if symbol.role is Role.AXIS else None
        if symbol.role is Role.AXIS:
            return self._give(symbol, [symbol.name])
        options = [symbol.name, symbol.path or symbol.name, f"self.{symbol.name}"]
        return self._give(symbol, options if symbol.role >= Role.PARAMETER else options[:1])

    def _give(self, symbol: Symbol, options: list[str]) -> Part | None:
        final = self._view.facts

        def is_free(name: str) -> bool:
            alias = self._aliases.get(name)
            is_other = alias is not None and final.resolve(alias.size) != final.resolve(symbol.expr)
            return not (is_other or name in self._taken or (name in self._reserved and alias is None))

        name = next(filter(is_free, options), None)
        if name is None and symbol.role is Role.UNKNOWN:
            return None
        base, number = options[0].partition("[")[0], 2
        while name is None:
            name, number = (f"{base}{number}" if is_free(f"{base}{number}") else None), number + 1
        self._taken.add(name)
        self._given[symbol] = Part(name, symbol.place and span_of(symbol.place))
        return self._given[symbol]


def _tensors_in(value: Value) -> Iterator[Tensor]:
    if isinstance(value, Opaque):
        value = value.tensor
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _tensors_in(item)


class Lens:
    """Sizes as they are known, and named, at one point of a function."""

    def __init__(self, namer: Namer, facts: Facts, final: Facts | None, aliases: list[_Alias]) -> None:
        self.facts = facts
        self._namer = namer
        self._final = final
        self._by_size: dict[Size, _Alias] = {}
        self.texts: dict[Size, list[Part]] = {}
        shared: set[Size] = set()
        for alias in aliases:
            if all(facts.decide(test) for test in alias.path):
                first = self._by_size.setdefault(size := self.size(alias.size), alias)
                if first.size is not alias.size and not alias.is_attribute and is_parametric(size):
                    shared.add(size)
        # After `h == w == size`, neither `h` nor `w` is the name for both.
        for size in shared:
            del self._by_size[size]

    def size(self, size: Size) -> Size:
        size = self.facts.resolve(size)
        return size if self._final is None else self._final.resolve(size)

    def shape(self, shape: Shape) -> Shape:
        shape = self.facts.shape(shape)
        return shape if self._final is None else self._final.shape(shape)

    def alias(self, size: Expr) -> _Alias | None:
        return self._by_size.get(size)

    def name(self, size: Expr) -> Part | None:
        symbol, alias = lone_symbol(size), self._by_size.get(size)
        if any(s.role is Role.RIGID for s in size.symbols) and all(s.role >= Role.PARAMETER for s in size.symbols):
            alias = None
        if alias is not None and alias.is_attribute and symbol is not None and symbol.role >= Role.PARAMETER:
            alias = None
        if alias is not None:
            place = alias.place or next((s.place for s in size.symbols if len(size.symbols) == 1), None)
            return Part(alias.name, place and span_of(place))
        return None if symbol is None or symbol.varying else self._namer.name(symbol)
