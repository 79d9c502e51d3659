"""Addition, subtraction, multiplication, division and powers, as functions, methods and operators."""

import math
import operator
from typing import cast

from operator_specs.common import notes
from operator_specs.common.dtypes import BOOL, floating, is_floating, is_integral
from operator_specs.common.elementwise import elementwise, stored
from operator_specs.common.marks import Held, Mark, find_mark, marked
from operator_specs.common.names import forms, methods
from operator_specs.common.numerics import (
    check_constant,
    checked_positions,
    computed,
    is_nonfinite,
    positions_of,
    warn_overflow,
)
from operator_specs.common.ranges import FORMATS, NONFINITE, Formula, number_of, span_of, usual_number
from operator_specs.common.scalars import promoted, reject_bool, widened
from operator_specs.common.slips import Origin, spread_prediction, warn_outer_broadcast
from shape_engine.rules import Context, DType, Operand, Registry, Size, Tensor, Value

specs = Registry()

_NEGLIGIBLE = 1 / 16
"""A factor is too large for a dtype if even values as small as this overflow."""
_SYMMETRIC = (operator.add, operator.mul)


def _names(functions: str, dunder: str) -> list[str]:
    return [*forms(functions, inplace=True), *methods(f"__{dunder}__ __i{dunder}__ __r{dunder}__")]


def _ordered(ctx: Context, input: Operand, other: Operand) -> tuple[Operand, Operand]:
    """The left and the right operand."""
    return (other, input) if ".__r" in ctx.name or ctx.name == "torch.rsub" else (input, other)


def _apply(
    ctx: Context, formula: Formula, a: Operand, b: Operand, dtype: DType | None, is_plain: bool = True
) -> Tensor:
    """`formula(a, b)`. Unless `is_plain`, an option changes the values, and the formula says nothing about them."""
    if isinstance(a, Tensor) and isinstance(b, Tensor) and len(a.shape) != len(b.shape):
        origins = (Origin.LAYER, Origin.OTHER) if formula is operator.sub else (Origin.LAYER,)
        warn_outer_broadcast(ctx, a, b, *origins)
    result = elementwise(ctx, (a, b), dtype, formula in _SYMMETRIC)
    if formula is operator.sub and isinstance(a, Tensor) and isinstance(b, Tensor) and a.shape != b.shape:
        result = marked(result, spread_prediction(a, b))
    return stored(ctx, _with_values(ctx, formula, a, b, result) if is_plain else result)


def _with_values(ctx: Context, formula: Formula, a: Operand, b: Operand, result: Tensor) -> Tensor:
    is_sum, is_product = formula in (operator.add, operator.sub), formula is operator.mul
    if is_nonfinite(a) or is_nonfinite(b):
        stays = is_sum or is_product or (formula is operator.truediv and is_nonfinite(a))
        return result.replace(bounds=NONFINITE) if stays else result
    if result.dtype in FORMATS and _loses_an_operand(ctx, formula, a, b, result.dtype):
        return result
    tensors = [x for x in (a, b) if isinstance(x, Tensor)]
    if (is_sum or is_product) and all(Mark.EXACT in x.marks for x in tensors):
        result = marked(result, Mark.EXACT)
    if len(tensors) == 1 and is_sum:
        positions = positions_of(tensors[0])
        result = marked(result, checked_positions(ctx, positions, result.dtype)) if positions else result
    if a is b:
        return computed(ctx, result, lambda x: formula(x, x), (a,))
    if formula is operator.truediv and number_of(b) == 0 and not isinstance(b, Tensor):
        return result.replace(bounds=NONFINITE)
    return computed(ctx, result, formula, (a, b))


def _loses_an_operand(ctx: Context, formula: Formula, a: Operand, b: Operand, dtype: DType | None) -> bool:
    """Warn if a constant, or integer positions, do not survive in the float dtype of the result."""
    for operand, other in ((a, b), (b, a)):
        if isinstance(operand, Tensor) and operand.shape:
            positions = positions_of(operand) if is_integral(operand.dtype) else None
            if positions and not checked_positions(ctx, positions, dtype):
                return True
        elif formula in (operator.add, operator.sub):
            if check_constant(ctx, operand, dtype):
                return True
        elif span_of(other) is None and (number := usual_number(operand)):
            is_divisor = formula is operator.truediv and operand is b
            factor = 1 / number if is_divisor else number if formula is operator.mul else 0
            if FORMATS[dtype].overflows(factor * _NEGLIGIBLE):
                return warn_overflow(ctx, factor, dtype, notes.FACTOR_OVERFLOW)
    return False


@specs.rule(*_names("add", "add"))
def add(ctx: Context, input: Operand, other: Operand, *, alpha: Value = 1, out: Value = None) -> Tensor:
    result = _apply(ctx, operator.add, input, other, promoted(ctx, (input, other)), alpha == 1)
    held = find_mark(input, Held) if isinstance(input, Tensor) and isinstance(other, Size) and alpha == 1 else None
    return marked(result, Held(held.value + cast("Size", other))) if held else result


@specs.rule(*_names("sub subtract", "sub"), "torch.rsub")
def sub(ctx: Context, input: Operand, other: Operand, *, alpha: Value = 1, out: Value = None) -> Tensor:
    for operand in (input, other):
        reject_bool(ctx, operand.dtype if isinstance(operand, Tensor) else BOOL if type(operand) is bool else None)
    return _apply(ctx, operator.sub, *_ordered(ctx, input, other), promoted(ctx, (input, other)), alpha == 1)


@specs.rule(*_names("mul multiply", "mul"))
def mul(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    return _apply(ctx, operator.mul, input, other, promoted(ctx, (input, other)))


@specs.rule(*_names("div divide true_divide", "truediv"), *methods("__div__ __idiv__ __rdiv__"))
def div(ctx: Context, input: Operand, other: Operand, *, rounding_mode: Value = None, out: Value = None) -> Tensor:
    a, b = _ordered(ctx, input, other)
    # The reflected operator multiplies by the reciprocal.
    dtype = promoted(
        ctx, (a, b.replace(dtype=floating(ctx, b.dtype)) if a is not input and isinstance(b, Tensor) else b)
    )
    if rounding_mode is None:
        divisor = span_of(b)
        has_pole = isinstance(b, Tensor) and divisor is not None and divisor[0] <= 0 <= divisor[1]
        return _apply(ctx, operator.truediv, a, b, floating(ctx, dtype), not has_pole)
    if isinstance(rounding_mode, str) and rounding_mode not in ("floor", "trunc"):
        ctx.fail("invalid-argument", "{op} expects the rounding mode 'floor' or 'trunc' but gets '{}'", rounding_mode)
    dtype = dtype if isinstance(rounding_mode, str) or is_floating(dtype) else None
    return _apply(ctx, operator.floordiv, a, b, dtype, rounding_mode == "floor")


@specs.rule(*_names("floor_divide", "floordiv"))
def floor_divide(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    dtype = promoted(ctx, (input, other))
    reject_bool(ctx, dtype)
    return _apply(ctx, operator.floordiv, *_ordered(ctx, input, other), dtype)


@specs.rule(*_names("remainder fmod", "mod"))
def remainder(ctx: Context, input: Operand, other: Operand, *, out: Value = None) -> Tensor:
    dtype = promoted(ctx, (input, other))
    reject_bool(ctx, dtype)
    return _apply(ctx, operator.mod, input, other, dtype, is_plain=False)


@specs.rule(*_names("pow", "pow"))
def pow_(ctx: Context, input: Operand, exponent: Operand, *, out: Value = None) -> Tensor:
    base, power = _ordered(ctx, input, exponent)
    dtype = promoted(ctx, (base, power))
    if is_integral(dtype) and isinstance(power, int) and power < 0:
        ctx.fail("dtype-mismatch", "{op} cannot raise {} to a negative integer power", dtype)
    return _apply(ctx, math.pow, base, power, widened(ctx, dtype))
