from torch import einsum, nn

from step2_mask import causal_mask, masked_softmax


def attention(q, k, v, mask):
    c = q.shape[-1] ** -0.25
    return einsum("...ij,...jd->...id", masked_softmax(einsum("...id,...jd->...ij", q * c, k * c), mask), v)


class CausalSelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.H, self.D = heads, width // heads
        self.W_O = nn.Linear(width, width)
        self.W_QKV = nn.Linear(width, 3 * width)  # grouped by head: (h, role, d)

    def forward(self, x):
        B, T, _ = x.shape
        q, k, v = self.W_QKV(x).reshape(B, T, self.H, 3, self.D).unbind(3)
        A = masked_softmax(einsum("bihd,bjhd->hbij", q, k) / self.D**0.5, causal_mask(T))
        return self.W_O(einsum("hbij,bjhd->bihd", A, v).reshape(B, T, -1))
