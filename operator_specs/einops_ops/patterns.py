"""Reading einops patterns."""

import functools
import re
from typing import NamedTuple, TypeAlias

from operator_specs.common.contraction import ELLIPSIS, Equation, PatternError, make_equation

Factor: TypeAlias = str | int
"""A named axis, an ellipsis, or an anonymous axis of some length other than 1."""
_TOKEN = re.compile(r"[()]|[^() ]+")
MAX_DIGITS = 18


class Side(NamedTuple):
    """One side of a pattern. Each group is one axis of the tensor, apart from the ellipsis at the index `gap`."""

    groups: tuple[tuple[Factor, ...], ...]
    gap: int | None

    @property
    def factors(self) -> list[Factor]:
        return [factor for group in self.groups for factor in group]

    @property
    def names(self) -> list[str]:
        return [factor for factor in self.factors if isinstance(factor, str)]


@functools.lru_cache(maxsize=512)
def read_side(text: str, allow_underscore: bool = False, allow_repeats: bool = False) -> Side:
    if text.count(".") != 3 * (ELLIPSIS in text):
        raise PatternError("may have dots only in one ellipsis on each side")
    groups: list[tuple[Factor, ...]] = []
    group: list[Factor] | None = None
    gap = None
    for token in _TOKEN.findall(text.replace("…", ELLIPSIS)):
        if token in "()":
            if (token == "(") != (group is None):
                raise PatternError("has brackets that are nested or not balanced")
            groups += [] if group is None else [tuple(group)]
            group = [] if group is None else None
        elif group is not None:
            group += _read_factor(token, allow_underscore)
        else:
            gap = len(groups) if token == ELLIPSIS else gap
            groups.append(_read_factor(token, allow_underscore))
    if group is not None:
        raise PatternError("has a bracket that is not closed")
    side = Side(tuple(groups), gap)
    for name in side.names:
        if side.names.count(name) > 1 and name != "_" and (name == ELLIPSIS or not allow_repeats):
            raise PatternError(f"has {name} twice on one side")
    return side


def _read_factor(token: str, allow_underscore: bool) -> tuple[Factor, ...]:
    if token.isdecimal():
        if len(token) > MAX_DIGITS or int(token) == 0:
            raise PatternError(f"has an axis of length {token}")
        return () if int(token) == 1 else (int(token),)
    if token == ELLIPSIS or is_axis_name(token) or (token == "_" and allow_underscore):
        return (token,)
    raise PatternError(f"has `{token}`, which is no name for an axis")


def is_axis_name(token: str) -> bool:
    return token.isidentifier() and "_" not in (token[0], token[-1])


def _halves(text: str) -> tuple[str, str]:
    if text.count("->") != 1:
        raise PatternError("needs exactly one ->")
    left, _, right = text.partition("->")
    return left, right


@functools.lru_cache(maxsize=512)
def read_pattern(text: str, operation: str) -> tuple[Side, Side]:
    """The two sides of a pattern for `rearrange`, `repeat` or `reduce`."""
    left, right = map(read_side, _halves(text))
    if left.gap is None and ELLIPSIS in left.names:
        raise PatternError("has an ellipsis inside brackets on its left side")
    if ELLIPSIS in right.names and left.gap is None:
        raise PatternError("has an ellipsis only on its right side")
    for side, other, place, allowed in ((left, right, "left", "reduce"), (right, left, "right", "repeat")):
        extra = [factor for factor in side.factors if isinstance(factor, int) or factor not in other.names]
        if extra and operation != allowed:
            raise PatternError(f"has {extra[0]} only on its {place} side")
    return left, right


@functools.lru_cache(maxsize=512)
def read_einsum_pattern(text: str) -> Equation:
    left, right = _halves(text)
    terms = []
    for side in [*(read_side(part, True, True) for part in left.split(",")), read_side(right, True)]:
        if any(len(group) != 1 for group in side.groups) or len(side.names) < len(side.groups):
            raise PatternError("may hold only names and an ellipsis")
        terms.append(tuple(side.names))
    return make_equation(terms[:-1], terms[-1])


def read_packing(text: str) -> tuple[list[str], int]:
    """The names in a pattern of `pack`, and the index of the star among them."""
    names = text.split()
    if names.count("*") != 1:
        raise PatternError("needs exactly one *")
    if len(set(names)) < len(names):
        raise PatternError("has a name twice")
    for name in names:
        if name != "*" and not is_axis_name(name):
            raise PatternError(f"has `{name}`, which is no name for an axis")
    return [name for name in names if name != "*"], names.index("*")
