import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(s, vocab_size, context, width, heads, layers):
        super().__init__()
        s.e, s.p = (nn.Parameter(torch.empty(n, width)) for n in (vocab_size, context))
        s.f = nn.Sequential(*(Block(width, heads) for _ in range(layers)), nn.LayerNorm(width))
        for n, p in s.named_parameters():
            p.data.normal_(0, 0.02) if p.ndim > 1 else n.endswith("bias") and p.data.zero_()

    def forward(s, ids):
        return s.f(s.e[ids] + s.p[: ids.size(1)]) @ s.e.T
