"""`numpy.random`, and its generators."""

from collections.abc import Callable
from typing import cast

from operator_specs.common.dtypes import FLOAT64, INT64
from operator_specs.numpy_ops.arrays import array, as_array, is_number, read_dtype
from operator_specs.numpy_ops.creation import new_array
from shape_engine.rules import Context, DType, Instance, Opaque, Registry, Shape, Size, Tensor, Value

specs = Registry()
_MODULE, _STATE, _GENERATOR = "numpy.random", "numpy.random.RandomState", "numpy.random.Generator"
specs.declare_class(_STATE)
specs.declare_class(_GENERATOR)

_PARAMETERS = {
    "random random_sample standard_normal standard_exponential standard_cauchy": "",
    "normal laplace logistic gumbel": "loc scale",
    "uniform": "low high",
    "lognormal": "mean sigma",
    "exponential rayleigh": "scale",
    "gamma": "shape scale",
    "beta": "a b",
    "chisquare standard_t": "df",
    "poisson": "lam",
    "binomial": "n p",
    "geometric": "p",
    "randint integers": "low high",
}
_DISCRETE = frozenset(["poisson", "binomial", "geometric", "randint", "integers"])
_LEGACY_ONLY = frozenset(["rand", "randn", "randint", "random_sample", "seed"])


def sampler(names: str) -> Callable[[Callable[..., Value]], None]:
    """Serve these functions of the module, and through them the methods of the generators that have them."""

    def register(function: Callable[..., Value]) -> None:
        for name in names.split():
            specs.rule(f"{_MODULE}.{'_' * (name == 'integers')}{name}")(function)
            owners = [_STATE] * (name != "integers") + [_GENERATOR] * (name not in _LEGACY_ONLY)
            specs.rule(*[f"{owner}.{name}" for owner in owners])(_method)

    return register


def _method(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> Value:
    name = ctx.name.rpartition(".")[2]
    return ctx.call(f"{_MODULE}.{'_' * (name == 'integers')}{name}", *args, **kwargs)


def _drawn(ctx: Context, size: Value, dtype: DType | None, *parameters: Value) -> Value:
    """As many values as `size` says, or else one for each combination of the parameters."""
    shapes = [as_array(ctx, p).shape for p in parameters if p is not None and not isinstance(p, Opaque)]
    shape = ctx.convert(size, Shape | None) if not isinstance(size, Opaque) else ctx.convert(size, Shape)
    if shape is not None:
        for own in shapes:
            ctx.require_broadcasts_to(own, shape)
        return new_array(ctx, shape, dtype)
    if any(isinstance(p, Opaque) and isinstance(ctx.convert(p, Tensor | Opaque), Tensor) for p in parameters):
        return ctx.unknown("a parameter of the distribution is not known")
    return array(ctx.broadcast(*shapes), dtype) if any(shapes) else ctx.number("this number is random")


def _distribution(parameters: list[str]) -> Callable[..., Value]:
    def draw(ctx: Context, *args: Value, **kwargs: Value) -> Value:
        given = dict(zip([*parameters, "size", "dtype"], args, strict=False)) | kwargs
        is_discrete = ctx.name.rpartition(".")[2].lstrip("_") in _DISCRETE
        dtype = read_dtype(given.get("dtype"), INT64 if is_discrete else FLOAT64)
        return _drawn(ctx, given.get("size"), dtype, *[given.get(name) for name in parameters])

    return draw


for _names, _parameters in _PARAMETERS.items():
    sampler(_names)(_distribution(_parameters.split()))


@sampler("rand randn")
def by_sizes(ctx: Context, *sizes: Shape) -> Value:
    return new_array(ctx, cast("Shape", sizes), FLOAT64) if sizes else ctx.number("this number is random")


def _population(ctx: Context, a: Value) -> Tensor:
    if isinstance(a, Opaque) and not is_number(a) and a.tensor is None:
        ctx.give_up("it is not known what is drawn from")
    return array((ctx.convert(a, Size),), INT64) if is_number(a) else as_array(ctx, a)


@sampler("permutation")
def permutation(ctx: Context, x: Value, axis: Value = 0) -> Tensor:
    return _population(ctx, x)


@sampler("choice")
def choice(ctx: Context, a: Value, size: Value = None, replace: Value = True, p: Value = None) -> Value:
    population = _population(ctx, a)
    _, rest = ctx.leading(population, 1)
    if size is None:
        return array(rest, population.dtype) if rest else ctx.number("this number is random")
    return new_array(ctx, (*ctx.dims(ctx.convert(size, Shape)), *rest), population.dtype)


@sampler("seed shuffle")
def without_result(ctx: Context, *args: Value, **kwargs: Value) -> None:
    return None


@specs.rule(f"{_STATE}.__init__", f"{_GENERATOR}.__init__")
def build(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
    return None


@specs.rule(f"{_MODULE}.default_rng")
def default_rng(ctx: Context, seed: Value = None) -> Instance:
    return ctx.new(_GENERATOR)
