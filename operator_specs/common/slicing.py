"""The length of a slice.

A symbolic bound is taken to be positive and a slice to start within its axis, unless the opposite is known or holds for
the default sizes. The end of a slice may lie past the axis, so it gives a `min`.
"""

from operator_specs.common.marks import Held, find_mark
from shape_engine.rules import (
    Context,
    Expr,
    Opaque,
    Size,
    Tensor,
    Value,
    eq,
    ge,
    is_parametric,
    le,
    lt,
    may_be_negative,
)


def is_whole(index: Value) -> bool:
    return isinstance(index, slice) and index.start is None and index.stop is None and index.step is None


def slice_length(ctx: Context, size: Size, index: slice, allow_reverse: bool = False) -> Size:
    start, stop, step = (_bound(ctx, part) for part in (index.start, index.stop, index.step))
    step = 1 if step is None else step
    if isinstance(step, int) and (step == 0 or (step < 0 and not allow_reverse)):
        ctx.fail("invalid-argument", "a slice of a tensor needs a positive step, and gets {}", step)
    if all(part is None or isinstance(part, int) for part in (size, start, stop, step)):
        length = len(range(*slice(start, stop, step).indices(size)))  # type: ignore[arg-type]
        return size if length == size else length
    if allow_reverse and ctx.decide(lt(step, 0)):
        # Read backwards, position `i` is position `-1 - i` of the reversed axis.
        start, stop, step = None if start is None else -1 - start, None if stop is None else -1 - stop, -step
    span = _span(ctx, size, start, stop)
    return span if step == 1 else ctx.resolve((span + step - 1) // step)


def _bound(ctx: Context, value: Value) -> Size | None:
    if value is None or type(value) is int:
        return value
    if isinstance(value, Tensor) and not value.shape and (held := find_mark(value, Held)):
        return held.value
    if isinstance(value, Opaque) and value.tensor is not None:
        return ctx.fresh("this bound is the value of a tensor", low=0)
    bound: Size | None = ctx.convert(value, Size | None)
    return bound


def _is_from_end(ctx: Context, bound: Size, size: Size) -> bool:
    if isinstance(bound, int):
        return bound < 0
    if may_be_negative(bound):
        return ctx.choose(lt(bound, 0))
    if ctx.decide(ge(bound, 0)):
        return False
    negative = ctx.decide(lt(bound, 0))
    if negative is None and ctx.decide(le(bound, 0)):
        return not ctx.choose(eq(bound, 0))
    # A difference of parameters, as in `x[-(size - stride):]`, or an offset from a loop's index, may have either sign.
    is_either = is_parametric(bound) or all(symbol.varying for symbol in bound.symbols)
    # So may one that shrinks as its axis grows, as in `x[-(len(x) - k):]`.
    is_either |= isinstance(size, Expr) and any(c < 0 and (monomial, -c) in size.terms for monomial, c in bound.terms)
    return ctx.choose(lt(bound, 0)) if negative is None and is_either else bool(negative)


def _span(ctx: Context, size: Size, start: Size | None, stop: Size | None) -> Size:
    """The number of positions from `start` to `stop`."""
    start_from_end = start is not None and _is_from_end(ctx, start, size)
    stop_from_end = stop is not None and _is_from_end(ctx, stop, size)
    start = 0 if start is None else ctx.resolve(start)
    stop = None if stop is None else ctx.resolve(stop)
    if start_from_end:
        if stop is None:
            return ctx.minimum(-start, size)
        start = size + start if ctx.assume(le(-start, size)) else ctx.maximum(size + start, 0)
    if stop is None or stop_from_end:
        return _not_negative(ctx, size - start if stop is None else size + stop - start)
    width = _not_negative(ctx, stop - start)
    if width == 1 and ctx.assume(lt(start, size)):
        return 1
    return ctx.minimum(_not_negative(ctx, size - start), width)


def _not_negative(ctx: Context, length: Size) -> Size:
    length = ctx.resolve(length)
    return length if ctx.assume(ge(length, 0)) else ctx.maximum(length, 0)
