"""What a run has to say about an operation."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from shape_engine.places import Place
from shape_engine.symbolic import Condition, Facts, Size
from shape_engine.values import Instance, Value


@dataclass(slots=True)
class Message:
    """A text whose sizes are spelled later, in the user's names.

    `template` is a format string: `{op}` is the operation as the user wrote it, and each `{}` takes one of `values`.
    """

    code: str
    template: str
    values: tuple[Value, ...] = ()
    clash: tuple[Size, Size] | None = None
    """The size that arrived and the size that was expected, which are `{actual}` and `{expected}`."""


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    """A message, with all that is needed to word it."""

    message: Message
    stack: tuple[Place, ...]
    """The operation first, then the calls that led to it."""
    facts: Facts
    operands: Sequence[Value] = ()
    layer: Instance | None = None
    path: tuple[Condition, ...] = ()
    is_in_chain: bool = False
    """The layer is one of several that the call runs."""
    arguments: Sequence[tuple[ast.expr, Value]] = ()
    """Those of the latest call, with their source."""
