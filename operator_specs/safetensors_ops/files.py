"""Reading and writing files of tensors. Only a header is ever read."""

import json

from operator_specs.common.dtypes import CPU, read_device
from operator_specs.nn.state import load_state_dict, remember_file, written_to
from shape_engine.rules import Context, DictValue, DType, Instance, Registry, Tensor, Value

specs = Registry()

_OPEN = "safetensors.safe_open"
_LENGTH_BYTES = 8
_UNREAD = "the header of this file cannot be read"
_DTYPES = {
    "BOOL": "bool",
    "U8": "uint8",
    "BF16": "bfloat16",
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
}
specs.declare_class(_OPEN)
specs.alias("safetensors.torch.safe_open", _OPEN)


def _described(entry: object) -> Tensor:
    match entry:
        case {"dtype": str(dtype), "shape": list(shape)} if all(type(size) is int and size >= 0 for size in shape):
            if not dtype.startswith(("F4", "F6")):  # Several of these share an element of a tensor.
                return Tensor(tuple(shape), DType(_DTYPES[dtype]) if dtype in _DTYPES else None)
    raise ValueError("not the entry of a tensor")


def _header(ctx: Context, path: Value) -> dict[str, Value]:
    if (written := written_to(ctx, path)) is not None:
        return {str(key): value for key, value in ctx.convert(written, DictValue).entries()}
    length = int.from_bytes(ctx.read_file(path, _LENGTH_BYTES) or b"", "little")
    try:
        header = json.loads((ctx.read_file(path, _LENGTH_BYTES + length) or b"")[_LENGTH_BYTES:])
        return {key: _described(entry) for key, entry in sorted(header.items()) if key != "__metadata__"}
    except (AttributeError, RecursionError, ValueError):
        ctx.give_up(_UNREAD)


@specs.rule("safetensors.torch.load_file")
def load_file(ctx: Context, filename: Value, device: Value = "cpu", **options: Value) -> dict[str, Value]:
    place = read_device(device, CPU)
    return {key: x.replace(device=place) if isinstance(x, Tensor) else x for key, x in _header(ctx, filename).items()}


@specs.rule("safetensors.torch.save_file")
def save_file(ctx: Context, tensors: Value, filename: Value, metadata: Value = None) -> None:
    remember_file(ctx, filename, tensors)


@specs.rule("safetensors.torch.save_model")
def save_model(ctx: Context, model: Value, filename: Value, *args: Value, **options: Value) -> None:
    remember_file(ctx, filename, ctx.call_method(model, "state_dict"))


@specs.rule("safetensors.torch.load_model")
def load_model(ctx: Context, model: Value, filename: Value, *args: Value, **options: Value) -> Value:
    """A file holds tied weights under only one of their keys, so that only sizes are compared."""
    load_state_dict(ctx, model, DictValue(dict(_header(ctx, filename).items())), strict=False)
    return ctx.unknown("this has no shape")


@specs.rule(f"{_OPEN}.__init__")
def safe_open(
    ctx: Context, self: Instance, filename: Value, framework: Value, device: Value = "cpu", **options: Value
) -> None:
    is_torch = framework in ("pt", "torch", "pytorch")
    tensors = ctx.call("safetensors.torch.load_file", filename, device) if is_torch else ctx.unknown(_UNREAD)
    ctx.set(self, _tensors=tensors)


@specs.rule(f"{_OPEN}.__enter__")
def enter(ctx: Context, self: Instance) -> Value:
    return self


@specs.rule(f"{_OPEN}.__exit__")
def leave(ctx: Context, self: Instance, *exception: Value) -> None:
    """Nothing was opened."""


@specs.rule(f"{_OPEN}.keys")
def keys(ctx: Context, self: Instance) -> Value:
    return sorted(map(str, ctx.get(self, "_tensors", DictValue).cells))


@specs.rule(f"{_OPEN}.get_tensor")
def get_tensor(ctx: Context, self: Instance, name: str) -> Value:
    return ctx.get(self, "_tensors", DictValue).cells.get(name) or ctx.give_up(f"the file has no `{name}`")
