"""Elementwise functions, operators and products of arrays."""

from collections.abc import Callable, Sequence

from operator_specs.common.contraction import contracted
from operator_specs.common.dtypes import BOOL, FLOAT64, INT8, INT64, category, is_integral, real_of
from operator_specs.common.indexing import is_hyperparameter
from operator_specs.common.matmul import contract, matmul_shape
from operator_specs.numpy_ops.arrays import (
    array,
    array_or_number,
    as_array,
    float_for,
    forms,
    functions,
    is_number,
    last_name,
    methods,
    promote,
    promote_all,
    read_dtype,
    result_type,
)
from operator_specs.torch_ops.einsum import read_call
from shape_engine.rules import TENSOR, Context, DType, Instance, Opaque, Registry, Tensor, Value

specs = Registry()
Typing = Callable[[DType | None], DType | None]
_IN_MATH = frozenset(["sqrt", "log", "log2", "log10", "exp", "ceil", "floor"])


def _same(dtype: DType | None) -> DType | None:
    return dtype


def _quotient(dtype: DType | None) -> DType | None:
    return FLOAT64 if is_integral(dtype) else dtype


def _numeric(dtype: DType | None) -> DType | None:
    return INT8 if dtype == BOOL else dtype


def _rounded(dtype: DType | None) -> DType | None:
    return float_for(dtype) if dtype == BOOL else dtype


def _truth(dtype: DType | None) -> DType | None:
    return BOOL


_UNARY: dict[Typing, str] = {
    _same: "negative positive sign invert bitwise_not nan_to_num floor ceil trunc",
    _numeric: "square reciprocal conjugate",
    real_of: "abs absolute real imag",
    _truth: "isnan isinf isfinite logical_not signbit",
    float_for: "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh "
    "arccosh arctanh deg2rad rad2deg radians degrees rint fabs",
}
_BINARY: dict[Typing, tuple[str, str]] = {
    _same: ("add subtract multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor",
            "add sub mul and or xor"),
    _numeric: ("floor_divide mod remainder fmod power left_shift right_shift", "floordiv mod pow lshift rshift"),
    _quotient: ("divide true_divide", "truediv"),
    float_for: ("arctan2 hypot logaddexp copysign", ""),
    _truth: ("equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor isclose", ""),
}  # fmt: skip


def pointwise(ctx: Context, operands: Sequence[Value], typing: Typing, dtype: Value = None) -> Value:
    if all(is_number(value) or (isinstance(value, Opaque) and value.tensor is None) for value in operands):
        if len(operands) == 1 and is_number(operands[0]) and last_name(ctx) in _IN_MATH:
            return ctx.call(f"math.{last_name(ctx)}", *operands)
        is_scalar = all(is_number(value) or is_hyperparameter(value) for value in operands)
        return ctx.number() if is_scalar else ctx.unknown("an operand is not known")
    arrays = [array((), None) if is_hyperparameter(value) else as_array(ctx, value) for value in operands]
    promoted = result_type(zip(operands, arrays, strict=True))
    if typing is float_for and not any(map(is_number, operands)):
        promoted = promote_all(float_for(x.dtype) for x in arrays)
    result = array(ctx.broadcast(*arrays), read_dtype(dtype, typing(promoted)))
    wrapper = next((x for x in operands if isinstance(x, Instance) and ctx.has(x, "__array_wrap__")), None)
    if wrapper is None or ctx.name == "numpy.where":
        return array_or_number(ctx, result)
    return ctx.call_method(wrapper, "__array_wrap__", result)


def _register_unary(typing: Typing, names: list[str]) -> None:
    @specs.rule(*names)
    def unary(ctx: Context, x: Value, *_: Value, dtype: Value = None, **options: Value) -> Value:
        return pointwise(ctx, (x,), typing, dtype)


def _register_binary(typing: Typing, names: list[str], operators: list[str]) -> None:
    @specs.rule(*names, *[f"numpy.ndarray.__{side}{name}__" for name in operators for side in ("", "r")])
    def binary(ctx: Context, x1: Value, x2: Value, *_: Value, dtype: Value = None, **options: Value) -> Value:
        if ctx.name.endswith("__") and isinstance(x2, Tensor) and x2.kind == TENSOR:
            return ctx.unknown("an array is combined with a tensor")
        return pointwise(ctx, (x1, x2), typing, dtype)

    @specs.rule(*[f"numpy.ndarray.__i{name}__" for name in operators])
    def in_place(ctx: Context, x1: Tensor, x2: Value) -> Tensor:
        x1 = x1.replace(marks=frozenset()) if x1.marks else x1
        if isinstance(x2, Opaque):
            return x1
        other = as_array(ctx, x2)
        ctx.require_broadcasts_to(other, x1)
        dtype = typing(result_type([(x1, x1), (x2, other)]))
        if dtype and x1.dtype and category(dtype) > category(x1.dtype):
            ctx.fail("dtype-mismatch", "{op} cannot store a result of {} in an array of {}", dtype, x1.dtype)
        return x1


for _typing, _names in _UNARY.items():
    _register_unary(_typing, functions(_names))
_register_unary(_same, methods("__neg__ __pos__ __invert__ conj"))
_register_unary(real_of, methods("__abs__"))
_register_unary(_rounded, [*forms("round"), "numpy.around"])
for _typing, (_names, _operators) in _BINARY.items():
    _register_binary(_typing, functions(_names), _operators.split())
_register_binary(_truth, methods("__lt__ __le__ __gt__ __ge__"), [])


@specs.rule(*methods("__eq__ __ne__"))
def equality(ctx: Context, x1: Tensor, x2: Value) -> Value:
    return array(x1.shape, BOOL) if x2 is None or isinstance(x2, str) else pointwise(ctx, (x1, x2), _truth)


@specs.rule(*methods("real imag"), is_property=True)
def component(ctx: Context, a: Tensor) -> Tensor:
    return array(a.shape, real_of(a.dtype))


@specs.rule(*forms("clip"))
def clip(ctx: Context, a: Value, *limits: Value, out: Value = None, **named: Value) -> Value:
    return pointwise(ctx, [a, *[limit for limit in (*limits[:2], *named.values()) if limit is not None]], _same)


@specs.rule("numpy.where")
def where(ctx: Context, condition: Value, *choices: Value) -> Value:
    test = as_array(ctx, condition)
    if not choices:
        return nonzero(ctx, test)
    chosen = pointwise(ctx, choices, _same)
    arrays = [as_array(ctx, value) for value in choices]
    dtype = chosen.dtype if isinstance(chosen, Tensor) else result_type(zip(choices, arrays, strict=True))
    return array(ctx.broadcast(test, *arrays), dtype)


@specs.rule(*forms("nonzero"))
def nonzero(ctx: Context, a: Value) -> tuple[Tensor, ...]:
    rank = len(ctx.dims(as_array(ctx, a)))
    if rank == 0:
        ctx.fail("rank-mismatch", "{op} needs an array with at least one axis")
    return (array((ctx.fresh("the number of nonzero elements depends on data", low=0),), INT64),) * rank


@specs.rule(*functions("allclose array_equal"))
def is_close(ctx: Context, a: Value, b: Value, *_: Value, **options: Value) -> Value:
    if last_name(ctx) == "allclose":
        pointwise(ctx, (a, b), _truth)
    return ctx.unknown("the outcome depends on data")


@specs.rule("numpy.matmul", *methods("__matmul__ __rmatmul__"))
def matmul(ctx: Context, x1: Value, x2: Value) -> Value:
    a, b = (as_array(ctx, x) for x in ((x2, x1) if "rmatmul" in ctx.name else (x1, x2)))
    return array_or_number(ctx, array(matmul_shape(ctx, a, b), promote(a.dtype, b.dtype)))


@specs.rule(*forms("dot"), "numpy.inner")
def dot(ctx: Context, a: Value, b: Value) -> Value:
    x, y = as_array(ctx, a), as_array(ctx, b)
    if not x.shape or not y.shape:
        return pointwise(ctx, (x, y), _same)
    sizes = list(ctx.dims(y))
    rest, (columns,) = ctx.trailing(x, 1)
    contract(ctx, columns, sizes.pop(-2 if len(sizes) > 1 and last_name(ctx) == "dot" else -1), x, y)
    return array_or_number(ctx, array((*rest, *sizes), promote(x.dtype, y.dtype)))


@specs.rule("numpy.outer")
def outer(ctx: Context, a: Value, b: Value) -> Tensor:
    x, y = as_array(ctx, a), as_array(ctx, b)
    return array((ctx.numel(x), ctx.numel(y)), promote(x.dtype, y.dtype))


@specs.rule("numpy.einsum")
def einsum(ctx: Context, *arguments: Value, dtype: Value = None, optimize: Value = False) -> Value:
    equation, operands = read_call(ctx, arguments)
    shape = contracted(ctx, equation, operands)
    return array_or_number(ctx, array(shape, read_dtype(dtype, promote_all(x.dtype for x in operands))))
