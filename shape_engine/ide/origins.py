"""What hints, hovers and messages say of numbers that came from an option or a data set."""

from __future__ import annotations

from collections.abc import Iterable

from shape_engine.ide.spans import excerpt, span_of
from shape_engine.ide.spelling import spell
from shape_engine.machine.findings import Message
from shape_engine.results import Part, Remark
from shape_engine.symbolic import Expr, Facts, Size, Source, Sourced, Traced, lone_symbol, sources_of, symbols_of
from shape_engine.symbolic.sourced import formula_of
from shape_engine.symbolic.terms import Compound, ordered

MAX_NAMED_TEXT = 32
"""A size that follows from several options is shown as a number if its formula is longer."""


def _in_names(size: Sourced) -> tuple[list[Part], list[Source]] | None:
    formula = formula_of(size, lambda source: source.name is not None)
    if not isinstance(formula, Expr):
        return None
    used = {source.symbol: source for source in size.sources if source.symbol in formula.symbols}
    inner = [atom for monomial, _ in formula.terms for atom in monomial if isinstance(atom, Compound)]
    if len({source.name for source in used.values()}) < len(formula.symbols) or any(a.operations > 1 for a in inner):
        return None

    def name(part: Expr) -> Part | None:
        symbol = lone_symbol(part)
        return None if symbol is None else Part(str(symbol.name), used[symbol].span)

    parts = spell(formula, name)
    is_short = lone_symbol(formula) is not None or sum(len(part.text) for part in parts) <= MAX_NAMED_TEXT
    return (parts, list(used.values())) if is_short else None


def named_parts(size: Sourced) -> list[Part]:
    """The size in the names of its options, or as a number."""
    found = _in_names(size)
    return found[0] if found else [Part(str(size))]


def values_of(sizes: Iterable[object]) -> list[Remark]:
    """For a hover: the value behind each name, or why it is not known, and the origin of each number."""
    remarks = []
    for size in sizes:
        if isinstance(size, Sourced) and (found := _in_names(size)):
            if size.weight and len(found[0]) > 1:
                remarks.append(Remark(f"{''.join(part.text for part in found[0])} = {size}"))
            remarks += [Remark(f"{s.name} = {s.value}, from {s.text}", s.span) for s in found[1]]
        elif isinstance(size, Sourced) and not size.weight:
            remarks.append(remark_on(size.sources[0]))
        elif isinstance(size, Traced) and size.place is not None:
            remarks.append(Remark(f"{int(size)} comes from `{excerpt(size.place)}`", span_of(size.place)))
        elif isinstance(size, Expr):
            unread = ((symbol.name, symbol.reason) for symbol in ordered(size.symbols) if symbol.is_entry)
            remarks += [Remark(f"{name}: {why.text}", why.place and span_of(why.place)) for name, why in unread if why]
    return remarks


def remark_on(source: Source) -> Remark:
    """`1 channel, from MNIST`."""
    unit = source.unit if source.value == 1 else source.unit + ("es" if source.unit.endswith("s") else "s")
    return Remark(f"{source.value}{f' {unit}' if source.unit else ''}, from {source.text}", source.span)


def compared(message: Message) -> list[Size]:
    """The sizes that a message is about."""
    numbers: list[Size] = [value for value in message.values if isinstance(value, int)]
    is_told_in_numbers = len(numbers) == 2 and message.clash is not None and Expr in map(type, message.clash)
    return numbers if is_told_in_numbers else list(message.clash or numbers)


def options_behind(message: Message) -> list[Source]:
    """The options with whose defaults an operation fails. Empty if it would fail whatever they were."""
    sizes = compared(message)
    options = list(dict.fromkeys(source for size in sizes for source in sources_of(size) if source.is_option))
    formulas = [formula for size in sizes if (formula := formula_of(size, options.__contains__)) is not None]
    if len(formulas) < len(sizes):
        return options
    if message.clash:
        if Facts().equal(*formulas) is False:
            return []
        formulas = [formulas[0] - formulas[1]]
    return [option for option in options if any(option.symbol in symbols_of(formula) for formula in formulas)]
