import torch


def add_tile(top, total, mixed, scores, v):
    for j in range(scores.shape[-1]):
        score = scores[..., j : j + 1]
        higher = torch.where(score > top, score, top)
        old, new = torch.exp(top - higher), torch.exp(score - higher)
        total.mul_(old).add_(new)
        mixed.mul_(old).add_(new * v[:, :, j : j + 1])
        top.copy_(higher)
    return top, total, mixed


def tiled_attention(q, k, v, tile, causal):
    out = torch.empty_like(q)
    q, k, v = q.double() * q.shape[-1] ** -0.5, k.double(), v.double()
    for i in range(0, q.shape[2], tile):
        block = q[:, :, i : i + tile]
        mixed = torch.zeros_like(block)
        total = torch.zeros_like(block[..., :1])
        top = total - float("inf")
        for j, (keys, values) in enumerate(zip(k.split(tile, 2), v.split(tile, 2))):
            if causal and j * tile > i:
                break
            scores = torch.einsum("bhtd,bhsd->bhts", block, keys)
            if causal and j * tile == i:
                scores += torch.full(scores.shape[-2:], float("-inf")).triu(1)
            add_tile(top, total, mixed, scores, values)
        out[:, :, i : i + tile] = mixed / total
    return out
