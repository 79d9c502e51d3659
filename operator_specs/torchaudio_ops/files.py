"""`torchaudio.load`."""

import io
import wave

from operator_specs.common.dtypes import CPU, FLOAT32
from shape_engine.rules import Context, Registry, Size, Tensor, Value

specs = Registry()

WAVE_HEADER_BYTES = 4096
_FROM_FILE = "it depends on the audio file"


def _header(ctx: Context, uri: Value) -> tuple[Size, Size, Size]:
    """The channels, the frames and the sample rate. They are known for a WAV file of whole numbers."""
    try:
        with wave.open(io.BytesIO(ctx.read_file(uri, WAVE_HEADER_BYTES) or b"")) as file:
            channels, width, rate, frames, *_ = file.getparams()
    except (wave.Error, EOFError, RuntimeError):
        channels = width = rate = frames = 0
    # A file that was written as a stream claims the greatest length.
    if not rate or not 0 < frames * channels * width < 2**31 - WAVE_HEADER_BYTES:
        return ctx.fresh(_FROM_FILE, name="channels"), ctx.fresh(_FROM_FILE, name="samples"), ctx.fresh(_FROM_FILE)
    name = f"`{ctx.path_text(uri)}`"
    return ctx.sourced(channels, name, "channel"), ctx.sourced(frames, name, "sample"), rate


@specs.rule("torchaudio.load")
def load(
    ctx: Context,
    uri: Value,
    frame_offset: Size = 0,
    num_frames: Size = -1,
    normalize: Value = True,
    channels_first: bool = True,
    *args: Value,
    **options: Value,
) -> Value:
    channels, frames, rate = _header(ctx, uri)
    if isinstance(frames, int) and isinstance(frame_offset, int) and isinstance(num_frames, int):
        frames = max(frames - frame_offset, 0) if frame_offset else frames
        frames = frames if num_frames < 0 else min(frames, num_frames)
    elif (frame_offset, num_frames) != (0, -1):
        frames = ctx.fresh(_FROM_FILE, name="samples")
    shape = (channels, frames) if channels_first else (frames, channels)
    return Tensor(shape, FLOAT32 if normalize is True else None, CPU), rate
