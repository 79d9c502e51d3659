"""What libraries that drive a model share. The evaluator runs this text; nothing imports it."""

from contextlib import nullcontext

import torch
from torch._drivers import is_known, placed, unknown, unknown_number


class Partial:
    """The real class has more members than are written out."""

    def __getattr__(self, name):
        return unknown(f"`{name}` of this object is not followed")


class PlacedLoader:
    """A loader whose batches arrive on the model's device."""

    def __init__(self, loader):
        self.loader = loader

    def __iter__(self):
        return (placed(batch) for batch in self.loader)

    def __len__(self):
        return unknown_number()

    def __getattr__(self, name):
        return getattr(self.loader, name)


def prepared(value, keeps_precision):
    if not is_known(value):
        return value
    if isinstance(value, torch.nn.Module):
        return placed(value, keeps_precision)
    if isinstance(value, torch.utils.data.DataLoader):
        return PlacedLoader(value)
    return value


class _AnyPrecision:
    def __enter__(self):
        self._default, self._autocast = torch.get_default_dtype(), torch.autocast("cuda", enabled=unknown())
        torch.set_default_dtype(unknown())
        self._autocast.__enter__()

    def __exit__(self, *exception):
        self._autocast.__exit__(*exception)
        torch.set_default_dtype(self._default)


def precision_context(keeps_precision):
    return nullcontext() if keeps_precision else _AnyPrecision()


def open_row(keys, why):
    """The start of a sample that may have other keys than these. Among them may be labels, which a model acts on."""
    row = {str(unknown(why)): unknown(why)}
    if "label" not in keys and "labels" not in keys:
        row["labels"] = unknown(why)
    return row
