import torch


def split_heads(x, heads):
    batch, length, width = x.shape
    head_width = width // heads
    parts = x.view(batch, length, heads, head_width)
    parts = parts.relu()
    left, right = parts.sin(), parts.cos()
    return left * right


größe, ones = "🙂", torch.ones(2, 3, dtype=torch.float16)
