"""What the callers of a function agree on, in a form that holds nothing of the run that saw them."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class SizeSeed:
    group: int
    """Sizes of one group are equal in every call."""
    constant: int | None = None
    may_be_one: bool = False
    name: str | None = None


@dataclass(frozen=True, slots=True)
class TensorSeed:
    kind: str
    axes: tuple[SizeSeed, ...]
    is_open: bool = False
    """Any number of axes may come before these."""
    is_partial: bool = False
    """Some callers pass what is not known."""


@dataclass(frozen=True, slots=True)
class TupleSeed:
    items: tuple[Seed | None, ...]


@dataclass(frozen=True, slots=True)
class ListSeed:
    item: Seed | None


@dataclass(frozen=True, slots=True)
class CallableSeed:
    references: tuple[tuple[str, str], ...]
    """Each a file and a top-level name in it, or an empty path and a dotted name."""


@dataclass(frozen=True, slots=True)
class ConfigSeed:
    reference: tuple[str, str]


@dataclass(frozen=True, slots=True)
class Mixed:
    """The callers pass different kinds of thing."""


@dataclass(frozen=True, slots=True)
class Blind:
    """A caller passes something that is not known. It is taken to have the others' rank, but not their numbers."""


Seed: TypeAlias = SizeSeed | TensorSeed | TupleSeed | ListSeed | CallableSeed | ConfigSeed | Mixed | Blind
Call: TypeAlias = tuple[tuple[str, Seed], ...]
Key: TypeAlias = tuple[str, str]
"""A function's qualified name, and the spelling of a callee in it or an empty string for its own parameters."""
Known: TypeAlias = dict[str, dict[str, Call]]
MAX_CALLABLES = 4

FROM_AFAR = "*"
"""In a key: the calls that were seen from the view of a caller's caller."""


class Seeds:
    def __init__(self, keys: dict[ast.AST, str], known: Known | None = None) -> None:
        self.keys = keys
        self.known = known or {}
        self.too_long: set[tuple[ast.AST, int]] = set()
        """The imported functions that were abandoned once, and are not tried again."""
        self.observed: dict[tuple[Key, Call], None] = {}
        """The calls of the present run, which count only once they are taken in."""
        self.consulted: Known = {}
        """What the present run was told."""

    def about(self, key: str) -> dict[str, Call]:
        return self.known.get(key, {})

    def agree_with(self, consulted: Known) -> bool:
        return all(self.about(key) == about for key, about in consulted.items())

    def of(self, node: ast.AST, callee: str = "") -> dict[str, Seed]:
        key = self.keys.get(node, "")
        about = self.consulted[key] = self.about(key)
        call = about.get(callee, ())
        if not callee:
            # A caller's own view knows best what it passes. Views further out only fill its gaps.
            sure = {
                name for name, seed in call if isinstance(seed, TensorSeed) and not (seed.is_open or seed.is_partial)
            }
            call = _Meeting().calls(call, tuple(pair for pair in about.get(FROM_AFAR, ()) if pair[0] not in sure))
        return {name: seed for name, seed in call if not isinstance(seed, Blind)}

    def observe(self, node: ast.AST, callee: str, call: Call) -> None:
        if call and node in self.keys:
            self.observed[(self.keys[node], callee), call] = None

    def take_in(self, calls: Iterable[tuple[Key, Call]]) -> set[str]:
        """Returns the functions about which the calls changed something."""
        changed = set()
        for (key, callee), call in calls:
            known = self.about(key).get(callee, ())
            met = _met(known, call)
            if met != known:
                self.known[key] = self.about(key) | {callee: met}
                changed.add(key)
        return changed


@functools.lru_cache(maxsize=4096)
def _met(known: Call, call: Call) -> Call:
    """Each survey of a file takes in nearly the same calls as the one before."""
    return _Meeting().calls(known, call)


class _Meeting:
    """What two calls have in common. A call that says nothing of a parameter leaves it to the other."""

    def __init__(self) -> None:
        self._groups: dict[tuple[int | None, int | None], int] = {}

    def calls(self, a: Call, b: Call) -> Call:
        left, right = dict(a), dict(b)
        met = [(name, self.seeds(left.get(name), right.get(name))) for name in sorted(left | right)]
        return tuple((name, seed) for name, seed in met if seed is not None)

    def seeds(self, a: Seed | None, b: Seed | None) -> Seed | None:
        if isinstance(a, Blind) or isinstance(b, Blind):
            return self.seeds(_beside_blind(a), _beside_blind(b)) or Blind()
        some = a or b
        if a is not None and b is not None and type(a) is not type(b):
            return Mixed()
        if isinstance(some, SizeSeed):
            return self._sizes(a if isinstance(a, SizeSeed) else None, b if isinstance(b, SizeSeed) else None)
        if isinstance(some, TensorSeed):
            both = [seed for seed in (a, b) if isinstance(seed, TensorSeed)]
            ranks = {len(seed.axes) for seed in both}
            # Callers that differ in rank say nothing of those in other files.
            rank = min(ranks) if len(ranks) == 1 or any(seed.is_open for seed in both) else 0
            rows = [s.axes[len(s.axes) - rank :] if isinstance(s, TensorSeed) else (None,) * rank for s in (a, b)]
            is_open = any(seed.is_open or len(seed.axes) > rank for seed in both)
            return TensorSeed(some.kind, tuple(map(self._sizes, *rows)), is_open, any(seed.is_partial for seed in both))
        if isinstance(some, TupleSeed):
            left, right = (seed.items if isinstance(seed, TupleSeed) else (None,) * len(some.items) for seed in (a, b))
            return TupleSeed(tuple(map(self.seeds, left, right))) if len(left) == len(right) else Mixed()
        if isinstance(some, ListSeed):
            return ListSeed(self.seeds(*(seed.item if isinstance(seed, ListSeed) else None for seed in (a, b))))
        if isinstance(a, CallableSeed) and isinstance(b, CallableSeed):
            references = tuple(sorted({*a.references, *b.references}))
            return CallableSeed(references) if len(references) <= MAX_CALLABLES else Mixed()
        return some if a is None or b is None or a == b else Mixed()

    def _sizes(self, a: SizeSeed | None, b: SizeSeed | None) -> SizeSeed:
        group = self._groups.setdefault((a.group if a else None, b.group if b else None), len(self._groups))
        known = [seed for seed in (a, b) if seed is not None]
        constant = known[0].constant if known[0].constant == known[-1].constant else None
        return SizeSeed(group, constant, any(seed.may_be_one for seed in known), known[0].name or known[-1].name)


def _beside_blind(seed: Seed | None) -> Seed | None:
    if isinstance(seed, Blind):
        return None
    if isinstance(seed, TensorSeed):
        return replace(seed, axes=tuple(replace(axis, constant=None) for axis in seed.axes), is_partial=True)
    return seed
