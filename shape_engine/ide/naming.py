"""The names by which one function knows its sizes. One name never stands for two of them."""

from __future__ import annotations

import itertools
from typing import Protocol

from shape_engine.ide import axes
from shape_engine.ide.aliases import Alias, Aliases
from shape_engine.ide.hindsight import Hindsight, tensors_in
from shape_engine.ide.spans import span_of
from shape_engine.infer.views import View
from shape_engine.machine.joins import pinned_name
from shape_engine.results import Part
from shape_engine.rules import Conventions, is_parametric
from shape_engine.symbolic import Dim, Expr, Facts, Role, Shape, Size, Symbol, lone_symbol, sizes_of, symbols_of
from shape_engine.symbolic.terms import ordered
from shape_engine.values import Tensor


class Namer:
    def __init__(self, view: View, conventions: Conventions) -> None:
        self._view = view
        self._conventions = conventions
        self._aliases = Aliases(view)
        self._hindsight = Hindsight(view)
        self._given: dict[Symbol, Part] = {}
        self._lenses: dict[tuple[int, bool], Lens] = {}
        self._taken: set[str] = set()
        self._name_inputs()

    def lens(self, facts: Facts, in_hindsight: bool = True) -> Lens:
        """How sizes read at a point with these facts, with or without what the function learned after it."""
        key, final = (id(facts), in_hindsight), self._view.facts
        if key not in self._lenses:
            known = [facts] if final is facts else [facts, final]
            through = list(map(self._hindsight.sober, known)) if in_hindsight else [facts]
            self._lenses[key] = Lens(self, facts, through, list(self._aliases.by_name.values()))
        return self._lenses[key]

    def outer_lens(self, facts: Facts) -> Lens:
        """How sizes read in the signature, where a variable can lend its name only to an axis of an input."""
        aliases = [alias for alias in self._aliases.by_name.values() if _is_axis(facts.resolve(alias.size))]
        return Lens(self, facts, [facts], aliases)

    def _name_inputs(self) -> None:
        """Name the axes of the inputs first, so that they get the plainest names."""
        lens = self.lens(self._view.facts)
        inputs = [
            (name, lens.shape(tensor.shape))
            for name, value in self._view.arguments.items()
            for tensor in tensors_in(value)
        ]
        # A parameter of the model has a better claim to its name than an axis that was named after it.
        bound = [s.value.shape for s in self._view.log.sightings if s.kind == "binding" and isinstance(s.value, Tensor)]
        for size in dict.fromkeys(itertools.chain(*[shape for _, shape in inputs], *bound)):
            for parameter in ordered(symbols_of(lens.size(size))) if isinstance(size, Expr) else ():
                if parameter.role >= Role.PARAMETER and not parameter.varying:
                    self.name(parameter)
        for _, shape in inputs:
            unnamed = self._unnamed(shape, lens).values()
            # Callers that disagree can leave one name on two axes of an image. Then their names count for nothing.
            sides = [symbol.name for symbol in unnamed if symbol.name in ("H", "W")]
            for symbol in unnamed:
                if symbol.name is not None and (symbol.name not in sides or len(set(sides)) == len(sides)):
                    self.name(symbol)
        firsts = (self._text(shape[0], lens) for _, shape in inputs if shape)
        batch = next((name for name in firsts if name in self._conventions.batch_names), None)
        for owner, shape in inputs:
            known = [self._text(dim, lens) for dim in shape] if sizes_of(shape) is not None else None
            for index, symbol in self._unnamed(shape, lens).items():
                name = axes.usual_name(self._conventions, owner, known, index, len(shape) - 1)
                name = batch if batch and name == "B" else name
                self._give(symbol, [name, *axes.variants(name, owner)])

    def _unnamed(self, shape: Shape, lens: Lens) -> dict[int, Symbol]:
        """The axes of inputs in a shape that have no name yet, each at its first position."""
        symbols = {symbol: shape.index(dim) for dim in shape if _is_axis(dim) and (symbol := lone_symbol(dim))}
        return {i: s for s, i in symbols.items() if s not in self._given and lens.alias(s.expr) is None}

    def _text(self, dim: Dim, lens: Lens) -> str | None:
        """The name that an axis has by now."""
        if not isinstance(dim, Expr):
            return None
        symbol, alias = lone_symbol(dim), lens.alias(dim)
        if alias is not None or symbol is None:
            return alias.name if alias else "_".join(s.name or "" for s in ordered(dim.symbols))
        return self._given[symbol].text if symbol in self._given else None

    def name(self, symbol: Symbol) -> Part | None:
        if symbol in self._given:
            return self._given[symbol]
        if name := pinned_name(symbol.expr):
            return Part(name, symbol.place and span_of(symbol.place))
        if symbol.role is Role.AXIS:
            name = symbol.name or "N"
            return self._give(symbol, [name, *axes.variants(name, symbol.position and symbol.position[0])])
        if symbol.name is None:
            return None
        options = [symbol.name, symbol.path or symbol.name, f"self.{symbol.name}"]
        return self._give(symbol, options if symbol.role >= Role.PARAMETER else options[:1])

    def _give(self, symbol: Symbol, options: list[str]) -> Part | None:
        final, aliases = self._hindsight.sober(self._view.facts), self._aliases

        def is_free(name: str) -> bool:
            alias = aliases.by_name.get(name)
            is_other = alias is not None and final.resolve(alias.size) != final.resolve(symbol.expr)
            return not (is_other or name in self._taken or (name in aliases.reserved and alias is None))

        # A number is the last resort, for a size that must have a name and has no other.
        numbered = (f"{options[0].partition('[')[0]}{number}" for number in itertools.count(2))
        name = next(filter(is_free, itertools.chain(options, () if symbol.role is Role.UNKNOWN else numbered)), None)
        if name is None:
            return None
        self._taken.add(name)
        self._given[symbol] = Part(name, symbol.place and span_of(symbol.place))
        return self._given[symbol]


def _is_axis(dim: Dim) -> bool:
    symbol = lone_symbol(dim)
    return symbol is not None and symbol.role is Role.AXIS and symbol.value is None


class Names(Protocol):
    def name(self, symbol: Symbol) -> Part | None: ...


class Lens:
    """Sizes as they are known, and named, at one point of a function."""

    def __init__(self, namer: Names, facts: Facts, through: list[Facts], aliases: list[Alias]) -> None:
        """A size is resolved by each of `through` in turn."""
        self.facts = facts
        self._namer = namer
        self._through = through
        self._by_size: dict[Size, Alias] = {}
        self.texts: dict[Size, list[Part]] = {}
        shared: set[Size] = set()
        for alias in aliases:
            size = self.size(alias.size)
            # The axis of an input has one name throughout, so a branch cannot give it another.
            if not alias.path or (not _is_axis(size) and all(facts.decide(test) for test in alias.path)):
                first = self._by_size.setdefault(size, alias)
                if first.size is not alias.size and not alias.is_attribute and is_parametric(size):
                    shared.add(size)
        # After `h == w == size`, neither `h` nor `w` is the name for both.
        for size in shared:
            del self._by_size[size]
        self.formulas = [size for size in self._by_size if isinstance(size, Expr) and len(size.symbols) > 1]
        """The sizes of several symbols that have a name, which may stand for them inside a longer formula."""

    def size(self, size: Size) -> Size:
        for facts in self._through:
            size = facts.resolve(size)
        return size

    def shape(self, shape: Shape) -> Shape:
        for facts in self._through:
            shape = facts.shape(shape)
        return shape

    def alias(self, size: Expr) -> Alias | None:
        return self._by_size.get(size)

    def name(self, size: Expr) -> Part | None:
        symbol, alias = lone_symbol(size), self._by_size.get(size)
        if any(s.role is Role.RIGID for s in size.symbols) and all(s.role >= Role.PARAMETER for s in size.symbols):
            alias = None
        if any(s.value is not None for s in size.symbols):
            alias = None
        if alias is not None and alias.is_attribute and symbol is not None and symbol.role >= Role.PARAMETER:
            alias = None
        if alias is not None:
            place = alias.place or next((s.place for s in size.symbols if len(size.symbols) == 1), None)
            return Part(alias.name, place and span_of(place))
        return None if symbol is None or symbol.varying else self._namer.name(symbol)
