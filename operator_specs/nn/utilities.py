"""`torch.nn.utils`: clipping, fusing, and the helpers that repeat a size."""

from operator_specs.common.names import under
from operator_specs.nn.layers import NN
from shape_engine.rules import (
    Choice,
    Context,
    Instance,
    ListValue,
    Many,
    Opaque,
    Registry,
    Size,
    Tensor,
    Value,
    item_of,
)

specs = Registry()
_UTILS = f"{NN}.utils"
_LONGEST_REPEAT = 64


@specs.rule(*under(_UTILS, "convert_conv2d_weight_memory_format convert_conv3d_weight_memory_format"))
def same_module(ctx: Context, module: Value, memory_format: Value) -> Value:
    return module


@specs.rule(*under(_UTILS, "clip_grad_norm_ clip_grad_norm get_total_norm"))
def total_norm(ctx: Context, *args: Value, **named: Value) -> Tensor:
    return Tensor(())


@specs.rule(
    *under(_UTILS, "clip_grad_value_ clip_grads_with_norm_ vector_to_parameters prune.global_unstructured"),
)
def change_values(ctx: Context, *args: Value, **named: Value) -> None:
    return None


@specs.rule(f"{_UTILS}.parameters_to_vector")
def parameters_to_vector(ctx: Context, parameters: Value) -> Tensor:
    return Tensor((ctx.fresh("this is the number of values in all the parameters"),))


@specs.rule(f"{_UTILS}.skip_init")
def skip_init(ctx: Context, module_cls: Value, *args: Value, **kwargs: Value) -> Value:
    return ctx.call(module_cls, *args, **kwargs)


@specs.rule(*under(_UTILS, "fuse_conv_bn_eval fuse_linear_bn_eval"))
def fuse_layers(ctx: Context, layer: Instance, bn: Value, transpose: Value = False) -> Value:
    fused = ctx.call("copy.deepcopy", layer)
    if isinstance(fused, Instance) and fused is not layer:
        ctx.set(fused, bias=ctx.call(f"{NN}.Parameter", ctx.get(bn, "running_mean")))
    return fused


@specs.rule(*under(_UTILS, "fuse_conv_bn_weights fuse_linear_bn_weights"))
def fuse_weights(
    ctx: Context, weight: Tensor, bias: Value, bn_rm: Tensor, *statistics: Value, **named: Value
) -> tuple[Tensor, Tensor]:
    return weight.with_shape(*weight.shape), weight.with_shape(*bn_rm.shape)


@specs.rule(f"{_UTILS}._repeated")
def repeated(ctx: Context, count: Size, x: Value) -> Value:
    """A sequence as a tuple, and anything else `count` times."""
    if isinstance(x, Choice):
        return Choice(x.test, repeated(ctx, count, x.if_true), repeated(ctx, count, x.if_false))
    if isinstance(x, Opaque):
        if x.type == "sequence" or (x.type is None and x.name is None):
            length = len(x.default) if isinstance(x.default, tuple) else ctx.convert(count, int)
            return tuple([item_of(x, index) for index in range(length)])
    elif isinstance(x, tuple | ListValue | str | Tensor):
        return tuple(ctx.items(x))
    return (x,) * count if isinstance(count, int) and count <= _LONGEST_REPEAT else (Many((x,), count),)


@specs.rule(f"{_UTILS}._ntuple")
def ntuple(ctx: Context, n: Size, name: Value = "parse") -> Value:
    return ctx.partial(f"{_UTILS}._repeated", n)


def _declare_repeater(name: str, count: int) -> None:
    @specs.rule(f"{_UTILS}.{name}")
    def repeat(ctx: Context, x: Value) -> Value:
        return repeated(ctx, count, x)


for _count, _name in enumerate(("_single", "_pair", "_triple", "_quadruple"), 1):
    _declare_repeater(_name, _count)


@specs.rule(f"{_UTILS}._reverse_repeat_tuple")
def reverse_repeat_tuple(ctx: Context, t: tuple[Size, ...], n: int) -> tuple[Size, ...]:
    return tuple([size for size in reversed(t) for _ in range(min(n, _LONGEST_REPEAT))])
