"""One model for every departure from the exercise's GPT, made of the solutions' parts."""

import torch
from torch import nn

from gptkata.grader.engine.judge.reference import solution_module
from gptkata.grader.engine.kata import find_kata
from gptkata.grader.modes.training.shape import Shape

_attention, _block = (solution_module(find_kata(step)) for step in ("step3", "step4"))


class _UnmaskedAttention(_attention.CausalSelfAttention):  # type: ignore[name-defined]
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        B, T, d = x.shape
        q, k, v = self.qkv(x).view(B, T, 3, self.heads, -1).permute(2, 0, 3, 1, 4)  # each (B, h, T, hs)
        everything = torch.ones(T, T, dtype=torch.bool, device=x.device)
        return self.proj(_attention.attention(q, k, v, everything).transpose(1, 2).reshape(B, T, d))


def _attention_layer(shape: Shape) -> nn.Module:
    layer = (_attention.CausalSelfAttention if shape.masked else _UnmaskedAttention)(shape.width, shape.heads)
    if not shape.qkv_bias:
        layer.qkv.bias = None
    if not shape.output_bias:
        layer.proj.bias = None
    return layer


def _feed_forward(shape: Shape) -> nn.Module:
    layer = _block.FeedForward(shape.width)
    return nn.Sequential(layer.up, nn.ReLU(), layer.down) if shape.relu else layer


class _Sublayer(nn.Module):
    def __init__(self, shape: Shape, branch: nn.Module) -> None:
        super().__init__()
        self.wiring, self.norm, self.branch = shape.wiring, nn.LayerNorm(shape.width), branch

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.wiring == "post-norm":
            return self.norm(x + self.branch(x))
        change = self.branch(self.norm(x))
        return x + change if self.wiring == "pre-norm" else change.to(x.dtype)


class ConfigurableGPT(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        branches = [_attention_layer] * shape.attention + [_feed_forward] * shape.feed_forward
        self.tokens = nn.Embedding(shape.vocab_size, shape.width)
        self.positions = nn.Embedding(shape.context, shape.width)
        self.blocks = nn.Sequential(
            *(nn.Sequential(*(_Sublayer(shape, make(shape)) for make in branches)) for _ in range(shape.layers))
        )
        self.norm = nn.LayerNorm(shape.width)
        self.head = nn.Linear(shape.width, shape.vocab_size, bias=shape.head_bias)
        if shape.tied:
            self.head.weight = self.tokens.weight
        if not shape.default_init:
            for name, parameter in self.named_parameters():
                if parameter.dim() == 2:
                    nn.init.normal_(parameter, std=0.02)
                elif name.endswith("bias"):
                    nn.init.zeros_(parameter)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        x = self.tokens(ids) + self.positions.weight[: ids.size(1)]  # (B, T, d)
        return self.head(self.norm(self.blocks(x)))  # (B, T, V)
