"""Changing a tensor's dtype or device, and copies that change neither."""

from operator_specs.common.dtypes import BOOL, CPU, is_floating, is_integral, read_device
from operator_specs.common.layout import dense_layout
from operator_specs.common.marks import ComputedOn, Labels, Mark, Positions, Typical, as_wide_as, marked
from operator_specs.common.names import forms, methods, words
from operator_specs.common.new_tensors import dtype_argument, formatted
from operator_specs.common.numerics import checked_positions, computed_on, holding, is_nonfinite, positions_of
from operator_specs.common.ranges import NONFINITE, span_of
from shape_engine.rules import Context, Device, DType, External, Opaque, Registry, Tensor, Value, alternatives

specs = Registry()

DTYPE_NOT_KNOWN = "this dtype is not known"
DEVICE_NOT_KNOWN = "this device is not known"

_METHODS = {
    "bfloat16": "bfloat16", "bool": "bool", "byte": "uint8", "cdouble": "complex128", "cfloat": "complex64",
    "chalf": "complex32", "char": "int8", "double": "float64", "float": "float32", "half": "float16", "int": "int32",
    "long": "int64", "short": "int16",
}  # fmt: skip
TENSOR_TYPES = {
    f"{package}.{name}Tensor": (DType(_METHODS[name.lower()]), device)
    for package, device in (("torch", CPU), ("torch.cuda", Device("cuda")))
    for name in words("BFloat16 Bool Byte Char Double Float Half Int Long Short")
}


def converted(ctx: Context, x: Tensor, dtype: DType | None, device: Device | None) -> Tensor:
    """`x` with this dtype and on this device. Warns about values that the dtype cannot hold."""
    if dtype is not None and dtype == x.dtype and device == x.device:
        return x
    result = x.replace(dtype=dtype, device=device, layout=x.layout if x.layout == dense_layout(x) else None)
    if device != x.device and (source := computed_on(x)):
        result = marked(result, ComputedOn(source))
    return result if dtype is not None and dtype == x.dtype else _rounded(ctx, x, result)


def _rounded(ctx: Context, x: Tensor, result: Tensor) -> Tensor:
    """The result of a cast, with what remains of the values of `x`."""
    lost = Typical | Positions | Labels if result.dtype == BOOL else Typical | Positions
    marks = frozenset([mark for mark in result.marks if not isinstance(mark, lost)]) - {Mark.WIDE}
    result = result.replace(bounds=None, marks=marks)
    if is_nonfinite(x):
        return result.replace(bounds=NONFINITE) if is_floating(result.dtype) else result
    if positions := positions_of(x):
        positions = checked_positions(ctx, positions, result.dtype)
        if positions is None:
            return result
        result = marked(result, positions)
    if x.dtype == BOOL:
        return result.replace(bounds=x.bounds or (0, 1))
    span = span_of(x)
    return holding(ctx, result, span, x.bounds is not None) if span and result.dtype else result


def _kind(value: Value) -> str | None:
    """Whether an argument of `to` is a dtype or a device. One that is not known is judged by its origin or its name."""
    if isinstance(value, Opaque):
        if value.type in ("str", "int"):
            return "device"
        clue = (value.reason and value.reason.text) or value.name or ""
        if clue in (DTYPE_NOT_KNOWN, DEVICE_NOT_KNOWN) or clue == value.name:
            return next((kind for kind in ("dtype", "device") if kind in clue.lower()), None)
        return None
    if isinstance(value, DType | External):
        return "dtype"
    return "device" if isinstance(value, Device | str | int) else None


@specs.rule("torch.Tensor.to")
def to(ctx: Context, self: Tensor, *args: Value, **options: Value) -> Tensor:
    dtype, device = self.dtype, self.device
    second = [arg for arg in args[1:2] if not isinstance(arg, bool)]
    for target in (*args[:1], *second, options.get("other")):
        if target is None:
            continue
        kinds = {_kind(option) for option in alternatives(target) if option is not None}
        if isinstance(target, Tensor):
            dtype, device = target.dtype, target.device
            continue
        if kinds != {"device"}:
            dtype = dtype_argument(target, dtype)
        if kinds != {"dtype"}:
            device = read_device(target, device)
    dtype, device = dtype_argument(options.get("dtype"), dtype), read_device(options.get("device"), device)
    result = converted(ctx, self, dtype, device)
    if len(args) == 1 and "dtype" not in options and set(map(_kind, alternatives(args[0]))) == {"device"}:
        result = as_wide_as(result, self)
    return formatted(ctx, result.replace(layout=None) if options.get("copy") else result, options.get("memory_format"))


@specs.rule(*[f"torch.Tensor.{name}" for name in _METHODS])
def cast(ctx: Context, self: Tensor, *, memory_format: Value = None) -> Tensor:
    result = converted(ctx, self, DType(_METHODS[ctx.name.rpartition(".")[2]]), self.device)
    return formatted(ctx, result, memory_format)


@specs.rule(*methods("cpu cuda xpu mtia ipu"))
def move(ctx: Context, self: Tensor, device: Value = None, non_blocking: Value = False, **options: Value) -> Tensor:
    given = read_device(device, None)
    index = device if isinstance(device, int) else given.index if given else None
    result = converted(ctx, self, self.dtype, Device(ctx.name.rpartition(".")[2], index))
    return formatted(ctx, result, options.get("memory_format"))


@specs.rule("torch.Tensor.type_as")
def type_as(ctx: Context, self: Tensor, other: Tensor) -> Tensor:
    return converted(ctx, self, other.dtype, other.device)


@specs.rule("torch.Tensor.type")
def type_(ctx: Context, self: Tensor, dtype: Value = None, non_blocking: Value = False, **options: Value) -> Value:
    if dtype is None:
        names = [name for name, target in TENSOR_TYPES.items() if target == (self.dtype, self.device)]
        return names[0] if names else ctx.unknown("the type of this tensor is not known")
    name = dtype.name if isinstance(dtype, External) else dtype
    if isinstance(name, str) and name in TENSOR_TYPES:
        return converted(ctx, self, *TENSOR_TYPES[name])
    keeps_device = isinstance(dtype, DType) or (isinstance(dtype, Opaque) and dtype.name is None and _kind(dtype))
    return converted(ctx, self, dtype_argument(dtype, None), self.device if keeps_device else None)


@specs.rule(*forms("clone"), "torch.detach_copy", "torch.alias_copy")
def clone(ctx: Context, input: Tensor, *, memory_format: Value = None) -> Tensor:
    return formatted(ctx, input.replace(layout=dense_layout(input)), memory_format)


@specs.rule(
    *forms("detach detach_ conj resolve_conj resolve_neg"),
    *methods("share_memory_ as_subclass"),
)
def unchanged(ctx: Context, input: Tensor, cls: Value = None) -> Tensor:
    return input


@specs.rule(*methods("pin_memory coalesce to_dense to_sparse to_sparse_coo to_sparse_csr to_sparse_csc to_mkldnn"))
def restored(ctx: Context, self: Tensor, *args: Value, **options: Value) -> Tensor:
    return self.replace(layout=None)


@specs.rule("torch.Tensor.requires_grad_")
def requires_grad_(ctx: Context, self: Tensor, requires_grad: Value = True) -> Tensor:
    if requires_grad is True and is_integral(self.dtype):
        ctx.fail("dtype-mismatch", "{op} expects a floating-point tensor but gets {}", self.dtype)
    if self.leaf is not None:
        ctx.set(self.leaf, requires_grad=requires_grad)
    return self.replace(bounds=None, marks=self.marks & {Mark.EXACT})
