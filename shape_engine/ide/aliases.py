"""The variables and attributes that hold sizes, and so can lend them their names."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from shape_engine.infer.views import View
from shape_engine.places import Place
from shape_engine.symbolic import Condition, Expr, lone_symbol
from shape_engine.values import Instance, Opaque, Value, is_lost


class Alias(NamedTuple):
    name: str
    size: Expr
    place: Place | None
    path: tuple[Condition, ...] = ()
    is_attribute: bool = False
    """It is an attribute, or a variable of the constructor."""


def _size_in(value: Value) -> Expr | None:
    if isinstance(value, Opaque):
        return value.symbol.expr if value.symbol is not None and value.tensor is None else None
    return value if isinstance(value, Expr) else None


class Aliases:
    def __init__(self, view: View) -> None:
        self.by_name: dict[str, Alias] = {}
        self.reserved: set[str] = set()
        """The variables that hold a size which they cannot name."""
        variables: set[str] = set()
        rebound: set[str] = set()
        for sighting in view.log.sightings:
            node = sighting.node
            if sighting.kind in ("binding", "parameter") and isinstance(node, ast.Name | ast.arg):
                variables.add(name := node.id if isinstance(node, ast.Name) else node.arg)
                if (size := _size_in(sighting.value)) is not None and name.strip("_"):
                    first = self.by_name.setdefault(name, Alias(name, size, Place(view.module, node), sighting.path))
                    if sighting.path == first.path and sighting.facts.resolve(size - first.size) != 0:
                        rebound.add(name)
                elif isinstance(sighting.value, int):
                    self.reserved.add(name)
        for name in rebound:
            # On the later lines the name means another size. A formula can do without it.
            if lone_symbol(size := self.by_name[name].size) is None and not is_lost(size):
                del self.by_name[name]
                self.reserved.add(name)
        if isinstance(view.receiver, Instance):
            for alias in self._of_object(view.receiver, variables):
                self.by_name.setdefault(alias.name, alias)

    def _of_object(self, instance: Instance, variables: set[str]) -> Iterator[Alias]:
        for name, value in instance.cells.items():
            if isinstance(value, Expr) and isinstance(name, str) and name not in self.reserved:
                yield Alias(name, value, None, is_attribute=True)
        for name, (size, place) in instance.variables.items():
            if name not in variables:
                yield Alias(name, size, place, is_attribute=True)
