"""Imports torchvision and torchaudio even where their compiled parts are for another build of torch."""

import functools
import importlib
import os
from unittest import mock

import torch


@functools.cache
def import_real_packages():
    """The result keeps the declared operators alive."""
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
    library = torch.library.Library("torchvision", "FRAGMENT")
    # Only torchvision's detection operators and torchaudio's filters are compiled, and no test calls them.
    with mock.patch.object(torch.ops, "load_library", side_effect=OSError):
        for name in ("nms", "qnms"):
            if not hasattr(torch.ops.torchvision, name):
                library.define(f"{name}(Tensor boxes, Tensor scores, float threshold) -> Tensor")
        importlib.import_module("torchvision")
    with mock.patch("pathlib.Path.glob", return_value=[]):
        importlib.import_module("torchaudio")
    return library
