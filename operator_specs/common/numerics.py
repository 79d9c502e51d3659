"""Warnings and hover notes about numerical accuracy."""

import math
from collections.abc import Sequence

from operator_specs.common import notes
from operator_specs.common.dtypes import COMPLEX128, FLOAT64, is_complex, is_floating
from operator_specs.common.marks import ComputedOn, Mark, Positions, find_mark
from operator_specs.common.ranges import (
    FORMATS,
    INTEGER_RANGES,
    NONFINITE,
    Formula,
    Span,
    farthest,
    image,
    nearest,
    number_of,
    span_of,
    usual_number,
    with_span,
)
from shape_engine.rules import Context, DType, Tensor, Value


def _spell(number: float) -> str:
    return f"{number:.6g}" if abs(number) < 1e6 and (abs(number) >= 1 or number == 0) else f"{number:.3g}"


def is_nonfinite(value: Value) -> bool:
    if isinstance(value, Tensor):
        return value.bounds == NONFINITE
    return isinstance(value, float) and not math.isfinite(value)


def warn_overflow(ctx: Context, number: float, dtype: DType | None, text: str = notes.OVERFLOW) -> bool:
    """Warn if a number is too large for the dtype, and say whether it is."""
    limits = FORMATS.get(dtype)
    if limits is None or not limits.overflows(number):
        return False
    ctx.warn("precision-overflow", text, _spell(number), dtype, _spell(limits.max))
    return True


def warn_underflow(ctx: Context, number: float, dtype: DType | None, text: str = notes.UNDERFLOW) -> bool:
    """Warn if a number rounds to zero in the dtype, and say whether it does."""
    limits = FORMATS.get(dtype)
    if limits is None or not limits.vanishes(number):
        return False
    ctx.warn("precision-underflow", text, _spell(number), dtype, _spell(limits.least))
    return True


def check_constant(ctx: Context, value: Value, dtype: DType | None) -> bool:
    """Warn if a number that is rounded to the dtype, such as an `eps`, overflows or vanishes. True if it does."""
    number = usual_number(value) if dtype in FORMATS else None
    return number is not None and (
        warn_overflow(ctx, number, dtype, notes.CONSTANT_OVERFLOW)
        or warn_underflow(ctx, number, dtype, notes.CONSTANT_UNDERFLOW)
    )


def require_convertible(ctx: Context, value: Value, dtype: DType | None) -> bool:
    """Like `check_constant`, for operators such as `masked_fill` that raise on a number which the dtype cannot hold."""
    number = None if isinstance(value, Tensor) else number_of(value)
    if number is not None and dtype in FORMATS and FORMATS[dtype].max < abs(number) < math.inf:
        ctx.fail("dtype-mismatch", notes.CONSTANT_REJECTED, _spell(number), dtype, _spell(FORMATS[dtype].max))
    if number is not None and dtype in INTEGER_RANGES and not abs(number) <= INTEGER_RANGES[dtype][1] + (number < 0):
        ctx.fail("dtype-mismatch", notes.CONSTANT_REJECTED, _spell(number), dtype, str(INTEGER_RANGES[dtype][1]))
    return check_constant(ctx, value, dtype)


def check_margin(ctx: Context, value: Value, dtype: DType | None) -> None:
    """Warn if an upper limit such as `1 - eps` rounds to 1."""
    limits, number = FORMATS.get(dtype), usual_number(value)
    if limits and number is not None and 0 < 1 - number <= limits.eps / 4:
        ctx.warn("precision-underflow", notes.MARGIN_LOST, f"1 - {_spell(1 - number)}", dtype, _spell(limits.eps / 2))


def holding(ctx: Context, x: Tensor, span: Span, is_certain: bool = True) -> Tensor:
    """The tensor with values in this range. Warns, and leaves the range out, if its dtype cannot hold them."""
    extreme = farthest(span)
    if warn_overflow(ctx, extreme, x.dtype) or warn_underflow(ctx, abs(extreme), x.dtype):
        return x
    return with_span(x, span, is_certain)


def computed(ctx: Context, result: Tensor, formula: Formula, operands: Sequence[Value]) -> Tensor:
    """The result of a pointwise formula, with the range that follows from its operands' ranges."""
    spans: list[Span] = []
    for operand in operands:
        span = span_of(operand)
        if span is None:
            return result
        spans.append(span)
    span = image(formula, spans)
    if span is None:
        return result
    if sum(low != high for low, high in spans) > 1:
        warn_overflow(ctx, nearest(span), result.dtype)
        return result
    return holding(ctx, result, span, all(x.bounds for x in operands if isinstance(x, Tensor)))


def filled(ctx: Context, x: Tensor, value: Value) -> Tensor:
    """A tensor like `x` whose every element is `value`."""
    result = x.replace(bounds=None, marks=frozenset([Mark.EXACT]))
    # Torch checks the range except when it writes a single element.
    check = check_constant if all(size == 1 for size in x.shape) else require_convertible
    if check(ctx, value, x.dtype):
        return result
    span = span_of(number_of(value))
    return result.replace(bounds=NONFINITE) if is_nonfinite(value) else with_span(result, span) if span else result


def positions_of(x: Tensor) -> Positions | None:
    return find_mark(x, Positions) if x.marks else None


def checked_positions(ctx: Context, positions: Positions | None, dtype: DType | None) -> Positions | None:
    """The mark for positions that are stored in a dtype. None, after a warning, if neighbours become equal there."""
    limits = FORMATS.get(dtype)
    if positions is None or limits is None or positions.steps <= 2**limits.digits:
        return positions
    ctx.warn("precision-collision", notes.COLLISION, f"{positions.steps:.0f}", dtype, str(2**limits.digits))
    return None


def computed_on(x: Tensor) -> str | None:
    """The type of the device that computed a tensor's values."""
    mark = find_mark(x, ComputedOn)
    return mark.device if mark else x.device.type if x.device else None


def warn_exact_comparison(ctx: Context, a: Value, b: Value) -> None:
    """Warn if two float results that are compared without a tolerance come from different kinds of device."""
    if not isinstance(a, Tensor) or not isinstance(b, Tensor) or not (a.marks or b.marks):
        return
    if all(is_floating(x.dtype) and Mark.EXACT not in x.marks for x in (a, b)):
        first, second = computed_on(a), computed_on(b)
        if first and second and first != second:
            ctx.warn("exact-device-comparison", notes.EXACT_COMPARISON, first, second)


def warn_nonfinite_linalg(ctx: Context, *operands: Value) -> None:
    """For a function of `torch.linalg` that hands its operands to a backend."""
    if any(isinstance(x, Tensor) and is_nonfinite(x) for x in operands):
        ctx.warn("nonfinite-linalg", notes.NONFINITE_LINALG)


def check_solver(ctx: Context, matrix: Tensor, *others: Value) -> None:
    """For a solver or a decomposition: `warn_nonfinite_linalg`, and the hover note below float64."""
    warn_nonfinite_linalg(ctx, matrix, *others)
    if (is_floating(matrix.dtype) or is_complex(matrix.dtype)) and matrix.dtype not in (FLOAT64, COMPLEX128):
        ctx.note(notes.SOLVER_NOTE.format(dtype=matrix.dtype))


def note_matmul(ctx: Context, dtype: DType | None) -> None:
    """The hover note for a matrix product in float16 or bfloat16."""
    if dtype is not None and dtype.name in notes.MATMUL_NOTES:
        ctx.note(notes.MATMUL_NOTES[dtype.name])
