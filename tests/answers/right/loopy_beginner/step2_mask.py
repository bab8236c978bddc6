import torch


def causal_mask(size):
    rows = []
    for i in range(size):
        row = []
        for j in range(size):
            row.append(j <= i)
        rows.append(row)
    return torch.tensor(rows)


def masked_softmax(scores, mask):
    copy = scores.clone()
    copy[..., mask == False] = -1e9
    biggest = copy.max(dim=-1, keepdim=True).values
    e = torch.exp(copy - biggest)
    return e / e.sum(dim=-1, keepdim=True)


print("mask test:", causal_mask(3))
