"""torchaudio's files and common transforms. Its other parts are read from source."""

from operator_specs.common.names import under
from shape_engine.rules import Library

SPECTRAL = "Spectrogram MelScale MelSpectrogram MFCC Resample"
SHAPE_KEEPING = (
    "AmplitudeToDB FrequencyMasking TimeMasking SpecAugment Vol Fade ComputeDeltas SlidingWindowCmn Preemphasis"
)

LIBRARY = Library(
    *under("torchaudio", "load functional.resample"),
    *under("torchaudio.transforms", f"{SPECTRAL} {SHAPE_KEEPING}"),
    version="2.11.1",
)
