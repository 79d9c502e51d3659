"""`nn.Module` itself, parameters, and the wrappers that leave a model's shapes alone."""

from collections.abc import Callable, Iterable, Iterator

from operator_specs.common import dtypes
from operator_specs.common.names import under
from shape_engine.rules import (
    Choice,
    Context,
    Device,
    DictValue,
    DType,
    External,
    Instance,
    ListValue,
    Many,
    Opaque,
    Registry,
    Tensor,
    Value,
    flattened,
)

specs = Registry()
MODULE = "torch.nn.Module"
specs.declare_class(MODULE)
specs.alias("torch.nn.modules.Module", MODULE)
specs.alias("torch.nn.modules.module.Module", MODULE)
specs.alias("torch.jit.ScriptModule", MODULE)
specs.alias("torch.nn.parameter.Parameter", "torch.nn.Parameter")
specs.alias("torch.nn.parameter.Buffer", "torch.nn.Buffer")
specs.alias("torch._assert", "shapelens.check")
specs.alias("torch._check", "shapelens.check")


@specs.rule(*under(MODULE, "__init__ zero_grad load_state_dict compile reset_parameters extra_repr"))
@specs.rule(*under(MODULE, "register_forward_hook register_forward_pre_hook register_full_backward_hook"))
@specs.rule(*under(MODULE, "register_backward_hook register_load_state_dict_post_hook register_state_dict_pre_hook"))
def no_effect(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.unknown("this has no shape")


@specs.rule(f"{MODULE}.__call__")
def call(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.call_method(self, "forward", *args, **kwargs)


@specs.rule(*under(MODULE, "apply requires_grad_ share_memory"))
def itself(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return self


@specs.rule(*under(MODULE, "train eval"))
def set_mode(ctx: Context, self: Instance, mode: Value = True) -> Value:
    for holder in _holders(self, set()) if not self.generic else ():
        if ctx.is_instance(holder, MODULE):
            ctx.set(holder, training=mode if ctx.name.endswith("train") else False)
    return self


@specs.rule(f"{MODULE}.training", is_property=True)
def training(ctx: Context, self: Value) -> Value:
    return ctx.flag("training")


@specs.rule(*under(MODULE, "parameters named_parameters buffers named_buffers modules named_modules state_dict"))
@specs.rule(*under(MODULE, "named_children get_parameter get_buffer get_submodule"))
def members(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.unknown("the members of a module are not listed")


@specs.rule(f"{MODULE}.children")
def children(ctx: Context, self: Instance) -> Value:
    if "_layers" in self.cells:
        return ListValue(ctx.items(self.cells["_layers"]))
    if any(isinstance(value, Choice | Opaque) for value in self.cells.values()):
        return ctx.unknown("the members of this module are not all known")
    return [value for value in self.cells.values() if ctx.is_instance(value, MODULE)]


@specs.rule(*under(MODULE, "register_buffer register_parameter add_module register_module"))
def register(ctx: Context, self: Instance, name: Value, /, *args: Value, **kwargs: Value) -> None:
    values = [*args, *[kwargs[key] for key in ("tensor", "param", "module") if key in kwargs]]
    if isinstance(name, str) and values:
        ctx.set(self, **{name: values[0]})


@specs.rule("torch.nn.Parameter", "torch.nn.Buffer", "torch.autograd.Variable")
def parameter(ctx: Context, data: Tensor | None = None, *args: Value, **options: Value) -> Tensor:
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


def _convert(ctx: Context, module: Value, change: Callable[[Tensor], Tensor]) -> None:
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
        return tensor.replace(dtype=tensor.dtype if dtypes.is_integral(tensor.dtype) else dtype, device=device)

    _convert(ctx, self, change)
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


@specs.rule("torch.compile", "torch.jit.script", "torch.jit.trace", "torch.jit.freeze", "torch.jit.unused")
@specs.rule("torch.compiler.disable", "torch.fx.wrap", "torch.jit.export", "torch.jit.ignore")
def compiled(ctx: Context, model: Value = None, /, *args: Value, **options: Value) -> Value:
    return ctx.partial(ctx.name) if model is None else model


@specs.rule("torch.jit.annotate")
def annotate(ctx: Context, the_type: Value, the_value: Value) -> Value:
    return the_value


@specs.rule("torch.jit.is_scripting", "torch.jit.is_tracing", "torch.compiler.is_compiling")
@specs.rule("torch.compiler.is_exporting", "torch.onnx.is_in_onnx_export", "torch._dynamo.is_compiling")
def is_compiling(ctx: Context) -> Value:
    return ctx.flag(ctx.name)


@specs.rule("torch.is_tensor")
def is_tensor(ctx: Context, obj: Value) -> Value:
    return ctx.call("builtins.isinstance", obj, External("torch.Tensor"))


@specs.rule("torch.utils.checkpoint.checkpoint")
def checkpoint(ctx: Context, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    own = ("use_reentrant", "preserve_rng_state", "context_fn", "determinism_check", "debug", "early_stop")
    return ctx.call(function, *args, **{name: value for name, value in kwargs.items() if name not in own})


@specs.rule("torch.utils.checkpoint.checkpoint_sequential")
def checkpoint_sequential(ctx: Context, functions: Value, segments: Value, input: Value, **options: Value) -> Value:
    return ctx.chain(functions, input)


_PARALLEL = ("torch.nn.DataParallel", "torch.nn.parallel.DistributedDataParallel")
specs.alias("torch.nn.parallel.DataParallel", _PARALLEL[0])
for _name in _PARALLEL:
    specs.declare_class(_name, base=MODULE)


@specs.rule(*[f"{name}.__init__" for name in _PARALLEL])
def parallel_init(ctx: Context, self: Instance, module: Value, *args: Value, **options: Value) -> None:
    # The wrapper moves the inputs to wherever the module is.
    _convert(ctx, module, lambda tensor: tensor.replace(device=None))
    ctx.set(self, module=module)


@specs.rule(*[f"{name}.forward" for name in _PARALLEL])
def parallel_forward(ctx: Context, self: Instance, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.call(ctx.get(self, "module"), *args, **kwargs)


FUNCTION = "torch.autograd.Function"
specs.declare_class(FUNCTION)
specs.alias("torch.autograd.function.Function", FUNCTION)


@specs.rule(f"{FUNCTION}.apply", is_classmethod=True)
def apply_function(ctx: Context, cls: Value, /, *args: Value, **kwargs: Value) -> Value:
    takes_context = ctx.call("builtins.hasattr", cls, "setup_context") is not True
    context = [ctx.unknown("this is the autograd context")] if takes_context else []
    return ctx.call_method(cls, "forward", *context, *args, **kwargs)
