"""What wraps a model or a function and leaves its shapes alone: compilers, checkpoints, parallel models, autograd."""

from operator_specs.common.names import under
from operator_specs.nn.members import MODULE
from operator_specs.nn.module import convert_tensors
from operator_specs.nn.state import RENAMED
from shape_engine.rules import Context, External, Instance, Registry, Value

specs = Registry()


@specs.rule("torch.compile", "torch.jit.script", "torch.jit.trace", "torch.jit.freeze", "torch.jit.unused")
@specs.rule("torch.compiler.disable", "torch.fx.wrap", "torch.jit.export", "torch.jit.ignore")
def compiled(ctx: Context, model: Value = None, /, *args: Value, **options: Value) -> Value:
    if ctx.name == "torch.compile" and isinstance(model, Instance):
        ctx.set(model, **{RENAMED: True})  # The keys of the compiled model start with `_orig_mod.`.
    return ctx.partial(ctx.name) if model is None else model


@specs.rule("torch.jit.annotate")
def annotate(ctx: Context, the_type: Value, the_value: Value) -> Value:
    return the_value


COMPILING = (
    *under("torch", "jit.is_scripting jit.is_tracing compiler.is_compiling compiler.is_exporting"),
    *under("torch", "onnx.is_in_onnx_export _dynamo.is_compiling compiler.is_dynamo_compiling"),
    *under("torch", "cuda.is_current_stream_capturing xpu.is_current_stream_capturing _C._get_tracing_state"),
)


@specs.rule(*COMPILING)
def is_compiling(ctx: Context) -> Value:
    return ctx.flag(ctx.name)


@specs.rule("torch.jit.isinstance")
def is_instance(ctx: Context, obj: Value, target_type: Value) -> Value:
    """With an annotation such as `List[int]` the answer is not known."""
    return ctx.call("builtins.isinstance", obj, target_type)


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
    convert_tensors(ctx, module, lambda tensor: tensor.restated(device=None))
    ctx.set(self, module=module)


@specs.rule(*[f"{name}.forward" for name in _PARALLEL])
def parallel_forward(ctx: Context, self: Instance, /, *args: Value, **kwargs: Value) -> Value:
    return ctx.call(ctx.get(self, "module"), *args, **kwargs)


FUNCTION = "torch.autograd.Function"
specs.declare_class(FUNCTION)
specs.alias("torch.autograd.function.Function", FUNCTION)
_CONTEXT = "torch.autograd.function.FunctionCtx"
specs.declare_class(_CONTEXT)


@specs.rule(*under(_CONTEXT, "save_for_backward save_for_forward mark_dirty mark_non_differentiable"))
@specs.rule(f"{_CONTEXT}.set_materialize_grads")
def prepare_backward(ctx: Context, self: Instance, /, *args: Value, **options: Value) -> None:
    return None


@specs.rule(f"{_CONTEXT}.needs_input_grad", is_property=True)
def needs_input_grad(ctx: Context, self: Instance) -> Value:
    return ctx.unknown("it is not known which inputs need a gradient")


@specs.rule(f"{FUNCTION}.apply", is_classmethod=True)
def apply_function(ctx: Context, cls: Value, /, *args: Value, **kwargs: Value) -> Value:
    takes_context = ctx.call("builtins.hasattr", cls, "setup_context") is not True
    context = [ctx.new(_CONTEXT)] if takes_context else []
    return ctx.call_method(cls, "forward", *context, *args, **kwargs)
