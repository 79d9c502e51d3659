"""Pointwise functions of two or three tensors, other than arithmetic and comparison."""

from collections.abc import Callable

from operator_specs.common.dtypes import (
    BOOL,
    COMPLEX128,
    FLOAT64,
    complex_of,
    floating,
    is_complex,
    is_floating,
    is_integral,
)
from operator_specs.common.elementwise import elementwise, stored
from operator_specs.common.names import forms, methods, under
from operator_specs.common.scalars import (
    promoted,
    require_floating,
    require_integral,
    require_one_dtype,
)
from shape_engine.rules import Context, DType, Operand, Registry, Tensor, Value

specs = Registry()


def _family(names: list[str], dtype_of: Callable[[Context, DType | None], DType | None]) -> None:
    """Functions whose dtype follows from the promoted dtype of their two operands."""

    @specs.rule(*names)
    def function(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
        return stored(ctx, elementwise(ctx, (input, other), dtype_of(ctx, promoted(ctx, (input, other)))))


def _operators(names: str) -> list[str]:
    return [f"torch.Tensor.__{prefix}{name}__" for name in names.split() for prefix in ("", "i", "r")]


_family(
    [
        *forms("atan2 arctan2 copysign xlogy", inplace=True),
        "torch.xlogy_",
        *under("torch.special", "xlogy xlog1py zeta"),
    ],
    floating,
)
_family(
    [
        *forms("hypot igamma igammac nextafter", inplace=True),
        *forms("logaddexp logaddexp2"),
        *under("torch.special", "gammainc gammaincc"),
    ],
    require_floating,
)
_family(
    [
        *forms("bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift gcd lcm", inplace=True),
        *under("torch", "gcd_ lcm_"),
        *_operators("and or xor lshift rshift"),
    ],
    require_integral,
)
_family(forms("logical_and logical_or logical_xor", inplace=True), lambda ctx, dtype: BOOL)


@specs.rule(
    *[f"torch.special.{shifted}chebyshev_polynomial_{kind}" for shifted in ("", "shifted_") for kind in "tuvw"],
    *under("torch.special", "hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p"),
)
def polynomial(ctx: Context, x: Operand, n: Operand, *, out: Value = None) -> Tensor:
    return elementwise(ctx, (x, n), floating(ctx, promoted(ctx, (x, n))))


@specs.rule(*forms("float_power", inplace=True))
def float_power(ctx: Context, input: Operand, exponent: Operand, *, out: Value = None) -> Tensor:
    dtype = promoted(ctx, (input, exponent))
    return stored(ctx, elementwise(ctx, (input, exponent), dtype and (COMPLEX128 if is_complex(dtype) else FLOAT64)))


@specs.rule(*forms("ldexp", inplace=True), "torch.ldexp_")
def ldexp(ctx: Context, input: Tensor, other: Tensor, *, out: Value = None) -> Tensor:
    keeps = is_floating(input.dtype) and is_integral(other.dtype)
    dtype = input.dtype if keeps else promoted(ctx, (input, other.replace(dtype=floating(ctx, other.dtype))))
    return stored(ctx, elementwise(ctx, (input, other), dtype))


@specs.rule(*forms("heaviside", inplace=True))
def heaviside(ctx: Context, input: Tensor, values: Tensor, *, out: Value = None) -> Tensor:
    return stored(ctx, elementwise(ctx, (input, values), require_one_dtype(ctx, input, values)))


def _complex(ctx: Context, a: Tensor, b: Tensor) -> Tensor:
    return elementwise(ctx, (a, b), complex_of(require_floating(ctx, require_one_dtype(ctx, a, b))))


@specs.rule("torch.complex")
def complex_(ctx: Context, real: Tensor, imag: Tensor, *, out: Value = None) -> Tensor:
    return _complex(ctx, real, imag)


@specs.rule("torch.polar")
def polar(ctx: Context, abs: Tensor, angle: Tensor, *, out: Value = None) -> Tensor:
    return _complex(ctx, abs, angle)


@specs.rule(*forms("lerp", inplace=True))
def lerp(ctx: Context, input: Tensor, end: Tensor, weight: Operand, *, out: Value = None) -> Tensor:
    dtype = require_floating(ctx, require_one_dtype(ctx, input, end))
    if isinstance(weight, Tensor) and is_complex(weight.dtype):
        dtype = complex_of(dtype)
    return stored(ctx, elementwise(ctx, (input, end, weight), dtype))


@specs.rule(*forms("addcmul addcdiv", inplace=True))
def addcmul(
    ctx: Context, input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Value = 1, out: Value = None
) -> Tensor:
    if "addcdiv" in ctx.name:
        require_floating(ctx, promoted(ctx, (tensor1, tensor2)))
    operands = (input, tensor1, tensor2)
    return stored(ctx, elementwise(ctx, operands, promoted(ctx, operands)))


@specs.rule(*methods("apply_"))
def apply_(ctx: Context, self: Tensor, callable: Value) -> Tensor:
    return stored(ctx, elementwise(ctx, (self,), self.dtype))


@specs.rule(*methods("map_"))
def map_(ctx: Context, self: Tensor, tensor: Tensor, callable: Value) -> Tensor:
    return stored(ctx, elementwise(ctx, (self, tensor), self.dtype))
