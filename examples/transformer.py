"""A small causal language model."""

import torch
import torch.nn.functional as F
from torch import nn


class Attention(nn.Module):
    def __init__(self, dim=256, heads=8):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(dim, dim)
        self.key = nn.Linear(dim, dim)
        self.value = nn.Linear(dim, dim)
        self.out = nn.Linear(dim, dim)

    def forward(self, x, mask):
        B, T, dim = x.shape
        head_dim = dim // self.heads
        split = (B, T, self.heads, head_dim)
        q = self.query(x).view(split).transpose(1, 2)
        k = self.key(x).view(split).transpose(1, 2)
        v = self.value(x).view(split).transpose(1, 2)
        scores = q @ k.transpose(-2, -1) * head_dim**-0.5
        weights = scores.masked_fill(mask, -torch.inf).softmax(-1)
        mixed = (weights @ v).transpose(1, 2)
        return self.out(mixed.flatten(2))


class Block(nn.Module):
    def __init__(self, dim, heads):
        super().__init__()
        self.norm1 = nn.LayerNorm(dim)
        self.attention = Attention(dim, heads)
        self.norm2 = nn.LayerNorm(dim)
        self.up = nn.Linear(dim, 4 * dim)
        self.down = nn.Linear(4 * dim, dim)

    def forward(self, x, mask):
        x = x + self.attention(self.norm1(x), mask)
        hidden = F.gelu(self.up(self.norm2(x)))
        return x + self.down(hidden)


class LanguageModel(nn.Module):
    def __init__(self, vocab, context=128, dim=256, heads=8, depth=2):
        super().__init__()
        self.embed = nn.Embedding(vocab, dim)
        self.position = nn.Embedding(context, dim)
        self.blocks = nn.ModuleList(Block(dim, heads) for _ in range(depth))
        self.head = nn.Linear(dim, vocab)

    def forward(self, tokens):
        _, T = tokens.shape
        steps = torch.arange(T, device=tokens.device)
        mask = steps[None, :] > steps[:, None]
        x = self.embed(tokens) + self.position(steps)
        for block in self.blocks:
            x = block(x, mask)
        return self.head(x)


if __name__ == "__main__":
    tokens = torch.randint(1000, (4, 17))
    logits = LanguageModel(vocab=1000)(tokens[:, :-1])
    loss = F.cross_entropy(logits.transpose(1, 2), tokens[:, 1:])
    print(loss.item())
