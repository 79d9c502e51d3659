"""Generated models of any size, and the edits that are made to them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

_HEADER = "import torch\nfrom torch import nn\n\nfrom shared import split_heads\n"
_SHARED = """\
def split_heads(x, heads):
    B, T, C = x.shape
    return x.view(B, T, heads, C // heads).transpose(1, 2)
"""
_MODEL = """

class Block{n}(nn.Module):
    def __init__(self, width, heads, ratio=4):
        super().__init__()
        self.heads = heads  # block {n}
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.mlp = nn.Sequential(nn.Linear(width, ratio * width), nn.GELU(), nn.Linear(ratio * width, width))

    def forward(self, x, mask=None):
        B, T, C = x.shape  # block {n}
        q, k, v = (split_heads(part, self.heads) for part in self.qkv(self.norm(x)).chunk(3, -1))
        scores = q @ k.transpose(-2, -1)
        if mask is not None:
            scores = scores.masked_fill(mask, float("-inf"))
        mixed = scores.softmax(-1) @ v
        x = x + mixed.transpose(1, 2).reshape(B, T, C)
        return x + self.mlp(x)


class Classifier{n}(nn.Module):
    def __init__(self, width=64, heads=4, depth=6, classes=10):
        super().__init__()
        self.patches = nn.Conv2d(3, width, 8, stride=8)
        self.blocks = nn.ModuleList([Block{n}(width, heads) for _ in range(depth)])
        self.head = nn.Linear(width, classes)

    def forward(self, images):
        x = self.patches(images).flatten(2).transpose(1, 2)
        for block in self.blocks:
            x = block(x)
        logits = self.head(x.mean(1))  # classifier {n}
        return logits
"""


def source(models: int) -> str:
    return _HEADER + "".join(_MODEL.format(n=n) for n in range(models))


def write_project(folder: Path, files: int, models: int) -> list[Path]:
    folder.mkdir()
    (folder / "shared.py").write_text(_SHARED)
    paths = [folder / f"model_{n}.py" for n in range(files)]
    for path in paths:
        path.write_text(source(models))
    return paths


def _below(comment: str, statement: str) -> Callable[[str, int], tuple[str, int]]:
    def edit(text: str, size: int) -> tuple[str, int]:
        before, marker, after = text.partition(comment + "\n")
        return f"{before}{marker}        {statement.format(size)}\n{after}", before.count("\n") + 2

    return edit


EDITS = {
    "nothing depends on it": _below("x.shape  # block 0", "probe = torch.zeros({}, 3)"),
    "it reads a variable": _below("x.shape  # block 0", "probe = x.repeat({}, 1, 1)"),
    "it changes the result": _below("# classifier 0", "logits = logits.repeat({}, 1)"),
    "it is in __init__": _below("= heads  # block 0", "self.table = torch.zeros({}, width)"),
}
"""Each adds one line that holds a given size, and gives the new text with the number of that line."""
