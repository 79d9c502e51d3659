"""Pointwise functions of one tensor."""

import math
import operator
from collections.abc import Callable

from operator_specs.common.dtypes import BOOL, floating, is_complex, real_of
from operator_specs.common.elementwise import elementwise, stored, unary
from operator_specs.common.marks import Mark, marked
from operator_specs.common.names import forms, methods, under, words
from operator_specs.common.numerics import computed, is_nonfinite
from operator_specs.common.ranges import NONFINITE, Formula, nearest, span_of
from operator_specs.common.scalars import promoted, reject_bool, require_floating, require_integral, widened
from shape_engine.rules import Context, DType, Record, Registry, Tensor, Value

specs = Registry()

_FORMULAS: dict[str, Formula] = {
    **dict.fromkeys(("abs", "absolute", "__abs__"), abs),
    **dict.fromkeys(("neg", "negative", "__neg__"), operator.neg),
    **dict.fromkeys(("trunc", "fix"), math.trunc),
    **{name: getattr(math, name) for name in words("ceil floor sqrt log log2 log10 log1p tanh")},
    "square": lambda x: x * x,
    "rsqrt": lambda x: 1 / math.sqrt(x),
    "reciprocal": lambda x: 1 / x,
    "exp": lambda x: math.exp(min(max(x, -700), 700)),
    "expm1": lambda x: math.expm1(min(x, 700)),
    "exp2": lambda x: math.exp2(min(max(x, -1000), 1000)),
    "cosh": lambda x: math.cosh(min(abs(x), 700)),
}
_EXACT = words("abs absolute __abs__ neg negative __neg__ trunc fix ceil floor square")
_KEEP_NONFINITE = _EXACT | {"sqrt", "log", "log2", "log10", "log1p", "cosh"}
_FLOAT32_UNDER_AUTOCAST = words(
    "acos arccos asin arcsin cosh erfinv exp expm1 log log10 log1p log2 reciprocal rsqrt sinh square tan"
)


def _all_forms(names: str) -> list[str]:
    """The function, the method, and both in place."""
    return [*forms(names, inplace=True), *[f"torch.{name}_" for name in names.split() if name not in _METHOD_IN_PLACE]]


_METHOD_IN_PLACE = words("absolute bitwise_not digamma erfinv lgamma logical_not sgn sign")
"""In place, these are only methods."""


def _family(names: list[str], dtype_of: Callable[[Context, DType | None], DType | None]) -> None:
    @specs.rule(*names)
    def function(ctx: Context, input: Tensor, *, out: Value = None) -> Tensor:
        name = ctx.name.rpartition(".")[2]
        name = name if name[0] == "_" else name.rstrip("_")
        dtype = dtype_of(ctx, input.dtype)
        result = elementwise(ctx, (input,), widened(ctx, dtype) if name in _FLOAT32_UNDER_AUTOCAST else dtype)
        if input.bounds or input.marks:
            result = _with_values(ctx, name, input, result)
        return stored(ctx, result)


def _with_values(ctx: Context, name: str, input: Tensor, result: Tensor) -> Tensor:
    if is_nonfinite(input):
        return result.replace(bounds=NONFINITE) if name in _KEEP_NONFINITE else result
    if name in _EXACT and Mark.EXACT in input.marks:
        result = marked(result, Mark.EXACT)
    span = span_of(input)
    # Small terms of an exponential are meant to vanish.
    if name not in _FORMULAS or (name.startswith("exp") and span and span[1] < 0 and nearest(span) > 1):
        return result
    return computed(ctx, result, _FORMULAS[name], (input,))


_family(
    [
        *_all_forms(
            "acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh cos cosh deg2rad digamma "
            "erf erfc erfinv exp exp2 expm1 i0 lgamma log log10 log1p log2 rad2deg reciprocal rsqrt sigmoid sin sinc "
            "sinh sqrt tan tanh"
        ),
        *under(
            "torch.special",
            "airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 digamma entr erf erfc erfcx erfinv exp2 expit expm1 "
            "gammaln i0 i0e i1 i1e log1p log_ndtr modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 "
            "modified_bessel_k1 ndtr ndtri psi scaled_modified_bessel_k0 scaled_modified_bessel_k1 sinc "
            "spherical_bessel_j0",
        ),
    ],
    floating,
)
_family(
    [*_all_forms("ceil fix floor neg negative trunc"), *forms("positive"), *methods("__neg__ __pos__")], reject_bool
)
_family([*_all_forms("abs absolute"), *methods("__abs__")], lambda ctx, dtype: real_of(reject_bool(ctx, dtype)))
_family(_all_forms("sign sgn conj_physical"), lambda ctx, dtype: dtype)
_family(_all_forms("frac"), require_floating)
_family(_all_forms("square"), lambda ctx, dtype: promoted(ctx, (Tensor((1,), dtype), 2)))
_family([*_all_forms("bitwise_not"), *methods("__invert__")], require_integral)
_family(forms("angle"), lambda ctx, dtype: real_of(floating(ctx, dtype)))
_family(
    [*forms("isfinite isinf isnan isneginf isposinf isreal signbit"), *_all_forms("logical_not")],
    lambda ctx, dtype: BOOL,
)


@specs.rule(*_all_forms("round"), "torch.special.round")
def round_(ctx: Context, input: Tensor, *, decimals: Value = 0, out: Value = None) -> Tensor:
    result = elementwise(ctx, (input,), reject_bool(ctx, input.dtype))
    return stored(ctx, computed(ctx, result, round, (input,)) if decimals == 0 else result)


@specs.rule(*_all_forms("logit"), "torch.special.logit")
def logit(ctx: Context, input: Tensor, eps: Value = None, *, out: Value = None) -> Tensor:
    return unary(ctx, input, floating(ctx, input.dtype))


@specs.rule(*_all_forms("nan_to_num"))
def nan_to_num(
    ctx: Context, input: Tensor, nan: Value = 0.0, posinf: Value = None, neginf: Value = None, *, out: Value = None
) -> Tensor:
    return unary(ctx, input, input.dtype)


@specs.rule("torch.polygamma", "torch.special.polygamma")
def polygamma(ctx: Context, n: Value, input: Tensor, *, out: Value = None) -> Tensor:
    return unary(ctx, input, floating(ctx, input.dtype))


@specs.rule(*methods("polygamma polygamma_"))
def polygamma_method(ctx: Context, self: Tensor, n: Value) -> Tensor:
    return unary(ctx, self, floating(ctx, self.dtype))


@specs.rule(*forms("mvlgamma", inplace=True), "torch.special.multigammaln")
def mvlgamma(ctx: Context, input: Tensor, p: Value, *, out: Value = None) -> Tensor:
    return unary(ctx, input, floating(ctx, input.dtype))


@specs.rule(*forms("frexp"))
def frexp(ctx: Context, input: Tensor, *, out: Value = None) -> Record:
    mantissa = unary(ctx, input, require_floating(ctx, input.dtype))
    return Record(mantissa=mantissa, exponent=mantissa.replace(dtype=DType("int32")))


@specs.rule("torch.Tensor.real", "torch.Tensor.imag", is_property=True)
def _part_property(ctx: Context, self: Tensor) -> Tensor:
    return part(ctx, self)


@specs.rule("torch.real", "torch.imag")
def part(ctx: Context, input: Tensor) -> Tensor:
    if input.dtype is None or is_complex(input.dtype):
        return Tensor(input.shape, real_of(input.dtype), input.device)
    if ctx.name.endswith("imag"):
        ctx.fail("dtype-mismatch", "{op} expects a complex tensor but gets {}", input.dtype)
    return input
