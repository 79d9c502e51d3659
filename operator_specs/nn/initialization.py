"""`torch.nn.init`, whose functions fill a tensor and return it."""

from operator_specs.common.names import under
from operator_specs.nn.arguments import require_option
from shape_engine.rules import Context, Registry, Size, Tensor, Value, product

specs = Registry()
_INIT = "torch.nn.init"


def _with_deprecated(names: str) -> list[str]:
    return [form for name in under(_INIT, names) for form in (f"{name}_", name)]


@specs.rule(
    *_with_deprecated("constant normal uniform"),
    *under(_INIT, "ones_ zeros_ trunc_normal_ _no_grad_trunc_normal_ _no_grad_normal_ _no_grad_uniform_"),
)
def fill(ctx: Context, tensor: Tensor, *options: Value, **named: Value) -> Tensor:
    return tensor.replace(bounds=None, marks=frozenset())


@specs.rule(*_with_deprecated("xavier_uniform xavier_normal orthogonal"))
def fill_by_fans(ctx: Context, tensor: Tensor, *options: Value, **named: Value) -> Tensor:
    if ctx.rank(tensor) is not None:
        ctx.leading(tensor, 2)
    return fill(ctx, tensor)


@specs.rule(*_with_deprecated("kaiming_uniform kaiming_normal"))
def fill_by_one_fan(
    ctx: Context,
    tensor: Tensor,
    a: Value = 0,
    mode: Value = "fan_in",
    nonlinearity: Value = "leaky_relu",
    generator: Value = None,
) -> Tensor:
    require_option(ctx, "mode", mode.lower() if isinstance(mode, str) else mode, ("fan_in", "fan_out"))
    return fill_by_fans(ctx, tensor)


@specs.rule(*_with_deprecated("eye sparse"))
def fill_matrix(ctx: Context, tensor: Tensor, *options: Value, **named: Value) -> Tensor:
    return fill(ctx, tensor.replace(shape=ctx.dims(tensor, 2)))


@specs.rule(*_with_deprecated("dirac"))
def fill_kernel(ctx: Context, tensor: Tensor, groups: Value = 1) -> Tensor:
    if ctx.rank(tensor) is not None:
        ctx.dims(tensor, (3, 4, 5))
    return fill(ctx, tensor)


@specs.rule(f"{_INIT}.calculate_gain")
def calculate_gain(ctx: Context, nonlinearity: Value, param: Value = None) -> Value:
    return ctx.number("the gain is not computed")


@specs.rule(f"{_INIT}._calculate_fan_in_and_fan_out")
def fans(ctx: Context, tensor: Tensor) -> tuple[Size, Size]:
    if ctx.rank(tensor) is None:
        return ctx.fresh("the rank is not known"), ctx.fresh("the rank is not known")
    (outputs, inputs), kernel = ctx.leading(tensor, 2)
    field = product(ctx.dims(kernel))
    return inputs * field, outputs * field
