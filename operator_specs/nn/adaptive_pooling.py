"""Pooling to a size that is asked for."""

from operator_specs.common.names import functional
from operator_specs.nn.arguments import Sizes, chosen, insist, per_axis, require_at_least, spatial_input, target_sizes
from operator_specs.nn.layers import REQUIRED, declare, delegate, layer, plain_layer
from operator_specs.nn.members import set_buffers
from operator_specs.nn.pooling import Pooled, pooled, require_elements
from operator_specs.nn.scaling import scale_each
from shape_engine.rules import Context, Instance, ListValue, Registry, Tensor, Value, le

specs = Registry()


def _target(ctx: Context, output_size: Value, sizes: Sizes) -> Sizes:
    """An item that is None keeps its axis."""
    items = output_size.items if isinstance(output_size, ListValue) else output_size
    if isinstance(items, tuple) and len(items) == len(sizes):
        wanted = [chosen(ctx, item) for item in items]
        output_size = tuple([size if item is None else item for item, size in zip(wanted, sizes, strict=True)])
    target = target_sizes(ctx, output_size, len(sizes), "output_size")
    require_at_least(ctx, 0, output_size=target)
    return target


def _declare_adaptive(count: int) -> None:
    twins = count == 1

    @specs.rule(*functional(f"adaptive_avg_pool{count}d"), *["torch.adaptive_avg_pool1d"] * twins)
    def adaptive_avg_pool(ctx: Context, input: Tensor, output_size: Value) -> Pooled:
        if count > 1 and ctx.rank(input) not in (None, count + 1, count + 2):
            # Pooling to one element is a mean, which takes any rank.
            leading, sizes = ctx.trailing(input, count)
            if _target(ctx, output_size, sizes) == (1,) * count:
                return pooled(input, (*leading, *(1,) * count))
        batch, channels, sizes = spatial_input(ctx, input, count)
        return pooled(input, (*batch, channels, *_target(ctx, output_size, sizes)))

    @specs.rule(*functional(f"adaptive_max_pool{count}d"))
    def adaptive_max_pool(ctx: Context, input: Tensor, output_size: Value, return_indices: bool = False) -> Pooled:
        batch, channels, sizes = spatial_input(ctx, input, count)
        require_elements(ctx, sizes)
        return pooled(input, (*batch, channels, *_target(ctx, output_size, sizes)), return_indices)

    @specs.rule(*functional(f"adaptive_max_pool{count}d_with_indices"), *["torch.adaptive_max_pool1d"] * twins)
    def with_indices(ctx: Context, input: Tensor, output_size: Value, return_indices: Value = False) -> Pooled:
        return adaptive_max_pool(ctx, input, output_size, True)

    declare(specs, f"AdaptiveAvgPool{count}d", "_AdaptiveAvgPoolNd", "output_size")
    declare(specs, f"AdaptiveMaxPool{count}d", "_AdaptiveMaxPoolNd", "output_size")
    delegate(specs, f"AdaptiveAvgPool{count}d", f"adaptive_avg_pool{count}d", "output_size")
    delegate(specs, f"AdaptiveMaxPool{count}d", f"adaptive_max_pool{count}d", "output_size return_indices")


def _require_one_target(ctx: Context, output_size: Value, output_ratio: Value) -> None:
    if output_size is None and output_ratio is None:
        ctx.fail("invalid-argument", "{op} needs output_size or output_ratio")


def _declare_fractional(count: int) -> None:
    function, name = f"fractional_max_pool{count}d", f"FractionalMaxPool{count}d"

    @specs.rule(*functional(function))
    def fractional_max_pool(
        ctx: Context,
        input: Tensor,
        kernel_size: Value,
        output_size: Value = None,
        output_ratio: Value = None,
        return_indices: bool = False,
        _random_samples: Value = None,
    ) -> Pooled:
        _require_one_target(ctx, output_size, output_ratio)
        batch, channels, sizes = spatial_input(ctx, input, count)
        if output_size is None or (output_ratio is not None and chosen(ctx, output_size) is None):
            target = scale_each(ctx, sizes, output_ratio, "output_ratio")
        else:
            target = per_axis(ctx, output_size, count, "output_size")
        for size, kernel, wanted in zip(sizes, per_axis(ctx, kernel_size, count, "kernel_size"), target, strict=True):
            message = "{op} cannot fit {} windows of {} in an axis of {}"
            fits = le(wanted + kernel - (count == 2), size)
            insist(ctx, fits, message, wanted, kernel, size, code="size-mismatch")
        if isinstance(_random_samples, Tensor):
            _, sampled, _ = ctx.dims(_random_samples, 3)
            ctx.require_equal(
                channels, sampled, "size-mismatch", "{op} has samples for {expected} channels, not {actual}"
            )
        return pooled(input, (*batch, channels, *target), return_indices)

    @specs.rule(*functional(f"{function}_with_indices"))
    def with_indices(
        ctx: Context,
        input: Tensor,
        kernel_size: Value,
        output_size: Value = None,
        output_ratio: Value = None,
        return_indices: Value = False,
        _random_samples: Value = None,
    ) -> Pooled:
        return fractional_max_pool(ctx, input, kernel_size, output_size, output_ratio, True, _random_samples)

    @layer(specs, name, shown="kernel_size")
    def construct(
        ctx: Context,
        self: Instance,
        kernel_size: Value,
        output_size: Value = None,
        output_ratio: Value = None,
        return_indices: Value = False,
        _random_samples: Value = None,
    ) -> None:
        _require_one_target(ctx, output_size, output_ratio)
        ctx.set(self, kernel_size=per_axis(ctx, kernel_size, count, "kernel_size"), return_indices=return_indices)
        ctx.set(self, output_size=output_size, output_ratio=output_ratio)
        set_buffers(ctx, self, _random_samples=_random_samples)

    delegate(specs, name, function, "kernel_size output_size output_ratio return_indices _random_samples")


plain_layer(specs, "_AdaptiveAvgPoolNd", output_size=REQUIRED)
plain_layer(specs, "_AdaptiveMaxPoolNd", output_size=REQUIRED, return_indices=False)
for _count in (1, 2, 3):
    _declare_adaptive(_count)
for _count in (2, 3):
    _declare_fractional(_count)
