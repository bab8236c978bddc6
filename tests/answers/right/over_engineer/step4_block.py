from collections import OrderedDict

from config import ModelConfig
from torch import nn
from utils import PreNormResidual, Projection

from step3_attention import CausalSelfAttention

ACTIVATIONS = {"gelu": nn.GELU, "relu": nn.ReLU}


class FeedForward(nn.Module):
    def __init__(self, width, activation="gelu"):
        super().__init__()
        self.pipeline = nn.Sequential(
            OrderedDict(
                expand=Projection(width, 4 * width),
                activate=ACTIVATIONS[activation](),
                drop=nn.Dropout(ModelConfig.dropout),
                contract=Projection(4 * width, width, feeds_residual=True),
            )
        )

    def forward(self, x):
        return self.pipeline(x)


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.stages = nn.ModuleDict(
            {
                "mlp": PreNormResidual(width, FeedForward(width)),
                "mixer": PreNormResidual(width, CausalSelfAttention(width, heads)),
            }
        )

    def forward(self, x):
        for name in ("mixer", "mlp"):
            x = self.stages[name](x)
        return x
