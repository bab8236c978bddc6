"""A GPT-2 checkpoint on disk, read into exactly the form that the gpt2_weights stub promises."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from gptkata.grader.katas.gpt2_weights.checkpoint import Sizes, Tensors, is_mask
from gptkata.grader.modes.gpt2.source import CONFIG, WEIGHTS, file_in
from gptkata.grader.results import UsageProblem

NORM_EPS = 1e-5
# Other values of these describe a model that the GPT of step 5 is not.
SETTINGS = {
    "model_type": "gpt2",
    "activation_function": "gelu_new",
    "layer_norm_epsilon": NORM_EPS,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}
SIZE_KEYS = ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer")


@dataclass(frozen=True)
class Checkpoint:
    sizes: Sizes
    tensors: Tensors

    @property
    def parameters(self) -> int:
        return sum(tensor.numel() for name, tensor in self.tensors.items() if not is_mask(name))


def read(folder: Path) -> Checkpoint:
    """Anything wrong with the files is refused here, so that it is never taken for the learner's mistake."""
    sizes, path = _sizes(file_in(folder, CONFIG)), file_in(folder, WEIGHTS)
    try:
        stored = load_file(path)
    except SafetensorError as error:
        raise UsageProblem(
            f"{path} is damaged, cut short or only a Git LFS pointer ({error}). Delete it and fetch it again."
        ) from None
    # transformers saves the same tensors under a prefix, and without the masks.
    stored = {name.removeprefix("transformer."): tensor for name, tensor in stored.items()}
    if (blocks := sum(name.endswith(".ln_1.weight") for name in stored)) != sizes.layers:
        raise UsageProblem(f"{path} holds {blocks} GPT-2 blocks, and its {CONFIG} says {sizes.layers}.")
    shapes = {name: shape for name, shape in sizes.shapes.items() if not is_mask(name)}
    for name, shape in shapes.items():
        if name not in stored or stored[name].shape != shape or not stored[name].is_floating_point():
            raise UsageProblem(f"{path} does not fit its {CONFIG}: it has no {name} of shape {shape}, in floats.")
    mask = torch.ones(1, 1, sizes.context, sizes.context).tril()
    return Checkpoint(sizes, {name: stored[name].float() if name in shapes else mask for name in sizes.shapes})


def _sizes(path: Path) -> Sizes:
    try:
        config: Any = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UsageProblem(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(config, dict):
        raise UsageProblem(f"{path} is not a model's configuration.")
    for key, wanted in SETTINGS.items():
        if config.get(key, wanted) != wanted:
            raise UsageProblem(f"{path} is not for GPT-2: its {key} is {config[key]!r}, where GPT-2 has {wanted!r}.")
    for key in SIZE_KEYS:
        if type(config.get(key)) is not int or config[key] < 1:
            raise UsageProblem(f"{path} needs a positive whole number for {key}.")
    if config["n_embd"] % config["n_head"]:
        raise UsageProblem(f"In {path}, n_head does not divide n_embd.")
    return Sizes(*(config[key] for key in SIZE_KEYS))
