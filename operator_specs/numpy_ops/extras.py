"""Further functions of NumPy that training scripts prepare their data with."""

from operator_specs.common.dtypes import BOOL, FLOAT64, INT64, is_integral
from operator_specs.common.labels import scalar_of
from operator_specs.common.names import under
from operator_specs.common.new_tensors import as_shape
from operator_specs.common.operands import resized
from operator_specs.numpy_ops.arrays import array, array_or_number, as_array, functions, is_number, methods, read_dtype
from shape_engine.rules import Context, Instance, ListValue, Registry, Shape, Size, Tensor, Value

specs = Registry()
_LIMITS = "numpy.finfo"
specs.declare_class(_LIMITS)


@specs.rule(f"{_LIMITS}.__init__")
def finfo(ctx: Context, self: Instance, dtype: Value) -> None:
    limit = array((), read_dtype(dtype, None))
    ctx.set(self, **{name: scalar_of(ctx, limit) for name in ("eps", "max", "min", "tiny", "resolution")})


@specs.rule("numpy.dtype.__call__")
def cast(ctx: Context, dtype: Value, value: Value = 0) -> Value:
    """`np.float32(x)`. A whole number stays known, since it may be a size."""
    own = read_dtype(dtype, None)
    if isinstance(value, Size) and not isinstance(value, bool) and own == INT64:
        return value
    if not is_number(value) and not isinstance(value, Tensor | ListValue | tuple | Instance):
        ctx.give_up("it is not known whether this is an array or a number")
    return array_or_number(ctx, array(as_array(ctx, value).shape, own))


@specs.rule("numpy.delete")
def delete(ctx: Context, arr: Value, obj: Value, axis: int | None = None) -> Tensor:
    x = as_array(ctx, arr)
    x = x.with_shape(ctx.numel(x)) if axis is None else x
    size = ctx.size(x, axis or 0)
    positions = ctx.items(obj) if isinstance(obj, ListValue | tuple) else (obj,)
    is_counted = all(isinstance(p, int) and not isinstance(p, bool) and p >= 0 for p in positions)
    if is_counted or (isinstance(obj, Size) and not isinstance(obj, bool)):
        return x.with_shape(*resized(ctx, x, axis or 0, size - len(set(positions))))
    return x.with_shape(*resized(ctx, x, axis or 0, ctx.fresh("it is not known how many are deleted", low=0)))


@specs.rule("numpy.insert")
def insert(ctx: Context, arr: Value, obj: Value, values: Value, axis: int | None = None) -> Tensor:
    x = as_array(ctx, arr)
    x = x.with_shape(ctx.numel(x)) if axis is None else x
    is_one = is_number(obj) and is_number(values)
    added = 1 if is_one else ctx.fresh("it is not known how many are inserted", low=0)
    return x.with_shape(*resized(ctx, x, axis or 0, ctx.size(x, axis or 0) + added))


@specs.rule("numpy.resize")
def resize(ctx: Context, a: Value, new_shape: Shape) -> Tensor:
    return array(new_shape, as_array(ctx, a).dtype)


@specs.rule(*methods("resize"))
def resize_in_place(ctx: Context, a: Tensor, *new_shape: Shape, refcheck: Value = True) -> None:
    ctx.replace_receiver(array(as_shape(new_shape), a.dtype))


@specs.rule("numpy.rollaxis")
def rollaxis(ctx: Context, a: Value, axis: int, start: int = 0) -> Value:
    x = as_array(ctx, a)
    rank = len(ctx.dims(x))
    source, target = ctx.axis(x, axis)[1], start + rank * (start < 0)
    return ctx.call("numpy.moveaxis", x, source, target - (source < target))


@specs.rule(*functions("isin digitize"))
def of_each(ctx: Context, x: Value, *_: Value, **options: Value) -> Value:
    dtype = BOOL if ctx.name.endswith("isin") else INT64
    return array_or_number(ctx, array(as_array(ctx, x).shape, dtype))


@specs.rule("numpy.searchsorted", *methods("searchsorted"))
def searchsorted(ctx: Context, a: Value, v: Value, side: Value = "left", sorter: Value = None) -> Value:
    return array_or_number(ctx, array(as_array(ctx, v).shape, INT64))


@specs.rule("numpy.setdiff1d")
def setdiff1d(ctx: Context, ar1: Value, ar2: Value, **options: Value) -> Tensor:
    dtype = as_array(ctx, ar1).dtype
    return array((ctx.fresh("the number of distinct values depends on data", low=0),), dtype)


@specs.rule("numpy.take_along_axis")
def take_along_axis(ctx: Context, arr: Value, indices: Value, axis: int = -1) -> Tensor:
    x, index = as_array(ctx, arr), as_array(ctx, indices)
    ctx.dims(index, len(ctx.dims(x)))
    return x.with_shape(*ctx.broadcast(resized(ctx, x, axis, 1), index))


@specs.rule("numpy.diag")
def diag(ctx: Context, v: Value, k: int = 0) -> Tensor:
    x = as_array(ctx, v)
    return array(ctx.convert(ctx.call("torch.diag", Tensor(x.shape), k), Tensor).shape, x.dtype)


@specs.rule(*under("numpy.linalg", "inv pinv cholesky"))
def inverse(ctx: Context, a: Value) -> Tensor:
    x = as_array(ctx, a)
    batch, (rows, columns) = ctx.trailing(x, 2)
    if not ctx.name.endswith("pinv"):
        ctx.require_equal(rows, columns, "size-mismatch", "{op} expects a square matrix but gets {}", x)
    return array((*batch, columns, rows), FLOAT64 if is_integral(x.dtype) else x.dtype)


@specs.rule("numpy.lib.stride_tricks.sliding_window_view")
def sliding_window_view(ctx: Context, x: Value, window_shape: Size, axis: int | None = None) -> Tensor:
    a = as_array(ctx, x)
    size = ctx.dims(a, 1)[0] if axis is None else ctx.size(a, axis)
    return a.with_shape(*resized(ctx, a, axis or 0, size - window_shape + 1), window_shape)


@specs.rule("numpy.random.dirichlet", "numpy.random.multivariate_normal")
def draw_vectors(ctx: Context, first: Value, *args: Value, **options: Value) -> Tensor:
    size = options.get("size", (*args, None, None)[ctx.name.endswith("normal")])
    leading = () if size is None else ctx.dims(ctx.convert(size, Shape))
    return array((*leading, *ctx.dims(as_array(ctx, first), 1)), FLOAT64)
