"""GPT-2's forward pass, straight from a checkpoint's tensors. It shares no code with the solutions."""

import torch
from torch.nn import functional as F

from gptkata.grader.modes.gpt2.checkpoint import NORM_EPS, Checkpoint


def logits(checkpoint: Checkpoint, ids: torch.Tensor, gelu: str = "tanh", eps: float = NORM_EPS) -> torch.Tensor:
    """Map ids (B, T) to (B, T, V). The defaults are GPT-2's own; `gelu` is torch's `approximate`."""
    tensors, sizes = checkpoint.tensors, checkpoint.sizes

    def norm(x: torch.Tensor, name: str) -> torch.Tensor:
        return F.layer_norm(x, (sizes.width,), tensors[f"{name}.weight"], tensors[f"{name}.bias"], eps)

    def project(x: torch.Tensor, name: str) -> torch.Tensor:
        return x @ tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    x = tensors["wte.weight"][ids] + tensors["wpe.weight"][: ids.size(1)]
    for block in (f"h.{n}" for n in range(sizes.layers)):
        fused = project(norm(x, f"{block}.ln_1"), f"{block}.attn.c_attn")
        q, k, v = fused.unflatten(-1, (3, sizes.heads, -1)).permute(2, 0, 3, 1, 4)  # each (B, h, T, hs)
        attended = F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2)
        x = x + project(attended, f"{block}.attn.c_proj")
        hidden = F.gelu(project(norm(x, f"{block}.ln_2"), f"{block}.mlp.c_fc"), approximate=gelu)
        x = x + project(hidden, f"{block}.mlp.c_proj")
    return norm(x, "ln_f") @ tensors["wte.weight"].T
