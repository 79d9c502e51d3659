"""The kernels behind the normalisation layers, which also return the mean and the inverse deviation."""

from operator_specs.common.dtypes import CPU, FLOAT32, FLOAT64
from operator_specs.common.operands import typed
from shape_engine.rules import Context, Registry, Shape, Size, Tensor, Value, divides

specs = Registry()


def _with_statistics(output: Value, input: Tensor, parameters: tuple[Value, ...], shape: Shape) -> Value:
    """Parameters of a wider dtype than the input may widen the statistics."""
    is_uniform = all(x.dtype == input.dtype for x in parameters if isinstance(x, Tensor))
    is_sure = is_uniform and (input.device == CPU or input.dtype in (FLOAT32, FLOAT64))
    statistic = typed(input, input.dtype if is_sure else None, *shape)
    return output, statistic, statistic


@specs.rule("torch.native_layer_norm")
def native_layer_norm(
    ctx: Context, input: Tensor, normalized_shape: tuple[Size, ...], weight: Value, bias: Value, eps: Value
) -> Value:
    output = ctx.call("torch.nn.functional.layer_norm", input, normalized_shape, weight, bias, eps)
    kept = ctx.trailing(input, len(normalized_shape))[0]
    return _with_statistics(output, input, (weight, bias), (*kept, *[1] * len(normalized_shape)))


@specs.rule("torch.native_group_norm")
def native_group_norm(
    ctx: Context, input: Tensor, weight: Value, bias: Value, N: Size, C: Size, HxW: Size, group: Size, eps: Value
) -> Value:
    ctx.require_equal(ctx.numel(input), N * C * HxW, "size-mismatch", "{op} expects {expected} elements, not {actual}")
    ctx.require(divides(group, C), "size-mismatch", "{op} cannot split {} channels into {} groups", C, group)
    _check_channels(ctx, C, (weight, bias))
    return _with_statistics(input.with_shape(*ctx.shape(input)), input, (weight, bias), (N, group))


def _check_channels(ctx: Context, channels: Size, parameters: tuple[Value, ...]) -> None:
    for x in parameters:
        if isinstance(x, Tensor):
            ctx.require_equal(ctx.numel(x), channels, "size-mismatch", "{op} has {expected} channels, not {actual}")


@specs.rule("torch.native_batch_norm")
def native_batch_norm(
    ctx: Context,
    input: Tensor,
    weight: Value,
    bias: Value,
    running_mean: Value,
    running_var: Value,
    training: bool,
    momentum: Value,
    eps: Value,
) -> Value:
    channels = ctx.size(input, 1)
    if not training:
        channels = 0 if input.device == CPU else ctx.fresh("outside training, this depends on the device", low=0)
    parameters = (weight, bias, running_mean, running_var)
    return _with_statistics(input.with_shape(*ctx.shape(input)), input, parameters, (channels,))
