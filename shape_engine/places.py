"""Places in the source, and reasons for not knowing something."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from shape_engine.sources.module import Module


class Place(NamedTuple):
    module: Module
    node: ast.expr | ast.stmt | ast.arg


Node: TypeAlias = ast.expr | ast.stmt | ast.arg


@dataclass(slots=True, unsafe_hash=True)
class Reason:
    """Why something is not known, and the place to fix."""

    text: str
    place: Place | None = None
