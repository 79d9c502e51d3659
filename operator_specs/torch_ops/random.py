"""Random tensors."""

import math

from operator_specs.common.dtypes import INT64
from operator_specs.common.elementwise import elementwise, stored
from operator_specs.common.marks import Drawn, Labels, marked
from operator_specs.common.names import forms, methods, under
from operator_specs.common.new_tensors import as_shape, new_float, new_like, new_tensor
from operator_specs.common.ranges import number_of, with_span
from operator_specs.common.scalars import promoted, require_floating
from shape_engine.rules import Context, Operand, Registry, Shape, Size, Tensor, Value, le

specs = Registry()

_BELOW_ONE = 1 - 2.0**-24
_DEVIATIONS = 3
"""How far from its mean a normal sample of ordinary size reaches."""


def _uniform(ctx: Context, x: Tensor, low: Value = 0, high: Value = 1) -> Tensor:
    require_floating(ctx, x.dtype)
    a, b = number_of(low), number_of(high)
    return x if a is None or b is None or not math.isfinite(b - a) else with_span(x, (a, a + (b - a) * _BELOW_ONE))


def _normal(ctx: Context, x: Tensor, mean: Value = 0, std: Value = 1) -> Tensor:
    require_floating(ctx, x.dtype)
    centre, spread = number_of(mean), number_of(std)
    if centre is None or spread is None:
        return x
    return with_span(x, (centre - _DEVIATIONS * spread, centre + _DEVIATIONS * spread), is_certain=False)


def _integers(ctx: Context, x: Tensor, low: Value, high: Value) -> Tensor:
    if isinstance(low, int) and low >= 0 and isinstance(high, Size) and len(x.shape) == 1:
        x = marked(x, Drawn(high - 1))
    if not isinstance(low, int) or not isinstance(high, int):
        return x
    if low >= high:
        ctx.fail("invalid-argument", "{op} expects a lower limit below the upper one but gets {} and {}", low, high)
    return marked(with_span(x, (low, high - 1)), Labels(int(high)) if low >= 0 else None)


def _blank(ctx: Context, x: Tensor) -> Tensor:
    """A tensor whose values are all about to be replaced."""
    return new_like(ctx, x, {}).replace(layout=x.layout)


@specs.rule("torch.rand", "torch.randn")
def rand(ctx: Context, *sizes: Shape, size: Shape = (), **options: Value) -> Tensor:
    return (_normal if "randn" in ctx.name else _uniform)(ctx, new_float(ctx, as_shape(sizes) or size, options))


@specs.rule("torch.rand_like", "torch.randn_like")
def rand_like(ctx: Context, input: Tensor, **options: Value) -> Tensor:
    return (_normal if "randn" in ctx.name else _uniform)(ctx, new_like(ctx, input, options))


@specs.rule("torch.randint")
def randint(ctx: Context, low: Value, high: Value, size: Shape, **options: Value) -> Tensor:
    return _integers(ctx, new_tensor(ctx, size, options, INT64), low, high)


@specs.rule("torch.randint")
def randint_from_zero(ctx: Context, high: Value, size: Shape, **options: Value) -> Tensor:
    return randint(ctx, 0, high, size, **options)


@specs.rule("torch.randint_like")
def randint_like(ctx: Context, input: Tensor, low: Value, high: Value, **options: Value) -> Tensor:
    return _integers(ctx, new_like(ctx, input, options), low, high)


@specs.rule("torch.randint_like")
def randint_like_from_zero(ctx: Context, input: Tensor, high: Value, **options: Value) -> Tensor:
    return randint_like(ctx, input, 0, high, **options)


@specs.rule("torch.randperm")
def randperm(ctx: Context, n: Size, **options: Value) -> Tensor:
    result = new_tensor(ctx, (n,), options, INT64)
    return with_span(result, (0, n - 1)) if isinstance(n, int) and n else result


@specs.rule("torch.normal")
def normal_of_size(ctx: Context, mean: Value, std: Value, size: Shape, **options: Value) -> Tensor:
    return _normal(ctx, new_float(ctx, size, options), mean, std)


@specs.rule("torch.normal")
def normal(ctx: Context, mean: Operand, std: Operand = 1.0, **options: Value) -> Tensor:
    first = mean if isinstance(mean, Tensor) else ctx.convert(std, Tensor)
    return elementwise(ctx, (first, std), require_floating(ctx, first.dtype)).replace(layout=None)


@specs.rule(*methods("normal_"))
def normal_(ctx: Context, self: Tensor, mean: Value = 0, std: Value = 1, **options: Value) -> Tensor:
    return stored(ctx, _normal(ctx, _blank(ctx, self), mean, std))


@specs.rule(*methods("uniform_"))
def uniform_(ctx: Context, self: Tensor, low: Value = 0, to: Value = 1, **options: Value) -> Tensor:
    return stored(ctx, _uniform(ctx, _blank(ctx, self), options.get("from", low), to))


@specs.rule(*methods("cauchy_ exponential_ log_normal_ geometric_ random_ bernoulli_"))
def refill(ctx: Context, self: Tensor, *settings: Value, **options: Value) -> Tensor:
    if ctx.name.endswith(("cauchy_", "exponential_", "log_normal_")):
        require_floating(ctx, self.dtype)
    return stored(ctx, _blank(ctx, self))


@specs.rule(*forms("bernoulli"), "torch.poisson")
def bernoulli(ctx: Context, input: Tensor, p: Value = None, **options: Value) -> Tensor:
    if p is None:
        require_floating(ctx, input.dtype)
    return input.with_shape(*input.shape)


@specs.rule("torch.binomial")
def binomial(ctx: Context, count: Tensor, prob: Tensor, generator: Value = None) -> Tensor:
    return elementwise(ctx, (count, prob), require_floating(ctx, promoted(ctx, (count, prob))))


@specs.rule(*forms("multinomial"))
def multinomial(ctx: Context, input: Tensor, num_samples: Size, replacement: Value = False, **options: Value) -> Tensor:
    require_floating(ctx, input.dtype)
    if ctx.rank(input) is not None:
        ctx.dims(input, (1, 2))
    leading, (classes,) = ctx.trailing(input, 1)
    if replacement is False and num_samples != 1:
        message = "{op} cannot draw {} of {} classes without replacement"
        ctx.require(le(num_samples, classes), "invalid-argument", message, num_samples, classes)
    return Tensor((*leading, num_samples), INT64, input.device)


@specs.rule(*under("torch", "manual_seed seed set_rng_state cuda.manual_seed cuda.manual_seed_all"))
def manual_seed(ctx: Context, *args: Value, **options: Value) -> Value:
    return ctx.unknown("the state of the random generator is not followed")
