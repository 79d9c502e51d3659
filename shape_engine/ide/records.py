"""What the analysis of one unit gave, and what it read. This is plain data, which outlives the text that it was for."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from shape_engine.ide.shifting import Edited, Layout, Shift
from shape_engine.infer.seeds import Call, Key, Known
from shape_engine.infer.views import Ration
from shape_engine.results import Diagnostic, Hint, Remark, Signature
from shape_engine.sources.module import Module
from shape_engine.sources.queries import last_line

Site = object
"""An operation, in terms that stay the same when its line moves."""
Text = tuple[str, ...]


def text_of(module: Module, statement: ast.stmt) -> Text:
    return tuple(module.source.lines[statement.lineno - 1 : last_line(statement)])


class Fault(NamedTuple):
    site: Site
    diagnostic: Diagnostic | None
    merit: tuple[bool, ...]
    """Of the faults at one place, that with the most is shown."""
    is_for_callers: bool
    """Where a caller runs the operation, its arguments say whether the sizes fit."""


class Premises(NamedTuple):
    """What the units before it had told the analysis."""

    seeds: Known
    ration: Ration
    answers: dict[tuple[Literal["reached", "told"], Site], bool]


class Reads(NamedTuple):
    """What the analysis read of its own file."""

    called: frozenset[str]
    """The units that it ran, its own too."""
    built_by: frozenset[str]
    """Those that built its receiver."""
    lasting: frozenset[str]
    """Those that gave it a global, or a member of a class."""
    names: frozenset[str]
    """The attributes and the globals."""


class Body(NamedTuple):
    """What says whether a statement can be added to a function, or taken from it, without running the rest."""

    variables: frozenset[object]
    contained: frozenset[Text]
    unfinished: int
    """How many of the last statements did not run to their end under the usual settings."""


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    layout: Layout
    """That of the text which the positions are for."""
    hints: tuple[Hint, ...]
    signature: Signature | None
    remarks: tuple[Diagnostic, ...]
    missing: tuple[Remark, ...]
    faults: tuple[Fault, ...]
    observed: tuple[tuple[Key, Call], ...]
    reached: frozenset[Site]
    premises: Premises
    reads: Reads
    body: Body
    steps: int
    step_limit: int
    """What it leaves to the units after it."""

    def at(self, layout: Layout) -> Record | None:
        """With the positions of another text. None if it names a line that was edited."""
        if layout is self.layout:
            return self
        shift = Shift(self.layout, layout)
        try:
            return replace(
                self,
                layout=layout,
                hints=tuple(map(shift.hint, self.hints)),
                signature=self.signature and shift.signature(self.signature),
                remarks=tuple(map(shift.diagnostic, self.remarks)),
                missing=tuple(map(shift.remark, self.missing)),
                faults=tuple(
                    f._replace(diagnostic=f.diagnostic and shift.diagnostic(f.diagnostic)) for f in self.faults
                ),
            )
        except Edited:
            return None
