"""The shapes of what a tokenizer gives. The evaluator runs this text; nothing imports it."""

import torch
from _shapelens import is_known as is_whole
from torch._drivers import Partial, is_known, new_size, open_row, tokens, unknown, unknown_number
from transformers._written.checkpoints import kind_of, named_size, one_or_more, settings

SEQUENCES = ("input_ids", "token_type_ids", "attention_mask", "special_tokens_mask")
BY_TEXT = "this depends on the text"
ONE = "one"
NO_LIMIT = 10**20


class Encoding(dict):
    """A `BatchEncoding` or a `BatchFeature`."""

    has_all_keys = True

    def __getattr__(self, name):
        return self[name] if name in self else unknown(f"`{name}` of this encoding is not known")

    def __contains__(self, name):
        return name in [key for key in self if is_known(key)]

    def values(self):
        return dict.values(self) if self.has_all_keys else unknown("the keys depend on the kind of tokenizer")

    def to(self, *args, **options):
        for key in [key for key in self if is_known(key)]:
            if not any(is_known(arg) and isinstance(arg, torch.dtype) for arg in args) or self[key].is_floating_point():
                self[key] = self[key].to(*args, **options)
        return self


def converted(tensor, return_tensors):
    if not is_known(return_tensors) or return_tensors not in ("pt", "np"):
        return unknown("it is not known what kind of array this is")
    return tensor if return_tensors == "pt" else tensor.numpy()


def _count(text, is_split_into_words):
    """How many texts there are: `ONE` for one that is not in a list, and None if that is not known."""
    if kind_of(text) != "sequence":
        return ONE if kind_of(text) == "str" else None
    if is_split_into_words is False:
        return len(text)
    kind = kind_of(text[0]) if is_split_into_words is True else None
    return ONE if kind == "str" else len(text) if kind == "sequence" else None


def _is_one(count):
    return kind_of(count) == "str"


def _ids(count, length, return_tensors, *inner):
    if return_tensors is None:
        row = tokens(length)
        if count is None or inner:
            return unknown("it is not known how these lists nest")
        return row if _is_one(count) else [row for _ in range(count)]
    rows = (
        new_size("texts", "it is not known how many texts there are")
        if count is None
        else 1
        if _is_one(count)
        else count
    )
    ids = torch.empty(rows, length, *inner, dtype=torch.long)
    return converted(one_or_more(ids) if count is None else ids, return_tensors)


class Tokenizer(Partial):
    def __init__(self, checkpoint, names, options):
        saved = {**(settings(checkpoint, "tokenizer_config.json", options) or {}), **options}
        limit = saved.get("model_max_length")
        self.model_max_length = named_size(checkpoint, "model_max_length") if limit is None else limit
        self._limit = None if limit is not None and limit > NO_LIMIT else self.model_max_length
        self.vocab_size = new_size("vocab_size", "the vocabulary of a tokenizer is not read")
        self._length = new_size("num_tokens", "the vocabulary of a tokenizer is not read")
        self._names = saved.get("model_input_names", names)
        self.deprecation_warnings = {}

    def __len__(self):
        return self._length

    def add_tokens(self, *args, **options):
        self._length = new_size("num_tokens", "tokens were added to the vocabulary")
        return unknown_number()

    def decode(self, *args, **options):
        return str(unknown(BY_TEXT))

    def batch_decode(self, sequences, *args, **options):
        return [self.decode() for _ in range(len(sequences))]

    def _steps(self, padding, is_cut, max_length, multiple):
        """Padding alone leaves a longer text as it is."""
        limit = self._limit if max_length is None else max_length
        if not (is_known(padding) and padding == "max_length" and is_cut) or limit is None:
            return new_size("T", BY_TEXT)
        return limit if multiple is None else -(-limit // multiple) * multiple

    def _encoded(self, count, padding=False, truncation=None, max_length=None, return_tensors=None, **options):
        is_cut = is_known(truncation) and truncation not in (None, False, "do_not_truncate")
        length = self._steps(padding, is_cut, max_length, options.get("pad_to_multiple_of"))
        if options.get("return_overflowing_tokens", False) is not False:
            count = new_size("rows", "long texts are cut into several rows")
        names = list(self._names or SEQUENCES[:3])
        for name in SEQUENCES[1:]:
            wanted = options.get(f"return_{name}")
            names = [*names, name] if wanted is True else [n for n in names if n != name or wanted is not False]
        found = Encoding({name: _ids(count, length, return_tensors) for name in SEQUENCES if name in names})
        if options.get("return_offsets_mapping") is True:
            found["offset_mapping"] = _ids(count, length, return_tensors, 2)
        found.has_all_keys = self._names is not None or "return_token_type_ids" in options
        return found

    def __call__(self, text=None, text_pair=None, text_target=None, *, is_split_into_words=False, **options):
        count = _count(text_target if text is None else text, is_split_into_words)
        found = self._encoded(count, **options)
        if text is not None and text_target is not None:
            found["labels"] = self(text_target, is_split_into_words=is_split_into_words, **options)["input_ids"]
        return found

    def encode_plus(self, text=None, text_pair=None, add_special_tokens=True, **options):
        return self._encoded(ONE, **options)

    def batch_encode_plus(self, batch_text_or_text_pairs, add_special_tokens=True, **options):
        return self._encoded(len(batch_text_or_text_pairs), **options)

    def encode(self, text=None, text_pair=None, add_special_tokens=True, **options):
        return self._encoded(ONE, **options)["input_ids"]

    def pad(self, encoded_inputs, padding=True, max_length=None, return_tensors=None, **options):
        if kind_of(encoded_inputs) != "sequence" or return_tensors is None:
            return unknown("it is not known what these samples hold")
        first, count = encoded_inputs[0], len(encoded_inputs)
        length = new_size("T", "the longest text of the batch decides it")
        keys = [key for key in first if is_known(key)] if is_known(first) else []
        found = Encoding(() if is_whole(first) else open_row(keys, "the columns of this data set are not known"))
        for key in keys if "input_ids" in keys else (*keys, "input_ids", "attention_mask"):
            if key in SEQUENCES:
                found[key] = _ids(count, length, return_tensors)
            elif not is_known(first[key]):
                found[key] = first[key]
            else:
                column = torch.utils.data.default_collate([torch.as_tensor(row[key]) for row in encoded_inputs])
                found[key] = converted(column, return_tensors)
        return found

    add_special_tokens = add_tokens


def load(cls, pretrained_model_name_or_path, *args, **options):
    names = None if cls.__name__ == "AutoTokenizer" else cls.model_input_names
    return Tokenizer(pretrained_model_name_or_path, names if is_known(names) else None, options)


def _padded_inputs(collator, samples):
    first = samples[0]
    if is_known(first) and not isinstance(first, dict):
        samples = [{"input_ids": sample} for sample in samples]
    elif is_known(first):
        samples = [{key: row[key] for key in row if is_known(key) and key in SEQUENCES[:3]} for row in samples]
    return collator.tokenizer.pad(samples, return_tensors="pt")


def collate_with_labels(self, samples):
    batch = _padded_inputs(self, samples)
    batch["labels"] = batch["input_ids"].clone()
    return batch


def collate_with_targets(self, features, return_tensors=None):
    batch = _padded_inputs(self, features)
    batch["labels"] = _ids(len(features), new_size("S", "the longest target of the batch decides it"), "pt")
    return batch
