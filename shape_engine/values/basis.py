"""The guesses behind values."""

from __future__ import annotations

from collections.abc import Iterable

from shape_engine.symbolic import Facts
from shape_engine.values.containers import ListValue
from shape_engine.values.opaque import Opaque
from shape_engine.values.store import Value
from shape_engine.values.tensor import Tensor

_SAMPLED_ITEMS = 8


def basis_of(facts: Facts, values: Iterable[Value]) -> int:
    """The guesses that the shapes of some values rest on."""
    basis = 0
    for value in values:
        if type(value) is Opaque:
            value = value.tensor or value.operand
        if type(value) is Tensor:
            basis |= value.basis | facts.basis_of(value.shape)
        elif type(value) is tuple:
            basis |= basis_of(facts, value[:_SAMPLED_ITEMS])
        elif type(value) is ListValue:
            basis |= basis_of(facts, [item for item in value.items[:_SAMPLED_ITEMS] if type(item) is Tensor])
    return basis
