"""A training script with no annotations. Try CIFAR10 in the place of MNIST, or another kernel size."""

import argparse

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader
from torchvision import datasets, transforms

parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=64)
parser.add_argument("--channels", type=int, default=16)
args = parser.parse_args()

data = datasets.MNIST("data", download=True, transform=transforms.ToTensor())
features = nn.Sequential(nn.Conv2d(1, args.channels, 5), nn.ReLU(), nn.MaxPool2d(2))
head = nn.Linear(args.channels * 12 * 12, 10)
optimizer = torch.optim.Adam([*features.parameters(), *head.parameters()])

for images, labels in DataLoader(data, args.batch_size, shuffle=True):
    maps = features(images)
    logits = head(maps.flatten(1))
    loss = F.cross_entropy(logits, labels)
    correct = logits.argmax(1) == labels
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
