"""Warnings about broadcasts and normalisations that run and are almost surely not what was meant.

They turn on what made an axis of size 1. One that the code inserted says that broadcasting is wanted. One that a layer
or a reduction left behind says nothing of the kind.
"""

import ast
from enum import Enum, auto

from operator_specs.common.layout import is_plural
from operator_specs.common.marks import Labels, Mark, Positions, Reduced, Spread, find_mark
from operator_specs.common.names import words
from shape_engine.rules import (
    Context,
    Dim,
    Shape,
    Tensor,
    Value,
    Variadic,
    is_parametric,
    is_traceable,
    maker_of,
    may_be_one,
)


class Origin(Enum):
    INSERTED = auto()
    LAYER = auto()
    OTHER = auto()


_INSERTING = words(
    "unsqueeze unsqueeze_ view view_as reshape reshape_as unflatten Unflatten expand expand_dims rearrange Rearrange "
    "repeat atleast_2d atleast_3d stack column_stack"
)
_COMPUTING = words("linear gather take_along_dim")


def origin_of(size: Dim) -> Origin:
    """What made an axis of size 1. A subscript inserts it, and so may anything that is not known."""
    if isinstance(getattr(getattr(size, "place", None), "node", None), ast.arg | ast.Attribute):
        return Origin.OTHER  # An annotation or a table says that it is there, and not that it is wanted.
    maker = maker_of(size)
    if maker is None or maker[1] in _INSERTING:
        return Origin.INSERTED
    owner, name = maker
    is_class = name[0].isupper() and not name.endswith("Tensor")
    return Origin.LAYER if is_class or owner == "self" or name in _COMPUTING else Origin.OTHER


def warn_outer_broadcast(ctx: Context, a: Tensor, b: Tensor, *origins: Origin) -> None:
    """Warn if `[N, 1]` meets `[N]`. Call it before broadcasting.

    With `origins`, only if one of them made the 1. A loss gives none, since it never means to pair all with all.
    """
    column, flat = (a, b) if len(a.shape) > len(b.shape) else (b, a)
    if len(column.shape) != len(flat.shape) + 1 or not flat.shape or column.shape[-1] != 1:
        return
    origin = origin_of(column.shape[-1])
    is_accuracy = find_mark(column, Labels) is not None and find_mark(flat, Reduced) is not None
    if origins and ((origin not in origins and not is_accuracy) or find_mark(flat, Positions) is not None):
        return
    is_prediction = not origins or (origin is Origin.LAYER and Origin.OTHER in origins)
    pairs = zip(column.shape, flat.shape, strict=False)
    if not all(_is_one_axis(ctx, p, q, is_prediction, origin is Origin.LAYER) for p, q in pairs):
        return
    spread = (*column.shape[:-1], flat.shape[-1])
    if flat.shape[-1] != 1 and all(size in (1, flat.shape[-1]) for size in flat.shape):
        text = "{op} spreads {} and {} to {}, pairing every element with every other. Give both the same shape"
        ctx.warn("outer-broadcast", text, a.shape, b.shape, spread)


def _is_one_axis(ctx: Context, p: Dim, q: Dim, is_prediction: bool, is_output: bool) -> bool:
    """A prediction and what it is compared with have the same rows, even if nothing says how many."""
    if isinstance(p, Variadic) or isinstance(q, Variadic):
        return False
    outcome = ctx.same(p, q)
    if outcome is None and (is_prediction or (is_output and not is_traceable(p) and not is_traceable(q))):
        return not any(is_parametric(size) or may_be_one(size) for size in (p, q))
    return bool(outcome)


def _column_and_matrix(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor] | None:
    """`[N, 1]` and `[N, k]`, if that is what the two are."""
    if not len(a.shape) == len(b.shape) >= 2 or a.shape[:-1] != b.shape[:-1]:
        return None
    column, wide = (a, b) if a.shape[-1] == 1 else (b, a)
    width = wide.shape[-1]
    return (column, wide) if column.shape[-1] == 1 and not isinstance(width, Variadic) and is_plural(width) else None


def _warn_spread(ctx: Context, column: Shape, wide: Shape) -> None:
    text = "{op} compares the one column of {} with each of the {} columns of {}. Give both the same shape"
    ctx.warn("outer-broadcast", text, column, wide[-1], wide)


def warn_spread_in_loss(ctx: Context, input: Tensor, target: Tensor) -> None:
    """Warn if a loss compares `[N, 1]` with `[N, k]`, or `[N]` with an `[N, N]` that a broadcast has made."""
    flat, square = sorted((input.shape, target.shape), key=len)
    if found := _column_and_matrix(input, target):
        _warn_spread(ctx, found[0].shape, found[1].shape)
    elif ctx.rank(flat) == 1 and flat[0] != 1 and square == flat * 2:
        text = "{op} compares {} with each row of {}, which a column and a flat tensor may have spread to"
        ctx.warn("outer-broadcast", text, flat, square)


def spread_prediction(a: Tensor, b: Tensor) -> Spread | None:
    """The mark of `[N, 1]` against `[N, k]`, where a layer gave one side and the other is data.

    A layer that gives several guesses for one number, as quantiles or as a mixture, is in order.
    """
    column, wide = _column_and_matrix(a, b) or (None, None)
    if column is None or wide is None or len(wide.shape) != 2 or not isinstance(width := wide.shape[1], int):
        return None
    if origin_of(width) is Origin.LAYER:
        is_slip = find_mark(column, Labels) is not None
    else:
        is_slip = origin_of(column.shape[1]) is Origin.LAYER and find_mark(wide, Positions) is None
    return Spread(column.shape, wide.shape) if is_slip else None


def warn_spread_prediction(ctx: Context, spread: Spread | None) -> None:
    """For an equality, and for the square or the magnitude of a difference."""
    if spread is not None:
        _warn_spread(ctx, spread.column, spread.wide)


def has_class_axis(shape: Shape) -> bool:
    """Whether axis 1 holds the outputs of a layer. Scores between two sets of items may be normalised either way."""
    if len(shape) < 2 or isinstance(rows := shape[0], Variadic) or isinstance(width := shape[1], Variadic):
        return False
    is_output = origin_of(width) is Origin.LAYER if isinstance(width, int) else is_parametric(width)
    return is_output and width != 1 and rows != 1 and width is not rows


def warn_log_softmax_over_batch(ctx: Context, shape: Shape) -> bool:
    """Warn if the first axis of a matrix of outputs is a batch, and say whether it is.

    Attention pools the rows of such a matrix by a softmax, but takes no logarithm.
    """
    rows = ctx.size(shape, 0)
    is_weight = origin_of(rows) is Origin.LAYER if isinstance(rows, int) else is_parametric(rows)
    if is_weight or len(shape) != 2:
        return False
    text = "{op} normalises {} over axis 0, across the samples of the batch. The classes are on axis 1"
    ctx.warn("softmax-over-batch", text, shape)
    return True


def warn_scores_over_batch(ctx: Context, scores: Tensor, dim: Value = 1) -> None:
    """For an operator that takes the scores of the classes of each sample along `dim`."""
    if Mark.OVER_BATCH in scores.marks and dim in (1, 1 - len(scores.shape)):
        text = "{op} gets {} from a softmax over axis 0, across the samples of the batch and not across the classes"
        ctx.warn("softmax-over-batch", text, scores.shape)


def lacks_keepdim(ctx: Context, whole: Tensor, part: Tensor, is_symmetric: bool) -> bool:
    """Whether `part` is a reduction of `whole` that would broadcast onto the wrong axes. Reports it if so.

    `is_symmetric` is for a sum or a product, by which a square matrix is often scaled along both axes.
    """
    reduced = find_mark(part, Reduced)
    if reduced is None or len(reduced.source) != len(whole.shape):
        return False
    shape = whole.shape
    if any(p is not q for p, q in zip(ctx.shape(reduced.source), shape, strict=True)):
        return False
    if part.shape != tuple(shape[index] for index in reduced.kept):
        return False
    moved = [
        (shape[index], shape[target])
        for target, index in enumerate(reduced.kept, len(shape) - len(reduced.kept))
        if target != index and shape[index] != 1
    ]
    if not moved or Mark.ROWS_SCALED in whole.marks or (is_symmetric and all(p is q for p, q in moved)):
        return False
    if all(isinstance(p, Variadic) for p, _ in moved):
        return False
    for p, q in moved:
        if not isinstance(p, Variadic) and not isinstance(q, Variadic) and q != 1 and ctx.same(p, q) is False:
            text = "{op} cannot broadcast {} with its reduction {}: {actual} against {expected}. Pass keepdim=True"
            ctx.require_equal(p, q, "broadcast-mismatch", text, shape, part.shape)
    text = "{op} lines up {}, a reduction of {}, with the last axes and not with those it came from. Pass keepdim=True"
    ctx.warn("missing-keepdim", text, part.shape, shape)
    return True


def warn_single_element(ctx: Context, shape: Shape, indices: tuple[int, ...], outcome: str) -> None:
    """Warn if the axes at `indices`, which an operator normalises over, hold one element. `outcome` is what results.

    Attention over one token is in order: its scores are `[..., 1, 1]`, or `[batch, heads, queries, 1]`.
    """
    if not indices or any(shape[index] != 1 for index in indices) or all(size == 1 for size in shape):
        return
    index = indices[-1] % len(shape)
    is_scores = index >= 2 and (shape[index - 1] == 1 or len(shape) >= 4)
    is_pooled_step = index == 1 and len(shape) >= 3
    if origin_of(shape[index]) is Origin.LAYER or not (is_scores or is_pooled_step):
        text = "{op} works over an axis of size 1 in {}, so the result is {} whatever the input"
        ctx.warn("single-element-axis", text, shape, outcome)
