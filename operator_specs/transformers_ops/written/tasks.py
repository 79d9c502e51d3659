"""What every model for a task gives, whatever its architecture. The evaluator runs this text; nothing imports it."""

import torch
from torch._drivers import Partial, is_known, new_size, placed, unknown
from transformers._written.checkpoints import kind_of, overwrite, token_axes

TASKS = (
    *("", "ForSequenceClassification", "ForTokenClassification", "ForMultipleChoice", "ForQuestionAnswering"),
    *("ForMaskedLM", "ForCausalLM", "ForSeq2SeqLM", "ForImageClassification"),
)
"""By what follows `AutoModel` in the name of a class."""
NOT_KNOWN = "this depends on the model's architecture, which is not known here"


def is_task(name):
    return name in TASKS


def _result(*sizes):
    return placed(torch.empty(sizes), False)


class Output(Partial):
    """The first fields of a model's output. What follows them differs between architectures."""

    def __init__(self, has_loss, **fields):
        self.loss = _result() if has_loss else None
        self._first = (self.loss, *fields.values()) if has_loss else tuple(fields.values())
        for name, value in fields.items():
            setattr(self, name, value)

    def __getitem__(self, key):
        if isinstance(key, str):
            return getattr(self, key)
        last = key.stop if isinstance(key, slice) else key + 1
        return self._first[key] if last is not None and 0 < last <= len(self._first) else unknown(NOT_KNOWN)

    def get(self, key, default=None):
        return getattr(self, key)


class AnyModel(torch.nn.Module):
    def __init__(self, task, config):
        super().__init__()
        self._task, self.config, self.layers = task, config, unknown(NOT_KNOWN)

    def forward(self, first=None, attention_mask=None, *args, input_ids=None, labels=None, **inputs):
        task, config = self._task, self.config
        is_text = task != "" or kind_of(first) == "none"
        input_ids = input_ids if kind_of(first) == "none" else first
        self.layers(_result())  # What it costs is not known.
        if task == "ForImageClassification":
            pixels = inputs.get("pixel_values", input_ids)
            return Output(labels is not None, logits=_result(pixels.shape[0], config.num_labels))
        if kind_of(input_ids) == "none" or any(
            name.startswith(("pixel", "logits", "input_")) for name in _names(inputs)
        ):
            return unknown(NOT_KNOWN)
        if task == "ForMultipleChoice":
            return Output(labels is not None, logits=_result(*input_ids.shape[:2]))
        axes = token_axes(input_ids, is_text, task == "ForCausalLM")
        if axes is None:
            return unknown(NOT_KNOWN)
        batch, length = axes
        if task == "" and "decoder_input_ids" not in _names(inputs):
            return self._encoded(batch, length, inputs.get("return_dict") is False)
        if task == "ForSequenceClassification":
            return Output(labels is not None, logits=_result(batch, config.num_labels))
        if task == "ForQuestionAnswering":
            scores = _result(batch, length)
            return Output(inputs.get("start_positions") is not None, start_logits=scores, end_logits=scores)
        if task == "ForSeq2SeqLM":
            targets = inputs["decoder_input_ids"] if "decoder_input_ids" in _names(inputs) else labels
            length = (input_ids if targets is None else targets).shape[1]
        logits = _result(batch, length, config.num_labels if task == "ForTokenClassification" else config.vocab_size)
        return Output(labels is not None, logits=logits) if task else unknown(NOT_KNOWN)

    def _encoded(self, batch, length, is_tuple):
        """Code that reads a pooled output or hidden states works only with a model that gives them."""
        states, pooled = _result(batch, length, self.config.hidden_size), _result(batch, self.config.hidden_size)
        output = Output(False, last_hidden_state=states)
        output.pooler_output = pooled
        output.hidden_states = tuple([states for _ in range(self.config.num_hidden_layers + 1)])
        return (states, *unknown(NOT_KNOWN)) if is_tuple else output

    def resize_token_embeddings(self, new_num_tokens=None, pad_to_multiple_of=None, mean_resizing=True):
        is_plain = new_num_tokens is not None and pad_to_multiple_of is None
        self.config.vocab_size = new_num_tokens if is_plain else new_size("vocab_size", NOT_KNOWN)
        return unknown(NOT_KNOWN)

    def generate(self, *args, **options):
        return generate(self, *args, **options)

    def save_pretrained(self, save_directory, *args, **options):
        overwrite(save_directory)


def _names(inputs):
    return [name for name in inputs if is_known(name)]


def generate(self, inputs=None, generation_config=None, *args, **options):
    names = _names(options)
    given = [options[name] for name in ("input_ids", "pixel_values", "input_features") if name in names]
    prompt = inputs if inputs is not None or not given else given[0]
    if prompt is None or generation_config is not None or "return_dict_in_generate" in names:
        return unknown("it is not known what `generate` gives with these arguments")
    count = prompt.shape[0] * (options["num_return_sequences"] if "num_return_sequences" in names else 1)
    length = new_size("length", "the model decides when to stop")
    return torch.empty(count, length, dtype=torch.long, device=prompt.device)
