"""What all pointwise operators share. Their warnings are in `slips` and `numerics`."""

from collections.abc import Hashable, Sequence

from operator_specs.common.dtypes import category, common_device
from operator_specs.common.layout import elementwise_layout
from operator_specs.common.marks import Mark, Reduced, Spread, find_mark
from operator_specs.common.names import words
from operator_specs.common.slips import Origin, lacks_keepdim, origin_of, warn_spread_prediction
from shape_engine.rules import Context, DType, Shape, Tensor, Value

AUGMENTED = frozenset(
    f"torch.Tensor.__i{name}__" for name in words("add sub mul div truediv floordiv mod pow and or xor lshift rshift")
)
_MAGNITUDES = (".pow", ".__pow__", ".square", ".abs", ".__abs__")


def is_inplace(ctx: Context) -> bool:
    name = ctx.name
    return name[-1] == "_" and (name[-2] != "_" or name in AUGMENTED)


def elementwise(ctx: Context, operands: Sequence[Value], dtype: DType | None, is_symmetric: bool = True) -> Tensor:
    """The result of a pointwise operator, with its shape, device and layout. Operands other than tensors are skipped.

    If the rule was called by an in-place name, the result must fit into the first operand. `is_symmetric` is as for
    `lacks_keepdim`.
    """
    tensors = [x for x in operands if isinstance(x, Tensor)]
    if not tensors:
        return Tensor((), dtype)
    first, inplace = tensors[0], is_inplace(ctx)
    if inplace:
        if dtype and first.dtype and category(dtype) > category(first.dtype):
            ctx.fail("dtype-mismatch", "{op} cannot store a result of {} in a tensor of {}", dtype, first.dtype)
        dtype = first.dtype
    if len(tensors) == 1:
        shape, device = first.shape, first.device
        if first.marks and ctx.name.endswith(_MAGNITUDES):
            warn_spread_prediction(ctx, find_mark(first, Spread))
    else:
        shape, device = _shape(ctx, tensors, inplace, is_symmetric), common_device(ctx, tensors)
    layout = first.layout if inplace else elementwise_layout(tensors, shape)
    return Tensor(shape, dtype, device, layout, marks=_history(tensors, shape))


def unary(ctx: Context, input: Tensor, dtype: DType | None) -> Tensor:
    """The result of a pointwise function of one tensor, about whose values nothing is known."""
    return stored(ctx, elementwise(ctx, (input,), dtype))


def stored(ctx: Context, result: Tensor) -> Tensor:
    """The result, which an in-place form also leaves in its receiver."""
    if is_inplace(ctx):
        ctx.replace_receiver(result)
    return result


def _shape(ctx: Context, tensors: list[Tensor], inplace: bool, is_symmetric: bool) -> Shape:
    for part in tensors[inplace:]:
        for whole in tensors if part.marks else ():
            if len(whole.shape) > len(part.shape) and lacks_keepdim(ctx, whole, part, is_symmetric):
                if ctx.rank(whole) is None or not any(size == 1 for size in whole.shape):
                    return ctx.broadcast(*[x for x in tensors if x is not part])
                break
    if not inplace:
        return _with_layer_column(ctx.broadcast(*tensors), tensors)
    for other in tensors[1:]:
        ctx.require_broadcasts_to(other, tensors[0])
    return ctx.shape(tensors[0])


def _with_layer_column(shape: Shape, tensors: list[Tensor]) -> Shape:
    """A layer's column stays one when it is combined with another column."""
    if len(shape) != 2 or shape[1] != 1 or origin_of(shape[1]) is not Origin.OTHER:
        return shape
    ones = (x.shape[1] for x in tensors if len(x.shape) == 2 and x.shape[1] == 1)
    return shape[0], next((one for one in ones if origin_of(one) is Origin.LAYER), shape[1])


def _history(tensors: list[Tensor], shape: Shape) -> frozenset[Hashable]:
    marks: list[Hashable] = []
    for x in tensors:
        if len(x.shape) == len(shape) and x.marks and (reduced := find_mark(x, Reduced)):
            marks.append(reduced)
            break
    if len(tensors) == 1 and Mark.OVER_BATCH in tensors[0].marks:
        marks.append(Mark.OVER_BATCH)
    if len(shape) >= 2 and shape[-1] == shape[-2]:
        columns = [x for x in tensors if len(x.shape) >= 2 and x.shape[-1] == 1]
        if any(origin_of(x.shape[-1]) is Origin.INSERTED for x in columns) or Mark.ROWS_SCALED in tensors[0].marks:
            marks.append(Mark.ROWS_SCALED)
    return frozenset(marks)
