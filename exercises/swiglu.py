"""SwiGLU: the gated feed-forward layer of Llama.

d is the model's width and f the hidden width. Matrices are (outputs, inputs), as
nn.Linear keeps them, and there are no biases.
"""

import torch
from torch.nn import functional as F


def swiglu(x: torch.Tensor, w_gate: torch.Tensor, w_up: torch.Tensor, w_down: torch.Tensor) -> torch.Tensor:
    """Map x (..., d) to (..., d), leaving the arguments unchanged.

    `w_gate` and `w_up` are (f, d), and each projects x. The gate's projection goes
    through SiLU, which is z times sigmoid(z), and then scales the other, entry by
    entry. `w_down` (d, f) projects the result back. Gradients reach all four arguments.
    A projection may be as large as ±1e3, and the result must then still be finite.

    >>> swiglu(torch.ones(1), torch.tensor([[1.0]]), torch.tensor([[2.0]]), torch.tensor([[3.0]]))
    tensor([4.3864])
    """
    raise NotImplementedError


def hidden_width(width: int, multiple: int) -> int:
    """Choose f so that SwiGLU costs what a plain feed-forward layer does.

    Return, as an int, the smallest multiple of `multiple` at which SwiGLU has at least
    as many weights as the layer that goes from d to 4d and back, without biases.
    `multiple` is 8, 16, 32 or a higher power of two.

    >>> hidden_width(4096, 256)
    11008
    """
    raise NotImplementedError
