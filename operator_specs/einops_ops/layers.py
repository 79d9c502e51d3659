"""The layers of `einops.layers.torch`."""

from operator_specs.common.contraction import ELLIPSIS
from operator_specs.common.dtypes import common_device, require_same_dtype
from operator_specs.einops_ops.patterns import Side, read_pattern, read_side
from operator_specs.einops_ops.transforms import Lengths, checked, split_axes
from operator_specs.nn.layers import parameter
from shape_engine.rules import Context, DictValue, Instance, Registry, Tensor, Value

specs = Registry()
_LAYERS = "einops.layers.torch"
for _name, _shown in {"Rearrange": "pattern", "Reduce": "pattern reduction", "EinMix": "pattern weight_shape"}.items():
    specs.declare_class(f"{_LAYERS}.{_name}", "torch.nn.Module", _shown.split())


def _keep(ctx: Context, self: Instance, pattern: Value, lengths: dict[str, Value], unseen: Value) -> None:
    ctx.set(self, pattern=pattern, axes_lengths=DictValue(dict(lengths.items())), _unseen_lengths=unseen)


def _lengths(ctx: Context, self: Instance) -> dict[str, Value]:
    return {str(name): value for name, value in ctx.get(self, "axes_lengths", DictValue).entries()}


@specs.rule(f"{_LAYERS}.Rearrange.__init__")
def build_rearrange(ctx: Context, self: Instance, pattern: Value, *, _: Value = None, **lengths: Value) -> None:
    if isinstance(pattern, str):
        checked(ctx, read_pattern, pattern, "rearrange")
    _keep(ctx, self, pattern, lengths, _)
    ctx.set(self, reduction="rearrange")


@specs.rule(f"{_LAYERS}.Reduce.__init__")
def build_reduce(
    ctx: Context, self: Instance, pattern: Value, reduction: Value, *, _: Value = None, **lengths: Value
) -> None:
    if isinstance(pattern, str) and isinstance(reduction, str):
        checked(ctx, read_pattern, pattern, reduction if reduction in ("rearrange", "repeat") else "reduce")
    _keep(ctx, self, pattern, lengths, _)
    ctx.set(self, reduction=reduction)


@specs.rule(f"{_LAYERS}.Rearrange.forward", f"{_LAYERS}.Reduce.forward")
def forward(ctx: Context, self: Instance, input: Value) -> Value:
    pattern, reduction, unseen = (ctx.get(self, name) for name in ("pattern", "reduction", "_unseen_lengths"))
    return ctx.call("einops.reduce", input, pattern, reduction, _=unseen, **_lengths(ctx, self))


def _sides(ctx: Context, pattern: str) -> tuple[Side, Side]:
    left, _, right = pattern.partition("->")
    return checked(ctx, read_side, left), checked(ctx, read_side, right)


@specs.rule(f"{_LAYERS}.EinMix.__init__")
def build_mix(
    ctx: Context,
    self: Instance,
    pattern: str,
    weight_shape: str,
    bias_shape: str | None = None,
    *,
    _: Value = None,
    **lengths: Value,
) -> None:
    left, right = _sides(ctx, pattern)
    known = Lengths(ctx, lengths, _ is not None)
    weight = checked(ctx, read_side, weight_shape)
    for name in right.names:
        if name not in left.names and name not in weight.names:
            ctx.fail("invalid-argument", "{op} has {} in its result, and neither in its input nor in its weight", name)
    bias = None
    if bias_shape is not None:
        biased = checked(ctx, read_side, bias_shape).names
        names = right.names[right.names.index(ELLIPSIS) + 1 :] if ELLIPSIS in right.names else right.names
        bias = parameter(ctx, None, None, *[known.of(name) if name in biased else 1 for name in names])
    ctx.set(self, weight=parameter(ctx, None, None, *map(known.of, weight.factors)), bias=bias)
    ctx.set(self, weight_shape=weight_shape, bias_shape=bias_shape)
    _keep(ctx, self, pattern, dict(known.known), _)


@specs.rule(f"{_LAYERS}.EinMix.forward")
def mix(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    left, right = _sides(ctx, ctx.get(self, "pattern", str))
    lengths = Lengths(ctx, _lengths(ctx, self), ctx.get(self, "_unseen_lengths") is not None)
    weight = ctx.get(self, "weight", Tensor)
    is_regrouped = any(len(group) != 1 for group in left.groups)
    mixed = read_side(ctx.get(self, "weight_shape", str)).names
    axes, rest = split_axes(ctx, input, left)
    for group, size in axes:
        # An input that needs no regrouping goes straight to einsum, which broadcasts and knows only the weight.
        if not is_regrouped and (group[0] not in mixed or lengths.of(group[0]) == 1):
            lengths.known.pop(str(group[0]), None)
        if is_regrouped or size != 1 or group[0] not in lengths.known:
            lengths.solve(input, group, size)
    dtype = require_same_dtype(ctx, weight, input)
    if summed := [lengths.of(name) for name in mixed if name in left.names and name not in right.names]:
        ctx.cost(2, *lengths.shape(right, rest), *summed)
    return Tensor(lengths.shape(right, rest), dtype, common_device(ctx, (input, weight)))
