"""Load GPT-2's published weights into the GPT that you wrote in step 5.

A loader depends on your own attribute names, so steps 3 to 5 must pass first.
V is the vocabulary size, T the context and d the width. The checkpoint is the dict
in `openai-community/gpt2`'s model.safetensors, in no useful order. N counts from 0.

  wte.weight                 (V, d)   the token table; there is no entry for the head
  wpe.weight                 (T, d)   the position table
  h.N.ln_1.weight            (d,)     block N's norm before attention
  h.N.attn.c_attn.weight     (d, 3d)  outputs: all queries, all keys, all values
  h.N.attn.c_proj.weight     (d, d)
  h.N.attn.bias        (1, 1, T, T)   the causal mask, and not a weight
  h.N.ln_2.weight            (d,)     the norm before the feed-forward layer
  h.N.mlp.c_fc.weight        (d, 4d)
  h.N.mlp.c_proj.weight      (4d, d)
  ln_f.weight                (d,)     the final norm

Each norm and each `c_` layer also has a `.bias`. A `c_` layer computes
x @ weight + bias. Within the queries, the keys and the values, each head's channels
lie together, in the order in which `attn.c_proj` reads them.
"""

import torch
from torch import nn

from step5_model import GPT


def load_gpt2(tensors: dict[str, torch.Tensor], heads: int) -> GPT:
    """Return a new GPT that holds every weight in `tensors` and gives GPT-2's logits.

    Read the other sizes from the tensors: the checks use small random checkpoints, and
    `gptkata gpt2` then tries the real one. The head stays tied to the token table, as
    one parameter. Either form of GELU is close enough.

    >>> shapes = {"wte": (9, 4), "wpe": (5, 4), "ln_f": (4,), "h.0.ln_1": (4,), "h.0.ln_2": (4,)}
    >>> shapes |= {"h.0.attn.c_attn": (4, 12), "h.0.attn.c_proj": (4, 4)}
    >>> shapes |= {"h.0.mlp.c_fc": (4, 16), "h.0.mlp.c_proj": (16, 4)}
    >>> tensors = {f"{name}.weight": torch.randn(shape) for name, shape in shapes.items()}
    >>> tensors |= {f"{name}.bias": torch.randn(shapes[name][-1]) for name in list(shapes)[2:]}
    >>> tensors["h.0.attn.bias"] = torch.ones(1, 1, 5, 5).tril()
    >>> load_gpt2(tensors, heads=2)(torch.tensor([[1, 2, 3]])).shape
    torch.Size([1, 3, 9])
    """
    raise NotImplementedError
