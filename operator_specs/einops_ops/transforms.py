"""`rearrange`, `repeat`, `reduce` and `parse_shape`."""

from collections.abc import Callable, Mapping
from typing import ParamSpec, TypeVar

from operator_specs.common import views
from operator_specs.common.contraction import ELLIPSIS, PatternError, labelled
from operator_specs.common.dtypes import BOOL, INT64, is_integral
from operator_specs.common.joining import parts_of, stacked
from operator_specs.common.layout import part_of, view_of
from operator_specs.common.regrouping import quotient
from operator_specs.einops_ops.patterns import Factor, Side, read_pattern, read_side
from shape_engine.rules import (
    ARRAY,
    Context,
    Dim,
    ListValue,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    product,
)

specs = Registry()
specs.alias("einops.einops", "einops")
P = ParamSpec("P")
T = TypeVar("T")
REDUCTIONS = ("min", "max", "sum", "mean", "prod", "any", "all")
_CODE = "reshape-mismatch"


def checked(ctx: Context, read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """What a reader makes of a pattern. A pattern that it rejects is reported."""
    try:
        return read(*args, **kwargs)
    except PatternError as error:
        ctx.fail("invalid-argument", "the pattern of {op} {}", str(error))


def split_axes(ctx: Context, x: Tensor, side: Side) -> tuple[list[tuple[tuple[Factor, ...], Size]], Shape]:
    """Each group with the size of its axis, and the axes of the ellipsis."""
    groups = [group for index, group in enumerate(side.groups) if index != side.gap]
    names = [group[0] if len(group) == 1 and isinstance(group[0], str) else "" for group in groups]
    sizes, rest = labelled(ctx, x, names, side.gap)
    return list(zip(groups, sizes, strict=True)), rest


class Lengths:
    """The length of each named axis of a pattern. `is_open` says that the call may give more than are seen."""

    def __init__(self, ctx: Context, given: Mapping[str, Value], is_open: bool = False) -> None:
        self.ctx, self.is_open = ctx, is_open
        self.known: dict[str, Size] = {name: ctx.convert(value, Size) for name, value in given.items()}

    def of(self, factor: Factor) -> Size:
        if isinstance(factor, int):
            return factor
        if factor not in self.known:
            if not self.is_open:
                self.ctx.fail("invalid-argument", "{op} needs the length of {}", factor)
            self.known[factor] = self.ctx.fresh(f"the length of {factor} is not known")
        return self.known[factor]

    def solve(self, x: Tensor, group: tuple[Factor, ...], size: Size) -> None:
        """Learn the one length that is missing in a group, or check that they all fit the axis."""
        missing = [factor for factor in group if isinstance(factor, str) and factor not in self.known]
        rest = product(self.of(factor) for factor in group if factor not in missing[-1:])
        spelled = " ".join(map(str, group))
        spelled = spelled if len(group) == 1 else f"({spelled})"
        if missing:
            message = "{op} cannot split an axis of {} into {}: {} is not a multiple of {}"
            self.known[missing[-1]] = quotient(self.ctx, size, rest, _CODE, message, x, spelled)
        else:
            message = "{op} expects {} to be {expected}, but that axis of {} has {actual}"
            found = self.ctx.require_equal(size, rest, _CODE, message, spelled, x)
            if len(group) == 1 and isinstance(group[0], str):
                self.known[group[0]] = found

    def shape(self, side: Side, rest: Shape) -> Shape:
        dims: list[Dim] = []
        for index, group in enumerate(side.groups):
            sizes = [] if index == side.gap else [self.ctx.numel(rest) if f == ELLIPSIS else self.of(f) for f in group]
            dims += rest if index == side.gap else sizes if len(sizes) == 1 else [product(sizes)]
        return self.ctx.shape(tuple(dims))


def transformed(ctx: Context, tensor: Value, pattern: str, operation: str, lengths: Lengths) -> tuple[Tensor, Shape]:
    """The input, which is stacked if it is a list, and the shape that the pattern gives it."""
    left, right = checked(ctx, read_pattern, pattern, operation)
    for name in lengths.known:
        if name not in left.names and name not in right.names:
            ctx.fail("invalid-argument", "{op} gets a length for {}, which is not in its pattern", name)
    # einops hands the length of a new axis on to `expand`, for which -1 keeps the 1 that is there.
    lengths.known |= {name: 1 for name, size in lengths.known.items() if size == -1 and name not in left.names}
    is_list = isinstance(tensor, tuple | ListValue)
    x = stacked(ctx, parts_of(ctx, ctx.items(tensor)), 0) if is_list else ctx.convert(tensor, Tensor)
    axes, rest = split_axes(ctx, x, left)
    for group, size in axes:
        lengths.solve(x, group, size)
    return x, lengths.shape(right, rest)


# A keyword that no caller passes, such as `_`, is set only by a `**kwargs` whose keys are not known.


@specs.rule("einops.rearrange")
def rearrange(ctx: Context, tensor: Value, pattern: str, *, _: Value = None, **lengths: Value) -> Tensor:
    x, shape = transformed(ctx, tensor, pattern, "rearrange", Lengths(ctx, lengths, _ is not None))
    left, right = read_pattern(pattern, "rearrange")
    if left.gap is None and all(len(group) == 1 for group in left.groups + right.groups):
        order = [left.groups.index(group) for group in right.groups]
        return view_of(x, shape, views.rearranged(x.replace(shape=ctx.shape(x)), order).layout)
    return view_of(x, shape)


@specs.rule("einops.repeat")
def repeat(ctx: Context, tensor: Value, pattern: str, *, _: Value = None, **lengths: Value) -> Tensor:
    return view_of(*transformed(ctx, tensor, pattern, "repeat", Lengths(ctx, lengths, _ is not None)))


@specs.rule("einops.reduce")
def reduce(ctx: Context, tensor: Value, pattern: str, reduction: Value, *, _: Value = None, **lengths: Value) -> Tensor:
    if reduction in ("rearrange", "repeat"):
        return (rearrange if reduction == "rearrange" else repeat)(ctx, tensor, pattern, _=_, **lengths)
    if isinstance(reduction, str) and reduction not in REDUCTIONS:
        ctx.fail("invalid-argument", "{op} knows no reduction {}", repr(reduction))
    x, shape = transformed(ctx, tensor, pattern, "reduce", Lengths(ctx, lengths, _ is not None))
    left, right = read_pattern(pattern, "reduce")
    if reduction in ("min", "max") or len(left.factors) == len(right.factors):
        return part_of(x, shape)
    dtype = x.dtype if reduction in ("sum", "prod", "mean") else BOOL if reduction in ("any", "all") else None
    if is_integral(x.dtype) and reduction == "mean":
        ctx.fail("dtype-mismatch", "{op} cannot take the mean of {}", x.dtype)
    if is_integral(x.dtype) and reduction in ("sum", "prod"):
        dtype = None if x.kind == ARRAY and str(dtype).startswith("u") else INT64
    return x.with_shape(*shape).replace(dtype=dtype)


@specs.rule("einops.parse_shape")
def parse_shape(ctx: Context, x: Tensor, pattern: str) -> dict[str, Size]:
    side = checked(ctx, read_side, pattern, True)
    if any(len(group) > 1 for group in side.groups):
        ctx.fail("invalid-argument", "the pattern of {op} may not group axes")
    lengths = Lengths(ctx, {})
    for group, size in split_axes(ctx, x, side)[0]:
        if group != ("_",):
            lengths.solve(x, group, size)
    return lengths.known


@specs.rule("einops.asnumpy")
def asnumpy(ctx: Context, tensor: Tensor) -> Tensor:
    return Tensor(tensor.shape, tensor.dtype, kind=ARRAY)
