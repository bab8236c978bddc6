import torch


def linear_backward(grad_out, x, weight):
    lead = list(range(x.ndim - 1))
    return (
        torch.einsum("...o,oi->...i", grad_out, weight),
        torch.tensordot(grad_out, x, (lead, lead)),
        torch.einsum("...o->o", grad_out),
    )
