"""What the analysis of one file gave, in a form that can be printed and stored without the engine."""

from __future__ import annotations

from dataclasses import astuple, dataclass, field
from typing import Any

from shape_engine.results import Severity


@dataclass(frozen=True, slots=True)
class Place:
    """Lines and columns count from 1, in a notebook from the start of the cell. The end column is exclusive."""

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    excerpt: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.path}:{cell}{self.line}:{self.column}"

    def as_json(self) -> dict[str, object]:
        cell = {} if self.cell is None else {"cell": self.cell}
        ends = {"line": self.line, "column": self.column, "end_line": self.end_line, "end_column": self.end_column}
        return {"path": self.path, **cell, **ends}


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    severity: Severity
    code: str
    message: str
    related: tuple[tuple[str, Place | None], ...] = field(default=(), compare=False)
    fix: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Outcome:
    problems: tuple[Problem, ...] = ()
    failure: str | None = None
    """Why the file, or a part of it, was not checked."""
    missing_rules: tuple[tuple[str, Place], ...] = ()

    def as_data(self) -> object:
        return astuple(self)

    @classmethod
    def of_data(cls, data: Any) -> Outcome:
        """The inverse of `as_data`, after a trip through JSON."""
        problems, failure, missing = data
        return cls(tuple(map(_problem, problems)), failure, tuple((name, _place(place)) for name, place in missing))


def _problem(data: Any) -> Problem:
    place, severity, code, message, related, fix = data
    remarks = tuple((text, where and _place(where)) for text, where in related)
    return Problem(_place(place), severity, code, message, remarks, fix)


def _place(data: Any) -> Place:
    path, cell, line, column, end_line, end_column, excerpt = data
    return Place(path, cell, line, column, end_line, end_column, tuple(excerpt))
