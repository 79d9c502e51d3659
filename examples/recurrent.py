"""A text classifier: a bidirectional LSTM, pooled by attention."""

import torch
from torch import nn


class Classifier(nn.Module):
    def __init__(self, vocab, classes, dim=48, hidden=64):
        super().__init__()
        self.embed = nn.Embedding(vocab, dim, padding_idx=0)
        self.lstm = nn.LSTM(dim, hidden, batch_first=True, bidirectional=True)
        self.score = nn.Linear(2 * hidden, 1)
        self.head = nn.Linear(4 * hidden, classes)

    def forward(self, tokens):
        batch, length = tokens.shape
        words = self.embed(tokens)
        states, (last, _) = self.lstm(words)
        scores = self.score(states).view(batch, length)
        weights = scores.masked_fill(tokens == 0, -torch.inf).softmax(dim=1)
        pooled = torch.einsum("bt,btd->bd", weights, states)
        features = torch.cat([pooled, last[0], last[1]], dim=1)
        return self.head(features)


if __name__ == "__main__":
    tokens = torch.randint(1, 500, (6, 20))
    logits = Classifier(vocab=500, classes=3)(tokens)
    print(logits.shape)
