"""Names for the axes of an input that the code does not name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shape_engine.rules import Conventions

_SPARE_LETTERS = "NMKLPQRS"
_LONGEST_STEM = 12
_ATTENTION = re.compile(r"head|seq|len|token|^(nh|T|L|S)$")
_ATTENTION_INPUT = re.compile(r"(^|_)(q|k|v|quer(y|ies)|keys?|values?|attn|attention|scores|bias|cos|sin)($|_)")
_TOKENS_INPUT = re.compile(r"(^|_)(ids|idx|tokens|(attention|padding)_mask)$")
_IMAGE = re.compile(r"^([HWhw]|height|width|(.*_)?im(g|age)_.*)$")


def usual_name(conventions: Conventions, owner: str, known: Sequence[str | None] | None, index: int, last: int) -> str:
    """For one axis of the input `owner`. `known` has the name of each axis that has one, if the rank is known."""
    usual = conventions.axis_names.get(len(known), "").split() if known is not None else []
    if known is not None and len(known) >= 4 and usual:
        usual = _layout(owner, known, usual)
    if len(usual) == 2 and _TOKENS_INPUT.search(owner):
        usual = ["B", "T"]
    return usual[index] if usual else "B" if index == 0 else "D" if index == last else "N"


def _layout(owner: str, known: Sequence[str | None], image: list[str]) -> list[str]:
    """The names for an image would mislead where the other axes, or the input's name, show that it is none."""
    if len(known) == 4 and (_ATTENTION_INPUT.search(owner) or any(_ATTENTION.search(n or "") for n in known[1:])):
        return ["B", "N", "T", "D"]
    foreign = [i for i, name in enumerate(known) if i >= 2 and name and name != image[i] and not _IMAGE.match(name)]
    is_channels_last = known[1] is None or _IMAGE.match(known[1]) is not None
    if foreign == [len(known) - 1] and is_channels_last:
        return [image[0], *image[2:], image[1]]
    return [] if foreign else image


def variants(name: str, owner: str | None) -> list[str]:
    """What to call an axis whose name another size has: `key_T` for that of `key`, or else a letter."""
    words = re.findall(r"[^\W_]+", (owner or "").partition("[")[0])
    prefixes = ["_".join(words[:count]) for count in (1, 2, len(words))] if words and name != "N" else []
    short = "batch" if "batch" in name else name.rpartition("_")[2] if len(name) > _LONGEST_STEM else name
    return [*[f"{prefix}_{short}" for prefix in prefixes if not short.startswith(f"{prefix}_")], *_SPARE_LETTERS]
