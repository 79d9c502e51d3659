"""`pack`, `unpack` and `einsum`."""

from operator_specs.common.contraction import contracted, labelled
from operator_specs.common.joining import Part, common_dtype, concatenated, parts_of
from operator_specs.common.layout import part_of
from operator_specs.common.regrouping import flattened_shape, regroup
from operator_specs.einops_ops.patterns import read_einsum_pattern, read_packing
from operator_specs.einops_ops.transforms import checked
from operator_specs.torch_ops.einsum import summed
from shape_engine.rules import ARRAY, Context, Many, Registry, Shape, SizeTuple, Tensor, Value, ge

specs = Registry()


@specs.rule("einops.pack")
def pack(ctx: Context, tensors: tuple[Value, ...], pattern: str) -> tuple[Tensor, list[Value]]:
    names, star = checked(ctx, read_packing, pattern)
    parts: list[Part] = []
    shapes: list[Value] = []
    for x, times in parts_of(ctx, tensors):
        sizes, packed = labelled(ctx, x, names, star)
        shape = flattened_shape(ctx, (*sizes[:star], *packed, *sizes[star:]), star, star + len(packed) - 1)
        parts.append(Part(part_of(x, shape), times))
        shapes.append(SizeTuple(packed) if times == 1 else Many((SizeTuple(packed),), times))
    return concatenated(ctx, parts, star).replace(layout=None), shapes


@specs.rule("einops.unpack")
def unpack(ctx: Context, tensor: Tensor, packed_shapes: tuple[Value, ...], pattern: str) -> list[Value]:
    names, star = checked(ctx, read_packing, pattern)
    sizes = ctx.dims(tensor, len(names) + 1, " ".join([*names[:star], "_", *names[star:]]))

    def piece(item: Value) -> Value:
        if isinstance(item, Many):
            return Many(tuple(map(piece, item.items)), item.count, item.guard)
        return part_of(tensor, ctx.shape((*sizes[:star], *ctx.convert(item, Shape), *sizes[star + 1 :])))

    if any(isinstance(item, Many) for item in packed_shapes):
        return list(map(piece, packed_shapes))
    shapes: list[Shape] = [ctx.convert(item, Shape) for item in packed_shapes]
    holes = [index for index, shape in enumerate(shapes) if -1 in shape]
    if len(holes) > 1:
        ctx.fail("invalid-argument", "{op} can infer only one size")
    total = ctx.resolve(sum(ctx.numel(shape) for shape in shapes if -1 not in shape))
    if holes:
        message = "{op} is asked for {} elements of an axis of size {}"
        ctx.require(ge(sizes[star], total), "size-mismatch", message, total, sizes[star])
        shapes[holes[0]] = regroup(ctx, (sizes[star] - total,), shapes[holes[0]]).shape
    else:
        message = "{op} gets shapes that hold {expected} elements, but that axis of {} has {actual}"
        ctx.require_equal(sizes[star], total, "size-mismatch", message, tensor)
    return list(map(piece, shapes))


@specs.rule("einops.einsum")
def einsum(ctx: Context, *tensors_and_pattern: Value) -> Tensor:
    if len(tensors_and_pattern) < 2 or any(isinstance(item, Many) for item in tensors_and_pattern):
        ctx.give_up("the operands are not known")
    equation = checked(ctx, read_einsum_pattern, ctx.convert(tensors_and_pattern[-1], str))
    operands = [ctx.convert(item, Tensor) for item in tensors_and_pattern[:-1]]
    if operands[0].kind == ARRAY:
        dtype = common_dtype(operands) if len({x.dtype for x in operands}) == 1 else None
        return Tensor(contracted(ctx, equation, operands), dtype, kind=ARRAY)
    return summed(ctx, equation, operands)
