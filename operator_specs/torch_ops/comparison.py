"""Comparisons of tensors, element by element and as a whole."""

from operator_specs.common.dtypes import BOOL, common_device
from operator_specs.common.elementwise import elementwise, stored
from operator_specs.common.names import forms, methods
from operator_specs.common.numerics import warn_exact_comparison
from operator_specs.common.scalars import require_one_dtype, unknown_flag
from operator_specs.common.slips import Origin, spread_prediction, warn_outer_broadcast, warn_spread_prediction
from shape_engine.rules import Context, Opaque, Operand, Registry, Tensor, Value

specs = Registry()

_DEPENDS_ON_DATA = "the outcome depends on data"


def _compare(ctx: Context, a: Operand, b: Operand) -> Tensor:
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        warn_outer_broadcast(ctx, a, b, Origin.LAYER, Origin.OTHER)
    return stored(ctx, elementwise(ctx, (a, b), BOOL, is_symmetric=False))


@specs.rule(*forms("eq ne not_equal", inplace=True), *methods("__eq__ __ne__"))
def equality(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    result = _compare(ctx, input, other)
    warn_exact_comparison(ctx, input, other)
    if isinstance(input, Tensor) and isinstance(other, Tensor):
        warn_spread_prediction(ctx, spread_prediction(input, other))
    return result


@specs.rule(
    *forms("ge gt le lt greater greater_equal less less_equal", inplace=True), *methods("__ge__ __gt__ __le__ __lt__")
)
def order(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    return _compare(ctx, input, other)


@specs.rule(*forms("isclose"))
def isclose(
    ctx: Context, input: Tensor, other: Tensor, rtol: Value = 1e-5, atol: Value = 1e-8, equal_nan: Value = False
) -> Tensor:
    require_one_dtype(ctx, input, other)
    result = _compare(ctx, input, other)
    if rtol == 0 and atol == 0:
        warn_exact_comparison(ctx, input, other)
    return result


@specs.rule(*forms("allclose"))
def allclose(
    ctx: Context, input: Tensor, other: Tensor, rtol: Value = 1e-5, atol: Value = 1e-8, equal_nan: Value = False
) -> Opaque:
    isclose(ctx, input, other, rtol, atol)
    return unknown_flag(ctx, _DEPENDS_ON_DATA)


@specs.rule(*forms("equal"))
def equal(ctx: Context, input: Tensor, other: Tensor) -> Opaque:
    common_device(ctx, (input, other))
    warn_exact_comparison(ctx, input, other)
    return unknown_flag(ctx, _DEPENDS_ON_DATA)


@specs.rule("torch.testing.assert_close")
def assert_close(
    ctx: Context, actual: Value, expected: Value, *, rtol: Value = None, atol: Value = None, **options: Value
) -> None:
    if rtol == 0 and atol == 0:
        warn_exact_comparison(ctx, actual, expected)
