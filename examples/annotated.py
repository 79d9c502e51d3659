"""A gated MLP whose annotations shapelens checks. Python ignores them."""

from __future__ import annotations

from typing import Generic, TypeVar

import torch
import torch.nn.functional as F
from torch import nn

from shapelens.typing import Dim, Tensor

B = TypeVar("B")
T = TypeVar("T")
D = TypeVar("D")
H = TypeVar("H")


class GatedMLP(nn.Module, Generic[D, H]):
    def __init__(self, width: Dim[D], hidden: Dim[H]):
        super().__init__()
        self.up = nn.Linear(width, 2 * hidden)
        self.down = nn.Linear(hidden, width)

    def forward(self, x: Tensor[B, T, D]) -> Tensor[B, T, D]:
        both = self.up(x)
        gate, value = both.chunk(2, dim=-1)
        return self.down(F.silu(gate) * value)


def pool(x: Tensor[B, T, D]) -> Tensor[B, 2 * D]:
    mean = x.mean(dim=1)
    peak = x.amax(dim=1)
    return torch.cat([mean, peak], dim=1)


if __name__ == "__main__":
    x = torch.randn(4, 10, 32)
    y = GatedMLP(32, 96)(x)
    summary = pool(y)
    print(summary.shape)
