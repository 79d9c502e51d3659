"""The operations of einx, for the patterns that are written as those of einops are."""

import re
from collections.abc import Sequence

from operator_specs.common.contraction import PatternError
from operator_specs.common.dtypes import BOOL, is_floating
from operator_specs.common.names import under
from operator_specs.einops_ops.patterns import Side, read_side
from operator_specs.einops_ops.transforms import Lengths, split_axes
from shape_engine.rules import ARRAY, Context, DType, Operand, Registry, Shape, Tensor, Value

specs = Registry()
_MARKED = re.compile(r"\[[^][]*\]")
_TESTS = "less less_equal greater greater_equal equal not_equal logical_and logical_or any all"
_REDUCTIONS = "sum mean var std prod max min logsumexp"
_OTHERS = "add subtract multiply divide true_divide maximum minimum id rearrange softmax log_softmax flip"


def _sides(ctx: Context, pattern: str, count: int, reduces: bool) -> tuple[list[Side], Side]:
    """With no arrow, the result has the axes of the only input, less the marked ones if it reduces."""
    left, arrow, right = pattern.partition("->")
    right = right if arrow else _MARKED.sub("", left) if reduces else left
    try:
        *inputs, output = (read_side(re.sub(r"[][]", " ", part)) for part in (*left.split(","), right))
    except PatternError:
        ctx.give_up("this pattern of einx is not read")
    if len(inputs) != count or any(side.gap is None and "..." in side.names for side in inputs):
        ctx.give_up("this pattern of einx is not read")
    return inputs, output


def _solved(
    ctx: Context, pattern: str, operands: Sequence[Value], given: dict[str, Value], reduces: bool = False
) -> tuple[Tensor, Lengths, Shape]:
    """The result, the length of each axis, and the axes of the ellipsis."""
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    if not tensors or not given.keys().isdisjoint(("keepdims", "graph")):
        ctx.give_up("this call of einx is not followed")
    inputs, output = _sides(ctx, pattern, len(operands), reduces)
    lengths = Lengths(ctx, {name: size for name, size in given.items() if name != "backend"}, is_open=True)
    rest: Shape = ()
    for operand, side in zip(operands, inputs, strict=True):
        if isinstance(operand, Tensor):
            axes, spread = split_axes(ctx, operand, side)
            rest = rest or spread
            for group, size in axes:
                lengths.solve(operand, group, size)
    floats = {tensor.dtype for tensor in tensors if tensor.dtype is None or is_floating(tensor.dtype)}
    dtype: DType | None = floats.pop() if len(floats) == 1 and tensors[0].kind != ARRAY else None
    return tensors[0].with_shape(*lengths.shape(output, rest)).replace(dtype=dtype), lengths, rest


@specs.rule(*under("einx", f"{_OTHERS} {_TESTS} {_REDUCTIONS} where get_at"))
def operate(ctx: Context, description: str, /, *operands: Operand, **lengths: Value) -> Tensor:
    name = ctx.name.rpartition(".")[2]
    result = _solved(ctx, description, operands, lengths, name in (*_REDUCTIONS.split(), "any", "all"))[0]
    return result.replace(dtype=BOOL) if name in _TESTS.split() else result


@specs.rule("einx.dot")
def dot(ctx: Context, description: str, left: Tensor, right: Tensor, /, **lengths: Value) -> Tensor:
    result, found, rest = _solved(ctx, description, (left, right), lengths)
    ctx.cost(2, *rest, *found.known.values())
    return result
