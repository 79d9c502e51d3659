"""Padding the last axes."""

from operator_specs.common.names import functional
from operator_specs.common.numerics import require_convertible
from operator_specs.nn.arguments import insist, memory_format, per_axis, require_option, shows_last_axes
from operator_specs.nn.layers import declare, layer, method
from shape_engine.rules import (
    Context,
    Instance,
    ListValue,
    Opaque,
    Registry,
    Shape,
    Size,
    Tensor,
    Value,
    all_of,
    ge,
    le,
    lt,
    sizes_of,
)

specs = Registry()
_MODES = ("constant", "reflect", "replicate", "circular")


def _padded_size(ctx: Context, size: Size, before: Size, after: Size, mode: Value) -> Size:
    if mode in ("reflect", "circular"):
        fits = lt if mode == "reflect" else le
        message = "{op} cannot take a {} padding of {} from an axis of {}"
        test = all_of((fits(before, size), fits(after, size)))
        insist(ctx, test, message, mode, (before, after), size, code="size-mismatch")
    if before + after == 0:
        return size
    result = size + before + after
    message = "{op} cannot pad an axis of {} by {}"
    insist(ctx, ge(result, 0), message, size, (before, after), code="size-mismatch")
    return ctx.resolve(result)


@specs.rule(*functional("pad"), "torch._C._nn.pad")
def pad(ctx: Context, input: Tensor, pad: Value, mode: Value = "constant", value: Value = None) -> Tensor:
    require_option(ctx, "mode", mode, _MODES)
    is_unknown = isinstance(pad, Opaque) and not isinstance(pad.default, tuple)
    amounts = None if is_unknown else sizes_of(ctx.convert(pad, Shape))
    if amounts is None:
        why = "the padding is not known"
        is_open = ctx.rank(input) is None
        return input.with_shape(*([ctx.fresh_axes(why)] if is_open else [ctx.fresh(why) for _ in input.shape]))
    count, odd = divmod(len(amounts), 2)
    if odd:
        ctx.fail("invalid-argument", "{op} expects two amounts for each axis but gets {}", amounts)
    if mode in _MODES[1:] and ctx.rank(input) not in (None, count + 1, count + 2):
        message = "{op} pads {} axes in the mode {} only in a tensor of rank {} or {}, but gets {}"
        ctx.fail("rank-mismatch", message, count, repr(mode), count + 1, count + 2, input)
    if mode == "constant" and not isinstance(value, Tensor):
        require_convertible(ctx, value, input.dtype)
    while count and amounts[2 * count - 2 : 2 * count] == (0, 0) and ctx.rank(input) is None:
        count -= 1
    if not shows_last_axes(ctx, input, count):
        return input.with_shape(ctx.fresh_axes("the number of axes is not known"))
    leading, sizes = ctx.trailing(input, count)
    padded = [_padded_size(ctx, sizes[-1 - i], amounts[2 * i], amounts[2 * i + 1], mode) for i in range(count)]
    is_copy = any(isinstance(amount, int) and amount > 0 for amount in amounts)
    layout = memory_format(input) if is_copy else None
    return Tensor((*leading, *reversed(padded)), input.dtype, input.device, layout)


@specs.rule("torch.constant_pad_nd")
def constant_pad_nd(ctx: Context, input: Tensor, pad: Value, value: Value = 0) -> Value:
    return ctx.call(*functional("pad"), input, pad, "constant", value)


def _declare_forward(base: str, mode: str) -> None:
    declare(specs, base, shown="padding")

    @method(specs, base)
    def forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
        value = ctx.get(self, "value") if mode == "constant" else None
        return pad(ctx, input, ctx.get(self, "padding"), mode, value)


def _declare_layers(count: int) -> None:
    def construct(ctx: Context, self: Instance, padding: Value) -> None:
        is_sequence = isinstance(padding, tuple | ListValue)
        ctx.set(
            self, padding=ctx.convert(padding, Shape) if is_sequence else per_axis(ctx, padding, 2 * count, "padding")
        )

    for kind in ("Reflection", "Replication", "Circular"):
        layer(specs, f"{kind}Pad{count}d", f"_{kind}PadNd", "padding")(construct)

    @layer(specs, f"ConstantPad{count}d", "_ConstantPadNd", "padding")
    def construct_constant(ctx: Context, self: Instance, padding: Value, value: Value) -> None:
        construct(ctx, self, padding)
        ctx.set(self, value=value)

    @layer(specs, f"ZeroPad{count}d", f"ConstantPad{count}d", "padding")
    def construct_zero(ctx: Context, self: Instance, padding: Value) -> None:
        construct_constant(ctx, self, padding, 0.0)


for _kind, _mode in zip(("Constant", "Reflection", "Replication", "Circular"), _MODES, strict=True):
    _declare_forward(f"_{_kind}PadNd", _mode)
for _count in (1, 2, 3):
    _declare_layers(_count)
