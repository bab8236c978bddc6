"""Arithmetic only; a model is built just in the main part, as a check."""

import torch


def count_parameters(vocab_size, context, width, layers, tied=True):
    if not tied:
        return count_parameters(vocab_size, context, width, layers) + torch.Size([vocab_size, width]).numel()
    return (vocab_size + context + 2) * width + layers * (12 * width**2 + 13 * width)


if __name__ == "__main__":
    from step5_model import GPT

    print(sum(p.numel() for p in GPT(94, 64, 96, 4, 4).parameters()), count_parameters(94, 64, 96, 4))
