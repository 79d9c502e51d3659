"""How a `Trainer` feeds its model, in one process. The evaluator runs this text; nothing imports it."""

import inspect

import torch
from torch._drivers import Partial, is_known, new_size, placed, precision_context, some_batches, unknown
from transformers._written.checkpoints import kind_of, overwrite
from transformers._written.tokenizers import Tokenizer


class TrainingArguments(Partial):
    def __init__(self, output_dir=None, **options):
        self.output_dir, self.fp16, self.bf16, self.remove_unused_columns = output_dir, False, False, True
        self.per_device_train_batch_size = self.per_device_eval_batch_size = 8
        self.device = torch.device(unknown())
        for name, value in options.items():
            setattr(self, name, value)


def _with_labels(batch):
    for name in ("label", "label_ids"):
        if name in [key for key in batch if is_known(key)]:
            batch["labels"] = batch.pop(name)
    return batch


def _stacked(samples):
    first = samples[0]
    if not is_known(first) or not isinstance(first, dict):
        return unknown("the columns of this data set are not known")
    keys = [key for key in first if kind_of(first[key]) not in ("none", "str")]
    rows = [{key: torch.as_tensor(sample[key]) for key in keys} for sample in samples]
    return _with_labels(torch.utils.data.default_collate(rows))


class Trainer(Partial):
    def __init__(self, model=None, args=None, data_collator=None, train_dataset=None, eval_dataset=None, **options):
        self.model = options["model_init"]() if model is None and "model_init" in options else model
        self.args = TrainingArguments() if args is None else args
        self.train_dataset, self.eval_dataset, self.data_collator = train_dataset, eval_dataset, data_collator
        self.processing_class = self.tokenizer = options.get("processing_class", options.get("tokenizer"))
        self.compute_loss_func = options.get("compute_loss_func")
        self._keeps_precision = self._setting("fp16") is False and self._setting("bf16") is False
        placed(self.model)

    def _setting(self, name):
        value = getattr(self.args, name)
        return value if is_known(value) else None

    def _collated(self, samples):
        if (
            is_known(samples[0])
            and isinstance(samples[0], dict)
            and self._setting("remove_unused_columns") is not False
        ):
            used = ("label", "label_ids", *self._parameters())
            samples = [{key: row[key] for key in row if is_known(key) and key in used} for row in samples]
        if self.data_collator is not None:
            return self.data_collator(samples)
        if isinstance(self.tokenizer, Tokenizer):
            return _with_labels(self.tokenizer.pad(samples, return_tensors="pt"))
        return _stacked(samples)

    def _parameters(self):
        names = list(inspect.signature(self.model.forward).parameters)
        usual = ("token_type_ids", "pixel_values", "decoder_input_ids", "start_positions", "end_positions")
        return [*names, *usual] if "inputs" in names else names

    def _loader(self, dataset, batch_size):
        batch_size = batch_size if is_known(batch_size) else new_size("B", "the options are not known")
        return torch.utils.data.DataLoader(
            dataset, batch_size=batch_size, collate_fn=self._collated, drop_last=unknown()
        )

    def get_train_dataloader(self):
        return self._loader(self.train_dataset, self.args.per_device_train_batch_size)

    def get_eval_dataloader(self, eval_dataset=None):
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        return self._loader(dataset, self.args.per_device_eval_batch_size)

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        if self.compute_loss_func is None:
            outputs = model(**inputs)
            loss = outputs["loss"] if isinstance(outputs, dict) else outputs[0]
        else:
            labels = inputs.pop("labels")
            outputs = model(**inputs)
            loss = self.compute_loss_func(outputs, labels, num_items_in_batch=unknown())
        return (loss, outputs) if return_outputs else loss

    def _run(self, loader, is_training):
        self.model.train(is_training)
        for batch in some_batches(loader):
            with precision_context(self._keeps_precision):
                if is_training:
                    self.compute_loss(self.model, placed(batch))
                else:
                    self.model(**placed(batch))
        return unknown("these are the results of a run")

    def _is_plain(self, step):
        """A step of the user's own may feed the model in any way."""
        return is_known(self.model) and getattr(type(self), step, None) is None

    def train(self, *args, **options):
        return self._run(self.get_train_dataloader(), True) if self._is_plain("training_step") else unknown()

    def evaluate(self, eval_dataset=None, *args, **options):
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        is_plain = self._is_plain("prediction_step") and type(self).compute_loss is Trainer.compute_loss
        if not is_plain or dataset is None or (is_known(dataset) and isinstance(dataset, dict)):
            return unknown()
        return self._run(self.get_eval_dataloader(dataset), False)

    def predict(self, test_dataset, *args, **options):
        return self.evaluate(test_dataset)

    def save_model(self, output_dir=None, **options):
        overwrite(self.args.output_dir if output_dir is None else output_dir)
