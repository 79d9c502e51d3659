"""What a tensor tells about itself, apart from its shape, and its values as Python numbers."""

from operator_specs.common.dtypes import BOOL, is_complex, is_integral
from operator_specs.common.names import forms, methods
from operator_specs.common.scalars import unknown_flag
from operator_specs.torch_ops.casts import DEVICE_NOT_KNOWN, DTYPE_NOT_KNOWN
from operator_specs.torch_ops.types import bytes_of, dtype_flag, unknown_object
from shape_engine.rules import Choice, Context, ListValue, Many, Opaque, Registry, Tensor, Value, Variadic, product

specs = Registry()

_NOT_FOLLOWED = "this state of a tensor is not followed"


@specs.rule("torch.Tensor.dtype", is_property=True)
def dtype(ctx: Context, self: Tensor) -> Value:
    return self.dtype or unknown_object(ctx, DTYPE_NOT_KNOWN)


@specs.rule("torch.Tensor.device", is_property=True)
def device(ctx: Context, self: Tensor) -> Value:
    return self.device or unknown_object(ctx, DEVICE_NOT_KNOWN)


@specs.rule("torch.Tensor.data", is_property=True)
def data(ctx: Context, self: Tensor) -> Tensor:
    return self


@specs.rule("torch.Tensor.grad", is_property=True)
def grad(ctx: Context, self: Tensor) -> Value:
    return Choice(unknown_flag(ctx, _NOT_FOLLOWED).flag("has gradient"), self.with_shape(*self.shape), None)


@specs.rule(*methods("is_cpu is_cuda is_ipu is_maia is_meta is_mps is_mtia is_vulkan is_xla is_xpu"), is_property=True)
def is_on(ctx: Context, self: Tensor) -> Value:
    return unknown_flag(ctx, DEVICE_NOT_KNOWN) if self.device is None else ctx.name.endswith(f"is_{self.device.type}")


@specs.rule(
    *methods("requires_grad retains_grad is_leaf is_mkldnn is_nested is_quantized is_sparse is_sparse_csr"),
    is_property=True,
)
def state(ctx: Context, self: Tensor) -> Opaque:
    return unknown_flag(ctx, _NOT_FOLLOWED)


@specs.rule(*forms("is_conj is_neg is_inference"), *methods("is_coalesced is_pinned is_set_to is_shared __contains__"))
def has_state(ctx: Context, input: Tensor, *args: Value) -> Opaque:
    return unknown_flag(ctx, _NOT_FOLLOWED)


@specs.rule(*methods("grad_fn layout"), is_property=True)
def internals(ctx: Context, self: Tensor) -> Opaque:
    return ctx.unknown(_NOT_FOLLOWED)


@specs.rule(*forms("get_device"), *methods("data_ptr"))
def address(ctx: Context, input: Tensor) -> Opaque:
    return ctx.number(_NOT_FOLLOWED)


@specs.rule(*forms("is_floating_point is_complex is_signed"))
def is_of_kind(ctx: Context, input: Tensor) -> Value:
    if input.dtype is None:
        return unknown_flag(ctx, DTYPE_NOT_KNOWN)
    return dtype_flag(ctx, input.dtype)


@specs.rule("torch.Tensor.element_size")
def element_size(ctx: Context, self: Tensor) -> Value:
    return bytes_of(self.dtype) if self.dtype else ctx.number(DTYPE_NOT_KNOWN)


specs.rule("torch.Tensor.itemsize", is_property=True)(element_size)


@specs.rule("torch.Tensor.nbytes", is_property=True)
def nbytes(ctx: Context, self: Tensor) -> Value:
    return product(ctx.dims(self)) * bytes_of(self.dtype) if self.dtype else ctx.number(DTYPE_NOT_KNOWN)


def _require_one_element(ctx: Context, x: Tensor, message: str) -> None:
    if any(not isinstance(size, Variadic) and ctx.same(size, 1) is False for size in x.shape):
        ctx.fail("size-mismatch", message, x.shape)


def _element(ctx: Context, x: Tensor) -> Opaque:
    number = ctx.number()
    if x.dtype is not None and not is_complex(x.dtype):
        number.type = "bool" if x.dtype == BOOL else "int" if is_integral(x.dtype) else "float"
    return number


@specs.rule(*methods("item __int__ __float__ __complex__ __index__"))
def item(ctx: Context, self: Tensor) -> Opaque:
    _require_one_element(ctx, self, "{op} expects a tensor with one element but gets {}")
    return _element(ctx, self) if ctx.name.endswith("item") else ctx.number()


@specs.rule(*forms("is_nonzero"), *methods("__bool__"))
def truth(ctx: Context, input: Tensor) -> Opaque:
    _require_one_element(ctx, input, "{op} needs one element to decide on but gets {}. Use .any() or .all()")
    return unknown_flag(ctx, "the outcome depends on data")


_MAX_LISTED = 16


@specs.rule("torch.Tensor.tolist")
def tolist(ctx: Context, self: Tensor) -> Value:
    sizes = ctx.dims(self)
    if len(sizes) == 1 and isinstance(sizes[0], int) and sizes[0] <= _MAX_LISTED:
        return [_element(ctx, self) for _ in range(sizes[0])]
    element = _element(ctx, self)
    element.varying = bool(sizes)
    nested: Value = element
    for size in reversed(sizes):
        nested = ListValue([Many((nested,), size)])
    return nested


@specs.rule("torch.Tensor.backward")
def backward(ctx: Context, self: Tensor, gradient: Value = None, *args: Value, **options: Value) -> None:
    if gradient is None:
        _require_one_element(
            ctx, self, "{op} needs a scalar or a gradient but gets {}. Reduce it with .mean() or .sum()"
        )
    elif isinstance(gradient, Tensor):
        ctx.require_same_shape(gradient, self)


@specs.rule(*methods("retain_grad record_stream register_hook register_post_accumulate_grad_hook"))
def bookkeeping(ctx: Context, self: Tensor, *args: Value, **options: Value) -> Opaque:
    return ctx.unknown(_NOT_FOLLOWED)


@specs.rule("torch.autograd.grad")
def gradients(ctx: Context, outputs: Value, inputs: Value, *args: Value, **options: Value) -> Value:
    if options.get("is_grads_batched", False) is not False:
        ctx.give_up("batched gradients are not followed")
    tensors = ctx.convert(inputs, tuple[Tensor, ...] if isinstance(inputs, tuple | ListValue) else Tensor)
    return tuple(x.with_shape(*x.shape) for x in (tensors if isinstance(tensors, tuple) else (tensors,)))
