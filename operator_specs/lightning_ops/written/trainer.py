"""The order in which a `Trainer` calls hooks and steps. The evaluator runs this text; nothing imports it.

One epoch stands for all, so that its number is not known, and neither is the number of its batches.
"""

import inspect

import torch
from lightning.pytorch.core import Callback, LightningDataModule
from torch._drivers import Partial, is_known, new_size, placed, precision_context, some_batches, unknown, unknown_number


def _is_group(loaders):
    """A list of loaders, and not a list of batches."""
    if not is_known(loaders) or not isinstance(loaders, (list, tuple, dict)):
        return False
    items = loaders.values() if isinstance(loaders, dict) else loaders
    return any(not is_known(item) or isinstance(item, torch.utils.data.DataLoader) for item in items)


def _combined(loaders):
    """A training batch has one of each loader. Which of them is a last, smaller one is not followed."""
    if not _is_group(loaders):
        return next(iter(loaders))
    if isinstance(loaders, dict):
        return {name: _combined(loader) for name, loader in loaders.items()}
    return type(loaders)([_combined(loader) for loader in loaders])


def _is_data_module(value):
    return is_known(value) and isinstance(value, LightningDataModule)


class Trainer(Partial):
    def __init__(self, *args, callbacks=None, precision=None, **options):
        self.callbacks = callbacks if is_known(callbacks) and isinstance(callbacks, list) else [callbacks]
        self._keeps_precision = is_known(precision) and precision in (None, 32, "32", "32-true")
        self._options = options
        self.lightning_module = self.datamodule = None
        is_alone = all(is_known(n) and n == 1 for n in (options.get("devices"), options.get("num_nodes", 1)))
        self.world_size = 1 if is_alone else new_size("world_size", "this is the number of processes")

    @classmethod
    def from_argparse_args(cls, args, **options):
        return cls(**{"precision": getattr(args, "precision", None), **options})

    @classmethod
    def add_argparse_args(cls, parent_parser, **options):
        return parent_parser

    def fit(self, model, train_dataloaders=None, val_dataloaders=None, datamodule=None, *args, **options):
        train_dataloaders = options.get("train_dataloader", train_dataloaders)
        train_dataloaders = self._start(model, "fit", train_dataloaders, datamodule)
        optimizers = self._call(model, "configure_optimizers")
        self._hook("on_fit_start")
        loaders = self._loaders("train_dataloader", train_dataloaders)
        self._hook("on_train_start")
        self._hook("on_train_epoch_start")
        outputs = []
        for batch in some_batches([_combined(loaders)] if _is_group(loaders) else loaders):
            outputs.append(self._train_on(batch, optimizers))
        self._call(model, "training_epoch_end", outputs)
        if self._options.get("limit_val_batches") != 0:
            self._evaluate("validation", self._loaders("val_dataloader", val_dataloaders))
            model.train()
        self._hook("on_train_epoch_end")
        self._hook("on_train_end")
        self._hook("on_fit_end")

    def validate(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **options):
        dataloaders = self._start(model, "validate", options.get("val_dataloaders", dataloaders), datamodule)
        self._evaluate("validation", self._loaders("val_dataloader", dataloaders))
        return unknown("these are the logged metrics")

    def test(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **options):
        dataloaders = self._start(model, "test", options.get("test_dataloaders", dataloaders), datamodule)
        self._evaluate("test", self._loaders("test_dataloader", dataloaders))
        return unknown("these are the logged metrics")

    def predict(self, model=None, dataloaders=None, datamodule=None, *args, **options):
        dataloaders = self._start(model, "predict", dataloaders, datamodule)
        return placed(self._evaluate("predict", self._loaders("predict_dataloader", dataloaders)))

    def _start(self, model, stage, loaders, datamodule):
        """Returns the loaders that were given, for which a data module may have been."""
        if _is_data_module(loaders):
            loaders, datamodule = None, loaders
        if model is not None:
            self.lightning_module = self.model = model
        if datamodule is not None:
            self.datamodule = datamodule
        owners = [owner for owner in (self.datamodule, self.lightning_module) if owner is not None]
        for owner in owners:
            owner.trainer = self
            owner.prepare_data()
        for owner in owners:
            owner.setup(stage=stage)
        self._call(self.lightning_module, "configure_model")
        placed(self.lightning_module, self._keeps_precision)
        return loaders

    def _loaders(self, hook, given):
        if given is None and self.datamodule is not None:
            given = getattr(self.datamodule, hook)()
        return getattr(self.lightning_module, hook)() if given is None else given

    def _call(self, owner, name, *args):
        method = getattr(owner, name, None)
        return None if method is None else method(*args)

    def _hook(self, name, *args):
        for callback in self.callbacks:
            if is_known(callback) and isinstance(callback, Callback):
                self._call(callback, name, self, self.lightning_module, *args)
        self._call(self.lightning_module, name, *args)

    def _transferred(self, batch, loader_index):
        batch = placed(batch, self._keeps_precision)
        for name, args in (
            ("on_before_batch_transfer", ()),
            ("transfer_batch_to_device", (torch.device(unknown()),)),
            ("on_after_batch_transfer", ()),
        ):
            data = self.datamodule
            is_own = _is_data_module(data) and getattr(type(data), name) is not getattr(LightningDataModule, name)
            batch = getattr(data if is_own else self.lightning_module, name)(batch, *args, loader_index)
        return batch

    def _step(self, name, *args):
        """A step need not take the index of its batch."""
        step = getattr(self.lightning_module, name, None)
        if step is None or not is_known(step):
            return unknown(f"`{name}` was not found")
        parameters = inspect.signature(step).parameters
        with precision_context(self._keeps_precision):
            return step(args[0]) if len(parameters) == 1 and "args" not in parameters else step(*args)

    def _train_on(self, batch, optimizers):
        batch, index = self._transferred(batch, 0), unknown_number("this is the index of a batch")
        self._hook("on_train_batch_start", batch, index)
        step = getattr(self.lightning_module, "training_step", None)
        if step is not None and is_known(step) and "optimizer_idx" in inspect.signature(step).parameters:
            has_schedulers = isinstance(optimizers, (list, tuple)) and isinstance(optimizers[0], list)
            count = len(optimizers[0] if has_schedulers else optimizers)
            output = [self._step("training_step", batch, index, optimizer) for optimizer in range(count)]
        else:
            output = self._step("training_step", batch, index)
            output = {"loss": output} if is_known(output) and isinstance(output, torch.Tensor) else output
        self._hook("on_train_batch_end", output, batch, index)
        return output

    def _evaluate(self, stage, loaders):
        if loaders is None:
            return None
        model, found = self.lightning_module, []
        group = (
            [loaders] if not _is_group(loaders) else list(loaders.values() if isinstance(loaders, dict) else loaders)
        )
        model.eval()
        self._hook(f"on_{stage}_start")
        self._hook(f"on_{stage}_epoch_start")
        for position, loader in enumerate(group):
            outputs, extra = [], (position,) if len(group) > 1 else ()
            for batch in some_batches(loader):
                batch, index = self._transferred(batch, position), unknown_number("this is the index of a batch")
                self._hook(f"on_{stage}_batch_start", batch, index, *extra)
                output = self._step(f"{stage}_step", batch, index, *extra)
                self._hook(f"on_{stage}_batch_end", output, batch, index, *extra)
                outputs.append(output)
            found.append(outputs)
        found = found[0] if len(group) == 1 else found
        self._call(model, f"{stage}_epoch_end", found)
        self._hook(f"on_{stage}_epoch_end")
        self._hook(f"on_{stage}_end")
        return found


class LightningCLI(Partial):
    """Only one that builds its classes with their defaults, and leaves the running to the script, is followed."""

    def __init__(self, model_class=None, datamodule_class=None, *args, run=True, trainer_defaults=None, **options):
        has_settings = args or any(name.startswith(("args", "parser", "subclass")) for name in options)
        if type(self) is LightningCLI and not (run or has_settings or model_class is None):
            self.trainer = Trainer(**(trainer_defaults or {}))
            self.model = model_class()
            self.datamodule = None if datamodule_class is None else datamodule_class()
