import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.layers = layers
        self.output = nn.Linear(width, vocab_size, bias=False)
        self.words = nn.Embedding(vocab_size, width)
        self.places = nn.Embedding(context, width)
        for i in range(layers):
            setattr(self, "block" + str(i), Block(width, heads))
        self.last_norm = nn.LayerNorm(width)
        self.output.weight = self.words.weight
        total = 0
        for name, p in self.named_parameters():
            if len(p.shape) == 2:
                p.data = torch.randn(p.shape) * 0.02
            elif "bias" in name:
                p.data = torch.zeros(p.shape)
            total += p.numel()
        print("my model has", total, "parameters!!")

    def forward(self, ids):
        positions = []
        for row in ids:
            positions.append(list(range(len(row))))
        x = self.words(ids)
        x += self.places(torch.tensor(positions))
        for i in range(self.layers):
            x = getattr(self, "block" + str(i))(x)
        return self.output(self.last_norm(x))


if __name__ == "__main__":
    GPT(94, 64, 96, 4, 4)
