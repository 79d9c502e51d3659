"""The classes that a Lightning project derives from. The evaluator runs this text; nothing imports it."""

from argparse import Namespace

import torch
from torch._drivers import Partial, constructor_arguments, is_known, placed, unknown


class AttributeDict:
    """Its entries are plain attributes, so that the hints of a function follow them too."""

    def __init__(self, entries=(), **named):
        self.update(entries, **named)

    def update(self, entries=(), **named):
        for key, value in dict(entries, **named).items():
            setattr(self, key, value)

    def __getitem__(self, key):
        return getattr(self, key)

    def __setitem__(self, key, value):
        setattr(self, key, value)

    def __contains__(self, key):
        return key in vars(self)

    def __iter__(self):
        return iter(vars(self))

    def get(self, key, default=None):
        return getattr(self, key, default)

    def keys(self):
        return vars(self).keys()

    def items(self):
        return vars(self).items()


class _Hooks:
    def save_hyperparameters(self, *args, ignore=None, frame=None, logger=True):
        given, others = constructor_arguments(self)
        if len(args) == 1 and not is_known(args[0]):
            given, others = {}, args
        elif len(args) == 1 and isinstance(args[0], dict):
            given, others = args[0], ()
        elif len(args) == 1 and not isinstance(args[0], str):
            given, others = (vars(args[0]), ()) if isinstance(args[0], Namespace) else ({}, args)
        elif args:
            given = {name: given[name] for name in args if name in given}
        if others:
            self.hparams = others[0]
        elif "hparams" not in vars(self):
            self.hparams = AttributeDict()
        ignored = [ignore] if isinstance(ignore, str) else ignore or ()
        for name, value in given.items():
            if name not in ignored:
                setattr(self.hparams, name, value)

    def _nothing(self, *args, **options):
        pass

    def on_before_batch_transfer(self, batch, dataloader_idx=0):
        return batch

    def transfer_batch_to_device(self, batch, device, dataloader_idx=0):
        return placed(batch)

    on_after_batch_transfer = on_before_batch_transfer
    prepare_data = setup = teardown = _nothing
    train_dataloader = val_dataloader = test_dataloader = predict_dataloader = _nothing

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path, map_location=None, hparams_file=None, strict=None, **kwargs):
        kwargs.pop("weights_only", None)
        return placed(cls(**unknown("this is saved in a checkpoint, which is not read"), **kwargs))


class LightningDataModule(_Hooks, Partial):
    def __init__(self, *args, **options):
        pass


class LightningModule(_Hooks, torch.nn.Module):
    def __init__(self, *args, **options):
        super().__init__()

    @property
    def device(self):
        return torch.device(unknown())

    def predict_step(self, batch, batch_idx=0, dataloader_idx=0):
        return self(batch)

    def freeze(self):
        self.requires_grad_(False).eval()

    def unfreeze(self):
        self.requires_grad_(True).train()

    def log(self, *args, **options):
        pass

    log_dict = print = manual_backward = toggle_optimizer = untoggle_optimizer = clip_gradients = log


class Callback:
    pass
