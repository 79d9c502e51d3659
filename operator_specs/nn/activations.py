"""Activation functions and their layers."""

from operator_specs.common.dtypes import floating, require_same_dtype
from operator_specs.common.elementwise import unary
from operator_specs.common.names import functional, methods, under
from operator_specs.common.ranges import Formula, image, span_of, with_span
from operator_specs.nn.arguments import require_floats, require_option, unless_autocast
from operator_specs.nn.convolution import CHANNELS
from operator_specs.nn.layers import REQUIRED, F, declare, delegate, layer, method, parameter, plain_layer, tensor_of
from shape_engine.rules import Context, Instance, Registry, Size, Tensor, Value, divides, may_be_one

specs = Registry()


def _clipped(result: Tensor, input: Tensor, formula: Formula) -> Tensor:
    span = span_of(input)
    span = span and image(formula, [span])
    return with_span(result, span, input.bounds is not None) if span else result


@specs.rule(*functional("relu relu_"), *under("torch", "relu relu_"), *methods("relu relu_"))
def relu(ctx: Context, input: Tensor, inplace: Value = False) -> Tensor:
    return _clipped(unary(ctx, input, input.dtype), input, lambda x: max(x, 0))


@specs.rule(*functional("relu6 hardtanh hardtanh_ threshold threshold_"), *under("torch", "threshold threshold_"))
def piecewise_linear(ctx: Context, input: Tensor, *options: Value, **named: Value) -> Tensor:
    return unary(ctx, input, input.dtype)


@specs.rule(
    *functional("celu celu_ elu elu_ selu selu_ rrelu rrelu_ leaky_relu leaky_relu_ silu mish logsigmoid"),
    *functional("hardshrink softshrink hardsigmoid hardswish"),
    *under("torch", "celu celu_ selu selu_ rrelu rrelu_ hardshrink"),
    *methods("hardshrink"),
)
def smooth(ctx: Context, input: Tensor, *options: Value, **named: Value) -> Tensor:
    require_floats(ctx, input)
    return unary(ctx, input, input.dtype)


@specs.rule(*functional("gelu"))
def gelu(ctx: Context, input: Tensor, approximate: Value = "none") -> Tensor:
    require_option(ctx, "approximate", approximate, ("none", "tanh"))
    return smooth(ctx, input)


@specs.rule(*functional("softplus"))
def softplus(ctx: Context, input: Tensor, beta: Value = 1.0, threshold: Value = 20.0) -> Tensor:
    require_floats(ctx, input)
    return unary(ctx, input, unless_autocast(ctx, input.dtype))


@specs.rule(*functional("softsign tanhshrink"))
def promoting(ctx: Context, input: Tensor) -> Tensor:
    return unary(ctx, input, floating(ctx, input.dtype))


def _declare_squashing(name: str) -> None:
    @specs.rule(*functional(name))
    def squash(ctx: Context, input: Tensor) -> Value:
        return ctx.call(f"torch.{name}", input)


_declare_squashing("sigmoid")
_declare_squashing("tanh")


@specs.rule(*functional("softmin"))
def softmin(ctx: Context, input: Tensor, dim: Value = None, _stacklevel: Value = 3, dtype: Value = None) -> Value:
    return ctx.call(f"{F}.softmax", input.replace(bounds=None, marks=frozenset()), dim=dim, dtype=dtype)


@specs.rule(*functional("gumbel_softmax"))
def gumbel_softmax(
    ctx: Context, logits: Tensor, tau: Value = 1, hard: Value = False, eps: Value = 1e-10, dim: Value = -1
) -> Value:
    return softmin(ctx, logits, dim)


@specs.rule(*functional("glu"))
def glu(ctx: Context, input: Tensor, dim: int = -1) -> Tensor:
    require_floats(ctx, input)
    shape, index = ctx.axis(input, dim)
    size = ctx.size(shape, index if dim >= 0 else dim)
    ctx.require(divides(2, size), "size-mismatch", "{op} cannot halve an axis of {}", size)
    return input.with_shape(*shape[:index], ctx.resolve(size // 2), *shape[index + 1 :])


@specs.rule(*functional("prelu"), "torch.prelu", *methods("prelu"))
def prelu(ctx: Context, input: Tensor, weight: Tensor) -> Tensor:
    if ctx.rank(weight) not in (None, 0):
        (slopes,) = ctx.dims(weight, 1)
        if not may_be_one(slopes) and ctx.rank(input) is not None:
            sizes = ctx.dims(input)
            ctx.require_equal(sizes[1] if len(sizes) > 1 else 1, slopes, "size-mismatch", CHANNELS)
    require_floats(ctx, input)
    return unary(ctx, input, require_same_dtype(ctx, weight, input))


@layer(specs, "PReLU")
def prelu_layer(
    ctx: Context,
    self: Instance,
    num_parameters: Size = 1,
    init: Value = 0.25,
    device: Value = None,
    dtype: Value = None,
) -> None:
    ctx.set(self, num_parameters=num_parameters, init=init, weight=parameter(ctx, device, dtype, num_parameters))


@method(specs, "PReLU")
def prelu_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return prelu(ctx, input, tensor_of(ctx, self, "weight"))


for _name in ("ReLU", "SELU", "SiLU", "Mish", "Hardsigmoid", "Hardswish"):
    plain_layer(specs, _name, inplace=False)
for _name in ("ELU", "CELU"):
    plain_layer(specs, _name, alpha=1.0, inplace=False)
for _name in ("Hardshrink", "Softshrink"):
    plain_layer(specs, _name, lambd=0.5)
for _name in ("Softmax", "LogSoftmax", "Softmin"):
    plain_layer(specs, _name, dim=None)
plain_layer(specs, "LeakyReLU", negative_slope=0.01, inplace=False)
plain_layer(specs, "RReLU", lower=1 / 8, upper=1 / 3, inplace=False)
plain_layer(specs, "Hardtanh", min_val=-1.0, max_val=1.0, inplace=False, min_value=None, max_value=None)
plain_layer(specs, "ReLU6", "Hardtanh", inplace=False)
plain_layer(specs, "Threshold", threshold=REQUIRED, value=REQUIRED, inplace=False)
plain_layer(specs, "GELU", approximate="none")
plain_layer(specs, "Softplus", beta=1.0, threshold=20.0)
plain_layer(specs, "GLU", dim=-1)
declare(specs, "Sigmoid Tanh LogSigmoid Softsign Tanhshrink Softmax2d")


@method(specs, "ReLU")
def relu_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return relu(ctx, input)


@method(specs, "Hardtanh Threshold")
def piecewise_linear_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return piecewise_linear(ctx, input)


@method(specs, "CELU ELU SELU RReLU LeakyReLU SiLU Mish LogSigmoid Hardshrink Softshrink Hardsigmoid Hardswish")
def smooth_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return smooth(ctx, input)


@method(specs, "GELU")
def gelu_forward(ctx: Context, self: Instance, input: Tensor) -> Tensor:
    return gelu(ctx, input, ctx.get(self, "approximate"))


@method(specs, "Softmax2d")
def softmax2d_forward(ctx: Context, self: Instance, input: Tensor) -> Value:
    return ctx.call(f"{F}.softmax", input.replace(shape=ctx.dims(input, (3, 4), "B C H W")), dim=-3)


for _name in ("Sigmoid", "Tanh", "Softplus", "Softsign", "Tanhshrink"):
    delegate(specs, _name, _name.lower())
for _name, _function in (("Softmax", "softmax"), ("LogSoftmax", "log_softmax"), ("Softmin", "softmin"), ("GLU", "glu")):
    delegate(specs, _name, _function, "dim")
