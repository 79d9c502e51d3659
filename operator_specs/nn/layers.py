"""Declaring layers, and creating their parameters."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from operator_specs.common.dtypes import default_device, default_dtype, read_device, read_dtype
from operator_specs.nn.members import set_buffers
from shape_engine.rules import (
    CONTIGUOUS,
    Choice,
    Condition,
    Context,
    Dim,
    Instance,
    Leaf,
    Opaque,
    Registry,
    Tensor,
    Truth,
    Value,
)

NN = "torch.nn"
F = "torch.nn.functional"
REQUIRED = inspect.Parameter.empty
Rule = TypeVar("Rule", bound=Callable[..., object])


def layer(specs: Registry, name: str, base: str = "Module", shown: str = "") -> Callable[[Rule], Rule]:
    """Declare `torch.nn.name`, with the decorated rule as its constructor."""
    declare(specs, name, base, shown)
    return method(specs, name, "__init__")


def declare(specs: Registry, names: str, base: str = "Module", shown: str = "") -> None:
    for name in names.split():
        specs.declare_class(f"{NN}.{name}", f"{NN}.{base}", shown.split())


def method(specs: Registry, classes: str, name: str = "forward") -> Callable[[Rule], Rule]:
    return specs.rule(*[f"{NN}.{cls}.{name}" for cls in classes.split()])


def plain_layer(
    specs: Registry,
    name: str,
    base: str = "Module",
    shown: str = "",
    check: Callable[[Context, dict[str, Value]], None] | None = None,
    /,
    **defaults: Value,
) -> None:
    """Declare a layer that only keeps its arguments, which `defaults` lists in order. A weight becomes a buffer."""

    def construct(ctx: Context, self: Instance, *values: Value) -> None:
        arguments = dict(zip(defaults, values, strict=True))
        if check:
            check(ctx, arguments)
        ctx.set(self, **arguments)
        set_buffers(ctx, self, **{name: value for name, value in arguments.items() if name.endswith("weight")})

    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [inspect.Parameter("ctx", kind), inspect.Parameter("self", kind, annotation=Instance)]
    parameters += [inspect.Parameter(field, kind, default=default) for field, default in defaults.items()]
    construct.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    layer(specs, name, base, shown)(construct)


def delegate(specs: Registry, classes: str, function: str, attributes: str = "") -> None:
    """The layers' `forward` calls a function of `torch.nn.functional`, with some attributes as keywords."""
    target, names = f"{F}.{function}", attributes.split()

    @method(specs, classes)
    def forward(ctx: Context, self: Instance, *args: Value, **kwargs: Value) -> Value:
        return ctx.call(target, *args, **kwargs, **{name: ctx.get(self, name) for name in names})


def blank(ctx: Context, device: Value, dtype: Value, *shape: Dim) -> Tensor:
    return Tensor(shape, read_dtype(dtype, default_dtype(ctx)), read_device(device, default_device(ctx)), CONTIGUOUS)


def parameter(ctx: Context, device: Value, dtype: Value, *shape: Dim) -> Tensor:
    tensor = blank(ctx, device, dtype, *shape)
    tensor.leaf = Leaf()
    return tensor


def only_if(ctx: Context, flag: Value, value: Value, otherwise: Value = None) -> Value:
    """`value if flag else otherwise`, without running the rule twice for a flag that is not known."""
    if isinstance(flag, Choice):
        if_true, if_false = (only_if(ctx, option, value, otherwise) for option in (flag.if_true, flag.if_false))
        return if_true if if_true is if_false else Choice(flag.test, if_true, if_false)
    test: Truth = flag.truth() if isinstance(flag, Opaque) else flag if isinstance(flag, Condition) else bool(flag)
    outcome = ctx.decide(test)
    if outcome is None:
        assert isinstance(test, Condition)
        return Choice(test, value, otherwise)
    return value if outcome else otherwise


def tensor_of(ctx: Context, self: Instance, name: str) -> Tensor:
    tensor: Tensor = ctx.get(self, name, Tensor)
    return tensor


def optional_tensor_of(ctx: Context, self: Instance, name: str) -> Tensor | None:
    tensor: Tensor | None = ctx.get(self, name, _OPTIONAL_TENSOR)
    return tensor


_OPTIONAL_TENSOR = Tensor | None
