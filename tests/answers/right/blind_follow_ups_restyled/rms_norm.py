import torch


def rms_norm(x, weight, eps=1e-6):
    length = torch.linalg.vector_norm(x, dim=-1, keepdim=True, dtype=torch.float64)
    return (x * weight.double() / (length**2 / x.shape[-1] + eps).sqrt()).type_as(x)
