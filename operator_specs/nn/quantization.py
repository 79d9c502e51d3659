"""The layers that mark a model for quantization. Until it is converted they compute with floats."""

from operator_specs.common.names import under
from operator_specs.nn.members import MODULE
from shape_engine.rules import Context, Instance, Registry, Value

specs = Registry()
_STUBS = under("torch.ao.quantization", "QuantStub DeQuantStub")
_FUNCTIONAL = "torch.ao.nn.quantized.FloatFunctional"
specs.alias("torch.nn.quantized.FloatFunctional", _FUNCTIONAL)
for _name in _STUBS:
    specs.alias(_name.replace(".ao", ""), _name)
for _name in (*_STUBS, _FUNCTIONAL):
    specs.declare_class(_name, base=MODULE)


@specs.rule(*[f"{name}.forward" for name in _STUBS])
def stub(ctx: Context, self: Instance, x: Value) -> Value:
    return x


@specs.rule(f"{_FUNCTIONAL}.__init__")
def functional(ctx: Context, self: Instance) -> None:
    ctx.set(self, activation_post_process=ctx.call("torch.nn.Identity"))


@specs.rule(*under(_FUNCTIONAL, "add add_scalar add_relu mul mul_scalar cat matmul"))
def operate(ctx: Context, self: Instance, /, *args: Value, **kwargs: Value) -> Value:
    operator, _, variant = ctx.name.rpartition(".")[2].partition("_")
    result = ctx.call(f"torch.{operator}", *args, **kwargs)
    return result if variant == "scalar" else ctx.call(ctx.get(self, "activation_post_process"), result)
