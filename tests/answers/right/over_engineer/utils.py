import logging
from contextlib import contextmanager

from torch import nn

log = logging.getLogger("mygpt")


@contextmanager
def evaluating(model):
    modes = [(m, m.training) for m in model.modules()]
    try:
        yield model.eval()
    finally:
        for m, mode in modes:
            m.training = mode


class Projection(nn.Linear):
    def __init__(self, fan_in, fan_out, *, feeds_residual=False, bias=True):
        super().__init__(fan_in, fan_out, bias=bias)
        self.feeds_residual = feeds_residual


class PreNormResidual(nn.Module):
    def __init__(self, width, branch):
        super().__init__()
        self.branch = branch
        self.norm = nn.LayerNorm(width)
        self.skip = nn.Identity()

    def forward(self, x):
        return self.skip(x) + self.branch(self.norm(x))
