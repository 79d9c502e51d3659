"""Fourier transforms, and the windows that they are used with."""

from operator_specs.common.dtypes import (
    complex_of,
    default_device,
    default_dtype,
    floating,
    is_complex,
    read_device,
    read_dtype,
    real_of,
    result_dtype,
)
from operator_specs.common.names import forms, under
from operator_specs.common.operands import check_axis, typed
from operator_specs.common.reduction import Dims
from shape_engine.rules import CONTIGUOUS, Context, Registry, Size, Tensor, Value, ge, gt, le

specs = Registry()

_TO_HALF = ("rfft", "ihfft")
_FROM_HALF = ("irfft", "hfft")


def _transforms(suffix: str) -> list[str]:
    return [f"torch.fft.{kind}{suffix}" for kind in ("fft", "ifft", *_TO_HALF, *_FROM_HALF)]


@specs.rule(*_transforms("n"))
def fftn(
    ctx: Context, input: Tensor, s: tuple[Size, ...] | None = None, dim: Dims = None, norm: Value = None, **_: Value
) -> Tensor:
    kind = ctx.name.removeprefix("torch.fft.").rstrip("2n")
    if dim is None:
        dim = tuple(range(-len(ctx.dims(input) if s is None else s), 0))
    dims = (dim,) if isinstance(dim, int) else dim
    shape, axes = ctx.axes(input, dims)
    if len(set(axes)) < len(axes):
        ctx.fail("invalid-argument", "{op} names an axis of {} twice", shape)
    if s is not None and len(s) != len(dims):
        ctx.fail("invalid-argument", "{op} gets {} sizes for {} axes", len(s), len(dims))
    if kind in _TO_HALF and is_complex(input.dtype):
        ctx.fail("dtype-mismatch", "{op} expects real numbers but gets {}", input.dtype)
    if not axes and kind in (*_TO_HALF, *_FROM_HALF):
        ctx.fail("rank-mismatch", "{op} needs an axis to transform")
    result = list(shape)
    for dim, axis, given in zip(dims, axes, s or [-1] * len(dims), strict=True):
        is_halved = axis == axes[-1]
        length = given if given != -1 else ctx.size(shape, dim)
        if is_halved and given == -1 and kind in _FROM_HALF:
            length = 2 * (length - 1)
        ctx.require(ge(length, 1), "size-mismatch", "{op} cannot transform {} points of {}", length, shape)
        result[axis] = length // 2 + 1 if is_halved and kind in _TO_HALF else length
    dtype = floating(ctx, input.dtype)
    return typed(input, real_of(dtype) if kind in _FROM_HALF else complex_of(dtype), *result)


@specs.rule(*_transforms("2"))
def fft2(
    ctx: Context, input: Tensor, s: tuple[Size, ...] | None = None, dim: Dims = (-2, -1), norm: Value = None, **_: Value
) -> Tensor:
    return fftn(ctx, input, s, dim)


@specs.rule(*_transforms(""))
def fft(ctx: Context, input: Tensor, n: Size | None = None, dim: int = -1, norm: Value = None, **_: Value) -> Tensor:
    return fftn(ctx, input, None if n is None else (n,), dim)


@specs.rule("torch.fft.fftshift", "torch.fft.ifftshift")
def fftshift(ctx: Context, input: Tensor, dim: Value = None) -> Tensor:
    for axis in dim if isinstance(dim, tuple) else (dim,):
        check_axis(ctx, input, axis if isinstance(axis, int) else None)
    return input.with_shape(*input.shape)


def _vector(ctx: Context, length: Size, options: dict[str, Value]) -> Tensor:
    ctx.require(ge(length, 0), "invalid-argument", "{op} cannot make {} points", length)
    dtype = read_dtype(options.get("dtype"), default_dtype(ctx))
    return Tensor((length,), dtype, read_device(options.get("device"), default_device(ctx)), CONTIGUOUS)


@specs.rule("torch.fft.fftfreq", "torch.fft.rfftfreq")
def fftfreq(ctx: Context, n: Size, d: Value = 1.0, **options: Value) -> Tensor:
    return _vector(ctx, n // 2 + 1 if ctx.name.endswith("rfftfreq") else n, options)


@specs.rule(
    *under("torch.signal.windows", "bartlett blackman cosine exponential gaussian hamming hann kaiser nuttall"),
    *under("torch.signal.windows", "general_cosine general_hamming"),
)
def signal_window(ctx: Context, M: Size, **options: Value) -> Tensor:
    return _vector(ctx, M, options)


def _check_window(ctx: Context, n_fft: Size, win_length: Size | None, window: Value) -> None:
    length = n_fft if win_length is None else win_length
    ctx.require(le(length, n_fft), "size-mismatch", "{op} gets a window of {}, longer than n_fft = {}", length, n_fft)
    if isinstance(window, Tensor):
        ctx.require_same_shape(window, (length,), message="{op} expects a window of {} but gets {}")


def _hop(ctx: Context, n_fft: Size, hop_length: Size | None) -> Size:
    hop = n_fft // 4 if hop_length is None else hop_length
    ctx.require(gt(hop, 0), "invalid-argument", "{op} cannot hop by {}", hop)
    return hop


@specs.rule(*forms("stft"))
def stft(
    ctx: Context,
    input: Tensor,
    n_fft: Size,
    hop_length: Size | None = None,
    win_length: Size | None = None,
    window: Value = None,
    center: bool = True,
    pad_mode: Value = "reflect",
    normalized: Value = False,
    onesided: Value = None,
    return_complex: Value = None,
    align_to_window: Value = None,
) -> Tensor:
    batch, (length,) = ctx.trailing(input, 1)
    if ctx.rank(input) is not None:
        ctx.dims(input, (1, 2))
    if align_to_window is not None:
        ctx.give_up("the frames are aligned to the window")
    _check_window(ctx, n_fft, win_length, window)
    padded = length + n_fft - n_fft % 2 if center else length
    ctx.require(le(n_fft, padded), "size-mismatch", "{op} cannot cut frames of {} from {} samples", n_fft, padded)
    has_complex = any(isinstance(x, Tensor) and is_complex(x.dtype) for x in (input, window))
    is_half = not has_complex if onesided is None else ctx.convert(onesided, bool)
    shape = (*batch, n_fft // 2 + 1 if is_half else n_fft, (padded - n_fft) // _hop(ctx, n_fft, hop_length) + 1)
    dtype = result_dtype(ctx, (input, window)) if isinstance(window, Tensor) else input.dtype
    if return_complex is None or ctx.convert(return_complex, bool):
        return typed(input, complex_of(dtype), *shape)
    return typed(input, real_of(dtype), *shape, 2)


@specs.rule(*forms("istft"))
def istft(
    ctx: Context,
    input: Tensor,
    n_fft: Size,
    hop_length: Size | None = None,
    win_length: Size | None = None,
    window: Value = None,
    center: bool = True,
    normalized: Value = False,
    onesided: Value = None,
    length: Size | None = None,
    return_complex: bool = False,
) -> Tensor:
    batch, (bins, frames) = ctx.trailing(input, 2)
    if ctx.rank(input) is not None:
        ctx.dims(input, (2, 3))
    _check_window(ctx, n_fft, win_length, window)
    if onesided is True or onesided is False or (onesided is None and ctx.same(bins, n_fft) is False):
        expected = n_fft if onesided is False else n_fft // 2 + 1
        ctx.require_equal(bins, expected, "size-mismatch", "{op} expects {expected} frequencies but gets {actual}")
    if length is None:
        length = _hop(ctx, n_fft, hop_length) * (frames - 1) + (n_fft % 2 if center else n_fft)
    dtype = result_dtype(ctx, (input, window)) if isinstance(window, Tensor) else input.dtype
    return typed(input, dtype if return_complex else real_of(dtype), *batch, length)
