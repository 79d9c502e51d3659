"""Mutable values, and the journal that lets a branch's writes be undone."""

from __future__ import annotations

import itertools
from typing import TypeAlias

Value: TypeAlias = object
"""Anything that an expression evaluates to. A Python constant, tuple or slice stands for itself."""

now = itertools.count().__next__
"""A time that is later than any before it."""


class _Absent:
    def __repr__(self) -> str:
        return "ABSENT"


ABSENT = _Absent()
"""The value of a variable, attribute or key that is not there."""


class Store:
    """Cells that change only through a `Journal`."""

    __slots__ = ("born", "cells")
    is_object = True

    def __init__(self, cells: dict[object, Value] | None = None) -> None:
        self.cells = {} if cells is None else cells
        self.born = now()


Changes: TypeAlias = dict[tuple[Store, object], Value]


class Journal:
    """Logs the writes to stores that are older than the innermost branch. Younger stores belong to that branch."""

    __slots__ = ("horizon", "trail", "version")

    def __init__(self) -> None:
        self.trail: list[tuple[Store, object, Value]] = []
        self.horizon = -1
        self.version = 0
        """Changes whenever an object's attribute does."""

    def write(self, store: Store, key: object, value: Value) -> None:
        self.version += store.is_object
        if store.born < self.horizon:
            self.trail.append((store, key, store.cells.get(key, ABSENT)))
        if value is ABSENT:
            store.cells.pop(key, None)
        else:
            store.cells[key] = value

    def protect(self) -> None:
        """Log the writes to every store that exists now."""
        self.horizon = now()

    def changes(self, mark: int) -> Changes:
        """The present value of each cell that was written since the trail had `mark` entries."""
        return {(store, key): store.cells.get(key, ABSENT) for store, key, _ in self.trail[mark:]}

    def undo(self, mark: int) -> None:
        trail = self.trail
        while len(trail) > mark:
            store, key, old = trail.pop()
            self.version += store.is_object
            if old is ABSENT:
                store.cells.pop(key, None)
            else:
                store.cells[key] = old
