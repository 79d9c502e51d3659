"""New tensors of a given shape."""

from operator_specs.common.labels import scalar_dtype
from operator_specs.common.names import methods, under
from operator_specs.common.new_tensors import as_shape, dtype_of_number, new_float, new_like, new_tensor
from operator_specs.common.numerics import filled
from operator_specs.common.ranges import with_span
from operator_specs.common.scalars import require_floating
from shape_engine.rules import Context, Registry, Shape, Size, Tensor, Value

specs = Registry()


def _initialised(ctx: Context, x: Tensor) -> Tensor:
    """The tensor with the values that the function's name promises."""
    return x if "empty" in ctx.name else x.replace(bounds=(1, 1) if "ones" in ctx.name else (0, 0))


@specs.rule(*under("torch", "zeros ones empty"))
def zeros(ctx: Context, *sizes: Shape, size: Shape = (), **options: Value) -> Tensor:
    return _initialised(ctx, new_float(ctx, as_shape(sizes) or size, options))


@specs.rule(*methods("new_zeros new_ones new_empty"))
def new_zeros(ctx: Context, self: Tensor, *sizes: Shape, size: Shape = (), **options: Value) -> Tensor:
    return _initialised(ctx, new_like(ctx, self, options, as_shape(sizes) or size))


@specs.rule(*under("torch", "zeros_like ones_like empty_like"))
def zeros_like(ctx: Context, input: Tensor, **options: Value) -> Tensor:
    return _initialised(ctx, new_like(ctx, input, options))


@specs.rule("torch.full")
def full(ctx: Context, size: Shape, fill_value: Value, **options: Value) -> Tensor:
    dtype = None if scalar_dtype(fill_value) else dtype_of_number(ctx, fill_value)
    return filled(ctx, new_tensor(ctx, size, options, dtype), fill_value)


@specs.rule("torch.Tensor.new_full")
def new_full(ctx: Context, self: Tensor, size: Shape, fill_value: Value, **options: Value) -> Tensor:
    return filled(ctx, new_like(ctx, self, options, size), fill_value)


@specs.rule("torch.full_like")
def full_like(ctx: Context, input: Tensor, fill_value: Value, **options: Value) -> Tensor:
    return filled(ctx, new_like(ctx, input, options), fill_value)


@specs.rule("torch.scalar_tensor")
def scalar_tensor(ctx: Context, s: Value, **options: Value) -> Tensor:
    return filled(ctx, new_float(ctx, (), options), s)


def _require_one_each(ctx: Context, size: Shape, numbers: Shape) -> None:
    if None not in (ctx.rank(size), ctx.rank(numbers)) and len(size) != len(numbers):
        ctx.fail("invalid-argument", "{op} expects one number for each axis of {} but gets {}", size, numbers)


@specs.rule("torch.empty_strided")
def empty_strided(ctx: Context, size: Shape, stride: Shape, **options: Value) -> Tensor:
    _require_one_each(ctx, size, stride)
    return new_float(ctx, size, options).replace(layout=None)


@specs.rule("torch.empty_permuted")
def empty_permuted(ctx: Context, size: Shape, physical_layout: Shape, **options: Value) -> Tensor:
    return empty_strided(ctx, size, physical_layout, **options)


@specs.rule("torch.Tensor.new_empty_strided")
def new_empty_strided(ctx: Context, self: Tensor, size: Shape, stride: Shape, **options: Value) -> Tensor:
    _require_one_each(ctx, size, stride)
    return new_like(ctx, self, options, size).replace(layout=None)


@specs.rule("torch.eye")
def eye(ctx: Context, n: Size, m: Size | None = None, **options: Value) -> Tensor:
    return with_span(new_float(ctx, (n, n if m is None else m), options), (0, 1))


@specs.rule(*under("torch", "bartlett_window blackman_window hamming_window hann_window kaiser_window"))
def window(ctx: Context, window_length: Size, *settings: Value, **options: Value) -> Tensor:
    result = new_float(ctx, (window_length,), options)
    require_floating(ctx, result.dtype)
    return result
