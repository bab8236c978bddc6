"""Int8 weights: store a linear layer in a quarter of the memory.

A weight is (out, in), as in nn.Linear. Neither function changes its arguments.
"""

import torch


def quantize(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Turn a float32 weight (out, in) into int8 (out, in) and float32 scales (out,), one for each row.

    A weight is approximated by its int times its row's scale, which is positive. The
    scheme is symmetric: a row's entry of largest magnitude becomes 127 or -127, and each
    other entry the nearest int. A row of zeros gets zeros and any finite scale above 0.
    An epsilon of up to 1e-6 is fine.

    >>> quantize(torch.tensor([[0.5, -1.27, 0.018], [254.0, 2.8, -9.2]]))
    (tensor([[  50, -127,    2],
            [ 127,    1,   -5]], dtype=torch.int8), tensor([0.0100, 2.0000]))

    Not allowed, because it is the exercise: torch's quantize and fake_quantize functions.
    """
    raise NotImplementedError


def int8_linear(
    x: torch.Tensor, ints: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """Apply a quantized linear layer to float32 `x` (..., in), and return floats (..., out).

    The result is that of a linear layer with the weight that `ints` and `scales` stand
    for. Only the weight is quantized: `x` and `bias` (out,) keep their full precision.

    >>> ints = torch.tensor([[127, -100]], dtype=torch.int8)
    >>> int8_linear(torch.tensor([2.0, 0.5]), ints, torch.tensor([0.01]))
    tensor([2.0400])
    """
    raise NotImplementedError
