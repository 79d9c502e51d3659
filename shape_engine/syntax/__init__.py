"""Source text in, `ast` nodes out: incrementally, within limits, and whatever state the text is in."""

from shape_engine.syntax.decoding import UnreadableSource, decode
from shape_engine.syntax.generics import TypeParam, type_params
from shape_engine.syntax.nodes import BROKEN, Problem
from shape_engine.syntax.source import Source, parse, parse_expression
from shape_engine.syntax.typed import warm_up

__all__ = [
    "BROKEN",
    "Problem",
    "Source",
    "TypeParam",
    "UnreadableSource",
    "decode",
    "parse",
    "parse_expression",
    "type_params",
    "warm_up",
]
