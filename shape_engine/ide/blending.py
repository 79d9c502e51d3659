"""One label from two: what a function's view says of a value, and what a program's calls gave it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from shape_engine.ide.aliases import Alias
from shape_engine.ide.labels import Labeller, dim_parts, joined_axes, tensor_of, text_of
from shape_engine.ide.naming import Lens
from shape_engine.ide.spans import span_of
from shape_engine.results import Label, Part
from shape_engine.scenario.bindings import Sight
from shape_engine.symbolic import Dim, Expr, Facts, Symbol, default_of, evaluate, sizes_of
from shape_engine.values import Tensor

BATCH = "B"
_NAME = re.compile(r"(?<![.\w])[^\W\d]\w*(?![\w(])")
_Axis = tuple[Part, ...]


class _OwnNames:
    """In a program a symbol has its name from the start."""

    def name(self, symbol: Symbol) -> Part | None:
        return Part(symbol.name, symbol.place and span_of(symbol.place)) if symbol.name else None


def lens_on(facts: Facts, variables: Sequence[tuple[str, Expr]] = ()) -> Lens:
    return Lens(_OwnNames(), facts, [facts], [Alias(name, size, None) for name, size in variables])


def seen_label(labeller: Labeller, sights: Sequence[Sight]) -> Label | None:
    """What all the calls agree on. An axis that follows the first one of each call's input is its batch."""
    label = labeller.joint([(sight.value, lens_on(sight.facts, sight.variables)) for sight in sights])
    if label is None or label.axes is None or "..." in label.axes or BATCH in label.axes:
        return label
    axes = _axes_of(label)
    for index in (index for index, text in enumerate(label.axes) if text == "?"):
        multiples = {_multiple_of_lead(sight, index) for sight in sights}
        if len(multiples) == 1 and (times := multiples.pop()):
            axes[index] = (Part(BATCH if times == 1 else f"{times} * {BATCH}"),)
    return _with_axes(label, axes)


def _multiple_of_lead(sight: Sight, index: int) -> int | None:
    if not isinstance(sight.value, Tensor) or not isinstance(sight.lead, int | Expr):
        return None
    size, lead = _number(sight.facts.shape(sight.value.shape)[index]), _number(sight.facts.resolve(sight.lead))
    return size // lead if size and lead and size % lead == 0 else None


def _number(dim: Dim) -> int | None:
    found = evaluate(dim, default_of) if isinstance(dim, int | Expr) else None
    return None if found is None else int(found)


def in_numbers(sight: Sight) -> Sight:
    """With its number for each size that has one, whatever its name."""
    if not isinstance(sight.value, Tensor):
        return sight
    shape = tuple(dim if (n := _number(dim)) is None else n for dim in sight.facts.shape(sight.value.shape))
    return sight._replace(value=sight.value.replace(shape=shape))


def numbers_of(sights: Sequence[Sight]) -> list[str]:
    """Each different shape that a tensor had, in numbers where there are any."""
    found: dict[str, None] = {}
    for sight in sights:
        tensor, lens = tensor_of(sight.value), lens_on(sight.facts)
        sizes = tensor and sizes_of(lens.shape(tensor.shape))
        if sizes and any(_number(size) is not None for size in sizes):
            texts = (text_of(dim_parts(size, lens)) if (n := _number(size)) is None else str(n) for size in sizes)
            found[f"[{', '.join(texts)}]"] = None
    return list(found)


def blended(viewed: Label | None, real: Label, names: frozenset[str]) -> Label:
    """The real sizes, but for those to which the view gives a name that is one of the code's own `names`."""
    if viewed is None or viewed.text == "?":
        return real
    if real.axes is None or "..." in real.axes:
        return real if real.complete and not (viewed.complete and _is_in_names(viewed, names)) else viewed
    if viewed.axes is None:
        return real if real.complete or not viewed.complete else viewed
    if any(axis.startswith("*") for axis in viewed.axes) and _is_in_names(viewed, names):
        return viewed
    pairs = zip(_aligned(_axes_of(viewed), len(real.axes)), _axes_of(real), strict=True)
    label = _with_axes(real, [_better(old, new, names) for old, new in pairs])
    return replace(label, dtype=real.dtype or viewed.dtype, device=real.device or viewed.device)


def _is_in_names(label: Label, names: frozenset[str]) -> bool:
    return names.issuperset(set(_NAME.findall(label.text)) - {"Tensor", "ndarray", "tuple", "list", "None"})


def _better(viewed: _Axis | None, real: _Axis, names: frozenset[str]) -> _Axis:
    old, new = text_of(viewed or ()), text_of(real)
    if viewed is None or old == "?":
        return real
    used = _NAME.findall(old)
    is_named = bool(used) and names.issuperset(used)
    return viewed if is_named or new == "?" or (new == BATCH and old.isidentifier() and not real[0].target) else real


def _aligned(axes: list[_Axis], rank: int) -> list[_Axis | None]:
    """The view's axis for each real one."""
    gap = next((i for i, axis in enumerate(axes) if text_of(axis).startswith(("...", "*"))), None)
    if gap is None or len(axes) - 1 > rank:
        return [*axes] if gap is None and len(axes) == rank else [None] * rank
    return [*axes[:gap], *[None] * (rank - len(axes) + 1), *axes[gap + 1 :]]


def _axes_of(label: Label) -> list[_Axis]:
    """The parts of each axis of one tensor's label."""
    axes: list[_Axis] = []
    start = label.text.index("[") + 1
    for text in label.axes or ():
        parts, offset = [], 0
        for part in label.parts:
            if piece := part.text[max(start - offset, 0) : max(start + len(text) - offset, 0)]:
                parts.append(Part(piece, part.target))
            offset += len(part.text)
        axes.append(tuple(parts))
        start += len(text) + len(", ")
    return axes


def _with_axes(label: Label, axes: Sequence[_Axis]) -> Label:
    texts = tuple(map(text_of, axes))
    parts = joined_axes(label.text.partition("[")[0], axes)
    return replace(label, parts=parts, axes=texts, complete="?" not in texts)
