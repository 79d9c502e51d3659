"""Einstein summation: reading an equation, and the shape that it gives."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, cast

from shape_engine.rules import Context, Dim, Shape, Size, Tensor, is_traceable, may_be_one, variadic_index

ELLIPSIS = "..."
Term: TypeAlias = tuple[str, ...]
"""The labels of one operand, or of the result."""
_TERM = re.compile(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*")
_LABEL = re.compile(r"\.\.\.|.")


class PatternError(ValueError):
    """An equation or a pattern that the library would reject. The argument completes "the pattern ..."."""


class Equation(NamedTuple):
    inputs: tuple[Term, ...]
    output: Term


def make_equation(inputs: Sequence[Term], output: Term | None) -> Equation:
    """With no output, the result has the labels that occur once, in alphabetical order."""
    counts = Counter(label for term in inputs for label in term)
    if output is None:
        output = (ELLIPSIS, *sorted(label for label, count in counts.items() if count == 1 and label != ELLIPSIS))
    if any(term.count(ELLIPSIS) > 1 for term in inputs):
        raise PatternError("has two ellipses in one operand")
    for label in output:
        if label != ELLIPSIS and label not in counts:
            raise PatternError(f"has {label} in its result and in no operand")
        if output.count(label) > 1:
            raise PatternError(f"has {label} twice in its result")
    return Equation(tuple(inputs), output)


@functools.lru_cache(maxsize=512)
def read_equation(text: str) -> Equation:
    left, arrow, right = text.partition("->")
    inputs = [_read_term(term) for term in left.split(",")]
    return make_equation(inputs, _read_term(right) if arrow else None)


def _read_term(text: str) -> Term:
    packed = text.replace(" ", "")
    if not _TERM.fullmatch(packed) or (ELLIPSIS in packed and ELLIPSIS not in text):
        raise PatternError(f"has `{text.strip()}` where there must be letters and at most one ellipsis")
    return tuple(_LABEL.findall(packed))


def labelled(ctx: Context, x: Tensor | Shape, names: Sequence[str], gap: int | None) -> tuple[tuple[Size, ...], Shape]:
    """The size for each name, and the axes that an ellipsis before `names[gap]` stands for.

    An empty name, or `_`, leaves its axis unnamed.
    """
    spelled = " ".join(name or "_" for name in names)
    if gap is None:
        return ctx.dims(x, len(names), spelled), ()
    shape, back = ctx.shape(x), len(names) - gap
    if variadic_index(shape) is not None:
        shape = ctx.around(shape, gap, back)
    if len(shape) < len(names):
        ctx.fail("rank-mismatch", "{op} expects a tensor of rank {} or more but gets {}", len(names), shape)
    end = len(shape) - back
    return ctx.dims((*shape[:gap], *shape[end:]), len(names), spelled), shape[gap:end]


def contracted(ctx: Context, equation: Equation, operands: Sequence[Tensor]) -> Shape:
    if len(operands) != len(equation.inputs):
        message = "{op} gets {} operands for an equation with {}"
        ctx.fail("invalid-argument", message, len(operands), len(equation.inputs))
    sizes: dict[str, tuple[Size, Tensor]] = {}
    batches: list[Shape] = []
    for term, x in zip(equation.inputs, operands, strict=True):
        labels = [label for label in term if label != ELLIPSIS]
        found, batch = labelled(ctx, x, labels, term.index(ELLIPSIS) if ELLIPSIS in term else None)
        batches.append(batch)
        own: dict[str, Size] = {}
        for label, size in zip(labels, found, strict=True):
            message = "{op} gives the label {} to two axes of {}: {actual} against {expected}"
            own[label] = (
                ctx.require_equal(size, own[label], "size-mismatch", message, label, x) if label in own else size
            )
        for label, size in own.items():
            sizes[label] = _shared(ctx, label, sizes[label], (size, x), equation) if label in sizes else (size, x)
    batch = ctx.broadcast(*batches)
    return ctx.shape(
        tuple(dim for label in equation.output for dim in (batch if label == ELLIPSIS else sizes[label][:1]))
    )


def _shared(
    ctx: Context, label: str, old: tuple[Size, Tensor], new: tuple[Size, Tensor], equation: Equation
) -> tuple[Size, Tensor]:
    """The size of a label that two operands have. Either may be 1, and is then broadcast."""
    a, b = ctx.resolve(old[0]), ctx.resolve(new[0])
    if any(may_be_one(size) or not is_traceable(size) for size in (a, b)):
        return cast("Size", ctx.broadcast((a,), (b,))[0]), new[1] if a == 1 else old[1]
    code = "size-mismatch" if label in equation.output else "matmul-mismatch"
    message = "{op} gets two sizes for the label {}: {actual} in {} and {expected} in {}"
    return ctx.require_equal(a, b, code, message, label, old[1], new[1]), old[1]


def count_products(ctx: Context, equation: Equation, operands: Sequence[Tensor]) -> None:
    """Torch takes the operands in pairs from the left, by a matrix product if the two share a label that is summed."""
    if not ctx.counts_costs:
        return
    terms = [_plural_axes(ctx, term, x) for term, x in zip(equation.inputs, operands, strict=True)]
    left = terms[0]
    for index, right in enumerate(terms[1:], 2):
        later = {*equation.output, *(label for term in terms[index:] for label in term)}
        kept = {
            label: size
            for label, size in (left | right).items()
            if label in later or (label.startswith(ELLIPSIS) and ELLIPSIS in later)
        }
        if summed := [size for label, size in left.items() if label in right and label not in kept]:
            ctx.cost(2, *kept.values(), *summed)
        left = kept


def _plural_axes(ctx: Context, term: Term, x: Tensor) -> dict[str, Dim]:
    """The axes that are not 1, by label. Those of an ellipsis are numbered from its end."""
    labels = [label for label in term if label != ELLIPSIS]
    sizes, batch = labelled(ctx, x, labels, term.index(ELLIPSIS) if ELLIPSIS in term else None)
    axes = {f"{ELLIPSIS}{index}": dim for index, dim in enumerate(reversed(batch))} | dict(
        zip(labels, sizes, strict=True)
    )
    return {label: dim for label, dim in axes.items() if dim != 1}
