import torch


def alibi_slopes(heads):
    n = 1 << (heads.bit_length() - 1)
    first = [2 ** (-8 * i / n) for i in range(1, n + 1)]
    extra = [2 ** (-4 * i / n) for i in range(1, 2 * n, 2)]
    return torch.tensor((first + extra)[:heads])


def alibi_attention(q, k, v, slopes):
    T, S = q.size(2), k.size(2)
    distance = torch.arange(S - T, S)[:, None] - torch.arange(S)
    scores = q @ k.mT / q.size(-1) ** 0.5 - slopes[:, None, None] * distance
    return scores.masked_fill(distance < 0, -torch.inf).softmax(-1) @ v
