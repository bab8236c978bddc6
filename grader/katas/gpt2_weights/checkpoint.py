"""Small random checkpoints in the format of GPT-2's model.safetensors."""

import re
from dataclasses import dataclass

import torch

Tensors = dict[str, torch.Tensor]


def is_mask(name: str) -> bool:
    return name.endswith(".attn.bias")


@dataclass(frozen=True)
class Sizes:
    vocab: int
    context: int
    width: int
    heads: int
    layers: int

    def __str__(self) -> str:
        return f"V {self.vocab}, T {self.context}, d {self.width}, {self.heads} heads and {self.layers} blocks"

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Every tensor in the file, from the bottom of the model to the top."""
        d = self.width
        block = {"ln_1": (d,), "attn.c_attn": (d, 3 * d), "attn.c_proj": (d, d)}
        block |= {"ln_2": (d,), "mlp.c_fc": (d, 4 * d), "mlp.c_proj": (4 * d, d)}
        layers = {f"h.{n}.{name}": shape for n in range(self.layers) for name, shape in block.items()} | {"ln_f": (d,)}
        shapes: dict[str, tuple[int, ...]] = {"wte.weight": (self.vocab, d), "wpe.weight": (self.context, d)}
        for name, shape in layers.items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
        return shapes | {f"h.{n}.attn.bias": (1, 1, self.context, self.context) for n in range(self.layers)}


def random_checkpoint(sizes: Sizes, generator: torch.Generator) -> Tensors:
    """Weights large enough for each to show in the logits. The order is shuffled, as the real file's is."""

    def draw(name: str, shape: tuple[int, ...]) -> torch.Tensor:
        if is_mask(name):
            return torch.ones(shape).tril()
        noise = torch.randn(shape, generator=generator)
        if re.search(r"ln_.\.weight", name):
            return 1 + 0.3 * noise
        if name.endswith("bias"):
            return 0.3 * noise
        return noise / shape[0] ** 0.5 if ".c_" in name else noise  # tables this large make a norm's eps irrelevant

    drawn = [(name, draw(name, shape)) for name, shape in sizes.shapes.items()]
    return dict(drawn[place] for place in torch.randperm(len(drawn), generator=generator).tolist())
