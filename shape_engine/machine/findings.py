"""What a run has to say about an operation."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from shape_engine.codes import SEVERITIES
from shape_engine.places import Place
from shape_engine.symbolic import Condition, Facts, Size
from shape_engine.values import Instance, Tensor, Value, is_lost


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

    @property
    def is_about_lost_sizes(self) -> bool:
        """Whether it would say "? against ?". Two values that were lost are alike only for want of knowing better."""
        return self.clash is not None and all(map(is_lost, self.clash))

    @property
    def is_error(self) -> bool:
        return SEVERITIES.get(self.code, "error") == "error"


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
    basis: int = 0
    """The guesses that its operands and the operation rest on."""
    is_assumed: bool = False
    """It would be an error, but for a guess that it needs."""

    @property
    def has_numbers(self) -> bool:
        shapes = [operand.shape for operand in self.operands if isinstance(operand, Tensor)]
        return all(isinstance(dim, int) for shape in shapes for dim in shape)
