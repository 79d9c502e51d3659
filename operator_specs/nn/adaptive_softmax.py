"""The adaptive softmax, which scores frequent classes first and rare ones in clusters."""

from itertools import pairwise

from operator_specs.common.dtypes import INT64
from operator_specs.nn.arguments import insist
from operator_specs.nn.layers import NN, layer, method
from operator_specs.nn.scaling import listed
from shape_engine.rules import Context, Instance, Record, Registry, Size, Tensor, Value, all_of, lt

specs = Registry()
_NAME = "AdaptiveLogSoftmaxWithLoss"


@layer(specs, _NAME, shown="in_features n_classes")
def construct(
    ctx: Context,
    self: Instance,
    in_features: Size,
    n_classes: Size,
    cutoffs: Value,
    div_value: Value = 4.0,
    head_bias: Value = False,
    device: Value = None,
    dtype: Value = None,
) -> None:
    ctx.set(self, in_features=in_features, n_classes=n_classes, div_value=div_value, head_bias=head_bias)
    head_size = ctx.fresh("the cutoffs are not known")
    if items := listed(cutoffs):
        bounds = (*[ctx.convert(item, Size) for item in items], n_classes)
        is_rising = all_of(lt(low, high) for low, high in pairwise((0, *bounds)))
        insist(ctx, is_rising, "{op} expects cutoffs that rise between 0 and {} but gets {}", n_classes, bounds[:-1])
        head_size = bounds[0] + len(items)
        ctx.set(self, cutoffs=bounds, shortlist_size=bounds[0], n_clusters=len(items))
    ctx.set(self, head_size=head_size, head=ctx.call(f"{NN}.Linear", in_features, head_size, head_bias, device, dtype))
    if not items or not isinstance(in_features, int) or not isinstance(div_value, int | float) or div_value <= 0:
        ctx.set(self, tail=ctx.unknown("the sizes of the clusters are not known"))
        return
    clusters = []
    for index, (low, high) in enumerate(pairwise(bounds), 1):
        sizes = (in_features, int(in_features // div_value**index), high - low)
        layers = [ctx.call(f"{NN}.Linear", *pair, False, device, dtype) for pair in pairwise(sizes)]
        clusters.append(ctx.call(f"{NN}.Sequential", *layers))
    ctx.set(self, tail=ctx.call(f"{NN}.ModuleList", clusters))


def _head(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    scores: Tensor = ctx.convert(ctx.call(ctx.get(self, "head"), input), Tensor)
    return scores


@method(specs, _NAME)
def forward(ctx: Context, self: Instance, input_: Tensor, target_: Tensor) -> Record:
    batch = ctx.dims(input_, (1, 2))[:-1]
    ctx.require_same_shape(target_, batch, message="{op} expects a target of {} but gets {}")
    scores = _head(ctx, self, input_)
    ctx.cost(ctx.fresh("which clusters are scored depends on the targets"))
    return Record(output=scores.with_shape(*batch), loss=scores.with_shape())


@method(specs, _NAME, "log_prob")
def log_prob(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    for cluster in ctx.items(ctx.get(self, "tail")) if ctx.counts_costs else ():
        ctx.call(cluster, input)
    return _head(ctx, self, input).with_shape(ctx.dims(input, 2)[0], ctx.get(self, "n_classes", Size))


@method(specs, _NAME, "predict")
def predict(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    scores = log_prob(ctx, self, input)
    return Tensor(scores.shape[:1], INT64, scores.device)
