"""RMSNorm, the norm of Llama and most models since."""

import torch


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    """Divide each row of `x` by its root mean square, then scale it by `weight`.

    x:      (..., d), with any leading axes; float32, float16 or bfloat16
    weight: (d,), of the same dtype
    return: (..., d), of the same dtype

    A row is a slice along the last axis. `eps` is added to its mean square, under the
    root. A row may be all zeros. In float16, whose largest number is 65,504, the
    entries of `x` may be as large as 1e4 or as small as 1e-4.

    Leave the arguments unchanged. Gradients must flow back to `x` and to `weight`.

    >>> rms_norm(torch.tensor([[1.0, 7.0]]), torch.tensor([1.0, 10.0]), eps=0.0)
    tensor([[ 0.2000, 14.0000]])

    Not allowed: torch's RMS, layer, group, instance and batch norms.
    """
    raise NotImplementedError
