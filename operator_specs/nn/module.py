"""`nn.Module` itself: its parameters, its mode, and moving it to another dtype or device."""

from collections.abc import Callable, Iterable, Iterator

from operator_specs.common import dtypes
from operator_specs.common.names import under
from operator_specs.nn.members import MODULE, buffer_mark
from shape_engine.rules import (
    ABSENT,
    Choice,
    Context,
    Device,
    DictValue,
    DType,
    Instance,
    Leaf,
    ListValue,
    Many,
    Registry,
    Tensor,
    Value,
    flattened,
)

specs = Registry()
specs.declare_class(MODULE)
specs.alias("torch.nn.modules.Module", MODULE)
specs.alias("torch.nn.modules.module.Module", MODULE)
specs.alias("torch.jit.ScriptModule", MODULE)
specs.alias("torch.nn.parameter.Parameter", "torch.nn.Parameter")
specs.alias("torch.nn.parameter.Buffer", "torch.nn.Buffer")
specs.alias("torch._assert", "shapelens.check")
specs.alias("torch._check", "shapelens.check")


@specs.rule(f"{MODULE}.__init__")
def initialize(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> None:
    """A module starts with no members."""


@specs.rule(*under(MODULE, "zero_grad compile reset_parameters extra_repr"))
@specs.rule(*under(MODULE, "register_backward_hook register_full_backward_hook"))
def no_effect(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.unknown("this has no shape")


@specs.rule(f"{MODULE}.training", is_property=True)
def training(ctx: Context, self: Value) -> Value:
    return ctx.flag("training")


@specs.rule(f"{MODULE}.__delattr__")
def delete(ctx: Context, self: Instance, name: str) -> None:
    ctx.set(self, **{name: ABSENT, buffer_mark(name): ABSENT})


def put(ctx: Context, self: Instance, name: Value, value: Value) -> None:
    if isinstance(name, str):
        ctx.set(self, **{name: value})
    else:
        ctx.set(self, _unnamed=ctx.unknown("a member is added under a name that is not known"))


@specs.rule(f"{MODULE}.register_parameter")
def register_parameter(ctx: Context, self: Instance, name: Value, param: Value) -> None:
    put(ctx, self, name, param)


@specs.rule(*under(MODULE, "add_module register_module"))
def add_module(ctx: Context, self: Instance, name: Value, module: Value) -> None:
    put(ctx, self, name, module)


@specs.rule(f"{MODULE}.register_buffer")
def register_buffer(ctx: Context, self: Instance, name: Value, tensor: Value, persistent: Value = True) -> None:
    if isinstance(name, str):
        value = tensor.restated(leaf=None) if isinstance(tensor, Tensor) and tensor.leaf else tensor
        ctx.set(self, **{name: value, buffer_mark(name): persistent})


@specs.rule("torch.nn.Parameter")
def parameter(ctx: Context, data: Tensor | None = None, requires_grad: Value = True) -> Tensor:
    return variable(ctx, data).restated(leaf=Leaf(requires_grad))


@specs.rule("torch.nn.Buffer")
def buffer(ctx: Context, data: Tensor | None = None, *, persistent: Value = True) -> Tensor:
    leaf = Leaf(False, is_buffer=True)
    ctx.set(leaf, persistent=persistent)
    return variable(ctx, data).restated(leaf=leaf)


@specs.rule("torch.autograd.Variable")
def variable(ctx: Context, data: Tensor | None = None, *args: Value, **options: Value) -> Tensor:
    if data is None:
        return Tensor((0,), dtypes.default_dtype(ctx), dtypes.default_device(ctx))
    # Training changes the values.
    return data.replace(bounds=None, marks=frozenset())


def _holders(value: Value, seen: set[int]) -> Iterator[Instance | ListValue | DictValue]:
    """A module, and each object, list and dict inside it."""
    inside: Iterable[Value] = ()
    if isinstance(value, (Instance, ListValue, DictValue)) and id(value) not in seen:
        seen.add(id(value))
        inside = tuple(value.cells.values())
        yield value
    elif isinstance(value, Choice):
        inside = (value.if_true, value.if_false)
    elif isinstance(value, tuple):
        inside = flattened(value)
    for item in inside:
        yield from _holders(item, seen)


def convert_tensors(ctx: Context, module: Value, change: Callable[[Tensor], Tensor]) -> None:
    """Apply `change` to each tensor that a module holds, and to those of the modules inside it."""
    for holder in _holders(module, set()):
        if not isinstance(holder, ListValue):
            held = {name: item for name, item in holder.cells.items() if isinstance(name, str) and _holds_tensor(item)}
            ctx.set(holder, **{name: _changed(item, change) for name, item in held.items()})
        elif any(map(_holds_tensor, flattened(holder.items))):
            ctx.set(holder, items=tuple(_changed(item, change) for item in holder.items))


def _holds_tensor(value: Value) -> bool:
    if isinstance(value, Choice):
        return _holds_tensor(value.if_true) or _holds_tensor(value.if_false)
    return isinstance(value, Tensor)


def _changed(value: Value, change: Callable[[Tensor], Tensor]) -> Value:
    if isinstance(value, Choice):
        return Choice(value.test, _changed(value.if_true, change), _changed(value.if_false, change))
    if isinstance(value, Many):
        return Many(tuple(_changed(item, change) for item in value.items), value.count, value.guard)
    return change(value) if isinstance(value, Tensor) else value


@specs.rule(*under(MODULE, "to to_empty type"))
def to(ctx: Context, self: Instance, /, *args: Value, **kwargs: Value) -> Value:
    targets = [*args, *[kwargs[key] for key in ("device", "dtype") if kwargs.get(key) is not None]]

    def change(tensor: Tensor) -> Tensor:
        dtype, device = tensor.dtype, tensor.device
        for target in targets:
            if isinstance(target, DType):
                dtype = target
            elif isinstance(target, str | Device) or _is_device(target) or target is kwargs.get("device"):
                device = dtypes.read_device(target, None)
            elif isinstance(target, Tensor):
                dtype, device = target.dtype, target.device
            elif not isinstance(target, bool):
                dtype = device = None
        return tensor.restated(dtype=tensor.dtype if dtypes.is_integral(tensor.dtype) else dtype, device=device)

    convert_tensors(ctx, self, change)
    return self


def _is_device(value: Value) -> bool:
    return isinstance(value, Choice) and isinstance(value.if_true, str | Device)


_TARGETS: dict[str, Value] = {
    "half": dtypes.FLOAT16,
    "bfloat16": dtypes.BFLOAT16,
    "float": dtypes.FLOAT32,
    "double": dtypes.FLOAT64,
    **{name: Device(name) for name in ("cpu", "cuda", "xpu")},
}


@specs.rule(*under(MODULE, " ".join(_TARGETS)))
def cast(ctx: Context, self: Instance, device: Value = None) -> Value:
    return to(ctx, self, _TARGETS[ctx.name.rpartition(".")[2]])
