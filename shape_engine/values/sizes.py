"""What a size says about itself, whatever has been learned."""

from __future__ import annotations

from shape_engine.symbolic import Role, Size, Symbol, lone_symbol, symbols_of


def may_be_one(size: Size) -> bool:
    """Whether the size is 1 often enough that broadcasting it against another says nothing about either."""
    symbol = lone_symbol(size)
    if symbol is None:
        return size == 1
    return symbol.may_be_one or (symbol.cases is not None and any(map(may_be_one, symbol.cases[1:])))


def constant_of(size: Size) -> int | None:
    """The size as a constant: itself, or what a parameter's default and callers agree on."""
    symbol = lone_symbol(size)
    return size if isinstance(size, int) else symbol.agreed if symbol else None


def is_parametric(size: Size) -> bool:
    """Whether the size depends on nothing but parameters."""
    return all(map(is_parameter, symbols_of(size)))


def is_traceable(size: Size) -> bool:
    """Whether the size follows from parameters and inputs alone, and is the same in every layer."""
    return all(
        not s.varying and (all(map(is_traceable, s.cases[1:])) if s.cases else s.role is not Role.UNKNOWN)
        for s in symbols_of(size)
    )


def may_be_negative(size: Size) -> bool:
    """Whether it depends on a parameter whose default is negative."""
    return any(symbol.low is None and symbol.cases is None for symbol in symbols_of(size))


def is_parameter(symbol: Symbol) -> bool:
    if symbol.varying:
        return False
    return all(map(is_parametric, symbol.cases[1:])) if symbol.cases else symbol.role >= Role.PARAMETER


def is_lost(size: Size) -> bool:
    """Whether the size holds a part that nothing names."""
    return any(s.varying or (s.role is Role.UNKNOWN and s.name is None) for s in symbols_of(size))


def may_be_fraction(size: Size) -> bool:
    """Whether it is made from a number that is a float, or may be one."""
    return any(symbol.real or symbol.may_be_real for symbol in symbols_of(size))
