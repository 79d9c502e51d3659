"""`torchaudio.transforms`. Time is the last axis, and frequency the one before it."""

import math
import struct

from operator_specs.common.constructors import keeping
from operator_specs.common.dtypes import complex_of, default_device, default_dtype
from operator_specs.common.names import under
from operator_specs.nn.members import MODULE, set_buffers
from operator_specs.torchaudio_ops import SHAPE_KEEPING, SPECTRAL
from shape_engine.rules import Context, DictValue, Instance, Registry, Size, Tensor, Value, le

specs = Registry()

_T = "torchaudio.transforms"
_SPECTROGRAM, _MEL_SCALE, _MEL, _MFCC, _RESAMPLE = under(_T, SPECTRAL)
_SHOWN = {_SPECTROGRAM: "n_fft", _MEL_SCALE: "n_mels", _MEL: "n_mels", _MFCC: "n_mfcc", _RESAMPLE: "orig_freq new_freq"}

for _name in under(_T, f"{SPECTRAL} {SHAPE_KEEPING}"):
    specs.declare_class(_name, MODULE, _SHOWN.get(_name, "").split())
specs.rule(*[f"{name}.__init__" for name in under(_T, SHAPE_KEEPING)])(keeping({}))


def _table(ctx: Context, *sizes: Size) -> Tensor:
    return Tensor(sizes, default_dtype(ctx), default_device(ctx))


@specs.rule(*[f"{name}.forward" for name in under(_T, SHAPE_KEEPING)])
def keep_shape(ctx: Context, self: Instance, x: Tensor, /, *args: Value, **options: Value) -> Tensor:
    return x.with_shape(*x.shape)


@specs.rule(f"{_SPECTROGRAM}.__init__")
def spectrogram_init(
    ctx: Context,
    self: Instance,
    n_fft: Size = 400,
    win_length: Size | None = None,
    hop_length: Size | None = None,
    pad: Size = 0,
    window_fn: Value = None,
    power: Value = 2.0,
    normalized: Value = False,
    wkwargs: Value = None,
    center: Value = True,
    pad_mode: Value = "reflect",
    onesided: Value = True,
) -> None:
    window = n_fft if win_length is None else win_length
    ctx.set(self, n_fft=n_fft, win_length=window, hop_length=window // 2 if hop_length is None else hop_length)
    ctx.set(self, pad=pad, power=power, center=center, onesided=onesided)
    set_buffers(ctx, self, window=_table(ctx, window))


@specs.rule(f"{_SPECTROGRAM}.forward")
def spectrogram(ctx: Context, self: Instance, waveform: Tensor) -> Tensor:
    n_fft, window, hop, pad = (ctx.get(self, name, Size) for name in ("n_fft", "win_length", "hop_length", "pad"))
    leading, (samples,) = ctx.trailing(waveform, 1)
    ctx.require(le(window, n_fft), "size-mismatch", "{op} has a window of {}, but `n_fft` is only {}", window, n_fft)
    padded = samples + 2 * pad + (n_fft - n_fft % 2 if ctx.get(self, "center", bool) else 0)
    ctx.require(le(n_fft, padded), "size-mismatch", "{op} cannot cut frames of {} from {} samples", n_fft, samples)
    bins = n_fft // 2 + 1 if ctx.get(self, "onesided", bool) else n_fft
    result = waveform.with_shape(*leading, bins, (padded - n_fft) // hop + 1)
    power = ctx.get(self, "power")
    dtype = complex_of(waveform.dtype) if power is None else waveform.dtype if isinstance(power, int | float) else None
    return result.replace(dtype=dtype)


@specs.rule(f"{_MEL_SCALE}.__init__")
def mel_scale_init(
    ctx: Context,
    self: Instance,
    n_mels: Size = 128,
    sample_rate: Value = 16000,
    f_min: Value = 0.0,
    f_max: Value = None,
    n_stft: Size = 201,
    norm: Value = None,
    mel_scale: Value = "htk",
) -> None:
    ctx.set(self, n_mels=n_mels, sample_rate=sample_rate)
    set_buffers(ctx, self, fb=_table(ctx, n_stft, n_mels))


def _projected(ctx: Context, x: Tensor, table: Tensor) -> Tensor:
    """Each frame times a matrix."""
    (leading, (bins, frames)), (expected, features) = ctx.trailing(x, 2), ctx.dims(table, 2)
    ctx.require_equal(bins, expected, "size-mismatch", "{op} expects {expected} frequencies but gets {actual}")
    ctx.cost(2, *leading, frames, expected, features)
    return x.with_shape(*leading, features, frames)


@specs.rule(f"{_MEL_SCALE}.forward")
def mel_scale(ctx: Context, self: Instance, specgram: Tensor) -> Tensor:
    return _projected(ctx, specgram, ctx.get(self, "fb", Tensor))


@specs.rule(f"{_MEL}.__init__")
def mel_init(
    ctx: Context,
    self: Instance,
    sample_rate: Value = 16000,
    n_fft: Size = 400,
    win_length: Value = None,
    hop_length: Value = None,
    f_min: Value = 0.0,
    f_max: Value = None,
    pad: Value = 0,
    n_mels: Value = 128,
    window_fn: Value = None,
    power: Value = 2.0,
    normalized: Value = False,
    wkwargs: Value = None,
    center: Value = True,
    *args: Value,
    **options: Value,
) -> None:
    frames = ctx.call(_SPECTROGRAM, n_fft, win_length, hop_length, pad, power=power, center=center)
    ctx.set(self, sample_rate=sample_rate, n_fft=n_fft, hop_length=ctx.get(frames, "hop_length"), n_mels=n_mels)
    ctx.set(self, spectrogram=frames, mel_scale=ctx.call(_MEL_SCALE, n_mels, n_stft=n_fft // 2 + 1))


@specs.rule(f"{_MEL}.forward")
def mel(ctx: Context, self: Instance, waveform: Tensor) -> Value:
    return ctx.call(ctx.get(self, "mel_scale"), ctx.call(ctx.get(self, "spectrogram"), waveform))


@specs.rule(f"{_MFCC}.__init__")
def mfcc_init(
    ctx: Context,
    self: Instance,
    sample_rate: Value = 16000,
    n_mfcc: Size = 40,
    dct_type: Value = 2,
    norm: Value = "ortho",
    log_mels: Value = False,
    melkwargs: DictValue | None = None,
) -> None:
    if melkwargs is not None and melkwargs.others:
        ctx.give_up("the options of the mel spectrogram are not known")
    inner = ctx.call(_MEL, sample_rate, **{str(key): value for key, value in melkwargs.entries()} if melkwargs else {})
    n_mels = ctx.get(inner, "n_mels", Size)
    ctx.require(
        le(n_mfcc, n_mels), "invalid-argument", "{op} cannot take {} coefficients from {} bands", n_mfcc, n_mels
    )
    ctx.set(self, n_mfcc=n_mfcc, amplitude_to_DB=ctx.call(f"{_T}.AmplitudeToDB"), MelSpectrogram=inner)
    set_buffers(ctx, self, dct_mat=_table(ctx, n_mels, n_mfcc))


@specs.rule(f"{_MFCC}.forward")
def mfcc(ctx: Context, self: Instance, waveform: Tensor) -> Tensor:
    bands = ctx.convert(ctx.call(ctx.get(self, "MelSpectrogram"), waveform), Tensor)
    return _projected(ctx, bands, ctx.get(self, "dct_mat", Tensor))


def _filter(ctx: Context, old: Size, new: Size, zeros: Value, rolloff: Value) -> tuple[Size, Size, Size]:
    """The stride of the convolution that resamples, its number of filters, and their length."""
    if not (isinstance(old, int) and isinstance(new, int) and isinstance(zeros, int) and isinstance(rolloff, float)):
        why = "a sample rate is not known"
        return ctx.fresh(why), ctx.fresh(why), ctx.fresh(why)
    ctx.require(min(old, new, rolloff) > 0, "invalid-argument", "{op} expects positive rates")
    old, new = old // math.gcd(old, new), new // math.gcd(old, new)
    return old, new, 2 * math.ceil(zeros * old / (min(old, new) * rolloff)) + old


@specs.rule("torchaudio.functional.resample")
def resample(
    ctx: Context,
    waveform: Tensor,
    orig_freq: Size,
    new_freq: Size,
    lowpass_filter_width: Value = 6,
    rolloff: Value = 0.99,
    *args: Value,
    **options: Value,
) -> Tensor:
    if ctx.same(orig_freq, new_freq):
        return waveform
    leading, (samples,) = ctx.trailing(waveform, 1)
    stride, filters, taps = _filter(ctx, orig_freq, new_freq, lowpass_filter_width, rolloff)
    ctx.cost(2, *leading, samples // stride + 1, filters, taps)
    # The library rounds the new length to single precision before it rounds it up.
    scaled = samples * filters
    if isinstance(scaled, int) and isinstance(stride, int) and scaled < stride * 2**24:
        (rounded,) = struct.unpack("f", struct.pack("f", scaled / stride))
        return waveform.with_shape(*leading, math.ceil(rounded))
    return waveform.with_shape(*leading, ctx.fresh("it depends on the sample rates", name="resampled"))


@specs.rule(f"{_RESAMPLE}.__init__")
def resample_init(
    ctx: Context,
    self: Instance,
    orig_freq: Size = 16000,
    new_freq: Size = 16000,
    resampling_method: Value = None,
    lowpass_filter_width: Value = 6,
    rolloff: Value = 0.99,
    *args: Value,
    **options: Value,
) -> None:
    ctx.set(self, orig_freq=orig_freq, new_freq=new_freq, lowpass_filter_width=lowpass_filter_width, rolloff=rolloff)
    if ctx.same(orig_freq, new_freq) is False:
        _, filters, taps = _filter(ctx, orig_freq, new_freq, lowpass_filter_width, rolloff)
        set_buffers(ctx, self, kernel=_table(ctx, filters, 1, taps))


@specs.rule(f"{_RESAMPLE}.forward")
def resample_forward(ctx: Context, self: Instance, waveform: Tensor) -> Tensor:
    old, new = (ctx.get(self, name, Size) for name in ("orig_freq", "new_freq"))
    return resample(ctx, waveform, old, new, ctx.get(self, "lowpass_filter_width"), ctx.get(self, "rolloff"))
