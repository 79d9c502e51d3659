"""Sizes, conditions and the solver."""

from shape_engine.symbolic.terms import (  # isort: skip
    Dim,
    Expr,
    Role,
    Shape,
    Size,
    Symbol,
    TooComplex,
    Traced,
    Variadic,
    lone_symbol,
    product,
    symbols_of,
)
from shape_engine.symbolic.conditions import (
    Condition,
    Flag,
    Truth,
    all_of,
    any_of,
    divides,
    eq,
    ge,
    gt,
    le,
    lt,
    negate,
)
from shape_engine.symbolic.division import exact_quotient
from shape_engine.symbolic.evaluation import default_of, evaluate, exactly
from shape_engine.symbolic.facts import Facts
from shape_engine.symbolic.rows import sizes_of, variadic_index
from shape_engine.symbolic.sourced import Source, Sourced, sources_of

__all__ = [
    "Condition",
    "Dim",
    "Expr",
    "Facts",
    "Flag",
    "Role",
    "Shape",
    "Size",
    "Source",
    "Sourced",
    "Symbol",
    "TooComplex",
    "Traced",
    "Truth",
    "Variadic",
    "all_of",
    "any_of",
    "default_of",
    "divides",
    "eq",
    "evaluate",
    "exact_quotient",
    "exactly",
    "ge",
    "gt",
    "le",
    "lone_symbol",
    "lt",
    "negate",
    "product",
    "sizes_of",
    "sources_of",
    "symbols_of",
    "variadic_index",
]  # fmt: skip
