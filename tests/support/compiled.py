"""Import this before torchvision, or a package that imports it.

Its compiled operators do not load beside a CPU build of torch, and its Python needs two of them to be declared.
"""

import contextlib
import importlib.util
from pathlib import Path

import torch

_DECLARED = torch.library.Library("torchvision", "FRAGMENT")

if (_spec := importlib.util.find_spec("torchvision")) is not None:
    for _path in Path(_spec.origin).parent.glob("_C*.so"):
        with contextlib.suppress(OSError):
            torch.ops.load_library(_path)
    for _name in ("nms", "qnms"):
        if not hasattr(torch.ops.torchvision, _name):
            _DECLARED.define(f"{_name}(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
