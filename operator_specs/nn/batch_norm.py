"""Batch and instance normalisation, which keep running statistics."""

from operator_specs.common.dtypes import INT64, common_device
from operator_specs.common.names import functional
from operator_specs.nn.arguments import AXIS_NAMES, memory_format, spatial_input
from operator_specs.nn.layers import NN, blank, declare, layer, method, only_if, optional_tensor_of, parameter
from operator_specs.nn.linear import lazy_size
from operator_specs.nn.members import set_buffers
from operator_specs.nn.normalization import channels_of, normalized, require_channels, set_affine
from shape_engine.rules import (
    Context,
    Expr,
    External,
    Instance,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    exactly,
    variadic_index,
)

specs = Registry()
_STATE = ("weight", "bias", "running_mean", "running_var")


def _require_several_values(ctx: Context, input: Tensor, pooled: Shape) -> None:
    """`pooled` are the axes that the statistics are taken over."""
    if all(isinstance(size, Size) and exactly(size) == 1 for size in pooled):
        message = "{op} needs more than one value in each channel to take its statistics from, but gets {}"
        ctx.fail("size-mismatch", message, input)


def _per_channel(ctx: Context, input: Tensor, channels: Size | None, *state: Tensor | None) -> Tensor:
    if channels is not None and 0 not in input.shape:
        require_channels(ctx, channels, *state)
    common_device(ctx, (input, *state))
    parameters = [tensor for tensor in state if tensor is not None]
    return normalized(ctx, input, memory_format(input), *parameters[:1])


@specs.rule(*functional("batch_norm"))
def batch_norm(
    ctx: Context,
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: Value = False,
    momentum: Value = 0.1,
    eps: Value = 1e-5,
) -> Tensor:
    if 0 in input.shape:
        return input.with_shape(*input.shape)
    result = _per_channel(ctx, input, channels_of(ctx, input), weight, bias, running_mean, running_var)
    for statistic in (running_mean, running_var):
        if statistic is not None:
            ctx.dims(statistic, 1)
    if training is True:
        _require_several_values(ctx, input, result.shape[:1] + result.shape[2:])
    return result


@specs.rule(*functional("instance_norm"))
def instance_norm(
    ctx: Context,
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: Value = True,
    momentum: Value = 0.1,
    eps: Value = 1e-5,
) -> Tensor:
    statistics = [tensor and tensor.replace(dtype=None) for tensor in (running_mean, running_var)]
    result = _per_channel(ctx, input, channels_of(ctx, input), weight, bias, *statistics)
    if use_input_stats is True and ctx.rank(result) is not None:
        _require_several_values(ctx, input, result.shape[2:])
    return result


@specs.rule("torch.batch_norm", "torch.instance_norm")
def norm_with_weight_first(
    ctx: Context,
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    *options: Value,
    **named: Value,
) -> Tensor:
    return batch_norm(ctx, input, running_mean, running_var, weight, bias)


@layer(specs, "_NormBase", shown="num_features")
def norm_layer(
    ctx: Context,
    self: Instance,
    num_features: Size,
    eps: Value = 1e-5,
    momentum: Value = 0.1,
    affine: Value = True,
    track_running_stats: Value = True,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    vector = parameter(ctx, device, dtype, num_features)
    set_affine(ctx, self, vector, affine, bias)
    ctx.set(self, num_features=num_features, eps=eps, momentum=momentum, track_running_stats=track_running_stats)
    set_buffers(
        ctx,
        self,
        running_mean=only_if(ctx, track_running_stats, vector.replace()),
        running_var=only_if(ctx, track_running_stats, vector.replace()),
        num_batches_tracked=only_if(ctx, track_running_stats, blank(ctx, device, INT64)),
    )


@layer(specs, "_InstanceNorm", "_NormBase", "num_features")
def instance_norm_layer(
    ctx: Context,
    self: Instance,
    num_features: Size,
    eps: Value = 1e-5,
    momentum: Value = 0.1,
    affine: Value = False,
    track_running_stats: Value = False,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    norm_layer(ctx, self, num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)


@layer(specs, "SyncBatchNorm", "_BatchNorm", "num_features")
def sync_batch_norm_layer(
    ctx: Context,
    self: Instance,
    num_features: Size,
    eps: Value = 1e-5,
    momentum: Value = 0.1,
    affine: Value = True,
    track_running_stats: Value = True,
    process_group: Value = None,
    device: Value = None,
    dtype: Value = None,
    *,
    bias: Value = True,
) -> None:
    norm_layer(ctx, self, num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
    ctx.set(self, process_group=process_group)


@method(specs, "SyncBatchNorm", "convert_sync_batchnorm")
def convert_sync_batchnorm(ctx: Context, module: Value, process_group: Value = None) -> Value:
    return module


def _state(ctx: Context, self: Instance) -> list[Tensor | None]:
    return [optional_tensor_of(ctx, self, name) for name in _STATE]


@method(specs, "_BatchNorm")
def batch_norm_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    # Naming the first two axes of an open shape would hide that the second is the last, as it often is.
    channels = None if variadic_index(ctx.shape(input)[:2]) is not None else channels_of(ctx, input)
    result = _per_channel(ctx, input, channels, *_state(ctx, self))
    is_from_loader = any(isinstance(batch, Expr) and exactly(batch) == 1 for batch in result.shape[:1])
    if ctx.get(self, "running_mean") is None or (is_from_loader and ctx.get(self, "training") is True):
        _require_several_values(ctx, input, result.shape[:1] + result.shape[2:])
    return result


def _declare(count: int) -> None:
    batch, instance = f"BatchNorm{count}d", f"InstanceNorm{count}d"
    declare(specs, batch, "_BatchNorm", "num_features")
    declare(specs, instance, "_InstanceNorm", "num_features")

    @method(specs, batch, "_check_input_dim")
    def check_rank(ctx: Context, self: Instance, input: Tensor) -> None:
        if count > 1:
            ctx.dims(input, count + 2, AXIS_NAMES[count])
        elif ctx.rank(input) is not None:
            ctx.dims(input, (2, 3))

    @method(specs, batch)
    def batch_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
        if isinstance(self.cls, External):
            check_rank(ctx, self, input)
        else:
            ctx.call_method(self, "_check_input_dim", input)
        return batch_norm_forward(ctx, self, input)

    @method(specs, instance)
    def instance_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
        _, channels, sizes = spatial_input(ctx, input, count)
        if ctx.get(self, "running_mean") is None:
            _require_several_values(ctx, input, sizes)
        return _per_channel(ctx, input, channels, *_state(ctx, self))

    for name in (batch, instance):
        layer(specs, f"Lazy{name}", name, "num_features")(_lazy_norm_layer)


def _lazy_norm_layer(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> None:
    ctx.call(f"{NN}._NormBase.__init__", self, lazy_size(ctx), *args, **kwargs)


declare(specs, "_BatchNorm", "_NormBase", "num_features")
for _count in (1, 2, 3):
    _declare(_count)
