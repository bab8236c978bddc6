from torch import nn

from step3_attention import CausalSelfAttention


class FeedForward(nn.Sequential):
    def __init__(self, width):
        super().__init__(nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width), nn.Dropout(0.1))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.think = nn.Sequential(nn.LayerNorm(width, eps=1e-6), FeedForward(width))
        self.talk = nn.Sequential(nn.LayerNorm(width, eps=1e-6), CausalSelfAttention(width, heads))

    def forward(self, x):
        x = x + self.talk(x)
        return x + self.think(x)
