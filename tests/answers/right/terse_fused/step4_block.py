from torch import nn

from step3_attention import CausalSelfAttention as A


class FeedForward(nn.Sequential):
    def __init__(s, width):
        super().__init__(nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width))


class Block(nn.ModuleList):
    def __init__(s, width, heads):
        super().__init__(nn.Sequential(nn.LayerNorm(width), f) for f in (A(width, heads), FeedForward(width)))

    def forward(s, x):
        for f in s:
            x = x + f(x)
        return x
