"""Torch's global state: autocast, gradient modes, and the default dtype and device."""

from operator_specs.common.dtypes import BFLOAT16, CPU, FLOAT16, default_device, default_dtype, read_device, read_dtype
from operator_specs.common.names import under
from operator_specs.common.scalars import require_floating, unknown_flag
from operator_specs.torch_ops.casts import DEVICE_NOT_KNOWN, DTYPE_NOT_KNOWN, TENSOR_TYPES
from operator_specs.torch_ops.types import unknown_object
from shape_engine.rules import Choice, Condition, Context, Device, External, Instance, Opaque, Registry, Truth, Value

specs = Registry()

_AUTOCAST = "torch.autocast"
specs.declare_class(_AUTOCAST)
specs.alias("torch.amp.autocast", _AUTOCAST)
specs.alias("torch.amp.autocast_mode.autocast", _AUTOCAST)
for _device in ("cpu", "cuda"):
    specs.declare_class(f"torch.{_device}.amp.autocast", base=_AUTOCAST)


@specs.rule(f"{_AUTOCAST}.__init__")
def autocast(
    ctx: Context,
    self: Instance,
    device_type: Value,
    dtype: Value = None,
    enabled: Value = True,
    cache_enabled: Value = None,
) -> None:
    device = read_device(device_type, None)
    usual = {"cpu": BFLOAT16, "cuda": FLOAT16}.get(device.type) if device else None
    fast = read_dtype(dtype, usual) if enabled is True else None
    # An autocast that may be off, or that is to a dtype which it does not support, leaves the dtype unknown.
    target = fast if fast in (FLOAT16, BFLOAT16) else unknown_object(ctx, DTYPE_NOT_KNOWN)
    ctx.set(self, device=device.type if device else None, fast_dtype=target, _enabled=enabled)


@specs.rule("torch.cpu.amp.autocast.__init__", "torch.cuda.amp.autocast.__init__")
def device_autocast(
    ctx: Context, self: Instance, enabled: Value = True, dtype: Value = None, cache_enabled: Value = None
) -> None:
    autocast(ctx, self, ctx.name.split(".")[1], dtype, enabled)


@specs.rule(f"{_AUTOCAST}.__enter__")
def enter_autocast(ctx: Context, self: Instance) -> Instance:
    ctx.set(self, _outer=(ctx.setting("autocast"), ctx.setting("autocast_device")))
    enabled = ctx.get(self, "_enabled")
    device, outer = ctx.get(self, "device"), ctx.setting("autocast_device")
    if enabled is not False:
        ctx.change_setting("autocast", ctx.get(self, "fast_dtype"))
        ctx.change_setting("autocast_device", device if enabled is True else None)
    elif None in (device, outer) or device == outer:
        ctx.change_setting("autocast", None)
    return self


@specs.rule(f"{_AUTOCAST}.__exit__")
def exit_autocast(ctx: Context, self: Instance, *exception: Value) -> None:
    dtype, device = ctx.get(self, "_outer", tuple[Value, ...])
    ctx.change_setting("autocast", dtype)
    ctx.change_setting("autocast_device", device)


_GRAD_MODE = "torch.autograd.grad_mode._Mode"
specs.declare_class(_GRAD_MODE)


@specs.rule(
    *under("torch", "no_grad enable_grad inference_mode set_grad_enabled"),
    *under("torch.autograd", "no_grad enable_grad inference_mode set_grad_enabled"),
)
def grad_mode(ctx: Context, mode: Value = True) -> Value:
    """Used as a decorator without brackets, it gets the function in place of the mode."""
    is_mode = isinstance(mode, bool | Opaque | Condition | Choice) or ctx.name.endswith("set_grad_enabled")
    return ctx.new(_GRAD_MODE) if is_mode else mode


@specs.rule(f"{_GRAD_MODE}.__call__", f"{_AUTOCAST}.__call__")
def decorate(ctx: Context, self: Instance, func: Value) -> Value:
    return func


@specs.rule(f"{_GRAD_MODE}.__enter__", f"{_GRAD_MODE}.__exit__")
def switch_grad_mode(ctx: Context, self: Instance, *exception: Value) -> None:
    """Gradient modes change no shape, dtype or device."""


@specs.rule(
    *under("torch", "is_grad_enabled is_inference_mode_enabled is_autocast_enabled is_autocast_cpu_enabled"),
)
def is_enabled(ctx: Context, *args: Value, **options: Value) -> Opaque:
    return unknown_flag(ctx, "this depends on where and how the code is run")


@specs.rule(*under("torch", "cuda.is_available cuda.is_bf16_supported backends.mps.is_available xpu.is_available"))
def is_available(ctx: Context, *args: Value, **options: Value) -> Truth:
    return ctx.flag(ctx.name)


@specs.rule("torch.accelerator.current_accelerator")
def current_accelerator(ctx: Context, check_available: Value = False) -> Value:
    has_gpu = ctx.flag("torch.cuda.is_available")
    return (
        Choice(has_gpu, Device("cuda"), None) if isinstance(has_gpu, Condition) else Device("cuda") if has_gpu else None
    )


@specs.rule(*under("torch", "get_autocast_dtype get_autocast_cpu_dtype get_autocast_gpu_dtype"))
def get_autocast_dtype(ctx: Context, device_type: Value = None) -> Value:
    return ctx.setting("autocast") or unknown_object(ctx, DTYPE_NOT_KNOWN)


@specs.rule("torch.get_default_dtype")
def get_default_dtype(ctx: Context) -> Value:
    return default_dtype(ctx) or unknown_object(ctx, DTYPE_NOT_KNOWN)


@specs.rule("torch.get_default_device")
def get_default_device(ctx: Context) -> Value:
    return default_device(ctx) or unknown_object(ctx, DEVICE_NOT_KNOWN)


@specs.rule("torch.set_default_dtype")
def set_default_dtype(ctx: Context, d: Value) -> None:
    ctx.change_setting("default_dtype", require_floating(ctx, read_dtype(d, None)))


@specs.rule("torch.set_default_device")
def set_default_device(ctx: Context, device: Value) -> None:
    ctx.change_setting("default_device", read_device(device, CPU))


@specs.rule("torch.set_default_tensor_type")
def set_default_tensor_type(ctx: Context, t: Value) -> None:
    name = t.name if isinstance(t, External) else t
    dtype, device = TENSOR_TYPES[name] if isinstance(name, str) and name in TENSOR_TYPES else (None, None)
    ctx.change_setting("default_dtype", dtype)
    ctx.change_setting("default_device", device)


@specs.rule("torch.device.__enter__")
def enter_device(ctx: Context, self: Device) -> Device:
    ctx.change_setting("outer_devices", (ctx.setting("default_device", CPU), ctx.setting("outer_devices")))
    ctx.change_setting("default_device", self)
    return self


@specs.rule("torch.device.__exit__")
def exit_device(ctx: Context, self: Device, *exception: Value) -> None:
    device, outer = ctx.convert(ctx.setting("outer_devices"), tuple[Value, ...])
    ctx.change_setting("default_device", device)
    ctx.change_setting("outer_devices", outer)
