"""A two-level U-Net that gives each pixel a class."""

import torch
import torch.nn.functional as F
from torch import nn


def double_conv(in_channels, out_channels):
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, 3, padding=1),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(),
        nn.Conv2d(out_channels, out_channels, 3, padding=1),
        nn.ReLU(),
    )


class UNet(nn.Module):
    def __init__(self, classes, width=16):
        super().__init__()
        self.down1 = double_conv(3, width)
        self.down2 = double_conv(width, 2 * width)
        self.bottom = double_conv(2 * width, 4 * width)
        self.up2 = double_conv(6 * width, 2 * width)
        self.up1 = double_conv(3 * width, width)
        self.head = nn.Conv2d(width, classes, 1)

    def forward(self, images):
        full = self.down1(images)
        half = self.down2(F.max_pool2d(full, 2))
        x = self.bottom(F.max_pool2d(half, 2))

        x = F.interpolate(x, size=half.shape[2:])
        x = torch.cat([x, half], dim=1)
        x = self.up2(x)

        x = F.interpolate(x, size=full.shape[2:])
        x = torch.cat([x, full], dim=1)
        x = self.up1(x)
        return self.head(x)


if __name__ == "__main__":
    images = torch.randn(2, 3, 44, 60)
    logits = UNet(classes=5)(images)
    labels = logits.argmax(dim=1)
    print(labels.shape)
