import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(784, 128)
        self.second = nn.Linear(64, 10)

    def forward(self, x):
        B, _ = x.shape
        x = self.first(x)[:, :64]
        y = self.second(x)
        return y.sum(1) / B


unknown = torch.zeros(3, int(input()))
