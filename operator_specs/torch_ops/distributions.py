"""`torch.distributions`. A sample has the shape `sample_shape + batch_shape + event_shape`."""

import re

from operator_specs.common.dtypes import INT64, common_device, default_device, default_dtype, floating, result_dtype
from operator_specs.common.names import under
from operator_specs.common.slips import Origin, warn_outer_broadcast, warn_scores_over_batch
from operator_specs.common.square import require_square
from shape_engine.rules import Context, Instance, Operand, Registry, Shape, SizeTuple, Tensor, Value, Variadic

specs = Registry()

_PACKAGE = "torch.distributions"
_BASE = f"{_PACKAGE}.Distribution"
_OVER_NUMBERS = {
    "Bernoulli": "probs logits",
    "Beta": "concentration1 concentration0",
    "Binomial": "total_count probs logits",
    "Cauchy": "loc scale",
    "Chi2": "df",
    "Exponential": "rate",
    "Gamma": "concentration rate",
    "Geometric": "probs logits",
    "Gumbel": "loc scale",
    "HalfCauchy": "scale",
    "HalfNormal": "scale",
    "Laplace": "loc scale",
    "LogNormal": "loc scale",
    "NegativeBinomial": "total_count probs logits",
    "Normal": "loc scale",
    "Pareto": "scale alpha",
    "Poisson": "rate",
    "StudentT": "df loc scale",
    "Uniform": "low high",
    "Weibull": "scale concentration",
}
_OVER_CLASSES = {
    "Categorical": "probs logits",
    "Dirichlet": "concentration",
    "Multinomial": "total_count probs logits",
    "OneHotCategorical": "probs logits",
}
_PARAMETERS = _OVER_NUMBERS | _OVER_CLASSES

specs.declare_class(_BASE)
specs.alias(f"{_PACKAGE}.distribution.Distribution", _BASE)
specs.alias(f"{_PACKAGE}.kl.kl_divergence", f"{_PACKAGE}.kl_divergence")
for _name in (*_PARAMETERS, "Independent", "MixtureSameFamily", "MultivariateNormal"):
    _module = "studentT" if _name == "StudentT" else re.sub(r"(?<=.)([A-Z])", r"_\1", _name).lower()
    specs.declare_class(f"{_PACKAGE}.{_name}", base=_BASE)
    specs.alias(f"{_PACKAGE}.{_module}.{_name}", f"{_PACKAGE}.{_name}")


def _shaped(ctx: Context, self: Instance, like: Tensor, batch: Shape, event: Shape = ()) -> None:
    """`like` has the dtype and the device of the parameters."""
    ctx.set(self, batch_shape=SizeTuple(batch), event_shape=SizeTuple(event), _like=like)


def _parts(ctx: Context, self: Value) -> tuple[Tensor, Shape, Shape]:
    if not ctx.is_instance(self, _BASE):
        ctx.give_up("the distribution is not known")
    like = ctx.get(self, "_like")
    batch, event = (ctx.shape(ctx.get(self, name, Shape)) for name in ("batch_shape", "event_shape"))
    return like if isinstance(like, Tensor) else Tensor(()), batch, event


def _joined(ctx: Context, *shapes: Shape) -> Shape:
    shape = tuple(dim for part in shapes for dim in part)
    return shape if sum(isinstance(dim, Variadic) for dim in shape) < 2 else ctx.give_up("the rank is not known")


def _arguments(ctx: Context, args: tuple[Value, ...], kwargs: dict[str, Value]) -> tuple[list[str], dict[str, Operand]]:
    """The names of the class's parameters, and those that were given."""
    names = _PARAMETERS[ctx.name.split(".")[2]].split()
    given = dict(zip(names, args, strict=False)) | kwargs
    return names, {name: ctx.convert(given[name], Operand) for name in names if given.get(name) is not None}


@specs.rule(f"{_BASE}.__init__")
def distribution(
    ctx: Context, self: Instance, batch_shape: Shape = (), event_shape: Shape = (), validate_args: Value = None
) -> None:
    _shaped(ctx, self, Tensor(()), batch_shape, event_shape)


@specs.rule(*[f"{_PACKAGE}.{name}.__init__" for name in _OVER_NUMBERS])
def over_numbers(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
    names, given = _arguments(ctx, args, kwargs)
    tensors = [x for x in given.values() if isinstance(x, Tensor)]
    if tensors:
        dtype = tensors[0].dtype if len({x.dtype for x in tensors}) == 1 else None
        like = Tensor(ctx.broadcast(*tensors), floating(ctx, dtype), common_device(ctx, tensors))
    else:
        like = Tensor((), default_dtype(ctx), default_device(ctx))
    ctx.set(self, **dict.fromkeys(names, like))
    _shaped(ctx, self, like, like.shape)


@specs.rule(*[f"{_PACKAGE}.{name}.__init__" for name in _OVER_CLASSES])
def over_classes(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
    names, given = _arguments(ctx, args, kwargs)
    given.pop("total_count", None)
    weights: Tensor = ctx.convert(next(iter(given.values()), None), Tensor)
    warn_scores_over_batch(ctx, weights, -1)
    batch, classes = ctx.trailing(weights, 1)
    like = Tensor((*batch, *classes), floating(ctx, weights.dtype), weights.device)
    ctx.set(self, **{name: like for name in names if name != "total_count"})
    _shaped(ctx, self, like, batch, () if ctx.name.split(".")[2] == "Categorical" else classes)


@specs.rule(f"{_PACKAGE}.MultivariateNormal.__init__")
def multivariate_normal(
    ctx: Context,
    self: Instance,
    loc: Tensor,
    covariance_matrix: Tensor | None = None,
    precision_matrix: Tensor | None = None,
    scale_tril: Tensor | None = None,
    validate_args: Value = None,
) -> None:
    matrix = covariance_matrix or precision_matrix or scale_tril or ctx.give_up("the covariance is not known")
    leading, (rows, columns) = ctx.trailing(matrix, 2)
    size = require_square(ctx, matrix, rows, columns)
    batch, (width,) = ctx.trailing(loc, 1)
    batch = ctx.broadcast((*batch, width), (*leading, size))[:-1]
    spread = loc.with_shape(*batch, size, size)
    ctx.set(self, loc=loc.with_shape(*batch, width), covariance_matrix=spread, precision_matrix=spread)
    _shaped(ctx, self, loc, batch, (ctx.resolve(width),))


@specs.rule(f"{_PACKAGE}.Independent.__init__")
def independent(
    ctx: Context, self: Instance, base_distribution: Value, reinterpreted_batch_ndims: int, validate_args: Value = None
) -> None:
    like, batch, event = _parts(ctx, base_distribution)
    batch, moved = ctx.trailing(batch, reinterpreted_batch_ndims)
    ctx.set(self, base_dist=base_distribution, _inner=base_distribution)
    _shaped(ctx, self, like, batch, (*moved, *event))


@specs.rule(f"{_PACKAGE}.MixtureSameFamily.__init__")
def mixture(
    ctx: Context,
    self: Instance,
    mixture_distribution: Value,
    component_distribution: Value,
    validate_args: Value = None,
) -> None:
    like, batch, event = _parts(ctx, component_distribution)
    batch, (components,) = ctx.trailing(batch, 1)
    weights = ctx.size(ctx.get(mixture_distribution, "probs", Tensor), -1)
    ctx.require_equal(weights, components, "size-mismatch", "{op} has {expected} components but {actual} weights")
    ctx.set(self, mixture_distribution=mixture_distribution, component_distribution=component_distribution)
    ctx.set(self, _inner=component_distribution)
    _shaped(ctx, self, like, batch, event)


def _draws_classes(ctx: Context, self: Value) -> bool:
    if any(ctx.is_instance(self, name) for name in under(_PACKAGE, "Independent MixtureSameFamily")):
        return _draws_classes(ctx, ctx.get(self, "_inner"))
    return ctx.is_instance(self, f"{_PACKAGE}.Categorical")


@specs.rule(*under(_BASE, "sample rsample"))
def sample(ctx: Context, self: Instance, sample_shape: Shape = ()) -> Tensor:
    like, batch, event = _parts(ctx, self)
    return Tensor(
        _joined(ctx, sample_shape, batch, event), INT64 if _draws_classes(ctx, self) else like.dtype, like.device
    )


@specs.rule(*under(_BASE, "log_prob cdf icdf"))
def log_prob(ctx: Context, self: Instance, value: Tensor) -> Tensor:
    like, batch, event = _parts(ctx, self)
    leading, last = ctx.trailing(value, len(ctx.dims(event)))
    ctx.require_same_shape(last, event, message="{op} expects events of {} but gets {}")
    warn_outer_broadcast(ctx, like.with_shape(*batch), value.with_shape(*leading), Origin.LAYER)
    is_plain = _draws_classes(ctx, self) or result_dtype(ctx, (like, value)) == like.dtype
    return Tensor(ctx.broadcast(batch, leading), like.dtype if is_plain else None, like.device)


@specs.rule(*under(_BASE, "entropy perplexity"))
def entropy(ctx: Context, self: Instance) -> Tensor:
    like, batch, _ = _parts(ctx, self)
    return like.with_shape(*batch)


@specs.rule(*under(_BASE, "mean mode stddev variance"), is_property=True)
def moment(ctx: Context, self: Instance) -> Tensor:
    like, batch, event = _parts(ctx, self)
    return Tensor(_joined(ctx, batch, event), None if ctx.name.endswith("mode") else like.dtype, like.device)


@specs.rule(f"{_PACKAGE}.kl_divergence")
def kl_divergence(ctx: Context, p: Value, q: Value) -> Tensor:
    (ours, batch, event), (theirs, other_batch, other_event) = _parts(ctx, p), _parts(ctx, q)
    ctx.broadcast(event, other_event)
    return Tensor(ctx.broadcast(batch, other_batch), ours.dtype if ours.dtype == theirs.dtype else None, ours.device)
