import math

import torch
from torch import nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    scores = torch.matmul(q, torch.transpose(k, -1, -2))
    scores /= math.sqrt(q.shape[-1])
    return torch.matmul(masked_softmax(scores, mask), v)


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.size = int(width / heads)
        self.linear1 = nn.Linear(width, width)
        self.linear2 = nn.Linear(width, width)
        self.linear3 = nn.Linear(width, width)
        self.linear4 = nn.Linear(width, width)

    def forward(self, x):
        mask = causal_mask(x.shape[1])
        answers = []
        for b in range(x.shape[0]):
            v = self.linear1(x[b])
            k = self.linear2(x[b])
            q = self.linear3(x[b])
            together = torch.zeros_like(v)
            for h in range(self.heads):
                a = h * self.size
                z = a + self.size
                together[:, a:z] = attention(q[:, a:z], k[:, a:z], v[:, a:z], mask)
            answers.append(self.linear4(together))
        return torch.stack(answers)


if __name__ == "__main__":
    print(CausalSelfAttention(8, 2)(torch.zeros(1, 3, 8)).shape)
