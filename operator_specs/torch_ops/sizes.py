"""What a tensor says about its own shape."""

from operator_specs.common.names import forms, methods
from operator_specs.common.views import opened
from shape_engine.rules import CONTIGUOUS, Context, Registry, Shape, Size, SizeTuple, Tensor, Value

specs = Registry()


@specs.rule("torch.Tensor.shape", is_property=True)
def shape(ctx: Context, input: Tensor) -> SizeTuple:
    return SizeTuple(input.shape)


@specs.rule("torch.Tensor.size")
def size(ctx: Context, input: Tensor, dim: int | None = None) -> SizeTuple | Size:
    return SizeTuple(input.shape) if dim is None else ctx.size(input, dim)


@specs.rule("torch.Tensor.__len__", "numpy.ndarray.__len__")
def length(ctx: Context, input: Tensor) -> Size:
    return ctx.leading(input, 1)[0][0]


@specs.rule(*methods("dim ndimension"))
@specs.rule("torch.Tensor.ndim", "numpy.ndarray.ndim", is_property=True)
def rank(ctx: Context, input: Tensor) -> Value:
    return ctx.call("builtins.len", SizeTuple(input.shape)) if ctx.rank(input) is None else len(input.shape)


@specs.rule(*forms("numel"), "torch.Tensor.nelement")
@specs.rule("numpy.ndarray.size", is_property=True)
def numel(ctx: Context, input: Tensor) -> Size:
    return ctx.numel(input)


@specs.rule("torch.Size")
def make_size(ctx: Context, sizes: Shape = ()) -> SizeTuple:
    return SizeTuple(sizes)


@specs.rule("torch.Size.numel")
def size_numel(ctx: Context, sizes: Shape) -> Size:
    return ctx.numel(sizes)


@specs.rule("torch.Tensor.stride")
def stride(ctx: Context, input: Tensor, dim: int | None = None) -> Value:
    if dim is not None:
        opened(ctx, input, (dim,))
        return ctx.fresh("a stride is not tracked", low=0)
    return tuple(ctx.fresh("a stride is not tracked", low=0) for _ in ctx.dims(input))


@specs.rule("torch.Tensor.storage_offset")
def storage_offset(ctx: Context, input: Tensor) -> Size:
    return ctx.fresh("an offset in memory is not tracked", low=0)


@specs.rule("torch.Tensor.is_contiguous")
def is_contiguous(ctx: Context, input: Tensor, memory_format: Value = None) -> Value:
    if input.layout == CONTIGUOUS and memory_format is None:
        return True
    return ctx.unknown("the layout in memory is not known")


@specs.rule(*forms("is_same_size"))
def is_same_size(ctx: Context, input: Tensor, other: Tensor) -> Value:
    return True if input.shape == other.shape else ctx.unknown("it is not known whether the shapes are equal")
