"""A small project of three files, a file of any length, and random edits to them."""

import random
import re

from operator_specs import load_registry
from shape_engine.workspace import Workspace

FILES = {
    "helpers.py": """\
import torch

WIDTH = 32


def split_heads(x, heads):
    B, T, C = x.shape
    parts = x.view(B, T, heads, C // heads)
    return parts.transpose(1, 2)


def causal(steps):
    ones = torch.ones(steps, steps)
    return ones.tril().bool()
""",
    "layers.py": """\
import torch
from torch import nn

from helpers import causal, split_heads


def pool(x):
    mean = x.mean(1)
    return mean


class Attention(nn.Module):
    def __init__(self, width, heads=4):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, x, mask=None):
        B, T, C = x.shape
        q, k, v = self.qkv(x).chunk(3, -1)
        q = split_heads(q, self.heads)
        scores = q @ split_heads(k, self.heads).mT
        if mask is None:
            mask = causal(T)
        weights = scores.masked_fill(~mask, 0.0).softmax(-1)
        mixed = weights @ split_heads(v, self.heads)  # (B, heads, T, size)
        return mixed.transpose(1, 2).reshape(B, T, C) * self.gain


class Tagger(nn.Module):
    def __init__(self, words, width, depth=2):
        super().__init__()
        self.embed = nn.Embedding(words, width)
        self.blocks = nn.ModuleList([Attention(width) for _ in range(depth)])
        self.head = nn.Linear(width, 5)

    def encode(self, ids):
        x = self.embed(ids)
        for block in self.blocks:
            x = x + block(x)
        return x

    def forward(self, ids):
        x = self.encode(ids)
        pooled = pool(x)
        logits = self.head(pooled)
        return logits
""",
    "train.py": """\
import torch
from helpers import WIDTH
from layers import Tagger


def normalise(x):
    centred = x - x.mean(-1, keepdim=True)
    return centred


def step(model, ids):
    x = model(ids)
    scores = normalise(x)
    return scores.sum()


def main():
    ids = torch.zeros(8, 16, dtype=torch.long)
    x = Tagger(100, WIDTH)(ids)
    scaled = normalise(x)
    return scaled


sample = normalise(torch.ones(4, WIDTH))
loss = step(Tagger(100, 16), torch.zeros(2, 7, dtype=torch.long))
""",
}
_START = """\
from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

WIDTH = 32


def pool(x):
    mean = x.mean(1)
    return mean
"""
_FAMILY = """

Tokens{n} = Float[Tensor, "B T 32"]


def table{n}(size):
    rows = torch.ones(size, WIDTH)
    return rows


TABLE{n} = table{n}(3)


@dataclass
class Config{n}:
    width: int = 32
    classes: int = 3


class Base{n}(nn.Module):
    def __init__(self, width):
        super().__init__()
        hidden = 2 * width
        self.mlp = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width))
        self.gain = nn.Parameter(torch.ones(width))

    def forward(self, x):
        y = self.mlp(x) * self.gain
        return x + y


class Block{n}(Base{n}):
    def widen(self, x):
        wide = self.mlp[0](x)
        return wide


class Net{n}(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.block = Block{n}(config.width)
        self.head = nn.Linear(config.width, config.classes)
        self.last = None

    def encode(self, x):
        x = self.block(x)
        self.last = x
        return pool(x)

    def forward(self, x: Tokens{n}):
        pooled = self.encode(x)
        logits = self.head(pooled)
        return logits

    def weights(self):
        first = next(self.parameters())
        return first


def compare{n}(x):
    scores = x @ TABLE{n}.T
    return scores


def example{n}():
    net = Net{n}(Config{n}())
    logits = net(torch.zeros(2, 4, WIDTH))
    return logits
"""


def one_file(families):
    """A project whose only file has some seventy lines for each family of classes."""
    return {"layers.py": _START + "".join(_FAMILY.format(n=n) for n in range(families))}


STATEMENTS = [
    "{new} = {old} + 1",
    "{new} = {old} * {other}",
    "{new} = {old}[None]",
    "{new} = {old}.sum(-1)",
    "{new} = {old}.flatten(1)",
    "{new} = {old}.permute(0, 2, 1)",
    "{new} = {old}[{old} > 0]",
    "{new} = {old} @ torch.ones(32, 6)",
    "{new} = torch.zeros(3, 4)",
    "{new} = torch.ones({old}.size(0), {other})",
    "{new} = torch.ones(2) + torch.ones(3)",
    "{new} = {old}.size(-1)",
    "{new} = {old}.half()",
    "{new} = {old}",
    "{new} = {old}  # (N, L, D)",
    "{new} = [{old}, {other}]",
    "{new} = pool({old})",
    "{new} = normalise({old})",
    "{new} = self.head({old})",
    "{new} = self.gain",
    "{new} = self.extra",
    "{old} = {old}[:, 0]",
    "{old} = {old}.transpose(0, 1)",
    "{old}.unsqueeze_(0)",
    "{old}.shape",
    "N, L, D = {old}.shape",
    "self.extra = torch.ones(2, 9)",
    "self.head = nn.Linear(7, 2)",
    "{new} = self.spare = torch.zeros(5, 3)",
    "self.spare = nn.Linear({old}, 3)",
    "self.gain = torch.zeros(5)",
    "self.size = {old} * 2",
    "{new} = 3",
    "assert {old}.ndim == 3",
    "if {old}.ndim == 2: {old} = {old}[None]",
    "return {old}",
    "raise ValueError",
    "pass",
    "# {old}: (N, D)",
    "",
]
DEFINITIONS = [
    "# a comment",
    "WIDTH = 12",
    "import math",
    "def pool(x):\n    return x.amax(-1)",
    "def unused():\n    return pool(torch.ones(2, 3, 4, 5))",
    "class Empty(nn.Module):\n    def forward(self, x):\n        return x",
]
MEMBERS = [
    "    extra = torch.ones(6)",
    "    def reset(self):\n        self.gain = torch.ones(3)",
    "    def encode(self, ids):\n        return ids",
    "    @property\n    def extra(self):\n        return torch.ones(1, 2)",
]
SWAPS = [("1", "2"), ("2", "3"), ("3", "4"), ("-1", "0"), ("width", "8"), ("T", "B"), ("mean", "amax"), ("x", "y")]


def edits(text, chance):
    """The versions of a text during one random change."""
    lines = text.split("\n")
    inside = [index for index, line in enumerate(lines) if line.startswith(" ") and "def " not in line]
    at = chance.choice(inside) if inside and chance.random() < 0.9 else chance.randrange(len(lines))
    line = lines[at]
    names = ["x", *re.findall(r"(\w+) = ", "\n".join(lines[max(at - 4, 0) : at]))]
    statement = line[: len(line) - len(line.lstrip())] + chance.choice(STATEMENTS).format(
        new=chance.choice(["fresh", "other", "t", "N"]), old=chance.choice(names), other=chance.choice(names)
    )
    cuts = sorted(chance.randrange(len(statement) + 1) for _ in range(2))
    swaps = [line.replace(*swap, 1) for swap in SWAPS if swap[0] in line] or [line + " "]
    replacements = chance.choice(
        [
            [[statement, line]],
            [[statement, line], [line]],
            [[statement[:cut], line] for cut in (*cuts, None)],
            [[statement[:cut], line] for cut in (*cuts, None)],
            [[statement], [line]],
            [[], [line]],
            [[]],
            [[chance.choice(swaps)]],
            [[line[: cuts[1]]], [line]],
        ]
    )
    if chance.random() < 0.15:
        return _around_functions(lines, chance)
    return ["\n".join([*lines[:at], *replacement, *lines[at + 1 :]]) for replacement in replacements]


def _around_functions(lines, chance):
    """A definition or a global comes and goes, or a line outside the functions' bodies changes."""
    at = chance.choice([index for index, line in enumerate(lines) if re.match(r"\S|    (def |\w+: )", line)] or [0])
    line = lines[at]
    added = chance.choice(MEMBERS if line.startswith(" ") else DEFINITIONS)
    swaps = [line.replace(*swap, 1) for swap in [*SWAPS, ("):", ", more=2):")] if swap[0] in line] or [line + " "]
    replacements = chance.choice([[[added, line]], [[added, line], [line]], [[chance.choice(swaps)]]])
    return ["\n".join([*lines[:at], *replacement, *lines[at + 1 :]]) for replacement in replacements]


def session(seed, changes, files=FILES):
    """The name of the edited file and the texts of all, after each edit of a random series."""
    chance, texts, name = random.Random(seed), dict(files), "layers.py"
    for _ in range(changes):
        name = chance.choice([name, name, *texts])
        for text in edits(texts[name], chance):
            texts = texts | {name: text}
            yield name, texts


def workspace_of(folder, texts):
    workspace = Workspace(load_registry())
    for name, text in texts.items():
        workspace.set_text(str(folder / name), text)
    return workspace


def words_of(text):
    """The line and column of each word."""
    rows = enumerate(text.split("\n"), 1)
    return [(number, word.start()) for number, line in rows for word in re.finditer(r"\w+", line)]
