"""The shapes of what image and audio processors give. The evaluator runs this text; nothing imports it."""

import re

import torch
from torch._drivers import Partial, is_known, new_size, unknown
from transformers._written.checkpoints import kind_of, named_size, one_or_more, settings
from transformers._written.tokenizers import Encoding, Tokenizer, converted

FILE = "preprocessor_config.json"
IMAGES = ("vit", "deit", "beit", "bit", "clip", "siglip", "blip", "segformer", "convnext", "mobilenetv2")
"""The families that give each image as one tensor, whose sides their settings decide."""
RELATIVES = {"resnet": "convnext", "swin": "vit", "dinov2": "bit"}


def _family(cls, checkpoint, saved):
    name = saved.get("image_processor_type", saved.get("feature_extractor_type"))
    name = name if cls.__name__.startswith("Auto") else cls.__name__
    if isinstance(name, str):
        return re.sub("Image|Processor|FeatureExtractor|Fast|Pil", "", name).lower()
    words = re.split("[-_/]", checkpoint.lower()) if is_known(checkpoint) and isinstance(checkpoint, str) else ()
    found = [RELATIVES.get(word, word) for word in words if word in (*IMAGES, *RELATIVES, "whisper", "wav2vec2")]
    return found[0] if found else None


class Extractor(Partial):
    def __init__(self, family, checkpoint, saved):
        self._family, self._checkpoint = family, checkpoint
        self._saved = saved
        for key, value in saved.items():
            setattr(self, key, value)

    def _setting(self, name, options):
        return options[name] if name in options else vars(self).get(name)

    def _size(self, name, options):
        size = self._setting(name, options)
        return named_size(self._checkpoint, name, FILE) if size is None else size

    def _sides(self, options):
        crops = self._setting("do_center_crop", options)
        size = self._setting("crop_size" if crops is True else "size", options)
        may_crop = crops is None and self._family in ("deit", "beit", "bit", "clip", "mobilenetv2")
        if not may_crop and (crops is True or self._setting("do_resize", options) is True) and is_known(size):
            if isinstance(size, int):
                return size, size
            if isinstance(size, dict) and "height" in size:
                return size["height"], size["width"]
            if isinstance(size, dict) and "shortest_edge" in size and self._family == "convnext":
                return size["shortest_edge"], size["shortest_edge"]
        why = f"no `{FILE}` in a local folder or cache fixes it"
        return new_size("height", why), new_size("width", why)

    def __call__(self, samples=None, *args, return_tensors=None, **options):
        for name in ("images", "audio", "raw_speech"):
            samples = options.get(name, samples)
        rank = 3 if self._family in IMAGES else 1
        if kind_of(samples) == "sequence" and (rank == 3 or kind_of(samples[0]) == "sequence"):
            count = len(samples)
        elif kind_of(samples) == "sequence":
            count = len(samples) if is_known(samples[0]) and hasattr(samples[0], "shape") else None
        elif is_known(samples):
            count = len(samples) if hasattr(samples, "ndim") and samples.ndim > rank else 1
        else:
            count = None
        if self._family in IMAGES:
            key, sizes = "pixel_values", (self._channels(samples, options), *self._sides(options))
        elif self._family == "whisper" and "padding" not in options and "max_length" not in options:
            key, sizes = "input_features", (self._size("feature_size", options), self._size("nb_max_frames", options))
        elif self._family == "wav2vec2":
            key, sizes = "input_values", (new_size("T", "this depends on the recording"),)
        else:
            return unknown("it is not known what this kind of processor gives")
        batch = torch.empty(
            new_size("samples", "it is not known how many there are") if count is None else count, *sizes
        )
        found = Encoding({key: converted(one_or_more(batch) if count is None else batch, return_tensors)})
        found.has_all_keys = self._family in IMAGES
        return found

    def _channels(self, samples, options):
        """Normalising takes a mean for each channel."""
        mean = self._setting("image_mean", options)
        if self._setting("do_normalize", options) is True and isinstance(mean, list):
            return len(mean)
        return named_size(self._checkpoint, "num_channels")

    preprocess = __call__


class Processor(Partial):
    def __init__(self, extractor, tokenizer):
        self.image_processor = self.feature_extractor = extractor
        self.tokenizer = tokenizer
        self.decode, self.batch_decode = tokenizer.decode, tokenizer.batch_decode

    def __call__(self, *args, text=None, return_tensors=None, **options):
        is_audio = self.feature_extractor._family not in IMAGES
        if len(args) > 1 or (args and not is_audio):
            return unknown("the order of a processor's arguments depends on the release")
        has_samples = args or "images" in options or "audio" in options
        own = options if is_audio else {key: options[key] for key in ("images",) if key in options}
        found = self.feature_extractor(*args, return_tensors=return_tensors, **own) if has_samples else Encoding()
        if text is not None:
            tokens = self.tokenizer(text, return_tensors=return_tensors, **options)
            found.update({"labels": tokens["input_ids"]} if is_audio and has_samples else tokens)
            found.has_all_keys = False
        return found


def load_extractor(cls, pretrained_model_name_or_path, *args, **options):
    checkpoint = pretrained_model_name_or_path
    nested = settings(checkpoint, "processor_config.json", options) or {}
    saved = nested.get("image_processor") or nested.get("feature_extractor") or settings(checkpoint, FILE, options)
    saved = {**(saved if isinstance(saved, dict) else {}), **options}
    return Extractor(_family(cls, checkpoint, saved), checkpoint, saved)


def load(cls, pretrained_model_name_or_path, *args, **options):
    extractor = load_extractor(cls, pretrained_model_name_or_path, **options)
    # Others put tokens for the image into the text.
    named = vars(extractor).get("processor_class", "").removesuffix("Processor").lower() or extractor._family
    if named != extractor._family or named not in ("clip", "blip", "whisper", "wav2vec2"):
        return unknown("it is not known what this kind of processor gives")
    return Processor(extractor, Tokenizer(pretrained_model_name_or_path, ["input_ids", "attention_mask"], options))
