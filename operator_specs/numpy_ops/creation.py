"""Making arrays, and converting them to and from tensors."""

import math

from operator_specs.common.dtypes import CPU, FLOAT64, INT64
from operator_specs.common.marks import Labels, as_wide_as, find_mark, marked
from operator_specs.numpy_ops.arrays import array, as_array, forms, functions, methods, number_dtype, read_dtype, recast
from shape_engine.rules import (
    Context,
    DType,
    Expr,
    External,
    Instance,
    ListValue,
    Opaque,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
)

specs = Registry()
for _name, _value in {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan, "newaxis": None}.items():
    specs.constant(f"numpy.{_name}", _value)


def new_array(ctx: Context, shape: Shape, dtype: DType | None) -> Tensor:
    if any(isinstance(size, int) and size < 0 for size in shape):
        ctx.fail("invalid-argument", "{op} gets a negative size in {}", shape)
    return array(shape, dtype)


@specs.rule(*functions("array asarray asanyarray ascontiguousarray asfortranarray"))
def from_data(ctx: Context, a: Value, dtype: Value = None, *_: Value, ndmin: int = 0, **options: Value) -> Tensor:
    if isinstance(a, Opaque) and a.tensor is None and a.type not in ("int", "float", "number", "tensor"):
        return array((ctx.fresh_axes("the data is not known"),), read_dtype(dtype, None))
    x = as_array(ctx, a)
    rank = 1 if ctx.name.endswith(("contiguousarray", "fortranarray")) else ndmin
    padding = (1,) * (rank - len(ctx.dims(x))) if rank > len(x.shape) or ndmin else ()
    result = recast(x, read_dtype(dtype, x.dtype)).replace(shape=(*padding, *x.shape))
    return as_wide_as(result, x) if dtype is None else result


@specs.rule(*functions("zeros ones empty"))
def blank(ctx: Context, shape: Shape, dtype: Value = None, order: Value = None, **options: Value) -> Tensor:
    return new_array(ctx, shape, read_dtype(dtype, FLOAT64))


@specs.rule("numpy.full")
def full(ctx: Context, shape: Shape, fill_value: Value, dtype: Value = None, order: Value = None) -> Tensor:
    own = fill_value.dtype if isinstance(fill_value, Tensor) else number_dtype(fill_value)
    return new_array(ctx, shape, read_dtype(dtype, own))


@specs.rule(*functions("zeros_like ones_like empty_like"))
def blank_like(ctx: Context, a: Value, dtype: Value = None, *, shape: Shape | None = None, **options: Value) -> Tensor:
    x = as_array(ctx, a)
    return new_array(ctx, x.shape if shape is None else shape, read_dtype(dtype, x.dtype))


@specs.rule("numpy.full_like")
def full_like(ctx: Context, a: Value, fill_value: Value, dtype: Value = None, *, shape: Shape | None = None) -> Tensor:
    return blank_like(ctx, a, dtype, shape=shape)


@specs.rule("numpy.arange")
def arange(ctx: Context, start: Value = 0, stop: Value = None, step: Value = 1, dtype: Value = None) -> Tensor:
    start, stop = (0, start) if stop is None else (start, stop)
    bounds = (start, stop, step)
    is_real = any(number_dtype(bound) == FLOAT64 for bound in bounds)
    own = FLOAT64 if is_real else INT64 if all(isinstance(bound, int | Expr) for bound in bounds) else None
    return array((_steps(ctx, *bounds),), read_dtype(dtype, own))


def _steps(ctx: Context, *bounds: Value) -> Size:
    if bounds[2] == 0:
        ctx.fail("invalid-argument", "{op} needs a step other than 0")
    numbers = [bound for bound in bounds if isinstance(bound, int | float) and abs(bound) < 2**53]
    if len(numbers) == 3 and math.isfinite(count := (numbers[1] - numbers[0]) / numbers[2]):
        return max(math.ceil(count), 0)
    whole = [int(bound) if isinstance(bound, float) and bound.is_integer() else bound for bound in bounds]
    if not all(isinstance(b, int | Expr) or (isinstance(b, Opaque) and b.type != "float") for b in whole):
        return ctx.fresh("the length of a range of fractions is not known", low=0)
    start, stop, step = (ctx.convert(bound, Size) for bound in whole)
    if isinstance(step, int) and step < 0:
        start, stop, step = stop, start, -step
    length: Size = ctx.resolve((stop - start + step - 1) // step)
    return length


@specs.rule(*functions("linspace logspace geomspace"))
def spaced(
    ctx: Context,
    start: Value,
    stop: Value,
    num: Size = 50,
    endpoint: Value = True,
    *,
    dtype: Value = None,
    base: Value = 10,
) -> Tensor:
    ends = [end for end in (start, stop) if isinstance(end, Tensor)]
    return new_array(ctx, (num, *ctx.broadcast(*ends)), read_dtype(dtype, None if ends else FLOAT64))


@specs.rule(*functions("eye tri"))
def eye(ctx: Context, N: Size, M: Size | None = None, k: Value = 0, dtype: Value = None) -> Tensor:
    return new_array(ctx, (N, N if M is None else M), read_dtype(dtype, FLOAT64))


@specs.rule("numpy.identity")
def identity(ctx: Context, n: Size, dtype: Value = None) -> Tensor:
    return eye(ctx, n, dtype=dtype)


@specs.rule(*functions("hanning hamming blackman bartlett"))
def window(ctx: Context, M: Size) -> Tensor:
    return array((ctx.maximum(M, 0),), FLOAT64)


@specs.rule(*forms("astype"))
def astype(ctx: Context, x: Tensor, dtype: Value, *_: Value, **options: Value) -> Tensor:
    return recast(x, read_dtype(dtype, FLOAT64))


@specs.rule(*forms("copy"))
def copy(ctx: Context, a: Value, order: Value = None) -> Tensor:
    return as_array(ctx, a)


@specs.rule("numpy.dtype")
def make_dtype(ctx: Context, dtype: Value) -> Value:
    return read_dtype(dtype, FLOAT64) or ctx.unknown("the dtype is not known")


@specs.rule(*methods("dtype"), is_property=True)
def dtype_of(ctx: Context, a: Tensor) -> Value:
    return a.dtype or ctx.unknown("the dtype is not known")


@specs.rule(*methods("item"))
def item(ctx: Context, a: Tensor, *index: Value) -> Value:
    if not index and ctx.same(ctx.numel(a), 1) is False:
        ctx.fail("size-mismatch", "{op} needs one element, and gets {}", a)
    return ctx.number()


@specs.rule(*methods("tolist"))
def tolist(ctx: Context, a: Tensor) -> Value:
    return ctx.call("torch.Tensor.tolist", Tensor(a.shape, a.dtype))


@specs.rule(*methods("fill sort"))
def change_in_place(ctx: Context, a: Tensor, *_: Value, **options: Value) -> None:
    return None


@specs.rule("torch.from_numpy")
def from_numpy(ctx: Context, ndarray: Tensor) -> Tensor:
    return as_wide_as(marked(Tensor(ndarray.shape, ndarray.dtype, CPU), find_mark(ndarray, Labels)), ndarray)


@specs.rule("torch.from_numpy")
def from_no_array(ctx: Context, ndarray: Value) -> Tensor:
    if isinstance(ndarray, tuple | ListValue) and not ctx.is_generic:
        ctx.fail("invalid-argument", "{op} expects an array but gets a {}", getattr(ndarray, "kind", "tuple"))
    if isinstance(ndarray, Instance) and isinstance(ndarray.cls, External) and ctx.has(ndarray, "__array__"):
        ctx.fail("invalid-argument", "{op} expects an array but gets a {}", ndarray.cls.name.rpartition(".")[2])
    ctx.give_up("the array is not known")


@specs.rule("torch.Tensor.numpy", "torch.Tensor.__array__")
def to_numpy(ctx: Context, input: Tensor, dtype: Value = None, *, force: Value = False) -> Tensor:
    if force is False and input.device is not None and input.device.type != "cpu":
        ctx.fail(
            "device-mismatch", "{op} needs a tensor on the CPU, and gets one on {}. Call cpu() first", input.device
        )
    if str(input.dtype) == "bfloat16":
        ctx.fail("dtype-mismatch", "{op} gets bfloat16, which NumPy does not have. Call float() first")
    return recast(input, read_dtype(dtype, input.dtype))
