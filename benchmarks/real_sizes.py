"""From an edit of a model to its new real sizes. Run it from the repository's root:

    .venv/bin/python -m benchmarks.real_sizes [FOLDER]

FOLDER holds a `model.py` with a `forward` and a script that trains it. With none, it is a GPT of 12 layers that is
written here. Each edit adds a line to the first `forward` that takes `x`, and ends when hover has that line's sizes
from the script. Times are the engine's CPU time. The exit status is 1 if the median is above `TARGET_MS`.
"""

from __future__ import annotations

import gc
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from operator_specs import load_registry
from shape_engine import syntax
from shape_engine.workspace import Workspace

EDITS = 20
TARGET_MS = 150
_FORWARD = re.compile(r"^    def forward\(self, x\b.*:\n", re.MULTILINE)

MODEL = """\
import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x):
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in self.qkv(x).chunk(3, -1))
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(width), Attention(width, heads), nn.Dropout(0.1))
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width), nn.Dropout(0.1)
        )

    def forward(self, x):
        x = x + self.attend(x)
        return x + self.think(x)


class GPT(nn.Module):
    def __init__(self, words, context, width=768, heads=12, depth=12):
        super().__init__()
        self.tokens, self.places = nn.Embedding(words, width), nn.Embedding(context, width)
        self.blocks = nn.Sequential(*[Block(width, heads) for _ in range(depth)], nn.LayerNorm(width))
        self.head = nn.Linear(width, words, bias=False)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)

    def forward(self, ids):
        return self.head(self.blocks(self.tokens(ids) + self.places.weight[: ids.size(1)]))
"""
SCRIPT = """\
import torch
from model import GPT

gpt = GPT(50_000, 1024)
optimizer = torch.optim.AdamW(gpt.parameters())
for step in range(100_000):
    text = torch.randint(50_000, (12, 1025))
    loss = torch.nn.functional.cross_entropy(gpt(text[:, :-1]).transpose(1, 2), text[:, 1:])
    loss.backward()
    optimizer.step()
"""


def measure(folder: Path) -> bool:
    path, text = str(folder / "model.py"), (folder / "model.py").read_text()
    forward = _FORWARD.search(text)
    if forward is None:
        raise SystemExit(f"{path} has no `forward` that takes `x`")
    line = text.count("\n", 0, forward.end()) + 1
    workspace = Workspace(load_registry())
    workspace.set_text(path, text)
    workspace.prepare(path, root=folder)
    workspace.report(path)
    syntax.parse("1", syntax.parse(""))  # loads libcst, as an idle server does
    first, whole = [], []
    for size in range(1000, 1000 + EDITS):
        probe = f"        probe = x.new_zeros(x.size(-1), {size})\n"
        start = time.process_time()
        workspace.set_text(path, text[: forward.end()] + probe + text[forward.end() :])
        workspace.glance(path, line)
        hover = workspace.hover(path, line, probe.index("probe"), runs=False)
        first.append(time.process_time() - start)
        if hover is None or not any(re.match(rf"`\[\d+, {size}\]`.* in ", note) for note in hover.notes):
            raise SystemExit(f"hover has no real sizes: {hover}")
        start = time.process_time()
        workspace.prepare(path)
        whole.append(time.process_time() - start)
    median, all_of_it = (1000 * statistics.median(times) for times in (first, whole))
    print(f"Real sizes after an edit: median {median:.0f} ms. The whole script: {all_of_it:.0f} ms")
    return median <= TARGET_MS


def main() -> int:
    gc.set_threshold(200_000)  # as the server does
    if sys.argv[1:]:
        return int(not measure(Path(sys.argv[1]).resolve()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.py").write_text(MODEL)
        Path(folder, "train.py").write_text(SCRIPT)
        return int(not measure(Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
