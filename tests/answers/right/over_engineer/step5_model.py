import torch
from config import ModelConfig
from torch import nn
from utils import Projection, log

from step4_block import Block


class Embeddings(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.position = nn.Embedding(config.context, config.width)
        self.token = nn.Embedding(config.vocab_size, config.width)
        self.register_buffer("position_ids", torch.arange(config.context)[None])

    def forward(self, ids):
        return self.position(self.position_ids[:, : ids.size(1)]) + self.token(ids)


class GPT(nn.Module):
    def __init__(self, vocab_size, context, width, heads, layers):
        super().__init__()
        self.config = ModelConfig(width, heads, layers, vocab_size, context)
        self.transformer = nn.ModuleDict(
            dict(
                head=Projection(width, vocab_size, bias=False),
                norm=nn.LayerNorm(width),
                blocks=nn.ModuleDict({f"layer_{i}": Block(width, heads) for i in range(layers)}),
                embed=Embeddings(self.config),
            )
        )
        self.register_buffer("tokens_seen", torch.zeros(()))
        self.transformer.head.weight = self.transformer.embed.token.weight
        self.reset_parameters()
        log.debug("built %s", self.config)

    @torch.no_grad()
    def reset_parameters(self):
        for m in self.modules():
            if isinstance(m, (nn.Linear, nn.Embedding)):
                scale = (2 * self.config.layers) ** -0.5 if getattr(m, "feeds_residual", False) else 1
                nn.init.trunc_normal_(m.weight, std=self.config.init_std * scale)
                if getattr(m, "bias", None) is not None:
                    m.bias.zero_()

    def forward(self, ids):
        if ids.dtype != torch.int64 or ids.size(1) > self.config.context:
            raise ValueError("expected int64 ids no longer than the context")
        if self.training:
            self.tokens_seen += ids.numel()
        x = self.transformer.embed(ids)
        for block in self.transformer.blocks.values():
            x = block(x)
        return self.transformer.head(self.transformer.norm(x))
