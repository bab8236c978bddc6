"""Load GPT-2's published weights. The attribute names are those of the kit's steps 3 to 5; yours may differ."""

import torch
from torch import nn

from step5_model import GPT

IN_A_BLOCK = {
    "norm1": "ln_1",
    "attn.qkv": "attn.c_attn",
    "attn.proj": "attn.c_proj",
    "norm2": "ln_2",
    "ff.up": "mlp.c_fc",
    "ff.down": "mlp.c_proj",
}


def load_gpt2(tensors: dict[str, torch.Tensor], heads: int) -> GPT:
    vocab_size, width = tensors["wte.weight"].shape
    context = len(tensors["wpe.weight"])
    layers = sum(name.endswith("ln_1.weight") for name in tensors)
    model = GPT(vocab_size, context, width, heads, layers)

    names = {"tokens": "wte", "positions": "wpe", "norm": "ln_f"}  # the head is the token table
    for n in range(layers):
        names |= {f"blocks.{n}.{ours}": f"h.{n}.{theirs}" for ours, theirs in IN_A_BLOCK.items()}

    with torch.no_grad():
        for ours, theirs in names.items():
            layer = model.get_submodule(ours)
            for kind, parameter in layer.named_parameters():  # weight, and bias if it has one
                value = tensors[f"{theirs}.{kind}"]
                if isinstance(layer, nn.Linear) and kind == "weight":
                    value = value.T  # (in, out) to (out, in)
                parameter.copy_(value)
    return model
