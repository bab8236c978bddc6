"""ALiBi: no position embedding, only a penalty on each score that grows with the distance."""

import math

import torch


def alibi_slopes(heads: int) -> torch.Tensor:
    def geometric(count: int) -> list[float]:
        return [2 ** (-8 * i / count) for i in range(1, count + 1)]

    n = 2 ** math.floor(math.log2(heads))
    in_between = geometric(2 * n)[0::2]
    return torch.tensor(geometric(n) + in_between[: heads - n])


def alibi_attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
    T, S = q.size(2), k.size(2)
    places = torch.arange(S, device=q.device)
    distance = places[S - T :, None] - places  # (T, S): how far each key lies before each query
    penalty = slopes[:, None, None] * distance  # (h, T, S)
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.size(-1)) - penalty  # (B, h, T, S)
    weights = scores.masked_fill(distance < 0, float("-inf")).softmax(dim=-1)
    return weights @ v
