# right: pos_param
import torch
from torch import nn

from step4_block import Block


class GPT(nn.Module):
    def __init__(s, vocab_size, context, width, heads, layers):
        super().__init__()
        V, d = vocab_size, width
        s.T = context
        s.tok = nn.Embedding(V, d)
        s.pos = nn.Parameter(torch.randn(1, context, d) * 0.02)
        s.drop = nn.Dropout(0.1)
        s.bs = nn.Sequential(*[Block(d, heads) for _ in range(layers)])
        s.ln = nn.LayerNorm(d)
        s.head = nn.Linear(d, V, bias=False)
        s.head.weight = s.tok.weight
        s.apply(s.ini)

    def ini(s, m):
        if isinstance(m, (nn.Linear, nn.Embedding)):
            nn.init.normal_(m.weight, std=0.02)
        if isinstance(m, nn.Linear) and m.bias is not None:
            nn.init.zeros_(m.bias)

    def forward(s, ids):
        B, T = ids.shape
        x = s.drop(s.tok(ids) + s.pos[:, :T])
        return s.head(s.ln(s.bs(x)))
