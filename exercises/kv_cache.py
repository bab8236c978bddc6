"""A KV cache: run only the new tokens, and get the logits that the whole text would give.

B is the batch, h the heads, hs the head size, S the number of cached positions and
T the number of new ones. The checks supply `model`, a GPT in parts, for you to run:

    model.tokens, model.positions   nn.Embedding tables, added to make x (B, T, d)
    model.blocks                    a list of blocks, each with two methods:
      block.qkv(x)                  q, k and v, each (B, h, T, hs)
      block.finish(x, mixed)        the next x, given attention's output (B, h, T, hs)
    model.head(x)                   the final norm and the logits (B, T, V)

Positions count from 0, and the text always fits the position table.
"""

from typing import Any

import torch

Past = tuple[torch.Tensor, torch.Tensor]  # one block's keys and values, each (B, h, S, hs), oldest first


def attend(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, past: Past | None) -> tuple[torch.Tensor, Past]:
    """Causal attention for T new positions that follow those in `past`. Return (output, new past).

    q, k, v: float (B, h, T, hs), for the new positions only; T may be more than 1
    past:    None if there are no earlier positions
    return:  the output (B, h, T, hs), and the keys and values of all S + T positions

    A score is a dot product divided by the square root of hs.

    >>> zero = torch.zeros(1, 1, 1, 1)
    >>> output, (keys, values) = attend(zero, zero, zero + 4, (zero, zero + 2))
    >>> output.item(), values.flatten().tolist()
    (3.0, [2.0, 4.0])
    """
    raise NotImplementedError


def forward(model: Any, ids: torch.Tensor, cache: list[Past] | None) -> tuple[torch.Tensor, list[Past]]:
    """Run the model on the new ids (B, T). Return (their logits (B, T, V), the new cache).

    `cache` has one Past for each block, or is None at the start of a text. It is all
    that you know of the earlier tokens. You may update the list or make a new one.

    >>> from types import SimpleNamespace as Parts
    >>> from torch.nn import Embedding, Linear
    >>> block = Parts(qkv=lambda x: (x[:, None],) * 3, finish=lambda x, mixed: x + mixed[:, 0])
    >>> model = Parts(tokens=Embedding(9, 4), positions=Embedding(8, 4), blocks=[block], head=Linear(4, 9))
    >>> ids = torch.tensor([[1, 2, 3]])
    >>> whole, _ = forward(model, ids, None)
    >>> _, cache = forward(model, ids[:, :2], None)
    >>> forward(model, ids[:, 2:], cache)[0].allclose(whole[:, 2:], atol=1e-4)
    True
    """
    raise NotImplementedError


def generate(model: Any, ids: torch.Tensor, new_tokens: int) -> torch.Tensor:
    """Continue the int64 prompt (B, T) greedily. Return it with the new ids: (B, T + new_tokens).

    `new_tokens` may be 0. Each call starts a new text.

    Not allowed: sending any position through a block more than once.
    """
    raise NotImplementedError
